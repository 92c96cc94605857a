"""Judges a task that names no file, route or symbol, by the words that it uses."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from fidelity.check.asks.ask import Ask, Clause, Term, Verb
from fidelity.check.asks.vocabulary import SERVER_ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, spelt
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, listed, missing, unsure
from fidelity.check.match.paths import is_tool_config
from fidelity.check.match.prose import Hit, Prose, all_terms
from fidelity.check.match.substance import Substance
from fidelity.code.roles import Role
from fidelity.model.finding import Finding

_ENOUGH = 0.66
"""The share of a clause's terms that one file must hold to answer it."""
_CLEARLY = 0.25
"""The lead in score that makes one hit better than another."""
_FAINT = 0.9
_BACKED = 1.25
"""Scores run to 2. Under the first, a hit is a few shared words; from the second, an answer."""
_OPERATING = re.compile(
    r"(?i)config|set ?up|docker|container|\bc[id]\b|pipeline|workflow|deploy|environment|lint"
    r"|script|build (?:system|process|tool)|monitor|kubernetes|helm|nginx|infra"
    r"|backup|depend|packag|hook"
    r"|releas|version|install|bundl|typescript|maven|gradle|compos|ssl|https|pwa|coverage"
    r"|配置|部署|容器|脚本|环境|環境|設定|デプロイ|ビルド|构建|打包"
)
_SPANS_BOTH = re.compile(r"(?i)\b(?:connect|integrat|call|fetch|wire|sync)")
_STORING = re.compile(
    r"(?i)schema|table|migrat|index|database|\bdb\b|sql|rls|polic|column|seed|trigger|model|proto"
    r"|数据库|資料庫|表|索引|迁移|テーブル|データベース"
)


def wants_ui(clause: Clause) -> bool | None:
    words = set(clause.roles).union(term.spellings[0][0] for term in clause.subject)
    on_screen, on_server = (not words.isdisjoint(side) for side in (UI_ROLES, SERVER_ROLES))
    return on_screen if on_screen != on_server else None


class _Answer(Struct, frozen=True):
    """What the project has for one clause."""

    terms: list[Term]
    absent: list[Term]
    working: Hit | None
    idle: Hit | None
    has_subject: bool
    """The working file holds every term of the subject."""

    @property
    def score(self) -> float:
        return self.working.score if self.working else 0.0

    @property
    def is_built(self) -> bool:
        hit = self.working
        return hit is not None and hit.in_file >= _ENOUGH and hit.in_symbol >= 0.5

    @property
    def is_idle(self) -> bool:
        """The best answer is code that does not run, or a placeholder."""
        hit = self.idle
        return hit is not None and hit.in_file >= _ENOUGH and hit.score >= self.score + _CLEARLY


class Described:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self.corpus = substance.corpus

    def part(self, ask: Ask) -> Part:
        details = [d for d in ask.details if d.verb not in (Verb.TEST, Verb.BY_HAND, Verb.DOCUMENT)]
        files = self._files(ask)
        if ask.title.side and not _SPANS_BOTH.search(ask.text):
            files = frozenset(self.corpus.on_side(ask.title.side, files))
        ui = bool(wants_ui(ask.title)) and not files.isdisjoint(self._ui_files)
        title = self._answer(ask.title, files & self._ui_files if ui else files)
        below = [answer for d in details if (answer := self._answer(d, files))]
        if title is None and not below:
            return unsure("the task names nothing that could be looked for")
        named = self._named_after(ask.title, ui=ui)
        if named and _is_borne_out(named, title, below):
            return named
        lead = title or max(below, key=lambda answer: answer.score)
        if idle := _idle_answer(lead, below):
            return self._of_idle(idle)
        if title and (lack := self._lack(ask, title, below)):
            return lack
        words = listed([term.label for term in lead.terms], "and")
        if lead.working is None:
            return unsure(f"no running code was found for {words}")
        path, place = lead.working.path, self.prose.place(lead.working, lead.terms)
        firm_held = all(self.corpus.has(path, t) for t in ask.title.subject if t.firm)
        if not firm_held or not _is_convincing(ask.title, lead, below):
            return unsure(f"`{path}` comes closest to {words}, but not close enough", place)
        return self._of_working(lead.working, lead.terms)

    def _of_idle(self, hit: Hit) -> Part:
        if hit.ref and self.substance.index.symbol(hit.ref).name:
            return self.substance.of_symbol(hit.ref)
        return self.substance.of_file(hit.path)

    def _of_working(self, hit: Hit, terms: Sequence[Term]) -> Part:
        if hit.ref and hit.in_name >= _ENOUGH and self.substance.index.symbol(hit.ref).name:
            own = self.substance.of_symbol(hit.ref)
            if own.finding is Finding.PARTIAL:
                return own
        held = listed([t.label for t in terms if self.corpus.has(hit.path, t)], "and")
        reason = f"`{hit.path}` is in use, and deals with {held}"
        place = self.prose.place(hit, terms)
        return Part(Finding.DELIVERED, reason, (place,), (hit.ref,) if hit.ref else ())

    def _lack(self, ask: Ask, title: _Answer, below: Sequence[_Answer]) -> Part | None:
        """Missing, when what the task is about leaves no trace, or only scattered ones."""
        subject = ask.title.subject or ask.title.qualifiers
        absent = [term for term in subject if term in title.absent and term in title.terms]
        gone = missing(f"no code has any trace of {listed([t.label for t in absent])}")
        backing = _mean([answer.score for answer in below])
        if any(term.firm for term in absent) and (not below or backing < _BACKED):
            return gone
        if apart := self._apart(subject, title):
            return missing(apart) if not below or backing < _BACKED else None
        if ask.title.foreign or ask.verb is Verb.CHANGE:
            return None
        notes = self.corpus.notes(title.working.path) if title.working and absent else set()
        unspoken = [term for term in absent if not spelt(term, notes)]
        is_scant = len(title.terms) - len(title.absent) < 5
        mostly = 2 * len(unspoken) >= len(subject) > 0 and is_scant
        if mostly and (backing < _BACKED if below else title.score < _FAINT):
            return gone
        is_faint = len(below) > 1 and backing < _FAINT - 0.15
        if is_faint and title.score < 1.8 and not any(answer.is_built for answer in below):
            unseen = [term.label for answer in (title, *below) for term in answer.absent]
            if unseen:
                words = listed(list(dict.fromkeys(unseen)))
                return missing(f"no code does what its sub-tasks describe, or mentions {words}")
        return None

    def _apart(self, subject: Sequence[Term], title: _Answer) -> str:
        """Why "debounced search" is missing when only a toast has a timer."""
        holders = self.corpus.holders
        for firm in (term for term in subject if term.firm and holders(term)):
            others = [t for t in subject if t is not firm and not t.foreign and holders(t)]
            near = set(self.corpus.vicinity(p for other in others for p in holders(other)))
            is_there = any(p in near and self._serves(p, others) for p in holders(firm))
            if others and not is_there and title.score < _FAINT:
                words = listed([term.label for term in others])
                return f"no code for {words} has any trace of “{firm.label}”"
        return ""

    def _serves(self, path: str, terms: Sequence[Term]) -> bool:
        return any(self.corpus.has(path, term) for term in terms)

    def _files(self, ask: Ask) -> frozenset[str]:
        """Settings, scripts and schemas deliver only tasks that are about such things."""
        files = self._kinds["code"]
        if ask.verb is Verb.SET_UP or _OPERATING.search(ask.title.text):
            files |= self._kinds["operating"]
        return files | self._kinds["storing"] if _STORING.search(ask.text) else files

    @cached_property
    def _kinds(self) -> dict[str, frozenset[str]]:
        roles, shelves = self.corpus.index.listing.roles, self.corpus.shelves
        product = frozenset(shelves[Shelf.PRODUCT])
        storing = frozenset(path for path in product if roles[path] is Role.SCHEMA)
        tools = frozenset(p for p in product if roles[p] is Role.SCRIPT or is_tool_config(p))
        settings = (p for p in shelves[Shelf.CONFIG] if not re.search("report|baseline|lock", p))
        return {
            "code": product - storing - tools,
            "operating": tools.union(settings),
            "storing": storing,
        }

    @cached_property
    def _ui_files(self) -> frozenset[str]:
        return frozenset(filter(self.corpus.is_ui, self.corpus.shelves[Shelf.PRODUCT]))

    def _answer(self, clause: Clause, files: frozenset[str]) -> _Answer | None:
        shelves = (Shelf.PRODUCT, Shelf.CONFIG)
        asked = all_terms(clause)
        absent = [
            term
            for term in asked
            if all(files.isdisjoint(self.corpus.holders(term, shelf)) for shelf in shelves)
        ]
        # A foreign word that the project never uses may well be there in English.
        terms = [term for term in asked if not (term.foreign and term in absent)]
        if not terms:
            return None
        hits = self.prose.search(terms, shelves, among=files, subject=clause.subject)
        working = next((hit for hit in hits if hit.runs), None)
        idle = next((hit for hit in hits if not hit.runs), None)
        has_subject = (
            working is not None and self.prose.share(clause.subject, [working.path]) > 0.99
        )
        return _Answer(terms, absent, working, idle, has_subject)

    def _named_after(self, title: Clause, *, ui: bool) -> Part | None:
        """ "The cart summary component" is most likely something called CartSummary."""
        if not title.subject or not title.roles or title.foreign:
            return None
        name = " ".join(term.label for term in title.subject)
        return self.names.renamed(name, title.roles, ui=ui)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def _is_borne_out(named: Part, title: _Answer | None, below: Sequence[_Answer]) -> bool:
    """Whether a namesake settles the task, given what else the project has for it."""
    if named.found:
        return not below or _mean([answer.score for answer in below]) >= _FAINT
    if not named.absent:
        return False
    built_elsewhere = (
        title is not None
        and title.working is not None
        and (
            min(title.working.in_file, title.working.in_symbol) > 0.99
            and title.working.path != named.places[0].path
        )
    )
    is_own = sum(a.idle is not None and a.idle.score >= a.score for a in below) * 2 > len(below)
    return not built_elsewhere or is_own


def _idle_answer(title: _Answer, below: Sequence[_Answer]) -> Hit | None:
    """The unused or fake code that answers a task clearly better than any that runs."""
    idle = [answer.idle for answer in below if answer.is_idle and answer.idle]
    if below:
        lead = _mean([(a.idle.score if a.idle else 0.0) - a.score for a in below])
        has_a_twin = title.is_built and title.working and title.working.in_name >= 0.3
        if 2 * len(idle) < len(below) or lead < _CLEARLY * (2 if has_a_twin else 1):
            return None
        return title.idle if title.is_idle else max(idle, key=lambda hit: hit.score)
    hit, working = title.idle, title.working
    if hit is None or hit.score < title.score + 2 * _CLEARLY or hit.in_file < 0.55:
        return None
    is_plain = hit.in_name >= 0.5 or hit.in_symbol >= 0.85
    return hit if is_plain and (working is None or working.in_symbol < 0.8) else None


def _is_convincing(clause: Clause, title: _Answer, below: Sequence[_Answer]) -> bool:
    hit = title.working
    if hit is None or any(t in title.absent and not t.foreign for t in clause.subject[-1:]):
        return False
    if below:
        built = _mean([answer.is_built for answer in below])
        backing = _mean([answer.score for answer in below])
        is_backed = built >= _ENOUGH or (built >= 0.5 and backing >= _BACKED)
        is_named = hit.in_name > 0.99 and (built >= 0.5 or backing >= _BACKED)
        return hit.in_file >= _ENOUGH and (is_backed or is_named)
    if len(title.terms) == 1:
        return hit.in_name > 0.99 or title.terms[0].firm
    if hit.in_file >= _ENOUGH and hit.score >= _BACKED:
        return True
    # What follows the subject often says why or how, in words that the code has no need of.
    is_specific = len(clause.subject) > 1 or any(term.firm for term in clause.subject)
    is_whole = title.has_subject and not title.absent
    return is_specific and is_whole and hit.in_file >= _ENOUGH and hit.in_name > 0.2
