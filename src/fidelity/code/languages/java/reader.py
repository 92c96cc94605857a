"""Reads one Java file."""

import re
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Parser, Tree

from fidelity.code.draft import Draft, span_of, text_of
from fidelity.code.languages.base import Captures, capture
from fidelity.code.languages.java import imports, testing, web
from fidelity.code.languages.java.conventions import BEAN_NAME
from fidelity.code.languages.java.declarations import Declarations

_QUERY = """
(package_declaration) @package
(import_declaration) @import
[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)
 (annotation_type_declaration)] @type
[(method_declaration) (constructor_declaration) (compact_constructor_declaration)] @method
[(field_declaration) (constant_declaration)] @field
(method_invocation) @call
(method_invocation !object name: (identifier) @bare)
(annotation_argument_list) @settings
(assert_statement) @assert
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
[(if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement)
 (catch_clause) (ternary_expression) "case" "&&" "||"] @branch
"""
_BEAN_IN_EXPRESSION = re.compile(r"(?<!\w)@([a-z]\w*)\.")
_BEAN_BY_NAME = re.compile(rb'getBean\(\s*"(\w+)"')
_METHOD_IN_STRING = re.compile(r'(\w+)\(|(?:Method|qualifiedByName)\s*=\s*"(\w+)"')


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_java.language()))


def read(draft: Draft) -> Tree:
    tree = _parser().parse(draft.source)
    found = capture(tree, _QUERY)
    draft.comments += map(span_of, found.get("comment", ()))
    draft.strings += map(span_of, found.get("string", ()))
    draft.branches += [node.start_byte for node in found.get("branch", ())]
    imports.read(draft, found)
    declarations = Declarations(draft, found)
    imports.read_qualified_names(draft)
    _read_unspelled_uses(draft, found)
    calls = found.get("call", ())
    web.read_routes(draft, declarations)
    web.read_filters(draft, calls)
    if draft.test or b"org.junit" in draft.source:
        testing.read(draft, declarations.methods, calls, found.get("assert", ()))
    return tree


def _read_unspelled_uses(draft: Draft, found: Captures) -> None:
    """Bare calls, and the beans and methods that strings name, as in `"@access.allows(#id)"`."""
    for node in found.get("bare", ()):
        draft.use(draft.symbol_at(node.start_byte), f".{text_of(node)}")
    for node in found.get("settings", ()):
        symbol, text = draft.symbol_at(node.start_byte), text_of(node)
        for bean in _BEAN_IN_EXPRESSION.findall(text):
            draft.use(symbol, BEAN_NAME + bean)
        for called, named in _METHOD_IN_STRING.findall(text):
            draft.use(symbol, f".{called or named}")
    for match in _BEAN_BY_NAME.finditer(draft.source):
        draft.use(draft.symbol_at(match.start()), BEAN_NAME + match[1].decode())
