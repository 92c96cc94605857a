"""Python imports, written out or hidden in strings."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import EVERY_METHOD, MODULE, Export, Import, Kind
from fidelity.code.languages.python import OWN_PACKAGE
from fidelity.code.languages.python.syntax import Call, dotted, strings_in

_BY_NAME = ("import_module", "__import__", "load_extension")
_SCANS = ("iter_modules", "walk_packages")
_LOADERS = frozenset({*_BY_NAME, *_SCANS})
_BY_PATH = ("spec_from_file_location", "run_path", "SourceFileLoader")
CALLS = {*_LOADERS, *_BY_PATH, "getattr", "globals", "Page", "Fire"}

NAME_IN_A_STRING = re.compile(
    rb"(?P<path>[a-z_]\w*+(?:(?:\.[A-Za-z_]\w*)+(?::\w+)?|:\w+))"
    rb"|(?:\w++\[)*_?[A-Z]\w*+(?:[\[\], |]++\w++)*\]*"
)
"""A dotted path, as settings and task queues use, or a quoted type."""

_PLUGIN_FOLDERS = "plugins extensions addons cogs skills tools commands".split()
_MAKER = re.compile(rb"((?:\w+\.)*[A-Z]\w*)\(")
_OPEN_PATH = re.compile(rb"f.([a-z_]\w*(?:\.\w+)+\.)\{[\w.]+\}.")
_ANNOTATIONS = ("type", "subscript")
_TAKE_TYPE_NAMES = ("relationship", "cast", "Nested", "ForwardRef")
_NAME = re.compile(r"\$\{[\w.]*\}")


def read(draft: Draft, statements: Iterable[Node], calls: Iterable[Call]) -> None:
    draft.imports.append(Import(OWN_PACKAGE, guessed=True))
    for node in statements:
        draft.inert.append(span_of(node))
        _read_statement(draft, node)
    for call in calls:
        if call.name == "getattr":
            _read_getattr(draft, call)
        elif call.callee == "globals":
            _use_top_level(draft, draft.symbol_at(call.node.start_byte))
        elif call.name in _LOADERS:
            _read_dynamic(draft, call)
        elif call.name in _BY_PATH:
            _read_folders(draft, call)
        elif call.name == "Page" and (page := call.string(0) or "").endswith(".py"):
            _load_whole(draft, call, page.removesuffix(".py").replace("/", "."))
        elif call.name == "Fire":  # It makes a command of every function and method.
            user = draft.symbol_at(call.node.start_byte)
            _use_top_level(draft, user)
            for method in [symbol for symbol in draft.symbols if symbol.kind is Kind.METHOD]:
                draft.use(user, f".{method.name}")


def _read_statement(draft: Draft, node: Node) -> None:
    line, symbol = line_of(node), draft.symbol_at(node.start_byte)
    source = text_of(node.child_by_field_name("module_name"))
    # Only a package's own file passes on the names that it picks.
    public = draft.path.endswith("__init__.py") and bool(source)
    if node.children[-1].type == "wildcard_import":
        draft.imports.append(Import(source, "*", "", line, symbol, public=True))
    for item in node.children_by_field_name("name"):
        name = text_of(item.child_by_field_name("name") or item)
        alias = text_of(item.child_by_field_name("alias"))
        if source:
            draft.imports.append(Import(source, name, alias or name, line, symbol, public))
        elif alias or "." not in name:
            draft.imports.append(Import(name, "", alias or name, line, symbol))
        else:
            top = name.partition(".")[0]
            draft.imports.append(Import(name, "", "", line, symbol))
            draft.imports.append(Import(top, "", top, line, symbol, guessed=True))


def read_all(draft: Draft, value: Node) -> None:
    draft.exports += [Export(name, name) for name in strings_in(value)]


def read_name(draft: Draft, node: Node, named: re.Match[bytes]) -> None:
    """`named` is a match of `NAME_IN_A_STRING`."""
    content = named[0]
    if named["path"]:
        module, _, name = content.decode().replace(":", ".").rpartition(".")
        symbol = draft.symbol_at(node.start_byte)
        holder = draft.symbols[symbol]
        if holder.kind is Kind.VARIABLE:
            symbol = holder.parent  # Frameworks read settings without naming them.
        draft.imports.append(Import(module, name, "", line_of(node), symbol, guessed=True))
    elif _stands_for_a_type(node):
        for name in re.findall(r"\w+", content.decode()):
            draft.use(draft.symbol_at(node.start_byte), name)


def _stands_for_a_type(string: Node) -> bool:
    parent = string.parent
    if parent is not None and parent.type == "argument_list":
        return dotted(parent.parent).endswith(_TAKE_TYPE_NAMES)
    return parent is not None and parent.type in _ANNOTATIONS


def read_template(draft: Draft, node: Node) -> None:
    """`f"app.tasks.{name}"` can name anything in that module."""
    if match := _OPEN_PATH.fullmatch(draft.source, *span_of(node)):
        where = line_of(node), draft.symbol_at(node.start_byte)
        module = f"{match[1].decode()}*"
        draft.imports.append(Import(module, "", "", *where, whole=True, guessed=True))


def _use_top_level(draft: Draft, user: int) -> None:
    for symbol in draft.symbols:
        if symbol.parent == MODULE and symbol.name:
            draft.use(user, symbol.name)


def _read_dynamic(draft: Draft, call: Call) -> None:
    """A module chosen at run time could be any of those that its name's known start allows."""
    written = call.string(0, "name") if call.name in _BY_NAME else None
    if written and written.endswith(".") and call.name == "load_extension":
        written += "${}"
    known, *unknown = _NAME.split(written or "${}")
    module = f"{known if known.strip('.') else '.'}*" if unknown else known
    _load_whole(draft, call, module)
    if call.name in _SCANS:
        scanned = text_of(call.argument(0, "path")).removesuffix(".__path__")
        known_here = [entry for entry in draft.imports if entry.alias == scanned]
        for entry in known_here:
            dot = "" if entry.module.endswith(".") or not entry.name else "."
            _load_whole(draft, call, f"{entry.module}{dot}{entry.name}.*")
        if not known_here and scanned != "__path__" and "__file__" not in scanned:
            _read_folders(draft, call)


def _read_folders(draft: Draft, call: Call) -> None:
    """A loader is told its folder from elsewhere, so any that is named for plugins may be it."""
    for folder in _PLUGIN_FOLDERS:
        if folder[:-1].encode() in draft.source or folder == "plugins":
            _load_whole(draft, call, f"{folder}.*")


def _load_whole(draft: Draft, call: Call, module: str) -> None:
    where = line_of(call.node), draft.symbol_at(call.node.start_byte)
    draft.imports.append(Import(module, "", "", *where, whole=True, guessed=True))


def _read_getattr(draft: Draft, call: Call) -> None:
    name = call.string(1)
    symbol = draft.symbol_at(call.node.start_byte)
    if name and name.isidentifier():
        draft.use(symbol, f".{name}")
    elif text_of(call.argument(0)) == "self":
        # Dispatch by a computed name, as visitors do, can reach any method of the class.
        holder, start = draft.symbols[symbol].parent, _NAME.split(name or "")[0]
        for sibling in draft.symbols:
            if sibling.parent == holder and sibling.name.startswith(start):
                draft.use(symbol, f".{sibling.name}")
    elif _is_called(call.node):
        # So can a call on an instance, if the file shows what it is an instance of.
        held = text_of(call.argument(0)).encode()
        assigned = [*draft.source.split(held + b" = ")[1:], *draft.source.split(held + b"=")[1:]]
        for maker in filter(None, map(_MAKER.match, assigned)):
            draft.use(symbol, maker[1].decode() + EVERY_METHOD)


def _is_called(node: Node) -> bool:
    """Or kept in a variable, to be called later."""
    return node.parent is not None and node.parent.type in ("call", "assignment")
