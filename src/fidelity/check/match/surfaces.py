"""Finds the routes, pages and commands that a task names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from msgspec.structs import replace

from fidelity.check.asks.ask import RouteAsk
from fidelity.check.match.corpus import Shelf, plain_name, title_of
from fidelity.check.match.dispatched import dispatched
from fidelity.check.match.hollow import invents_its_answer
from fidelity.check.match.invented import MADE_UP, invents_its_records
from fidelity.check.match.others_routes import call_to_another_host
from fidelity.check.match.parts import Part, best, found, missing, unsure
from fidelity.check.match.prose import name_term
from fidelity.check.match.substance import Substance
from fidelity.check.match.unanswered import unanswered
from fidelity.check.match.unread_routes import may_serve
from fidelity.code.facts import CALLABLE
from fidelity.code.surfaces import Surface
from fidelity.code.words import stems
from fidelity.model.finding import Finding
from fidelity.model.location import Location
from fidelity.model.scorecard import SurfaceKind

_ANY = "*"
_GATEWAY = re.compile(r"(?i)vercel|netlify|serverless|nginx|caddy|template|routes?\b|\.tf$|\.xml$")
_PROBE = re.compile(r"(?i)/(?:healthz?|livez|ping)/?$")
_LOCALE = re.compile(r"\(.*\)|\[+(?:locale|lang|lng)\]+")
_ARGUMENTS = re.compile(r"argv|[aA]rgs|[cC]ommand")
_MOUNT_POINT = re.compile(r"api|v\d+|rest")
# These may rightly answer the same thing every time.
_MAY_BE_FIXED = re.compile(
    r"(?i)^/?(?:api/?)?(?:v\d/?)?$|health|ping|ready|live|version|status|info|about|log.?out|hello"
    r"|verify$|check$|currencies|countries|languages|locales|options$|types$"
)


@lru_cache(maxsize=8192)
def segments(path: str) -> tuple[str, ...]:
    parts = [part for part in path.split("/") if part and not _LOCALE.fullmatch(part)]
    return tuple(
        _ANY if re.search(r"[{\[<:*$]|^\d+$", part) else plain_name(unquote(part)) for part in parts
    )


def serves(surface: Surface, asked: RouteAsk) -> bool:
    """Plans often leave out a mount point, or give one that was put on elsewhere."""
    if surface.kind is SurfaceKind.COMMAND:
        return False
    methods = {asked.method, "GET" if surface.method == "PAGE" else surface.method} - {"", "ANY"}
    if len(methods) > 1 and methods != {"PUT", "PATCH"}:
        return False
    ours, theirs = segments(asked.path), segments(surface.name)
    if surface.method == "PAGE" or (not asked.method and "api" not in ours):
        return ours == theirs or (not asked.method and _ends_with(theirs, ours))
    ours = tuple(part for part in ours if not _MOUNT_POINT.fullmatch(part))
    theirs = tuple(part for part in theirs if not _MOUNT_POINT.fullmatch(part))
    return ours == theirs or _ends_with(theirs, ours)


def _would_serve(surface: Surface, asked: RouteAsk) -> bool:
    """A router that nothing mounts has no prefix, though its file's name says which was meant."""
    if surface.live or surface.kind is not SurfaceKind.ROUTE:
        return False
    prefix = re.sub(
        r"(?i)[._-]?(?:route|router|controller)s?$", "", title_of(surface.location.path)
    )
    names = (prefix, f"{prefix}s")
    return any(serves(replace(surface, name=f"/{name}{surface.name}"), asked) for name in names)


def _ends_with(whole: tuple[str, ...], tail: tuple[str, ...]) -> bool:
    return bool(tail) and whole[-len(tail) :] == tail and _ANY not in whole[: -len(tail)]


class Surfaces:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index

    def route(self, asked: RouteAsk, homes: Sequence[str] = (), *, page: bool = False) -> Part:
        candidates = [surface for surface in self.index.surfaces if serves(surface, asked)]
        if asked.method not in ("", "GET", "HEAD", "OPTIONS"):
            candidates = [surface for surface in candidates if not self._is_read_only(surface)]
        if page and any(s.kind is SurfaceKind.PAGE for s in self.index.surfaces):
            candidates = [s for s in candidates if "api" not in segments(s.name)]
        candidates = candidates or [s for s in self.index.surfaces if _would_serve(s, asked)]
        exact = [s for s in candidates if segments(s.name) == segments(asked.path)]
        if candidates:
            parts = [self.judge(surface) for surface in candidates]
            return best([self.judge(surface) for surface in exact] + parts)
        return self._mount_point(asked, page=page) or self._unserved(asked, homes, page=page)

    def _mount_point(self, asked: RouteAsk, *, page: bool) -> Part | None:
        """With no method, `/api/orders` may be where a router is mounted."""
        ours = segments(asked.path)
        if asked.method or page or len(ours) < 2:
            return None
        under = [s for s in self.index.surfaces if segments(s.name)[: len(ours)] == ours]
        return best(list(map(self.judge, under))) if under else None

    def called(self, asked: RouteAsk) -> Part | None:
        """For a task that connects a client to a route: some running code must ask for it."""
        words = [word for word in asked.path.split("/") if segments(word) not in ((), (_ANY,))]
        if len(words) < 2:
            return None
        literal = re.compile(rf"""["'`/]{re.escape(words[-1])}["'`/?]""")
        served = {
            surface.location.path for surface in self.index.surfaces if serves(surface, asked)
        }
        for path in self.corpus.holders(name_term(words[-1])) - served:
            if self.substance.file_runs(path) and self.corpus.line_of(path, literal):
                return None
        return missing(f"no running code requests `{asked}`")

    def judge(self, surface: Surface) -> Part:
        label, substance = f"`{surface}`", self.substance
        places = (*map(self.index.location, surface.handlers[:1]), surface.location)
        refs = (surface.symbol, *surface.handlers)
        if not surface.live:
            idle = substance.idle(label, surface.symbol, surface.location)
            if idle.finding is not Finding.UNREACHABLE:
                return idle
            reason = f"{label} is written, but nothing that runs mounts it"
            return Part(idle.finding, reason, idle.places, refs, is_unmounted=True)
        if silent := unanswered(substance, surface):
            return silent
        answers = surface.kind is SurfaceKind.ROUTE and not _MAY_BE_FIXED.search(surface.name)
        flaws = [substance.placeholder(handler, serves=answers) for handler in surface.handlers]
        is_a_probe = surface.kind is SurfaceKind.ROUTE and _PROBE.search(surface.name)
        if flaws and all(flaws) and not is_a_probe:
            return Part(Finding.STUB, f"the handler of {label} {flaws[0]}", places, refs)
        if answers and flaws and all(invents_its_answer(self.corpus, h) for h in surface.handlers):
            reason = f"the handler of {label} calls nothing, and answers with made-up data"
            return Part(Finding.STUB, reason, places, refs)
        for handler in surface.handlers:
            if answers and invents_its_records(self.corpus, handler):
                return Part(Finding.STUB, f"the handler of {label} {MADE_UP}", places, refs)
            if line := substance.admission(handler):
                reason = f"the handler of {label} says itself that it is unfinished"
                return Part(Finding.PARTIAL, reason, (Location(handler.path, line), *places), refs)
        if surface.kind is SurfaceKind.COMMAND and (arm := self._empty_arm(surface)):
            reason = f"{label} only says that it is not implemented"
            return Part(Finding.STUB, reason, (arm, *places), refs)
        about = frozenset(stems(surface.name))
        for handler in surface.handlers[-1:]:
            if hollow := substance.hollow(handler, label, about):
                return hollow
        done = "is registered" if surface.kind is SurfaceKind.COMMAND else "is served"
        return Part(Finding.DELIVERED, f"{label} {done}", places, refs)

    def _empty_arm(self, command: Surface) -> Location | None:
        """clap names no handler: the work is in the arm of a `match`."""
        if not command.location.path.endswith(".rs"):
            return None
        variant = "".join(map(str.capitalize, re.split(r"[-_ ]", command.name)))
        arm = re.compile(
            rf"::{re.escape(variant)}\b[^=\n]{{0,200}}=>[\s{{]*"
            r"(?:todo!|unimplemented!|\w+!\([^\n]*(?i:not (?:yet )?implemented))"
        )
        places = (self.corpus.line_of(path, arm) for path in self.corpus.with_words(stems(variant)))
        return next(filter(None, places), None)

    def _is_read_only(self, surface: Surface) -> bool:
        bases = (base for ref in surface.handlers for base in self.index.symbol(ref).bases)
        return any("ReadOnly" in base for base in bases)

    def _unserved(self, asked: RouteAsk, homes: Sequence[str], *, page: bool) -> Part:
        label = f"`{asked}`"
        words = [w for w in re.split(r"/", asked.path) if segments(w) not in ((), (_ANY,))]
        words = [word for word in words if not _MOUNT_POINT.fullmatch(word)]
        if not words:
            return unsure(f"{label} was not found among the routes")
        if orphan := self._unrouted_handler(asked, words[-1], homes):
            return orphan
        if by_hand := dispatched(self.substance, asked, words):
            return by_hand
        kind = SurfaceKind.PAGE if page else SurfaceKind.ROUTE
        known = [surface for surface in self.index.surfaces if surface.kind is kind]
        alike = (s for s in known if s.live and _resembles(s, asked, words))
        if similar := next((s for s in alike if not self._is_read_only(s)), None):
            return unsure(f"{label} is not served, though `{similar}` is", similar.location)
        if place := may_serve(self.corpus, known, words):
            return unsure(f"{label} may be served by a route that could not be read whole", place)
        if not page and (place := call_to_another_host(self.corpus, words)):
            return unsure(f"{label} is not served here, but is requested from another host", place)
        # Where pages are known, any other mention of one is a link to it.
        before = r"""["'`/]""" if not known else r"""path\W.*["'`/]""" if page else "/"
        literal = re.compile(rf"""{before}{re.escape(words[-1])}["'`/?]""")
        read = {surface.location.path for surface in known}
        gateways = [p for p in self.corpus.shelves[Shelf.CONFIG] if _GATEWAY.search(p)]
        for path in self.corpus.shelves[Shelf.PRODUCT] + gateways:
            # A path in a file whose routes were read, or in a client, serves nothing.
            if known and (path in read or self.corpus.sides.is_ui(path) != page):
                continue
            if self.corpus.words(path).issuperset(stems(" ".join(words))) and (
                place := self.corpus.line_of(path, literal)
            ):
                return unsure(f"{label} is named in the code, but not as a known route", place)
        if not known and not self.index.surfaces:
            return unsure(f"no routes could be read, so {label} could not be looked for")
        return missing(f"nothing serves {label}")

    def _unrouted_handler(self, asked: RouteAsk, last: str, homes: Sequence[str]) -> Part | None:
        wanted = set(stems(last))
        refs = [
            ref
            for path in homes
            for ref, name in self.corpus.names(path)
            if wanted <= name and self.index.symbol(ref).kind in CALLABLE
        ]
        if not refs or any(map(self.substance.runs, refs)):
            return None
        label = f"`{self.index.symbol(refs[0]).name}`, for `{asked}`,"
        return self.substance.idle(label, refs[0], self.index.location(refs[0]))

    def command(self, command: str) -> Part:
        words = command.split()
        commands = [s for s in self.index.surfaces if s.kind is SurfaceKind.COMMAND]
        if subcommand := self._in_a_group(words, commands):
            return subcommand
        # The first word may be the program's name, and the last an argument.
        for word in reversed(words[1:] or words):
            if same := [s for s in commands if names_command(s, word) or self._handles(s, word)]:
                group = set(stems(" ".join(words[:-1])))
                near = [s for s in same if group & set(stems(f"{s.name} {s.location.path}"))]
                return best([self.judge(surface) for surface in near or same])
            if part := self._dispatched(command, word):
                return part
        if programs := [m.path for m in self.index.manifests if m.name == command]:
            return unsure(f"`{command}` is the program itself", Location(programs[0]))
        # An editor, a bot or a desktop shell has commands too, and registers them in its own way.
        namesakes = [] if commands else self.corpus.defined(words[-1])
        if running := next(filter(self.substance.runs, namesakes), None):
            reason = f"no commands could be read, but `{words[-1]}` is defined and in use"
            return unsure(reason, self.index.location(running))
        return missing(f"there is no `{command}` command")

    def _handles(self, command: Surface, word: str) -> bool:
        """`sync-users` may have become `sync users`, and its function still says so."""
        names = (plain_name(self.index.symbol(handler).name) for handler in command.handlers)
        return plain_name(word).endswith(plain_name(command.name)) and plain_name(word) in names

    def _in_a_group(self, words: list[str], commands: list[Surface]) -> Part | None:
        """Missing, if no command under `config` is `get`, whichever other group has one."""
        if len(words) < 3 or len(commands) < 2:
            return None
        *_, group, last = words
        members = [
            surface
            for surface in commands
            if set(stems(group)) <= set(stems(f"{surface.name} {title_of(surface.location.path)}"))
        ]
        if len(members) == 1 or any(names_command(member, last) for member in members):
            return None
        # It may be told apart by hand, or be an argument.
        word = re.escape(last if members else group)
        files = {surface.location.path for surface in members or commands}
        if any(self.corpus.shows(path, rf"""["'`]{word}["'` ]""") for path in files):
            return None
        others = [surface for surface in commands if names_command(surface, last)]
        if others and not members:
            reason = f"there is no `{group}` command, and `{last}` may be under its new name"
            return unsure(reason, others[0].location)
        places = [member.location for member in members[:1]]
        return missing(f"there is no `{group} {last}` command", *places)

    def _dispatched(self, command: str, word: str) -> Part | None:
        """A command that is told apart by hand, or by a library that is not known."""
        literal = re.compile(rf"""["'`]/?{re.escape(word)}["'`]|\b(?:cmd|do)_{re.escape(word)}\b""")
        for path in self.corpus.with_words(stems(word)):
            if re.search(r"(?:commands?|cmd)/", path) and plain_name(title_of(path)) == plain_name(
                word
            ):
                return self.substance.of_file(path)
            dispatches = self.substance.file_runs(path) and self.corpus.line_of(path, _ARGUMENTS)
            if dispatches and (place := self.corpus.line_of(path, literal)):
                return found(f"`{command}` is dispatched by name", place)
        return None


def names_command(surface: Surface, word: str) -> bool:
    return plain_name(re.split(r"[ :]", surface.name)[-1]) == plain_name(word)


def _resembles(surface: Surface, asked: RouteAsk, words: list[str]) -> bool:
    """The same method and words in another order or form."""
    if asked.method and surface.method not in (asked.method, "ANY"):
        return False
    theirs = set(stems(re.sub(r"[{\[<:][^/]*", "", surface.name))) - {"api"}
    ours = set(stems(" ".join(words)))
    same_shape = segments(surface.name)[-1:] == segments(asked.path)[-1:]
    return ours == theirs or (same_shape and bool(theirs) and (ours < theirs or theirs < ours))
