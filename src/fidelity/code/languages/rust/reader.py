"""Reads one Rust file."""

import re

import tree_sitter_rust
from tree_sitter import Tree

from fidelity.code.draft import Draft, text_of
from fidelity.code.facts import Import
from fidelity.code.languages import frameworks_of
from fidelity.code.languages.rust import declarations, imports, templates, testing
from fidelity.code.languages.rust.linker import DECLARED
from fidelity.code.languages.trees import Captures, capture, parser_for

_QUERY = """
[(function_item) (function_signature_item) (macro_definition) (struct_item) (enum_item)
 (union_item) (trait_item) (type_item) (const_item) (static_item)] @item
(impl_item) @impl
(mod_item) @module
(use_declaration) @use
(extern_crate_declaration) @crate
(attribute) @attribute
(let_declaration) @let
(call_expression) @call
(macro_invocation) @macro
(field_declaration name: (_) @string)
(field_initializer field: (_) @string)
(enum_variant name: (_) @string)
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(if_expression) (for_expression) (while_expression) (loop_expression)] @branch
(try_expression "?" @branch)
(binary_expression operator: ["&&" "||"] @branch)
(match_block) @match
"""
_NAMED_IN_STRING = re.compile(r'\b(\w+)\s*=\s*"([A-Za-z_][\w:]*)(?:\(\))?"')
_NOT_CODE = frozenset("rename rename_all alias name tag content feature doc long short".split())
_INCLUDE = re.compile(rb'include!\(\s*"([\w./-]+\.rs)"')
_ROUTE_VARIANT = re.compile(rb"#\[route\(.*?\)\]\s*(\w+)")
_FORMATTED_CONSTANT = re.compile(rb"(?<!{){([A-Z][A-Z\d_]*)[:}]")


def read(draft: Draft) -> Tree:
    tree = parser_for(tree_sitter_rust.language).parse(draft.source)
    found = capture(tree, _QUERY)
    draft.mark(found)
    for block in found.get("match", ()):
        arms = [arm.start_byte for arm in block.named_children if arm.type == "match_arm"]
        draft.branches += arms[1:]
    defined = declarations.read(draft, found)
    imports.read(draft, found)
    testing.read(draft, found.get("macro", ()), found.get("call", ()))
    _read_names_in_strings(draft, found)
    _read_generated_uses(draft)
    for framework in frameworks_of("rust"):
        framework.read(draft, found, defined)
    return tree


def _read_generated_uses(draft: Draft) -> None:
    """What `include!` pastes in, and the components that Dioxus names after a router's variants."""
    for match in _INCLUDE.finditer(draft.source):
        draft.imports.append(Import(DECLARED + match[1].decode(), "*", guessed=True))
    for match in _ROUTE_VARIANT.finditer(draft.source) if b"Routable" in draft.source else ():
        draft.use(draft.symbol_at(match.start()), match[1].decode())


def _read_names_in_strings(draft: Draft, found: Captures) -> None:
    """Code that only a string names, as in `#[serde(default = "port")]` and `"{LIMIT}"`."""
    for node in found.get("attribute", ()):
        symbol = draft.symbol_at(node.start_byte)
        if text_of(node).startswith("template"):  # Its `source` may stand in place of a file.
            for name in templates.names_in(text_of(node)):
                draft.use(symbol, name)
        for key, path in _NAMED_IN_STRING.findall(text_of(node)):
            name = path.replace("::", ".")
            if key == "with":
                draft.use(symbol, f"{name}.serialize")
                draft.use(symbol, f"{name}.deserialize")
            if key not in _NOT_CODE:
                draft.use(symbol, name)
    for match in _FORMATTED_CONSTANT.finditer(draft.source):
        draft.use(draft.symbol_at(match.start()), match[1].decode())
