"""Reads one Go file."""

import re

import tree_sitter_go
from tree_sitter import Node, Tree

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import Import
from fidelity.code.languages import frameworks_of
from fidelity.code.languages.go import declarations, handovers, testing
from fidelity.code.languages.go.linker import OWN_PACKAGE
from fidelity.code.languages.go.local_names import LocalNames
from fidelity.code.languages.go.syntax import Call, dotted, first, string
from fidelity.code.languages.trees import Captures, capture, parser_for

_QUERY = """
(package_clause) @package
(import_spec) @import
[(function_declaration) (method_declaration)] @function
(source_file (type_declaration [(type_spec) (type_alias)] @type))
(source_file (const_declaration (const_spec) @variable))
(source_file (var_declaration (var_spec) @variable))
(source_file (var_declaration (var_spec_list (var_spec) @variable)))
[(parameter_declaration) (short_var_declaration) (var_spec) (const_spec)
 (assignment_statement)] @local
(field_declaration name: (field_identifier) @field)
(pointer_type [(type_identifier) (qualified_type)] @pointee)
(keyed_element key: (literal_element (identifier) @command (#any-of? @command "Use" "Action")))
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(call_expression) @call
(if_statement condition: (binary_expression operator: "!=" right: (nil))) @guard
(composite_literal type: (qualified_type)) @literal
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case)
 "&&" "||"] @branch
"""
_OWN_ALIAS = "$"
_VERSION = re.compile(r"[/.]v\d+$")
_AFTER_TRAILING_DOT = re.compile(
    rb"\.[ \t\r]*(?://[^\n]*)?\n(?:[ \t\r]*(?://[^\n]*)?\n){0,50}[ \t]*(?=\w)"
)
_TEMPLATE_ACTION = re.compile(rb"\{\{[^{}]*\}\}")


def read(draft: Draft) -> Tree:
    # The grammar wants a line break after a last declaration, which Go does not.
    tree = parser_for(tree_sitter_go.language).parse(draft.source + b"\n")
    found = capture(tree, _QUERY)
    draft.mark(found)
    draft.strings += map(span_of, found.get("field", ()))
    _read_imports(draft, found)
    functions = declarations.read(draft, found)
    if draft.test:
        testing.read(draft, functions, list(map(Call, found.get("call", ()))))
    local_names = LocalNames({} if draft.test else found)
    _read_guards(draft, found, local_names)
    for framework in frameworks_of("go"):
        framework.read(draft, found)
    if not draft.test:
        handovers.read(draft, found, local_names)
    _read_pointers(draft, found)
    _read_hidden_members(draft, tree.root_node)
    return tree


def _read_imports(draft: Draft, found: Captures) -> None:
    for node in found.get("package", ()):
        draft.package = text_of(first(node))
        draft.inert.append(span_of(node))
        # A package is initialised as a whole.
        draft.imports.append(Import(OWN_PACKAGE, "", _OWN_ALIAS, line_of(node), guessed=True))
    for node in found.get("import", ()):
        draft.inert.append(span_of(node))
        module = string(node.child_by_field_name("path")) or ""
        usual = _VERSION.sub("", module).rpartition("/")[2].removeprefix("go-")
        alias = text_of(node.child_by_field_name("name")) or usual
        name = "*" if alias == "." else ""
        draft.imports.append(Import(module, name, alias.strip("._") and alias, line_of(node)))


def _read_guards(draft: Draft, found: Captures, local_names: LocalNames) -> None:
    """What stands under `if service != nil` runs only if such a service is built."""
    for guard in found.get("guard", ()):
        tested = first(guard.child_by_field_name("condition"))
        block = guard.child_by_field_name("consequence")
        local = local_names.find(text_of(tested), guard.start_byte)
        if block and local and declarations.SERVICE.fullmatch(local.type):
            draft.wire(block, local.type)


def _read_pointers(draft: Draft, found: Captures) -> None:
    """A field or parameter of type `*T` stays nil unless something else constructs a `T`."""
    checks = [range(*span) for span in draft.inert]
    for node in found.get("pointee", ()):
        holder = node.parent and node.parent.parent
        declares = holder is not None and holder.type.endswith(("_declaration", "var_spec"))
        if holder is not None and "inject" in text_of(holder.child_by_field_name("tag")):
            continue  # An injector builds it.
        if declares and not any(node.start_byte in check for check in checks):
            package, _, name = dotted(node).rpartition(".")
            draft.strings.append(span_of(node))
            chain = f"{package or _OWN_ALIAS}.{declarations.POINTER}{name}"
            draft.use(draft.symbol_at(node.start_byte), chain)


def _read_hidden_members(draft: Draft, root: Node) -> None:
    """Names that do not directly follow their dot, and those in inline templates."""
    for match in _AFTER_TRAILING_DOT.finditer(draft.source):
        node = root.descendant_for_byte_range(match.end(), match.end() + 1)
        if node is not None and node.parent and node.parent.type == "selector_expression":
            operand = node.parent.child_by_field_name("operand")
            head = text_of(operand) if operand and operand.type == "identifier" else ""
            if node != operand:
                draft.use(draft.symbol_at(match.end()), f"{head}.{text_of(node)}")
    for match in _TEMPLATE_ACTION.finditer(draft.source):
        for member in re.findall(rb"\.[A-Z]\w*", match[0]):
            draft.use(draft.symbol_at(match.start()), member.decode())
