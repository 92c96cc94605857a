"""A Java file's types, constants and methods, and what starts each."""

from typing import NamedTuple

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, text_of
from fidelity.code.facts import Body, Export, Kind, Symbol, Trigger
from fidelity.code.languages.java import constructors, conventions
from fidelity.code.languages.java.syntax import Modifiers, literal, type_name
from fidelity.code.languages.trees import Captures, items

_INTERFACES = ("interface_declaration", "annotation_type_declaration")
_BASE_LISTS = ("super_interfaces", "extends_interfaces")
_SCALARS = ("decimal_integer_literal", "decimal_floating_point_literal", "true", "false")
_UNKNOWN = "\0"


class Declared(NamedTuple):
    number: int
    node: Node
    modifiers: Modifiers
    holder: "Declared | None"


class Declarations:
    def __init__(self, draft: Draft, found: Captures) -> None:
        self.draft = draft
        self.constants: dict[str, str] = {}
        self._types: dict[int, Declared] = {}
        self._fields: set[str] = set()
        self._marks_overrides = b"@Override" in draft.source
        for node in found.get("type", ()):
            self._types[node.id] = self._define_type(node)
        for node in found.get("field", ()):
            self._define_constants(node)
        self.methods = [self._define_method(node) for node in found.get("method", ())]
        for method in self.methods:
            if method.holder and method.node.type == "constructor_declaration":
                self._start_if_it_works(method.holder, method.node)

    def _start_if_it_works(self, bean: Declared, constructor: Node) -> None:
        """Spring builds every bean at start-up, unless it is lazy."""
        symbol = self.draft.symbols[bean.number]
        if conventions.EAGER_BEANS.isdisjoint(symbol.decorators) or "Lazy" in symbol.decorators:
            return
        offers = any(
            self.draft.symbols[method.number].public
            for method in self.methods
            if method.holder is bean and method.node.type == "method_declaration"
        )
        if constructors.does_work(constructor, _parameters(constructor), offers_methods=offers):
            symbol.trigger = Trigger.ENTRY

    def _define(self, kind: Kind, node: Node) -> Declared:
        name, modifiers, holder = (
            node.child_by_field_name("name"),
            Modifiers(node),
            self._holder(node),
        )
        number = self.draft.define(text_of(name), kind, node, decorators=modifiers.names)
        symbol = self.draft.symbols[number]
        symbol.line = line_of(name or node)
        in_interface = holder is not None and holder.node.type in _INTERFACES
        symbol.public = in_interface or not modifiers.keywords.isdisjoint(("public", "protected"))
        return Declared(number, node, modifiers, holder)

    def _holder(self, member: Node) -> Declared | None:
        """The named type that declares a member; None in an anonymous class."""
        node = member.parent and member.parent.parent
        if node is not None and node.type == "enum_body":
            node = node.parent
        return self._types.get(node.id) if node else None

    def _define_type(self, node: Node) -> Declared:
        draft = self.draft
        declared = self._define(Kind.TYPE if node.type in _INTERFACES else Kind.CLASS, node)
        symbol, bases = draft.symbols[declared.number], _bases(node)
        symbol.bases = tuple(map(type_name, bases))
        if symbol.kind is Kind.TYPE:
            return declared
        is_migration = conventions.MIGRATION.fullmatch(symbol.name)
        if is_migration or any(map(conventions.STARTED_CLASS.fullmatch, symbol.decorators)):
            symbol.trigger = Trigger.ENTRY
        if _is_bean(symbol):
            draft.exports.append(Export(conventions.BEAN_NAME + _bean_name(declared), symbol.name))
        is_fragment = symbol.name.endswith(("RepositoryImpl", "CustomImpl"))
        # An unknown annotation may be the project's own name for a bean, as `@UseCase` is.
        may_be_bean = not conventions.PLAIN_CLASS.issuperset(symbol.decorators)
        if may_be_bean or is_fragment or "abstract" in declared.modifiers.keywords:
            # Whatever asks for one of its bases may be given this class.
            for base, name in zip(bases, symbol.bases, strict=True):
                draft.define("", Kind.WIRING, base, owner=name, trigger=Trigger.PARENT)
                draft.use(declared.number, name)
        return declared

    def _define_constants(self, field: Node) -> None:
        keywords = Modifiers(field).keywords
        in_interface = field.type == "constant_declaration"
        for declarator in field.children_by_field_name("declarator"):
            name, value = (declarator.child_by_field_name(part) for part in ("name", "value"))
            self._fields.add(text_of(name).lower())
            if value is None or not (in_interface or {"static", "final"} <= keywords):
                continue
            text = text_of(value) if value.type in _SCALARS else literal(value, self._known)
            text = None if text is None or _UNKNOWN in text else text
            public = in_interface or "public" in keywords
            self.draft.define(text_of(name), Kind.VARIABLE, declarator, value=text, public=public)
            if text is not None:
                self.constants[text_of(name)] = text

    def _known(self, name: str) -> str:
        return self.constants.get(name, _UNKNOWN)

    def _define_method(self, node: Node) -> Declared:
        declared = self._define(Kind.METHOD, node)
        symbol, body = self.draft.symbols[declared.number], node.child_by_field_name("body")
        holder = self.draft.symbols[declared.holder.number] if declared.holder else None
        if node.type != "method_declaration" or holder is None:
            symbol.trigger = Trigger.PARENT
        else:
            self._set_trigger(symbol, declared, holder)
        if body is None:
            symbol.body = Body.ABSTRACT
        elif _may_be_placeholder(declared, body):
            self.draft.set_body(declared.number, body, _parameters(node))
        return declared

    def _set_trigger(self, method: Symbol, declared: Declared, holder: Symbol) -> None:
        keywords = declared.modifiers.keywords
        marks = {name for name in method.decorators if not conventions.PLAIN_METHOD.fullmatch(name)}
        is_main = method.name == "main" and "static" in keywords
        is_observer = "@Observes" in text_of(declared.node.child_by_field_name("parameters"))
        if (
            is_main
            or is_observer
            or "FunctionName" in marks
            or (_is_bean(holder) and any(map(conventions.STARTED_METHOD.fullmatch, marks)))
        ):
            method.trigger = Trigger.ENTRY
        elif marks == {"Override"}:
            method.trigger, method.bases = Trigger.PARENT, holder.bases
        elif marks or method.name in conventions.CALLED_BY_THE_JDK:
            method.trigger = Trigger.PARENT
        elif method.public and "static" not in keywords and holder.kind is Kind.CLASS:
            may_override = (
                not self._marks_overrides and set(holder.bases) - conventions.PASSIVE_BASES
            )
            if may_override or self._is_accessor(method, declared.node, holder):
                method.trigger, method.bases = Trigger.PARENT, holder.bases

    def _is_accessor(self, method: Symbol, node: Node, holder: Symbol) -> bool:
        match = conventions.ACCESSOR.fullmatch(method.name)
        if match is None or len(_parameters(node)) != method.name.startswith("set"):
            return False
        return not _is_bean(holder) or match[1].lower() in self._fields


def _may_be_placeholder(method: Declared, body: Node) -> bool:
    """Not a constructor or default, nor one whose annotation does the work or that sets a field."""
    return (
        method.node.type == "method_declaration"
        and "default" not in method.modifiers.keywords
        and conventions.NEEDS_NO_BODY.isdisjoint(method.modifiers.names)
        and not any(
            part.type == "assignment_expression" for line in items(body) for part in items(line)
        )
    )


def _bases(declaration: Node) -> list[Node]:
    lists = [child.named_child(0) for child in declaration.children if child.type in _BASE_LISTS]
    holders = [declaration.child_by_field_name("superclass"), *lists]
    return [base for holder in holders for base in items(holder)]


def _is_bean(symbol: Symbol) -> bool:
    return not conventions.BEANS.isdisjoint(symbol.decorators)


def _bean_name(bean: Declared) -> str:
    marks = [mark for mark in bean.modifiers.annotations if mark.name in conventions.BEANS]
    given = [literal(value, str) for mark in marks for value in mark.values("value")]
    own = text_of(bean.node.child_by_field_name("name"))
    return next(filter(None, given), own[:1].lower() + own[1:])


def _parameters(method: Node) -> list[str]:
    declared = items(method.child_by_field_name("parameters"))
    holders = [p.named_children[-1] if p.type == "spread_parameter" else p for p in declared]
    return [text_of(holder.child_by_field_name("name")) for holder in holders]
