"""Instances that are handed to a library, which may call any method though there is no base."""

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import Draft, text_of
from fidelity.code.facts import HANDED_TO, Kind
from fidelity.code.languages.python.syntax import Call, dotted

# The rest of the standard library calls only special methods, or those that it is given.
_PASSIVE = sys.stdlib_module_names - set(
    "xml xmlrpc logging csv contextlib shutil zipfile tarfile gzip wsgiref".split()
)
# These store, send or show a value as data, or pass it on to the project's own function.
_TAKES_DATA = re.compile(
    r"(?i:\w*(?:json|dump|print|response|render|encode|exception|error)\w*)"
    r"|debug|info|warning|critical|log|write|add|add_task|Depends|Field|Column|mapped_column"
)
_CALLED = re.compile(rb"(?:\.\w++|(?!))*+\(")
_MAKER = re.compile(rb"(?:\s*:[^=\n]{1,80})?\s*=\s*((?:\w+\.)*_?[A-Z]\w*)\(")
_HOLDERS = ("list", "tuple", "set", "dictionary")


def read(draft: Draft, root: Node) -> None:
    """Only the linker can tell a library from the project's own package, so each is named."""
    own = {*draft.path.split("/"), ""}
    packages = ((entry.module.partition(".")[0], entry) for entry in draft.imports)
    imports = (entry for name, entry in packages if name not in own and name not in _PASSIVE)
    takers = {entry.alias: entry.alias for entry in imports if entry.alias}
    names = list(takers)
    for name in names:
        for call in _calls_on(name, draft.source, root):
            if (made := call.target) and made not in takers:
                takers[made] = takers[name]  # What a library makes is the library's too.
                names.append(made)
            if not _TAKES_DATA.fullmatch(call.name):
                user = draft.symbol_at(call.node.start_byte)
                for value in (*call.positional, *call.keywords.values()):
                    for instance in _instances(draft, value):
                        draft.use(user, instance + HANDED_TO + takers[name])


def _calls_on(name: str, source: bytes, root: Node) -> Iterator[Call]:
    """A search for one name is far quicker than capturing every call."""
    wanted, start = name.encode(), -1
    while (start := source.find(wanted, start + 1)) >= 0:
        end = start + len(wanted)
        called = _CALLED.match(source, end)
        node = root.descendant_for_byte_range(start, called.end()) if called else None
        if node and node.type == "call" and node.start_byte == start:
            yield Call(node)


def _instances(draft: Draft, value: Node | None) -> Iterator[str]:
    """The class of each instance in an argument, or else the name of its variable."""
    if value is None:
        return
    if value.type in _HOLDERS:
        for part in value.named_children:
            yield from _instances(draft, part.child_by_field_name("value") or part)
    elif value.type == "call":
        if (maker := dotted(value)).rpartition(".")[2].lstrip("_")[:1].isupper():
            yield maker
    elif (name := text_of(value)) == "self":
        method = draft.symbols[draft.symbol_at(value.start_byte)]
        if method.kind is Kind.METHOD:
            yield draft.symbols[method.parent].name
    elif value.type in ("identifier", "attribute") and not name[:1].isupper():
        start = draft.source.rfind(f"{name} =".encode(), 0, value.start_byte)
        if start >= 0 and (made := _MAKER.match(draft.source, start + len(name.encode()))):
            yield made[1].decode()
        elif value.type == "identifier":
            yield name
