"""Values that are handed to another package, which may call their methods through an interface."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from fidelity.code.draft import Draft, text_of
from fidelity.code.facts import HANDED_TO
from fidelity.code.languages.go.local_names import LocalNames
from fidelity.code.languages.go.syntax import Call, dotted, first, statements
from fidelity.code.languages.trees import Captures, items

# These look only for the common hooks, or for methods that are generated for them.
_KNOWN_PACKAGE = re.compile(
    r"\.|(?:fmt|log|errors|context|sync|strings|strconv|bytes|bufio|time|os|io|sort|slices|maps"
    r"|encoding|text|html|net/http|testing|google\.golang\.org/protobuf)(?:/.*)?"
)
# These store, send or show a value as data.
_TAKES_DATA = re.compile(
    r"\w*(?:JSON|XML|[mM]arshal|Encode|Decode|Bind|Scan|Print|Query|Exec|Find|Insert|Update)\w*"
    r"|BodyParser|Create|Save|Delete|First|Last|Take|Model|Where|Select|Get|Set|AutoMigrate"
    r"|Struct|Any|Render|HTML|H|Map|Locals|(?:Debug|Info|Warn|Error|Fatal)\w?|WithFields?|Fields"
)
_HOLDERS = ("literal_value", "literal_element", "keyed_element", "expression_list")


def read(draft: Draft, found: Captures, local_names: LocalNames) -> None:
    handovers = _Handovers(draft, local_names)
    for node in found.get("call", ()):
        handovers.read_call(Call(node))
    for node in found.get("literal", ()):
        handovers.give(dotted(node), [node.child_by_field_name("body")])
    for node in found.get("local", ()):
        handovers.read_assignment(node)
    for node in found.get("function", ()):
        result = dotted(node.child_by_field_name("result"))
        for statement in statements(node) if "." in result else ():
            if statement.type == "return_statement":
                handovers.give(result, [first(statement)])


class _Handovers:
    def __init__(self, draft: Draft, local_names: LocalNames) -> None:
        self.draft = draft
        self.local_names = local_names
        self.imported = {entry.alias for entry in draft.imports}
        self.packages = {e.alias for e in draft.imports if not _KNOWN_PACKAGE.fullmatch(e.module)}

    def read_call(self, call: Call) -> None:
        if call.receiver is not None and call.arguments:
            taker = self.local_names.typed(call.function)
            # What a receiver is cannot always be told, and such a name says enough.
            self.give(taker, call.arguments, anyone=call.name.startswith("Register"))

    def read_assignment(self, node: Node) -> None:
        """`client.Logger = own`, or a variable that is declared with another package's type."""
        field = node.child_by_field_name
        if node.type == "var_spec" and text_of(field("name")) != "_":
            self.give(dotted(field("type")), [field("value")])
        elif (target := first(field("left"))) and target.type == "selector_expression":
            self.give(self.local_names.typed(target), [field("right")])

    def give(self, taker: str, given: Iterable[Node | None], *, anyone: bool = False) -> None:
        package, *names = taker.split(".")
        if names and (anyone or package in self.packages) and not _TAKES_DATA.fullmatch(names[-1]):
            for value in (value for node in given for value in _values(node)):
                if made := self._type_of(value):
                    self.draft.use(
                        self.draft.symbol_at(value.start_byte), made + HANDED_TO + package
                    )

    def _type_of(self, value: Node) -> str:
        """The name of its type, its constructor or its package's variable; empty if unknown."""
        if value.type == "call_expression" and (call := Call(value)).name == "new":
            return dotted(call.argument(0))
        name = self.local_names.typed(value)
        holder = name.rpartition(".")[0]
        return name if not holder or holder in self.imported else ""


def _values(node: Node | None) -> Iterator[Node]:
    """A value itself, or those in a slice or map."""
    if node is None:
        return
    if node.type == "composite_literal" and not dotted(node):
        yield from _values(node.child_by_field_name("body"))
    elif node.type in _HOLDERS:
        for part in items(node)[node.type == "keyed_element" :]:
            yield from _values(part)
    else:
        yield node
