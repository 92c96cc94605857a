"""Spring's functional endpoints: the routes of a `RouterFunction`, in WebMvc.fn and WebFlux."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, text_of
from fidelity.code.facts import HTTP_METHODS, Kind, Route, Trigger
from fidelity.code.languages.java.declarations import Declarations
from fidelity.code.languages.java.syntax import literal
from fidelity.code.languages.trees import Captures, ancestors, items

_ROUTING = ("route", "andRoute")
_NESTING = ("path", "nest", "andNest")
_DEEPEST_NESTING = 4


def read(draft: Draft, found: Captures, declarations: Declarations) -> None:
    if b"RouterFunction" in draft.source:
        functions = _Functions(draft, declarations, found.get("call", ()))
        for call in functions.calls:
            functions.read(call)


class _Functions:
    def __init__(self, draft: Draft, declarations: Declarations, calls: Sequence[Node]) -> None:
        self.draft = draft
        self.constants = declarations.constants
        self.calls = calls

    def read(self, call: Node) -> None:
        name, given = _name(call), _arguments(call)
        if name in _ROUTING and len(given) == 2:
            self._add(call, self._tests(given[0]))
        elif name in HTTP_METHODS and given and _is_on_a_builder(call):
            paths = [path for node in given[:-1] for _, path in self._tests(node) if path]
            self._add(call, [(name, path) for path in paths or [""]])

    def _add(self, call: Node, served: list[tuple[str, str]]) -> None:
        draft, brackets = self.draft, call.child_by_field_name("arguments") or call
        symbol, handler = draft.wire(brackets), self._handler(items(brackets)[-1])
        draft.routes += [
            Route(verb, f"{prefix}/{path}", line_of(brackets), symbol, handler=handler)
            for prefix in self._prefixes(call, _DEEPEST_NESTING)
            for verb, path in served or [("ANY", "")]
        ]

    def _tests(self, predicate: Node) -> list[tuple[str, str]]:
        """The methods and paths that a predicate, or a bare path, lets through."""
        if predicate.type != "method_invocation":
            path = literal(predicate, lambda name: self.constants.get(name, f"${{{name}}}"))
            return [] if path is None else [("ANY", path)]
        name, given = _name(predicate), _arguments(predicate)
        inner = self._tests(given[0]) if given else []
        if name in ("and", "or") and (before := predicate.child_by_field_name("object")):
            outer = self._tests(before)
            if name == "or" or not (outer and inner):
                return outer + inner
            return [(w if v == "ANY" else v, p or q) for v, p in outer for w, q in inner]
        if name == "method" and given:
            return [(text_of(given[0]).rpartition(".")[2], "")]
        verb = name if name in HTTP_METHODS else "ANY"
        return [(verb, path) for _, path in inner] if name in (*HTTP_METHODS, "path") else []

    def _prefixes(self, node: Node, hops: int) -> list[str]:
        """From the nests around a node, and around the file's uses of the method that holds it."""
        for outer in ancestors(node):
            if _is_a_nest(outer) and node.start_byte >= (given := _arguments(outer))[1].start_byte:
                paths = [path for _, path in self._tests(given[0])] or [""]
                return [f"{head}/{path}" for head in self._prefixes(outer, hops) for path in paths]
            if outer.type == "method_declaration" and hops:
                use = re.compile(rf"(?<![\w.])(?:this(?:\.|::))?{re.escape(_name(outer))}(?:\(|$)")
                nested = (_arguments(call)[1] for call in self.calls if _is_a_nest(call))
                if user := next((n for n in nested if use.search(text_of(n))), None):
                    return self._prefixes(user, hops - 1)
        return [""]

    def _handler(self, node: Node) -> str:
        """`Type.method` for a method reference. A lambda has no name, and is defined here."""
        if node.type == "lambda_expression":
            number = self.draft.define("", Kind.FUNCTION, node, trigger=Trigger.PARENT)
            body, request = (node.child_by_field_name(part) for part in ("body", "parameters"))
            self.draft.set_body(number, body or node, re.findall(r"\w+", text_of(request))[-1:])
        if node.type != "method_reference":
            return ""
        holder, _, method = text_of(node).removeprefix("this.").rpartition("::")
        if holder == "this":
            classes = (outer for outer in ancestors(node) if outer.type == "class_declaration")
            return f"{next(map(_name, classes), holder)}.{method}"
        declared = re.search(
            rb"\b([A-Z]\w*)\s+%b\b" % re.escape(holder.encode()), self.draft.source
        )
        return f"{declared[1].decode() if declared else holder}.{method}"


def _name(node: Node) -> str:
    return text_of(node.child_by_field_name("name"))


def _arguments(call: Node) -> list[Node]:
    return items(call.child_by_field_name("arguments"))


def _is_a_nest(node: Node) -> bool:
    is_named_so = node.type == "method_invocation" and _name(node) in _NESTING
    return is_named_so and len(_arguments(node)) == 2


def _is_on_a_builder(call: Node) -> bool:
    """`RequestPredicates` has methods of the same names, which take no handler."""
    holder = call.child_by_field_name("object")
    return holder is not None and not text_of(holder).endswith("RequestPredicates")
