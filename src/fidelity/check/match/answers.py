"""What the project has for each clause of a task that is given in words."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from fidelity.check.asks.ask import Ask, Clause, Term, Verb
from fidelity.check.asks.vocabulary import ABSTRACT, SERVER_ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf
from fidelity.check.match.likeness import in_another_layer
from fidelity.check.match.paths import is_tool_config
from fidelity.check.match.prose import Hit, Prose, all_terms
from fidelity.code.roles import Role

ENOUGH = 0.66
"""The share of a clause's terms that one file must hold to answer it."""
CLEARLY = 0.25
"""The lead in score that makes one hit better than another."""
FAINT = 0.9
BACKED = 1.25
"""Scores run to 2. Under the first, a hit is a few shared words; from the second, an answer."""
_OPERATING = re.compile(
    r"(?i)config|set ?up|docker|container|\bc[id]\b|pipeline|workflow|deploy|environment|lint"
    r"|script|production build|build (?:system|process|tool)|monitor|kubernetes|k8s|helm|nginx"
    r"|infra(?:structure as)?\b"
    r"|backup|depend|packag|hook"
    r"|releas|version|install|bundl|typescript|maven|gradle|compos|ssl|https|pwa|coverage"
    r"|配置|部署|容器|脚本|环境|環境|設定|デプロイ|ビルド|构建|打包"
)
_SPANS_BOTH = re.compile(r"(?i)\b(?:connect|integrat|call|fetch|wire|sync)")
_HEADED_BY_A_SIDE = re.compile(r"(?i)(?:front|back)-? ?end ?[:-]")
_STORING = re.compile(
    r"(?i)schema|table|migrat|index|database|\bdb\b|sql|rls|polic|column|seed|trigger|model|proto"
    r"|数据库|資料庫|表|索引|迁移|テーブル|データベース"
)
_STYLING = re.compile(
    r"(?i)css|styl|theme|colou?r|font|typograph|layout|responsive|mobile|breakpoint|animat|print"
    r"|transition|visual|design|spacing|dark|contrast|hover|focus|touch|scroll|motion|\bui\b|grid"
    r"|highlight|effect|shadow|border|icon|skeleton|spinner|width|height|tailwind|accessib"
)
SETS_NOTHING = re.compile(r"report|baseline|lock|(?:^|/)(?:locales?|translations|messages)/")


def is_telling(term: Term) -> bool:
    """Whether code that does what the term says is likely to spell it."""
    return term.firm or not ABSTRACT.issuperset(term.spellings[0])


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


class Answer(Struct, frozen=True):
    """What the project has for one clause."""

    terms: list[Term]
    absent: list[Term]
    working: Hit | None
    idle: Hit | None
    has_subject: bool
    """The working file holds every term of the subject."""
    dropped: list[str]
    """Words of another language that were not looked for, as the project never uses them."""

    @property
    def score(self) -> float:
        return self.working.score if self.working else 0.0

    @property
    def is_built(self) -> bool:
        hit = self.working
        return hit is not None and hit.in_file >= ENOUGH and hit.in_symbol >= 0.5

    @property
    def is_idle(self) -> bool:
        """The best answer is code that does not run, or a placeholder."""
        hit = self.idle
        return hit is not None and hit.in_file >= ENOUGH and hit.score >= self.score + CLEARLY


class Answers:
    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.corpus = prose.corpus

    def to(self, ask: Ask) -> tuple[Answer | None, list[Answer]]:
        """For the title, unless it has nothing to look for, and for the sub-bullets that build."""
        details = [d for d in ask.details if d.verb not in (Verb.TEST, Verb.BY_HAND, Verb.DOCUMENT)]
        files = self._files(ask)
        on_screen = files & self._ui_files if self.is_for_the_screen(ask) else files
        below = [answer for detail in details if (answer := self._answer(detail, files))]
        return self._answer(ask.title, on_screen or files, layer=ask.title.roles), below

    def is_for_the_screen(self, ask: Ask) -> bool:
        words = set(ask.title.roles).union(term.spellings[0][0] for term in ask.title.subject)
        if "form" in words:  # A server has forms too, so the sub-bullets decide.
            words.update(*(detail.roles for detail in ask.details))
        return bool(words & UI_ROLES and not words & SERVER_ROLES and self._ui_files)

    def _files(self, ask: Ask) -> frozenset[str]:
        """Settings, scripts and schemas deliver only tasks that are about such things."""
        files = self._kinds["code"]
        if ask.verb is Verb.SET_UP or _OPERATING.search(ask.title.text):
            files |= self._kinds["operating"]
        if _STORING.search(ask.text):
            files |= self._kinds["storing"]
        if ask.title.foreign or _STYLING.search(ask.text):
            files |= self._kinds["styling"]
        spans_both = _SPANS_BOTH.search(ask.text) and not _HEADED_BY_A_SIDE.match(ask.text)
        side = None if spans_both else ask.title.side
        return frozenset(self.corpus.sides.on_side(side, files)) if side else files

    @cached_property
    def _kinds(self) -> dict[str, frozenset[str]]:
        roles, shelves = self.corpus.index.listing.roles, self.corpus.shelves
        product = frozenset(shelves[Shelf.PRODUCT])
        storing = frozenset(path for path in product if roles[path] is Role.SCHEMA)
        tools = frozenset(p for p in product if roles[p] is Role.SCRIPT or is_tool_config(p))
        styling = frozenset(path for path in product if roles[path] is Role.STYLE)
        settings = (p for p in shelves[Shelf.CONFIG] if not SETS_NOTHING.search(p))
        return {
            "code": product - storing - tools - styling,
            "styling": styling,
            "operating": tools.union(settings),
            "storing": storing,
        }

    @cached_property
    def _ui_files(self) -> frozenset[str]:
        return frozenset(filter(self.corpus.sides.is_ui, self.corpus.shelves[Shelf.PRODUCT]))

    def _answer(
        self, clause: Clause, files: frozenset[str], layer: frozenset[str] = frozenset()
    ) -> Answer | None:
        shelves = (Shelf.PRODUCT, Shelf.CONFIG)
        asked = all_terms(clause)
        absent = [
            term
            for term in asked
            if all(files.isdisjoint(self.corpus.holders(term, shelf)) for shelf in shelves)
        ]
        # A foreign word that the project never uses may well be there in English.
        dropped = [term.label for term in absent if term.foreign]
        terms = [t for t in asked if t not in absent or (is_telling(t) and not t.foreign)]
        if not terms:
            return None
        absent = [term for term in absent if term in terms or term.foreign]
        if layer:  # A service is not among the schemas, nor an endpoint among the services.
            files = frozenset(path for path in files if not in_another_layer(layer, path))
        hits = self.prose.search(terms, shelves, among=files, subject=clause.subject)
        working = next((hit for hit in hits if hit.runs), None)
        idle = next((hit for hit in hits if not hit.runs), None)
        has_subject = (
            working is not None and self.prose.share(clause.subject, [working.path]) > 0.99
        )
        return Answer(terms, absent, working, idle, has_subject, dropped)
