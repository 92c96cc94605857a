"""What users can reach: routes and pages with their composed prefixes, and commands."""

from collections import defaultdict
from collections.abc import Container, Iterator

from msgspec import Struct

from fidelity.code.facts import CALLABLE, MODULE, Body, Kind, Mount
from fidelity.code.linking import Links, Ref
from fidelity.code.shadowing import Shadows
from fidelity.model import limits
from fidelity.model.location import Location
from fidelity.model.scorecard import SurfaceKind

_Router = tuple[Ref, str]
"""A symbol with no name after it, or a function and the name of a router local to it."""


class Surface(Struct, frozen=True, kw_only=True):
    kind: SurfaceKind
    name: str
    """A route's or page's whole path, or a command's name."""
    method: str = ""
    location: Location
    symbol: Ref
    handlers: tuple[Ref, ...]
    live: bool
    caught_by: tuple[str, Location] | None = None
    """The path, as written, of an earlier route that gets all of this one's requests."""

    def __str__(self) -> str:
        return f"{self.method} {self.name}" if self.kind is SurfaceKind.ROUTE else self.name


def find_surfaces(links: Links, live: Container[Ref]) -> list[Surface]:
    prefixes = _Prefixes(links, live)
    handlers = prefixes.handlers
    shadows = Shadows(links, handlers.of)
    found = []
    for path, facts in links.files.items():
        if facts.test:
            continue
        caught = {
            late: (early.path, Location(path, early.line)) for late, early in shadows.of(path)
        }
        for route in [*facts.routes, *links.linker(path).file_routes(path)]:
            symbol = Ref(path, route.symbol)
            if links.symbol(symbol).test_only:
                continue
            found += [
                Surface(
                    kind=SurfaceKind.PAGE if route.method == "PAGE" else SurfaceKind.ROUTE,
                    name=whole,
                    method=route.method,
                    location=Location(path, route.line),
                    symbol=symbol,
                    handlers=handlers.of(symbol, route.handler),
                    live=symbol in live,
                    caught_by=caught.get(route),
                )
                for whole in prefixes.paths(symbol, route.router, route.path)
            ]
        found += [
            Surface(
                kind=SurfaceKind.COMMAND,
                name=command.name,
                location=Location(path, command.line),
                symbol=Ref(path, command.symbol),
                handlers=handlers.of(Ref(path, command.symbol), command.handler),
                live=Ref(path, command.symbol) in live,
            )
            for command in facts.commands
        ]
    return found


class _Handlers:
    def __init__(self, links: Links) -> None:
        self.links = links
        self.methods: dict[str, list[tuple[str, int]]] | None = None

    def of(self, symbol: Ref, handler: str) -> tuple[Ref, ...]:
        links = self.links
        if not handler:
            if links.symbol(symbol).kind is not Kind.WIRING:
                return (symbol,)
            return tuple(c for c in links.children(symbol) if links.symbol(c).kind in CALLABLE)[-1:]
        found = tuple(r for r in links.resolve(symbol.path, handler) if r.number != MODULE)
        last = handler.rpartition(".")[2]
        if "." not in handler or any(links.symbol(ref).name == last for ref in found):
            return found
        # A method of a value whose type is not inferred: prefer those of a type that is named.
        methods = self._methods_named(last)
        named = {*found, *(n for ref in found for n in links.resolve_all(ref))}
        own = tuple(m for m in methods if self._holder(m) in found)
        certain = own or tuple(m for m in methods if self._holder(m) in named)
        # Failing that, a variable is mostly named after its type.
        variable = handler.split(".")[-2].lower()
        alike = tuple(m for m in methods if links.symbol(self._holder(m)).name.lower() == variable)
        return certain or alike or (tuple(methods) if len(methods) == 1 else found)

    def _holder(self, method: Ref) -> Ref:
        symbol = self.links.symbol(method)
        owners = self.links.resolve(method.path, symbol.owner) if symbol.owner else ()
        return owners[0] if owners else Ref(method.path, symbol.parent)

    def _methods_named(self, name: str) -> list[Ref]:
        if self.methods is None:
            self.methods = defaultdict(list)
            method, abstract = Kind.METHOD, Body.ABSTRACT
            for path, facts in self.links.files.items():
                for number, symbol in enumerate(() if facts.test else facts.symbols):
                    if symbol.kind is method and symbol.body is not abstract:
                        self.methods[symbol.name].append((path, number))
        return list(map(Ref._make, self.methods.get(name, ())))


class _Prefixes:
    def __init__(self, links: Links, live: Container[Ref]) -> None:
        self.links = links
        self.handlers = _Handlers(links)
        self.own: dict[_Router, str] = {}
        self.parents: dict[_Router, list[tuple[_Router, str]]] = defaultdict(list)
        self.known: dict[_Router, list[str]] = {}
        mounts = [
            (Ref(path, mount.symbol), mount)
            for path, facts in links.files.items()
            if not facts.test
            for mount in facts.mounts
        ]
        for where, mount in mounts:
            if where in live:
                self._add(where, mount)
        served = set(self.parents)
        for where, mount in mounts:
            if where not in live:
                self._add(where, mount, unless=served)

    def _add(self, where: Ref, mount: Mount, unless: set[_Router] | None = None) -> None:
        prefix = self.links.expand(where.path, mount.prefix)
        named = self.handlers.of(where, mount.child) if "." in mount.child else ()
        methods = [(ref, "") for ref in named if self.links.symbol(ref).owner]
        for child in methods or self._routers(where, mount.child):
            if not mount.parent:
                self.own.setdefault(child, prefix)
            elif child not in (unless or ()):
                self.parents[child] += [(p, prefix) for p in self._routers(where, mount.parent)]
                if mount.replaces:
                    self.own[child] = ""

    def paths(self, where: Ref, router: str, path: str) -> list[str]:
        tail = self.links.expand(where.path, path)
        heads = [head for found in self._routers(where, router) for head in self._of(found)]
        root = self.links.linker(where.path).route_prefix(where.path)
        return sorted({_join(f"{root}/{head}", tail) for head in heads})

    def _routers(self, where: Ref, name: str) -> list[_Router]:
        found = self.links.resolve(where.path, name) if name else ()
        # `require("./users")` is the module, and stands for the router that it exports.
        found = tuple(
            inner
            for ref in found
            for inner in (ref.number == MODULE and self.links.exported(ref.path, "default"))
            or [ref]
        )
        if found:
            return [(ref, "") for ref in found]
        return [(self._outermost_function(where), name)]

    def _outermost_function(self, ref: Ref) -> Ref:
        lineage = [(r, self.links.symbol(r)) for r in self._lineage(ref)]
        holders = [r for r, symbol in lineage if symbol.kind in CALLABLE]
        return holders[-1] if holders else Ref(ref.path, MODULE)

    def _lineage(self, ref: Ref) -> Iterator[Ref]:
        while ref.number != MODULE:
            yield ref
            ref = Ref(ref.path, self.links.symbol(ref).parent)

    def _of(self, router: _Router) -> list[str]:
        if router not in self.known:
            self.known[router] = [""]  # Ends cycles of mounts.
            ref, local = router
            parents = self.parents.get(router, [])
            if not parents and (local or ref.number != MODULE):
                parents = [((ref if local else Ref(ref.path, MODULE), ""), "")]
            heads = {_join(head, prefix) for parent, prefix in parents for head in self._of(parent)}
            whole = [_join(head, self.own.get(router, "")) for head in sorted(heads) or [""]]
            self.known[router] = whole[: limits.ROUTE_MOUNTS]
        return self.known[router]


def _join(head: str, tail: str) -> str:
    return "/" + "/".join(part for part in f"{head}/{tail}".split("/") if part)
