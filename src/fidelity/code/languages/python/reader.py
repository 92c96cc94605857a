"""Reads one Python file."""

import re
from collections.abc import Container, Iterable

import tree_sitter_python
from tree_sitter import Node, Parser, Tree

from fidelity.code.draft import Draft, span_of
from fidelity.code.languages import frameworks_of
from fidelity.code.languages.python import bodies, definitions, handovers, imports, testing
from fidelity.code.languages.python.syntax import Call, Parsed, decorators_of
from fidelity.code.languages.trees import capture, in_source_order, parser_for
from fidelity.code.spans import blanked

_QUERY = """
[(function_definition) (class_definition)] @definition
(decorated_definition) @decorated
[(import_statement) (import_from_statement)] @import
(comment) @comment
(string) @literal
(expression_statement (string) @remark)
(except_clause) @handler
(assert_statement) @assert
[(if_statement) (elif_clause) (for_statement) (while_statement) (except_clause) (case_clause)
 (conditional_expression) (boolean_operator) (for_in_clause) (if_clause)] @branch
"""
_FRAMEWORKS = frameworks_of("python")
_BACKWARDS = sorted({name[::-1] for module in (imports, *_FRAMEWORKS) for name in module.CALLS})
# For the source reversed, where a search can skip from one bracket to the next.
_WIRING_CALL = re.compile(rf"\(\s*+(?:{'|'.join(_BACKWARDS)})\b".encode())
# A line that could end a string is left to the grammar.
_COMMENT_BLOCK = re.compile(rb"(?m)^[ \t]*+(?:#(?!.*(?:'{3}|\"{3})).*+\s*+)+")
_MANY_COMMENTS = 500
_LONGEST_NAME = 200
_UNPACKING = re.compile(rb"(?:[,=]|return|yield) (\*)(?=[(\[{])")
_BARE = ("expression_list", "return_statement", "yield", "assignment")


def parser() -> Parser:
    return parser_for(tree_sitter_python.language)


def read(draft: Draft) -> Tree:
    tree = parse(_without_long_comments(draft))
    found = capture(tree, f"{_QUERY} (call) @call" if draft.test else _QUERY)
    draft.mark(found)
    # Asking each definition for its parent would be slow: that starts from the root.
    decorated = {n.child_by_field_name("definition"): n for n in found.get("decorated", ())}
    defined = {
        definitions.define(draft, node, decorated.get(node)): node
        for node in found.get("definition", ())
    }
    definitions.read_statements(draft, tree.root_node)
    definitions.settle(draft)
    bodies.settle(draft, defined)
    testing.read(draft, found.get("call", ()), found.get("assert", ()))
    decorators = {
        number: [Call(one) for one in decorators_of(decorated[node]) if one.type == "call"]
        for number, node in defined.items()
        if draft.symbols[number].decorators
    }
    calls = _wiring_calls(draft.source, tree.root_node)
    for framework in _FRAMEWORKS:
        framework.read(draft, Parsed(calls, decorators, found.get("literal", ())))
    imports.read(draft, found.get("import", ()), calls)
    if not draft.test:
        handovers.read(draft, tree.root_node)
    _read_strings(draft, found.get("literal", ()), set(found.get("remark", ())))
    bodies.read(draft, defined, found.get("handler", ()))
    return tree


def parse(source: bytes) -> Tree:
    """The grammar rejects `a, *(b)` with no brackets round it, so that is read without its star."""
    tree = parser().parse(source)
    if not tree.root_node.has_error:
        return tree
    stars = [found.span(1) for found in _UNPACKING.finditer(source)]
    trial = parser().parse(blanked(source, stars)).root_node
    if trial.has_error:
        return tree
    around = (trial.descendant_for_byte_range(*star) for star in stars)
    bare = (star for star, node in zip(stars, around, strict=True) if node and node.type in _BARE)
    text = bytearray(blanked(source, bare))
    tree = parser().parse(text)
    text[:] = source  # Nodes take their text from this buffer, and a fix may copy that text.
    return tree


def _without_long_comments(draft: Draft) -> bytes:
    """At each line of comment, the grammar reads ahead through all that follow."""
    if draft.source.count(b"#") < _MANY_COMMENTS:
        return draft.source
    blocks = [block.span() for block in _COMMENT_BLOCK.finditer(draft.source)]
    long = [span for span in blocks if draft.source.count(b"\n", *span) >= _MANY_COMMENTS]
    draft.comments += long
    return blanked(draft.source, long)


def _wiring_calls(source: bytes, root: Node) -> list[Call]:
    """Few calls are wanted, so a search for their names is quicker than capturing them all."""
    size = len(source)
    spans = [
        (size - name.end(), size - name.start()) for name in _WIRING_CALL.finditer(source[::-1])
    ]
    nodes = (root.descendant_for_byte_range(*span) for span in spans)
    calls = [node for node in nodes if node and node.type == "call"]
    return list(map(Call, in_source_order(calls)))


def _read_strings(draft: Draft, strings: Iterable[Node], remarks: Container[Node]) -> None:
    source = draft.source
    for node in strings:
        span = start, end = node.byte_range
        if node in remarks:
            draft.comments.append(span)
        elif source[start] in b"fFrR" or node.named_child_count > 3:
            parts = node.named_children
            draft.strings += [span_of(part) for part in parts if part.type == "string_content"]
            imports.read_template(draft, node)
        else:
            draft.strings.append(span)
            is_short = end - start - 2 < _LONGEST_NAME
            if is_short and (
                named := imports.NAME_IN_A_STRING.fullmatch(source, start + 1, end - 1)
            ):
                imports.read_name(draft, node, named)
