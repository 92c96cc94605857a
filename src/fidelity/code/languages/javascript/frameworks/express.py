"""Routes of Express, and of the frameworks with the same shapes: Fastify, Koa and Hono."""

import re
from collections.abc import Callable
from functools import cached_property

from tree_sitter import Node

from fidelity.code.draft import line_of, text_of
from fidelity.code.facts import HTTP_METHODS, MODULE, Mount, Route
from fidelity.code.languages.javascript import syntax, tables, wiring
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import Step, argument, arguments, dotted, field, kind
from fidelity.code.languages.javascript.wiring import Chain

_METHODS = {method.lower(): method for method in HTTP_METHODS}
_METHODS |= {"all": "ANY", "ws": "ANY", "del": "DELETE"}
_STEPS = frozenset({*_METHODS, "use", "route", "register", "param", "prefix", "basePath"})
_MAKERS = frozenset("express Router fastify Fastify Koa KoaRouter Hono OpenAPIHono polka".split())
_USUAL_NAME = re.compile(r"app|server|fastify|\w*[rR]outer|\w*[rR]outes?|\w+App")
_TYPED = re.compile(
    rb"\b(\w+)\s*:\s*(?:express\.)?(?:I?Router|Express|Application|FastifyInstance|Hono)\b"
)
_REQUEST = re.compile(r"_?(?:req|request|ctx|c)")
_CLIENTS = ("axios", "ky", "got", "superagent", "supertest", "msw", "vue", "pinia")
_PLAIN_DATA = frozenset({"object", *syntax.STRINGS, *syntax.SCALARS})


def read(script: Script) -> None:
    routers = _Routers(script)
    for chain in wiring.chains(script, _STEPS | _MAKERS):
        routers.read(chain)
    if routers.names:
        routers.read_handovers()


class _Routers:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.draft = script.draft
        self.names: set[str] = set()
        self.readers: dict[str, Callable[[str, Step, int], None]] = {
            "use": self._read_use,
            "route": self._read_route,
            "register": self._read_plugin,
        }

    @cached_property
    def _typed(self) -> set[str]:
        return {name.decode() for name in _TYPED.findall(self.draft.source)}

    def read(self, chain: Chain) -> None:
        root, steps = chain.root, chain.steps
        made = _maker(root, steps)
        name = chain.target if made else dotted(root)
        if not (made or self._is_router(name, chain)):
            return
        self.names.add(name)
        router = self._router_name(name, root)
        self._read_own_prefix(router, made, steps)
        registering = [step for step in steps if step.name in _STEPS]
        if not registering:
            return
        receiver = "" if made or steps[-1].name == "listen" else name
        whole = chain.wire(receiver)
        shared: Node | None = None
        for step in registering:
            if step.name == "route" and _is_lone_path(step):
                shared = argument(step.call, 0)
                continue
            symbol = whole if len(registering) == 1 else chain.wire_step(step, receiver)
            if step.name in _METHODS:
                self._read_verb(router, step, symbol, shared)
            elif step.name in self.readers:
                self.readers[step.name](router, step, symbol)

    def _is_router(self, name: str, chain: Chain) -> bool:
        """An HTTP client has the same methods, so the object or the handler must tell."""
        script = self.script
        if not chain.steps or chain.root.type not in ("identifier", "member_expression"):
            return False
        value, last = script.value_of(name, chain.root), name.rpartition(".")[2]
        if last in self._typed or (value and _maker(*syntax.chain_of(value))):
            return True
        source = script.origins.get((dotted(value) or name).partition(".")[0], "")
        if source.startswith(_CLIENTS) or script.is_foreign(name):
            return False
        if any(_takes_a_request(step) for step in chain.steps):
            return True
        is_statement = kind(chain.whole.parent) == "expression_statement"
        only_wires = all(step.name in _STEPS or step.name == "listen" for step in chain.steps)
        awaits_plugin = chain.steps[0].name == "register" and last in ("app", "fastify", "server")
        return bool(_USUAL_NAME.fullmatch(last)) and only_wires and (is_statement or awaits_plugin)

    def _router_name(self, name: str, where: Node) -> str:
        """A router in a field goes by its class, which is what another file mounts."""
        if name.startswith("this.") and name not in ("this.app", "this.server"):
            return wiring.enclosing_class(self.script, where) or name
        return name

    def _read_own_prefix(self, router: str, made: Node | None, steps: list[Step]) -> None:
        given = [syntax.properties(argument(made, 0)).get("prefix")]
        given += [argument(s.call, 0) for s in steps if s.name in ("prefix", "basePath")]
        for node in given:
            if router and (prefix := self.script.literal(node)):
                self.draft.mounts.append(Mount("", router, prefix, MODULE))

    def _paths(self, node: Node | None) -> list[str]:
        found = (self.script.literal(item) for item in syntax.elements(node))
        return [path for path in found if path is not None and path[:1] in ("", "/", "$", "*")]

    def _read_verb(self, router: str, step: Step, symbol: int, shared: Node | None) -> None:
        for given in tables.argument_lists(self.script, step.call):
            if len(given) < (1 if shared else 2):
                return
            last = syntax.properties(given[-1]).get("handler", given[-1])
            is_preflight = step.name == "options" and self.script.is_foreign(dotted(last))
            if last.type not in _PLAIN_DATA and not is_preflight:
                self._add(router, [_METHODS[step.name]], shared or given[0], last, step, symbol)

    def _add(
        self, router: str, methods: list[str], path: Node, last: Node, step: Step, symbol: int
    ) -> None:
        handler = wiring.handler(self.script, (syntax.elements(last) or [last])[-1])
        line = line_of(field(step.call, "arguments") or step.call)
        self.draft.routes += [
            Route(method, each, line, symbol, router, handler, self._ordered_in(step))
            for each in self._paths(path)
            for method in methods
        ]

    def _ordered_in(self, step: Step) -> int:
        """Express tries routes in order, whereas Fastify puts fixed paths first."""
        if "express" not in self.script.modules or self.script.imports_from("fastify"):
            return 0
        statement = syntax.chain_of(step.call)[1][-1].call.parent
        block = statement.parent if statement else None
        return block.start_byte + 1 if block and block.type in ("program", "statement_block") else 0

    def _read_route(self, router: str, step: Step, symbol: int) -> None:
        """Fastify's `route(options)`, or Hono's `route(prefix, router)`."""
        options = syntax.properties(argument(step.call, 0))
        path = options.get("url") or options.get("path")
        if path and "handler" in options:
            listed = map(self.script.literal, syntax.elements(options.get("method")))
            methods = [method.upper() for method in listed if method]
            self._add(router, methods, path, options["handler"], step, symbol)
        elif child := argument(step.call, 1):
            self._mount(router, child, self._paths(argument(step.call, 0)), symbol)

    def _read_plugin(self, router: str, step: Step, symbol: int) -> None:
        if (plugin := argument(step.call, 0)) is None:
            return
        prefix = self._paths(syntax.properties(argument(step.call, 1)).get("prefix"))
        if self.script.is_foreign(dotted(plugin)):
            self._add_middleware(router, plugin, symbol)
        elif plugin.type not in syntax.FUNCTIONS:
            self._mount(router, plugin, prefix, symbol)
        elif (inner := next(iter(syntax.parameters(plugin)), router)) != router:
            self.draft.mounts += [Mount(router, inner, each, symbol) for each in prefix or [""]]

    def _read_use(self, router: str, step: Step, symbol: int) -> None:
        for given in tables.argument_lists(self.script, step.call):
            self._use(router, given, symbol)

    def _use(self, router: str, given: list[Node], symbol: int) -> None:
        prefixes = self._paths(given[0]) if len(given) > 1 and self._is_path(given[0]) else []
        for node in (n for item in given[bool(prefixes) :] for n in syntax.elements(item)):
            name = dotted(node)
            origin = self.script.origins.get(name.partition(".")[0], "")
            if node.type in syntax.FUNCTIONS:
                wiring.handler(self.script, node)
            elif not self.script.is_foreign(name):
                self._mount(router, node, prefixes, symbol)
            if name not in self.names and "route" not in f"{name} {origin}".lower():
                self._add_middleware(router, node, symbol)

    def _is_path(self, node: Node) -> bool:
        if node.type not in syntax.NAMES:
            return True
        text = self.script.literal(node) or ""
        return text[:1] == "/" or bool(re.search(r"(?i:prefix|path|base|url)|[A-Z]{3}", text))

    def _add_middleware(self, router: str, node: Node, symbol: int) -> None:
        head, dot, rest = dotted(node).partition(".")
        if re.fullmatch(r"\$\d+", head):  # A `require` in place, whose module may be computed.
            head = self.script.origins.get(head, "require")
        self.draft.add_middleware(router, head + dot + rest, node, symbol)

    def _mount(self, router: str, node: Node, prefixes: list[str], symbol: int) -> None:
        name = dotted(node)
        if node.type == "call_expression":  # Koa mounts `router.routes()`.
            name = name.removesuffix(".routes")
        value = self.script.value_of(name.partition(".")[0], node)
        if name in self.names:
            name = self._router_name(name, node)
        elif value and kind(value) == "call_expression" and not syntax.is_load(value):
            name = name if _maker(*syntax.chain_of(value)) else dotted(value)
        else:
            name = wiring.origin(self.script, name, node)
        if name and name != router:
            self.draft.mounts += [Mount(router, name, each, symbol) for each in prefixes or [""]]

    def read_handovers(self) -> None:
        """Routers that are passed to a function, or exported as what a function or class makes."""
        script, draft = self.script, self.draft
        names = b"|".join(re.escape(name.encode()) for name in sorted(self.names) if name)
        for node in script.matches(re.compile(rb"(?<=\()(?:%b)(?=[,)])" % names)) if names else ():
            call = next((a for a in syntax.ancestors(node) if a.type == "call_expression"), None)
            name, child = dotted(argument(call, 0)), dotted(field(call, "function"))
            if name in self.names and child and child.rpartition(".")[2] not in _STEPS:
                where = draft.symbol_at(node.start_byte)
                draft.mounts.append(Mount(self._router_name(name, node), child, "", where))
        for value, number in script.defined.items():
            made_by = dotted(value).partition(".")[0]
            if made_by and made_by not in script.origins and made_by not in self.names:
                draft.mounts.append(Mount(draft.symbols[number].name, made_by, "", number))


def _maker(root: Node, steps: list[Step]) -> Node | None:
    """The call that makes a new router or application at the start of a chain."""
    if root.type in ("call_expression", "new_expression") and not syntax.is_load(root):
        loaded = syntax.plain_string(argument(field(root, "function"), 0))
        return root if (loaded or syntax.last_name(root)) in {*_MAKERS, "koa-router"} else None
    return steps[0].call if steps and steps[0].name == "Router" else None


def _is_lone_path(step: Step) -> bool:
    given = arguments(step.call)
    return len(given) == 1 and given[0].type != "object"


def _takes_a_request(step: Step) -> bool:
    function = syntax.function_in(argument(step.call, -1))
    if step.name not in _METHODS or function is None:
        return False
    first = next(iter(syntax.parameters(function)), "")
    return bool(_REQUEST.fullmatch(first)) and text_of(argument(step.call, 0))[1:2] == "/"
