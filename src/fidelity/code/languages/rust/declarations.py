"""A Rust file's items. An `impl` block is no symbol: what it holds belongs to its type."""

import re
from typing import NamedTuple

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import Body, Kind, Symbol, Trigger
from fidelity.code.languages.rust.linker import MACRO
from fidelity.code.languages.rust.syntax import (
    Attribute,
    attributes,
    chain,
    dotted,
    is_for_tests,
    is_public,
    name_of,
    string,
)
from fidelity.code.languages.trees import Captures, items

_KINDS = {
    "function_item": Kind.FUNCTION,
    "function_signature_item": Kind.FUNCTION,
    "macro_definition": Kind.FUNCTION,
    "struct_item": Kind.CLASS,
    "enum_item": Kind.CLASS,
    "union_item": Kind.CLASS,
    "trait_item": Kind.TYPE,
    "type_item": Kind.TYPE,
    "const_item": Kind.VARIABLE,
    "static_item": Kind.VARIABLE,
}
_SCALARS = ("integer_literal", "float_literal", "boolean_literal")
_EXPORTING = frozenset(
    "no_mangle export_name wasm_bindgen napi pymodule export ctor dtor proc_macro launch event "
    "proc_macro_derive proc_macro_attribute mobile_entry_point panic_handler global_allocator "
    "entry interrupt exception main program contractimpl entry_point pg_extern "
    "distributed_slice gdextension".split()
)
# Attributes that leave it to other code to name the item. Any other may register it somewhere.
_PLAIN = frozenset(
    "allow warn deny expect cfg doc inline cold must_use deprecated track_caller instrument skip "
    "async_trait async_recursion cached command specta debug_handler path pyfunction pyo3 new "
    "get post put patch delete head options route component automock".split()
)
_TESTING = frozenset("test rstest test_case wasm_bindgen_test proptest quickcheck bench".split())
_STANDARD_TYPES = frozenset("String Vec Box Option Result Arc Rc str".split())

Defined = list[tuple[int, Node, list[Attribute]]]


class _Block(NamedTuple):
    """An `impl`, a `trait` or an inline module, as far as it bears on the items in it."""

    holds_methods: bool = False
    owner: str = ""
    trait: str = ""
    trigger: Trigger = Trigger.REFERENCE
    public: bool = False


def read(draft: Draft, found: Captures) -> Defined:
    blocks = {node.id: _read_impl(draft, node) for node in found.get("impl", ())}
    for node in found.get("module", ()):
        above = attributes(node)
        if is_for_tests(above) and node.child_by_field_name("body"):
            name = text_of(node.child_by_field_name("name"))
            draft.define(name, Kind.CLASS, node, test_only=True)
        elif any(attribute.last in _EXPORTING for attribute in above):
            blocks[node.id] = _Block(trigger=Trigger.ENTRY)
    defined = []
    for node in found.get("item", ()):
        if node.type == "trait_item":
            blocks[node.id] = _Block(holds_methods=True, public=True)
        holder = node.parent and node.parent.parent
        block, above = blocks.get(holder.id if holder else 0, _Block()), attributes(node)
        defined.append((_define(draft, node, above, block), node, above))
    _spread_test_only(draft, found)
    return defined


def _read_impl(draft: Draft, node: Node) -> _Block:
    field, above = node.child_by_field_name, attributes(node)
    owner, trait = dotted(field("type")) or "_", field("trait")
    if trait is not None and (owner in _STANDARD_TYPES or "." in owner):
        # `impl From<Mine> for String` serves `Mine`.
        arguments = items(trait.child_by_field_name("type_arguments"))
        owner = next(filter(None, map(dotted, arguments)), owner)
    header = draft.define("", Kind.WIRING, node, owner=owner, trigger=Trigger.PARENT)
    symbol, body = draft.symbols[header], field("body")
    symbol.start_byte = above[0].start if above else node.start_byte
    symbol.end_byte, symbol.end_line = (body or node).start_byte, line_of(body or node)
    trigger = _trigger(above)
    symbol.trigger = max(trigger, Trigger.PARENT)
    hooks = trait is not None or trigger is not Trigger.REFERENCE
    return _Block(
        holds_methods=True,
        owner=owner,
        trait=dotted(trait),
        trigger=max(trigger, Trigger.PARENT) if hooks else trigger,
        public=trait is not None,
    )


def _trigger(above: list[Attribute]) -> Trigger:
    names = {attribute.last for attribute in above}
    # Deriving this registers a class with the engine, whose scenes and scripts then make it.
    if names & _EXPORTING or any("GodotClass" in a.arguments for a in above if a.name == "derive"):
        return Trigger.ENTRY
    return Trigger.REFERENCE if names <= _PLAIN else Trigger.PARENT


def _define(draft: Draft, node: Node, above: list[Attribute], block: _Block) -> int:
    name, kind = name_of(node.child_by_field_name("name")), _KINDS[node.type]
    is_function = kind is Kind.FUNCTION
    number = draft.define(name, Kind.METHOD if is_function and block.holds_methods else kind, node)
    symbol = draft.symbols[number]
    symbol.start_byte = above[0].start if above else node.start_byte
    symbol.owner, symbol.public = block.owner, block.public or is_public(node)
    symbol.decorators = tuple(attribute.name for attribute in above)
    own = _trigger(above)
    symbol.trigger = (
        max(own, block.trigger) if is_function or own is Trigger.ENTRY else block.trigger
    )
    if node.type == "macro_definition":
        symbol.decorators += (MACRO,)
        symbol.public = "macro_export" in symbol.decorators
        symbol.trigger = Trigger.PARENT
    elif is_function:
        symbol.bases = (block.trait,) if block.trait else ()
        _read_function(draft, number, node, is_default=block.holds_methods and not block.owner)
    elif kind is Kind.VARIABLE:
        value = node.child_by_field_name("value")
        symbol.value = text_of(value) if value and value.type in _SCALARS else string(value)
    elif node.type == "trait_item":
        symbol.bases = tuple(filter(None, map(dotted, items(node.child_by_field_name("bounds")))))
    return number


def _read_function(draft: Draft, number: int, node: Node, *, is_default: bool) -> None:
    symbol, body = draft.symbols[number], node.child_by_field_name("body")
    if any(name.rpartition(".")[2] in _TESTING for name in symbol.decorators):
        symbol.test, symbol.trigger = True, Trigger.REFERENCE
        symbol.skipped = "ignore" in symbol.decorators
    if body is None:
        symbol.body = Body.ABSTRACT
    elif not is_default and not _gives_parameter(node, body):  # A default may rightly do nothing.
        draft.set_body(number, body, parameters(node))


def _gives_parameter(function: Node, body: Node) -> bool:
    """Whether the value comes from an input, with no `return` to show that there is one."""
    return any(dotted(chain(tail)[0]) in parameters(function) for tail in items(body)[-1:])


def parameters(function: Node) -> list[str]:
    """The names that a function's or closure's patterns bind."""
    patterns = [
        text_of(parameter.child_by_field_name("pattern") or parameter)
        for parameter in items(function.child_by_field_name("parameters"))
        if parameter.type not in ("self_parameter", "attribute_item")
    ]
    return re.findall(r"\b(?!mut\b|ref\b|self\b)[a-z_]\w*\b(?!::)", " ".join(patterns))


def _spread_test_only(draft: Draft, found: Captures) -> None:
    spans = [
        span_of(node)
        for name in ("module", "impl", "item")
        for node in (found.get(name, ()) if b"test" in draft.source else ())
        if is_for_tests(attributes(node))
    ]
    spans += [(symbol.start_byte, symbol.end_byte) for symbol in draft.symbols if symbol.test]
    whole = re.search(rb"(?m)^#!\[cfg\(test\)\]", draft.source) is not None
    for symbol in draft.symbols[1:]:
        symbol.test_only = not draft.test and (whole or _ends_within(symbol, spans))


def _ends_within(symbol: Symbol, spans: list[tuple[int, int]]) -> bool:
    return any(start < symbol.end_byte <= end for start, end in spans)
