"""A Go file's types, variables and functions."""

import re
from collections.abc import Mapping

from tree_sitter import Node

from fidelity.code.draft import Draft, span_of, text_of
from fidelity.code.facts import Body, Export, Kind, Trigger
from fidelity.code.languages.go.hooks import Hooks, is_foreign
from fidelity.code.languages.go.syntax import Call, dotted, first, parameters, statements, string
from fidelity.code.languages.trees import Captures, is_short, items, joined

POINTER = "$"
"""`$T` is exported beside `T` when a pointer is enough to put `T` to use.

A reference may hold only the characters of names, and Go has no use for this one.
"""

SERVICE = re.compile(r"[\w.]*(?:Service|Handler|Repository|Repo|Controller|Use[cC]ase)")
_DEPENDENCY = re.compile(rf"\*?{SERVICE.pattern}|\*?[\w.]*(?:DB|Pool|Client|Logger|Store|Queries)")
_SCALARS = ("int_literal", "float_literal", "true", "false")
# Initialisers that set something going, whether or not the variable is ever read.
_STARTING = re.compile(
    r"(?i:(?:must)?(?:register|add|init|setup|start|schedule|subscribe))(?:[A-Z]\w*)?"
)
_LOCKS = ("sync.Mutex", "sync.RWMutex")


def read(draft: Draft, found: Captures) -> dict[int, Node]:
    """Define the file's symbols, and return the functions' nodes by symbol."""
    open_types: set[str] = set()
    functions = found.get("function", ())
    constructed = {
        dotted(_first_result(node))
        for node in functions
        if text_of(node.child_by_field_name("name")).startswith(("New", "new"))
    }
    for node in found.get("type", ()):
        _define_type(draft, node, constructed, open_types)
    constants: dict[str, str] = {}
    repeated = ""
    for node in found.get("variable", ()):
        known = len(draft.symbols)
        _define_variables(draft, node, open_types, constants)
        if value := first(node.child_by_field_name("value")):
            repeated = dotted(node.child_by_field_name("type") or value)
        elif node.type == "const_spec" and len(draft.symbols) > known:
            draft.use(known, repeated)  # A bare constant has the type of the line above.
    hooks = Hooks(draft, open_types)
    return {_define_function(draft, node, hooks): node for node in functions}


def _first_result(function: Node) -> Node | None:
    result = function.child_by_field_name("result")
    if result is not None and result.type == "parameter_list":
        declaration = first(result)
        return declaration.child_by_field_name("type") if declaration else None
    return result


def _define(draft: Draft, name: str, kind: Kind, node: Node) -> int:
    return draft.define(name, kind, node, public=name[:1].isupper())


def _define_type(draft: Draft, node: Node, constructed: set[str], open_types: set[str]) -> None:
    name, shape = text_of(node.child_by_field_name("name")), node.child_by_field_name("type")
    is_struct = shape is not None and shape.type == "struct_type"
    symbol = draft.symbols[_define(draft, name, Kind.CLASS if is_struct else Kind.TYPE, node)]
    fields = items(first(shape)) if is_struct else []
    embedded = [field for field in fields if field.child_by_field_name("name") is None]
    symbol.bases = tuple(dotted(field.child_by_field_name("type")) for field in embedded)
    # What embeds a library's type mostly does so to override some of its methods.
    if any(is_foreign(draft, b) or "Unimplemented" in b for b in symbol.bases if b not in _LOCKS):
        open_types.add(name)
    # A decoder can fill exported fields; a struct that hides them all has to be constructed.
    exposed = any(text_of(field).lstrip("*")[:1].isupper() for field in fields)
    is_built = _is_a_service(name, fields) or (is_struct and name in constructed and not exposed)
    if not is_built:
        draft.exports.append(Export(POINTER + name, name))
    for element in items(shape) if shape is not None and shape.type == "interface_type" else ():
        if element.type == "method_elem":
            method = text_of(element.child_by_field_name("name"))
            draft.symbols[_define(draft, method, Kind.METHOD, element)].body = Body.ABSTRACT
        else:
            symbol.bases += (dotted(first(element)),)


def _is_a_service(name: str, fields: list[Node]) -> bool:
    """Named as one, with something to work with and no tag for a decoder or an injector."""
    types = [text_of(field.child_by_field_name("type")) for field in fields]
    depends = any(_DEPENDENCY.fullmatch(one) for one in types)
    is_tagged = any(field.child_by_field_name("tag") for field in fields)
    return bool(SERVICE.fullmatch(name)) and depends and not is_tagged


def _define_variables(
    draft: Draft, spec: Node, open_types: set[str], constants: dict[str, str]
) -> None:
    names = [name for name in spec.children_by_field_name("name") if name.is_named]
    values = items(spec.child_by_field_name("value"))
    declared = spec.child_by_field_name("type")
    if [text_of(name) for name in names] == ["_"]:
        if declared is not None:  # Only has the compiler check that a type fits an interface.
            draft.inert.append(span_of(spec))
            if is_foreign(draft, dotted(declared)):
                open_types.update(re.findall(r"\w+", text_of(spec.child_by_field_name("value"))))
        return
    for position, name in enumerate(names):
        number = _define(draft, text_of(name), Kind.VARIABLE, spec)
        draft.strings.append(span_of(name))
        symbol = draft.symbols[number]
        if any(map(_starts_something, values)):
            symbol.trigger = Trigger.PARENT
        if len(values) == len(names):
            value = values[position]
            if value.type in _SCALARS:
                symbol.value = text_of(value)
            elif (text := _text(value, constants)) is not None:
                symbol.value = constants[symbol.name] = text
        if position:  # They share one text, which goes to the last.
            draft.use(number - 1, text_of(name))


def _starts_something(value: Node) -> bool:
    return value.type == "call_expression" and bool(_STARTING.fullmatch(Call(value).name))


def _text(value: Node, constants: Mapping[str, str]) -> str | None:
    """A string, or a sum of strings and of the file's earlier constants."""
    if value.type == "binary_expression" and text_of(value.child(1)) == "+" and is_short(value):
        return joined([_text(part, constants) for part in items(value)])
    return constants.get(text_of(value)) if value.type == "identifier" else string(value)


def _define_function(draft: Draft, node: Node, hooks: Hooks) -> int:
    name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    receiver = first(node.child_by_field_name("receiver"))
    number = _define(draft, name, Kind.METHOD if receiver else Kind.FUNCTION, node)
    symbol = draft.symbols[number]
    if body is None:
        symbol.body = Body.ABSTRACT
        return number
    if receiver is not None:
        symbol.owner = dotted(receiver.child_by_field_name("type"))
        signature = draft.source[node.start_byte : body.start_byte].decode(errors="replace")
        if hooks.holds(symbol.owner, name, signature):
            symbol.trigger = Trigger.PARENT
    elif name == "init":
        symbol.trigger = Trigger.PARENT
    elif text_of(node.prev_sibling).startswith(("//export ", "//go:wasmexport ")):
        symbol.trigger = Trigger.ENTRY
    names = parameters(node)
    if (closure := _returned_closure(node)) is not None:
        body, names = closure.child_by_field_name("body") or body, names + parameters(closure)
    if not any(map(_sets_variable, statements(node))):
        draft.set_body(number, body, names)
    return number


def _sets_variable(statement: Node) -> bool:
    """Which is work even when the value is fixed, as in `cache = nil`."""
    return statement.type == "assignment_statement" and text_of(statement.child(0)) != "_"


def _returned_closure(function: Node) -> Node | None:
    """The real body of a function that only makes a handler."""
    only = statements(function)
    value = first(first(only[0])) if len(only) == 1 and only[0].type == "return_statement" else None
    return value if value is not None and value.type == "func_literal" else None
