"""Python imports, written out or hidden in strings."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import Export, Import
from fidelity.code.languages.python.syntax import Call, strings_in

CALLS = frozenset({"import_module", "__import__", "iter_modules", "walk_packages", "getattr"})

_DOTTED_PATH = re.compile(rb"[a-z_]\w*(?:\.[A-Za-z_]\w*)+(?::\w+)?|[a-z_]\w*:\w+")
_NAME = re.compile(r"\$\{[\w.]*\}")


def read(draft: Draft, statements: Iterable[Node], calls: Iterable[Call]) -> None:
    for node in statements:
        draft.inert.append(span_of(node))
        _read_statement(draft, node)
    for call in calls:
        if call.name == "getattr":
            _read_getattr(draft, call)
        elif call.name in CALLS:
            _read_dynamic(draft, call)


def _read_statement(draft: Draft, node: Node) -> None:
    line, symbol = line_of(node), draft.symbol_at(node.start_byte)
    source = text_of(node.child_by_field_name("module_name"))
    # Only a package's own file passes on what it imports.
    public = draft.path.endswith("__init__.py") and bool(source)
    if any(child.type == "wildcard_import" for child in node.named_children):
        draft.imports.append(Import(source, "*", "", line, symbol, public))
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


def read_string(draft: Draft, node: Node, content: bytes) -> None:
    """A dotted path in a string, as settings and task queues use, counts as a use."""
    if len(content) < 200 and _DOTTED_PATH.fullmatch(content):
        path = content.decode()
        module, _, name = path.replace(":", ".").rpartition(".")
        where = line_of(node), draft.symbol_at(node.start_byte)
        draft.imports.append(Import(module, name, "", *where, guessed=True))


def _read_dynamic(draft: Draft, call: Call) -> None:
    """A module chosen at run time could be any of those that its name's known start allows."""
    written = call.string(0, "name") if call.name in ("import_module", "__import__") else None
    known, *unknown = _NAME.split(written or "${}")
    module = f"{known if known.strip('.') else '.'}*" if unknown else known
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
