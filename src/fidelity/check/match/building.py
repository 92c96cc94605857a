"""Judges a task that adds or changes product code, from its strongest anchor down."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from fidelity.check.asks.ask import Ask, Clause, Verb
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.additions import with_addition
from fidelity.check.match.artefacts import absent_artefact
from fidelity.check.match.corpus import Shelf, plain_name, spelt, title_of
from fidelity.check.match.described import Described
from fidelity.check.match.endpoints import unserved_endpoints
from fidelity.check.match.last_look import LastLook
from fidelity.check.match.located import Located
from fidelity.check.match.names import Names
from fidelity.check.match.others_routes import is_said_to_be_others
from fidelity.check.match.parts import Part, add_up, best, doubted, found, listed, unsure
from fidelity.check.match.paths import is_folder, kind_of, resolve
from fidelity.check.match.prose import Prose, name_term
from fidelity.check.match.qualifiers import NOT_BUILDING, Qualifiers
from fidelity.check.match.scrutiny import Scrutiny
from fidelity.check.match.setup import Setup
from fidelity.check.match.stand_ins import weighed
from fidelity.check.match.substance import Substance
from fidelity.check.match.successors import Successors
from fidelity.check.match.surfaces import Surfaces
from fidelity.check.match.wording import Wording
from fidelity.code.facts import Kind
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import ABSENT, Finding, Judgement
from fidelity.model.location import Location

_CALLS_A_ROUTE = re.compile(
    r"(?i)\b(?:client|call(?:s|ing)?|fetch\w*|hook|connect|redirect\w*|navigat\w+|link\w*|proxy"
    r"|consum\w+|wire|button|form)\b|调用|跳转"
)
_ADDS_TO = re.compile(
    r"(?:Add|Require|Enforce|Apply) [\w -]+ (?:to|on) (?:the )?`?(?:GET|POST|PUT|PATCH|DELETE|/)"
)
_A_SIGNATURE = re.compile(r"`?[a-z]+[A-Z_]\w+\([^()]*\)(?:[^`]{1,40}`|`?) ?[:：–—-]")
_DOES_WORK = stem_set("service component hook page controller endpoint handler")
_BELOW_HANDLERS = re.compile(
    r"(?!.*(?:handler|controller)).*/(?:services?|repositor(?:y|ies))/[^/]+$"
)
_ALTERNATIVES = re.compile(r"\w[./]\w+[^.]{0,16}(?: or |或者? ?|または ?)`?[\w-]*[./]\w")
_MAKES = re.compile(
    r"(?i)(?:create|implement|add|build|write|define|develop|expose"
    r"|crear|criar|implementar|implementera|skapa|реализовать|создать)\b"
    r"|创建|实现|實作|建立|.*(?:作成|実装)$"
)


class Building:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.names = Names(substance)
        self.prose = Prose(substance)
        self.surfaces = Surfaces(substance)
        self.located = Located(substance, self.names, self.prose)
        self.last_look = LastLook(self.names, self.prose)
        self.described = Described(substance, self.names, self.prose)
        self.qualifiers = Qualifiers(self.names)
        self.scrutiny = Scrutiny(substance)
        self.successors = Successors(substance)
        self.wording = Wording(self.corpus)
        self.setup = Setup(self.corpus, self.prose)

    def judge(self, ask: Ask) -> Judgement:
        title = ask.title
        homes = self._homes(title.paths)
        main = self._anchors(title, homes)
        if not main and (artefact := absent_artefact(self.corpus, title)):
            return add_up([artefact])
        if ask.verb is Verb.SET_UP and not any(part.found for part in main):
            set_up = self.setup.parts(ask)
            if set_up and (not title.paths or (any(part.found for part in set_up) and not homes)):
                main = set_up if not title.paths else [unsure(main[0].reason, *set_up[0].places)]
        elif ask.verb is Verb.SET_UP:
            main = self.setup.undeclared(title, homes) or main
        homes = homes or [part.places[0].path for part in main if part.found and part.places]
        below = [part for detail in ask.details for part in self._detail(detail, homes)]
        if main:
            main = self._in_the_light_of(ask, main, below)
        else:
            main, below = self._from_details(ask, below)
        if not title.routes and not title.made and not any(part.absent for part in main):
            unserved = unserved_endpoints(self.surfaces, ask)
            main = [unserved] if unserved else main
        as_named, main = main, [self.successors.of(title, part) for part in main]
        heirs = [part.places[-1].path for part in main if part not in as_named]
        main = [self.scrutiny.of(ask, weighed(self.corpus, title, part)) for part in main]
        main = [with_addition(self.wording, ask, homes, part) for part in main]
        if ask.wants_placeholder:
            main = [_as_asked(part) for part in main]
            below = [_as_asked(part) for part in below]
        extra = [_no_worse_than_unused(part) for part in below]
        lacking = self.qualifiers.lacking(ask, [*homes, *heirs])
        if _is_half_built(main, lacking):
            main = [Part(Finding.PARTIAL, lacking[0].reason, main[0].places)]
        return add_up(main, [*lacking, *extra])

    def _in_the_light_of(self, ask: Ask, main: list[Part], below: list[Part]) -> list[Part]:
        """What the title names, where what the sub-bullets name says more."""
        if not ask.title.paths and all(part.only_spelt for part in main):
            described = self.described.part(ask)
            idle = [described] if described.finding is Finding.UNREACHABLE else _all_idle(below)
            return idle or main
        if all(part.finding is Finding.MISSING for part in main) and not ask.title.paths:
            return main + [part for part in below if part.found and part.refs]
        if _is_shown_by(main, below):
            return below
        if _is_half_built(main, below):
            return [Part(Finding.PARTIAL, main[0].reason, main[0].places)]
        return main

    def _homes(self, hints: Sequence[str]) -> list[str]:
        paths = [path for hint in hints for path in resolve(self.corpus, hint)]
        return [path for path in dict.fromkeys(paths) if path in self.corpus.shelf_of]

    def _anchors(self, clause: Clause, homes: Sequence[str]) -> list[Part]:
        """What a clause names outright. A route or symbol outranks the path given for it."""
        if routes := self._routes(clause, homes):
            return [self._with_addition(clause, part) for part in routes]
        if not clause.paths and not clause.made:
            calls = [self.surfaces.called(r) for r in clause.routes if r.path.startswith("/api/")]
            if calls and all(calls) and not is_said_to_be_others(clause.text):
                return [part for part in calls if part]
        if clause.commands:
            commands = map(self.surfaces.command, clause.commands)
            return [self._with_addition(clause, part) for part in commands]
        if clause.made and (homes or not clause.paths):
            named = {name: self._name(name, clause, homes) for name in clause.made}
            return [self._as_a_setting(clause, homes, *entry) for entry in named.items()]
        if clause.made:
            kind = "" if is_folder(clause.paths[0]) else kind_of(clause.paths[0])
            defined = [self.names.defined(name, kind=kind) for name in clause.made]
            if all(part and not self._is_only_its_data(clause, part) for part in defined):
                return [part for part in defined if part]
        return self._located(clause, clause.paths)

    def _is_only_its_data(self, clause: Clause, part: Part) -> bool:
        """The type `Invoice` is not "the Invoice service"."""
        kinds = {self.corpus.index.symbol(ref).kind for ref in part.refs}
        return kinds == {Kind.TYPE} and not clause.roles.isdisjoint(_DOES_WORK)

    def _with_addition(self, clause: Clause, surface: Part) -> Part:
        """ "Add lockout to POST /login" takes more than the route."""
        flags = [name_term(flag) for flag in re.findall(r"(?<![\w-])--([a-z][\w-]+)", clause.text)]
        added = [*flags, *(clause.subject if _ADDS_TO.match(clause.text) else ())]
        if not surface.found or not added or clause.foreign:
            return surface
        near = self.corpus.vicinity(place.path for place in surface.places)
        if self.prose.share(added, near) >= 0.5:
            return surface
        lacking = [term.label for term in added if not self.prose.share([term], near)]
        reason = f"{surface.reason}, but its code has no trace of {listed(lacking)}"
        is_certain = bool(flags) or bool(self.prose.nowhere(added, [Shelf.PRODUCT]))
        finding = Finding.PARTIAL if is_certain else Finding.UNDETERMINED
        return Part(finding, reason, surface.places)

    def _located(self, clause: Clause, hints: Sequence[str]) -> list[Part]:
        parts = [self.located.part(_share_of(hint, clause), hint) for hint in hints]
        if any(part.found for part in parts):
            parts = [_as_touched(clause, *pair) for pair in zip(hints, parts, strict=True)]
        return [best(parts)] if len(parts) > 1 and _ALTERNATIVES.search(clause.text) else parts

    def _routes(self, clause: Clause, homes: Sequence[str]) -> list[Part]:
        before = re.split(r"`?/|GET|POST|PUT|PATCH|DELETE", clause.text)[0]
        if _CALLS_A_ROUTE.search(before) or (homes and all(map(self.corpus.sides.is_ui, homes))):
            return []
        page = "page" in clause.roles
        is_route = bool(clause.roles & {"page", "endpoint", "rout", "api", "handler"})
        parts = [
            self.surfaces.route(route, homes, page=page and not route.method)
            for route in clause.routes
            if route.method or (is_route and not clause.made) or route.path.startswith("/api/")
        ]
        unserved = all(part.finding is Finding.MISSING for part in parts)
        return [] if unserved and is_said_to_be_others(before) else parts

    def _name(self, name: str, clause: Clause, homes: Sequence[str]) -> Part:
        if not homes:
            part = self.names.anywhere(name, clause, homes)
            if part.finding is Finding.MISSING:
                return self.last_look.for_name(clause, name) or part
            return _unless_below(clause, part)
        defined = self.names.defined(name, homes, about=clause.terms)
        is_guess = not any(path.endswith(clause.paths) for path in homes)
        if (
            defined
            and defined.refs
            and (defined.refs[0].path in homes or (is_guess and defined.found))
        ):
            return self.names.running_twin(defined) or defined
        if longer := self.names.extended(name, homes):
            return longer
        words = set(stems(name))
        core = words - ROLES - FILLER or words
        if namesakes := [path for path in homes if core <= set(stems(title_of(path)))]:
            return best([self.substance.of_file(path, frozenset(words)) for path in namesakes])
        used = self.names.used(name, homes)
        if used and not (used.found and defined and defined.found):
            return used
        is_spelt_so = (
            defined
            and defined.refs
            and self.corpus.index.symbol(defined.refs[0]).name[0] == name[0]
        )
        if defined and (used or (is_spelt_so and clause.verb is not Verb.CHANGE)):
            return defined
        if near := self.names.used(name, self.corpus.vicinity(homes)):
            return near
        if defined:
            return defined if defined.absent else unsure(f"`{homes[0]}` does not name `{name}`")
        anywhere = self.names.anywhere(name, clause, homes)
        if anywhere.finding is not Finding.MISSING:
            return anywhere
        shorter = [p for p in homes if _is_most_of(self.corpus.title_words(p), words)]
        if shorter and self.substance.file_runs(shorter[0]):
            return unsure(f"there is no `{name}`, but its file runs", Location(shorter[0]))
        return anywhere

    def _as_a_setting(self, clause: Clause, homes: Sequence[str], name: str, part: Part) -> Part:
        """An entry in a file of settings is not delivered by code of that name elsewhere."""
        are_settings = all(self.corpus.shelf_of[path] is Shelf.CONFIG for path in homes)
        if not (homes and are_settings and homes[0].endswith(clause.paths)):
            return part
        if plain_name(name) == plain_name(title_of(homes[0])):
            return self.substance.of_file(homes[0])
        if part.found and not self.names.used(name, homes):
            return unsure(f"`{homes[0]}` does not name `{name}`", Location(homes[0]))
        return part

    def _detail(self, detail: Clause, homes: Sequence[str]) -> list[Part]:
        """The things that a sub-bullet says to make. What it only mentions is left alone."""
        if detail.verb in NOT_BUILDING:
            return []
        if routes := self._routes(detail, ()):
            return routes
        if not _MAKES.match(detail.text) and not _A_SIGNATURE.match(detail.text):
            return self._functions_in(detail) if detail.foreign else []
        if detail.made:
            return [self.names.anywhere(name, detail, homes) for name in detail.made]
        return self._located(detail, [hint for hint in detail.paths if not is_folder(hint)])

    def _functions_in(self, detail: Clause) -> list[Part]:
        """Its verb is not known, so a function that it names need not exist."""
        parts = [self.names.defined(name) for name in detail.made if f"{name}(" in detail.text]
        return [part for part in parts if part]

    def _from_details(self, ask: Ask, below: list[Part]) -> tuple[list[Part], list[Part]]:
        """With nothing named in the title, what the sub-bullets name is the task."""
        below = [part for part in below if not part.only_spelt]
        if any(part.found or part.finding is Finding.PARTIAL for part in below):
            gone = [part for part in below if part.finding in ABSENT]
            return [part for part in below if part not in gone], gone
        if below and all(detail.routes for detail in ask.details):
            return below, []
        described = self.described.part(ask)
        if not below or not all(part.absent for part in below):
            return [described], []
        is_there = described.found or described.finding is Finding.PARTIAL
        is_a_detail = is_there and 3 * len(below) < len(ask.details)
        if not is_a_detail and any(part.finding is not Finding.MISSING for part in below):
            return below, []
        if described.finding is Finding.UNDETERMINED and ask.title.foreign and described.places:
            return [described], []
        return ([described], below) if is_there else (below, [])


def _unless_below(clause: Clause, part: Part) -> Part:
    """A handler and the service that it calls often have one name."""
    is_a_handler = part.found and bool(part.refs) and "handler" in clause.roles
    if is_a_handler and _BELOW_HANDLERS.match(part.refs[0].path):
        return doubted(part, f"`{part.refs[0].path}` is no place for a handler")
    return part


def _is_most_of(title: frozenset[str], name: set[str]) -> bool:
    """As `ErrorBoundary.tsx` is of `ChartErrorBoundary`, which may have been made general."""
    return len(title) > 1 and title < name and len(name - title) == 1


def _as_touched(clause: Clause, hint: str, part: Part) -> Part:
    """A list of files under a task names all that it touches, and not each need speak of it."""
    is_there = any(place.path.endswith(hint) for place in part.places)
    if part.finding is Finding.MISSING and is_there and hint not in clause.text:
        return unsure(part.reason, *part.places)
    return part


def _share_of(hint: str, clause: Clause) -> Clause:
    """In "Card and Label in Card.tsx and Label.tsx", neither file answers for the other."""
    own = stem_set(title_of(hint))
    others = stem_set(" ".join(map(title_of, clause.paths))) - own
    subject = tuple(term for term in clause.subject if not spelt(term, others))
    is_shared_out = any(spelt(term, own) for term in subject)
    return replace(clause, subject=subject) if is_shared_out else clause


def _is_half_built(main: Sequence[Part], below: Sequence[Part]) -> bool:
    """Something related is there, and none of the things that the task names besides."""
    related = all(part.finding is Finding.UNDETERMINED and part.places for part in main)
    return related and bool(below) and all(part.finding is Finding.MISSING for part in below)


def _is_shown_by(main: Sequence[Part], below: Sequence[Part]) -> bool:
    """The title settles nothing, and the definitions that the sub-bullets name are all in use."""
    is_open = all(part.finding is Finding.UNDETERMINED for part in main)
    return is_open and len(below) > 1 and all(part.found and part.refs for part in below)


def _all_idle(below: Sequence[Part]) -> list[Part]:
    """The definitions that the sub-bullets name, if none of them runs."""
    defined = [part for part in below if part.refs]
    return defined if all(part.finding is Finding.UNREACHABLE for part in defined) else []


def _as_asked(part: Part) -> Part:
    """A placeholder is what the task wanted."""
    if part.finding in (Finding.STUB, Finding.PARTIAL) and part.refs:
        return found(f"{part.reason}, and the task asks for a placeholder", *part.places)
    return part


def _no_worse_than_unused(part: Part) -> Part:
    """A helper in a sub-bullet that nothing calls yet does not make a working task partial."""
    if part.finding is Finding.UNREACHABLE and not part.is_unmounted:
        return unsure(part.reason, *part.places)
    return part
