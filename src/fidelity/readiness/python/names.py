"""Looks names up: in scopes, in modules and through imports. `values` evaluates the rest."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.python.syntax import Call, parameters_of
from fidelity.code.languages.trees import contains
from fidelity.readiness.app import App
from fidelity.readiness.python.scopes import STAR, Binding, bindings, parameter_name, scopes_of
from fidelity.readiness.python.syntax import SEQUENCES, enclosing, field, parts
from fidelity.readiness.python.value import Value
from fidelity.readiness.source import Source


class Names(ABC):
    def __init__(self, app: App) -> None:
        self.app = app
        self._known: dict[object, list[Value]] = {}
        self._opened: set[object] = set()
        self._calls: dict[int, Value] = {}

    @abstractmethod
    def _evaluate(self, source: Source, node: Node) -> list[Value]: ...

    @abstractmethod
    def _in_class(self, owner: Value, name: str) -> list[Value]: ...

    def of(self, source: Source, node: Node | None) -> list[Value]:
        if node is None:
            return []
        key = (node.id, *(call.node.id for call in self._calls.values()))
        if key not in self._known:
            self._known[key] = []  # Ends a cycle.
            self._known[key] = list(dict.fromkeys(self._evaluate(source, node)))
        return list(self._known[key])

    def strings(self, source: Source, node: Node | None) -> list[str]:
        return [one.string for one in self.of(source, node) if one.string is not None]

    @contextmanager
    def calling(self, function: Node, call: Value | None) -> Iterator[None]:
        """Meanwhile, the function's parameters stand for the call's arguments."""
        before = self._calls
        if call and function.id not in before and parameters_of(function):
            self._calls = {**before, function.id: call}
        try:
            yield
        finally:
            self._calls = before

    def named(self, source: Source, place: Node, name: str) -> list[Value]:
        """What the name means at that place."""
        runs_later = False
        for scope in scopes_of(place):
            is_late = runs_later or scope.type.endswith(("comprehension", "expression"))
            if found := self.in_scope(source, scope, name, None if is_late else place):
                return found
            runs_later = runs_later or scope.type in ("function_definition", "lambda")
        return []

    def in_module(self, source: Source, name: str) -> list[Value]:
        """What the name holds once the module has run."""
        return self.in_scope(source, source.tree.root_node, name)

    def bound_in(self, source: Source, scope: Node, name: str) -> list[Binding]:
        return bindings(source, scope).get(name, [])

    def in_scope(
        self, source: Source, scope: Node, name: str, before: Node | None = None
    ) -> list[Value]:
        key = (scope.id, name, before and before.id)
        if key in self._opened:
            return []
        own = [*self.bound_in(source, scope, name), *self.bound_in(source, scope, STAR)]
        found: list[Value] = []
        self._opened.add(key)
        for binding in sorted(own, key=lambda one: -one.node.start_byte):
            node = binding.node
            is_inside = before and node.type != "for_statement" and contains(node, before)
            if before and (is_inside or node.start_byte > before.start_byte):
                continue
            values = self._bound(source, scope, name, binding)
            found = values + found
            if binding.is_certain and values and not _is_reworked(name, node, values):
                break
        self._opened.discard(key)
        return found

    def _bound(self, source: Source, scope: Node, name: str, binding: Binding) -> list[Value]:
        node, kind = binding.node, binding.node.type
        if binding.module:
            return self._imported(source, binding, name)
        if kind in ("assignment", "augmented_assignment"):
            left, right = field(node, "left"), node.child_by_field_name("right")
            if right is None or text_of(left) == name:
                return self.of(source, right)
            sides = zip(parts(left), parts(right) if right.type in SEQUENCES else (), strict=False)
            own = next((value for target, value in sides if text_of(target) == name), None)
            return self.of(source, own) or [Value(source, node)]
        if kind in ("for_statement", "for_in_clause"):
            return [
                item
                for one in self.of(source, field(node, "right"))
                for item in (self._elements(one) if one.node.type in SEQUENCES else [one])
            ]
        if kind == "as_pattern":
            return self.of(source, parts(node)[0])
        if kind.endswith("definition"):
            return [Value(source, node)]
        return self._parameter(source, scope, node)

    def _elements(self, sequence: Value) -> list[Value]:
        found = (one for part in parts(sequence.node) for one in self.of(sequence.source, part))
        return [one._replace(is_fallback=one.is_fallback or sequence.is_fallback) for one in found]

    def _parameter(self, source: Source, function: Node, node: Node) -> list[Value]:
        name, names = parameter_name(node), parameters_of(function)
        if name in ("self", "cls") and (owner := enclosing(function, "class_definition")):
            return [Value(source, owner, made_by=node if name == "self" else None)]
        call = self._calls.get(function.id)
        if call and name in names and (given := Call(call.node).argument(names.index(name), name)):
            return self.of(call.source, given)
        if default := self.of(source, node.child_by_field_name("value")):
            return default
        typed = [
            Value(source, node, f"{kind.package}()")
            if kind.package
            else kind._replace(made_by=node)
            for kind in self.of(source, node.child_by_field_name("type"))
            if kind.package or kind.node.type == "class_definition"
        ]
        return typed or [Value(source, node)]

    def module(self, importer: Source, name: str) -> Source | None:
        """The project's file of that module; None for a package from outside, or a bare folder."""
        found = self.locate(importer, name)
        stem = name.rpartition(".")[2]
        own = [p for p in found if f"/{p}".endswith(("/__init__.py", f"/{stem}.py"))]
        return self.app.workspace.source(own[0]) if own else None

    def locate(self, importer: Source, name: str) -> list[str]:
        index = self.app.workspace.index
        return list(index.links.locate(importer.path, name)) if importer.path in index.files else []

    def _imported(self, source: Source, binding: Binding, name: str) -> list[Value]:
        module, member = binding.module, binding.member
        file = self.module(source, module)
        if member == STAR:
            return self.in_module(file, name) if file else []
        if not member:
            return [
                Value(file, file.tree.root_node) if file else Value(source, binding.node, module)
            ]
        if file and (found := self.in_module(file, member)):
            return found
        dot = "" if module.endswith(".") else "."
        if inner := self.module(source, f"{module}{dot}{member}"):
            return [Value(inner, inner.tree.root_node)]
        is_own = file or module.startswith(".")
        return [Value(source, binding.node, "" if is_own else f"{module}.{member}")]

    def member(self, owner: Value, name: str) -> list[Value]:
        if owner.package == "django.conf.settings":
            from fidelity.readiness.python.django_project import django_setting

            return django_setting(self.app, name)
        if owner.package:
            dotted = f"{owner.package}.{name}"
            inner = None if "(" in dotted else self.module(owner.source, dotted)
            return [Value(inner, inner.tree.root_node) if inner else owner._replace(package=dotted)]
        if owner.node.type == "class_definition":
            return self._in_class(owner, name)
        if owner.node.type != "module":
            return []
        found = self.in_module(owner.source, name)
        is_package = owner.source.path.endswith("__init__.py")
        inner = self.module(owner.source, f".{name}") if is_package and not found else None
        return [Value(inner, inner.tree.root_node)] if inner else found

    def lineage(self, definition: Value) -> list[Value]:
        """A class, and then its bases; those from packages too."""
        found = [definition._replace(made_by=None)]
        for one in found:
            bases = one.node.child_by_field_name("superclasses")
            for base in parts(bases) if bases else ():
                found += [value for value in self.of(one.source, base) if value not in found]
        return found


def _is_reworked(name: str, binding: Node, found: list[Value]) -> bool:
    """`x = f(x)`, where `f` cannot be followed, is taken to keep what `x` held."""
    right = binding.child_by_field_name("right") if binding.type == "assignment" else None
    is_opaque = any(v.node in (binding, right) and not v.env for v in found)
    if right is None or not is_opaque or right.type not in ("call", "list_comprehension"):
        return False
    return re.search(rf"[(,\s]{re.escape(name)}(?:\s*[,)\]]|\s+if\b)", text_of(right)) is not None
