"""Reasons not to call something missing: it may be in code that was not read, or elsewhere."""

import re
from collections import Counter

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.match.corpus import Corpus, Shelf, spelt
from fidelity.check.match.echoes import PUT_OFF
from fidelity.check.match.excuses import excuse_in
from fidelity.check.match.paths import resolve
from fidelity.check.match.prose import all_terms
from fidelity.check.match.signs import Sign
from fidelity.check.match.tested import named_by
from fidelity.code.facts import Body
from fidelity.code.roles import Role, role_of, suffix_of
from fidelity.code.words import stem_set
from fidelity.model.finding import Citation, Finding, Judgement
from fidelity.model.location import Location
from fidelity.model.scorecard import SkipReason

_UNREAD = (SkipReason.TOO_LARGE, SkipReason.UNREADABLE, SkipReason.BINARY)
_MAY_HIDE_FILES = (SkipReason.SUBMODULE, SkipReason.SYMLINK, SkipReason.UNREADABLE)
_CODE = (Role.PARSED, Role.OTHER_CODE)
_SHARE_THAT_MATTERS = 0.1
# React Native, Capacitor and Flutter generate these, and they only start the app.
_NATIVE_SHELL = re.compile(
    r"(?:^|/)(?:android|ios|macos)/.*(?:MainActivity|MainApplication|AppDelegate|Bridging-Header"
    r"|GeneratedPluginRegistrant|\.gradle)\.\w+$"
)
_MAY_TEST = re.compile(r"(?i)assert|expect|test")
_DONE_IN_A_FILE = re.compile(
    r"(?i)\b(?:(?:is|are) (?:\w+ )?(?:handled|done|run|created|made|seeded|implemented|defined)"
    r"|handled|moved|lives?|happens?|comes?)"
    r" (?:by|in|via|with|to|from) (?:[a-z]+ ){0,3}`?([\w./-]+\.[a-z]{2,6})\b"
)
_TEST_IT = "A test of it would settle this."


def doubt_about_absence(corpus: Corpus, ask: Ask, judgement: Judgement) -> Judgement | None:
    roles = {role_of(path) for path in ask.title.paths}
    if judgement.finding is Finding.MISSING and (why := excuse_in(corpus, ask)):
        return Judgement(
            Finding.UNDETERMINED, f"{judgement.reason}, {why}", judgement.citations, _TEST_IT
        )
    if ask.verb is Verb.DOCUMENT or (roles and roles <= {Role.DOC, Role.CONFIG}):
        return None
    doubt = _unparsed(corpus, ask) or _not_understood(corpus, ask) or _skipped(corpus, ask)
    if doubt is None:
        return None
    path, why = doubt
    reason = f"{judgement.reason} in the code that was read, but `{path}` {why}"
    return _in_doubt(reason, Location(path), why)


def despite_a_sign(judgement: Judgement, sign: Sign) -> Judgement:
    what, place = sign
    return _in_doubt(f"{judgement.reason}, but `{place.path}` {what}", place, what)


def _in_doubt(reason: str, place: Location, note: str) -> Judgement:
    return Judgement(Finding.UNDETERMINED, reason, (Citation(place, note),), _TEST_IT)


def doubt_about_emptiness(corpus: Corpus, judgement: Judgement) -> Judgement | None:
    """A file that turned out to be unreadable has no text, and is not empty."""
    for citation in judgement.citations[:1]:
        if why := corpus.index.listing.skipped.get(path := citation.location.path):
            reason = f"`{path}` was not read ({why.replace('_', ' ')})"
            return Judgement(Finding.UNDETERMINED, reason, (Citation(Location(path), reason),))
        if other := _referred_to(corpus, citation.location):
            reason = f"{judgement.reason}, and says that `{other}` does the work"
            return _in_doubt(reason, citation.location, judgement.reason)
    return None


def _referred_to(corpus: Corpus, place: Location) -> str:
    """The file in which a comment in an empty function says that its work is done."""
    for _, symbol in corpus.index.symbols(place.path) if place.path in corpus.index.files else ():
        if symbol.line == place.line and symbol.body is Body.EMPTY and not symbol.admission:
            lines = corpus.index.listing.text(place.path).split("\n")
            body = "\n".join(lines[symbol.line : symbol.end_line])
            is_put_off = symbol.test or PUT_OFF & stem_set(body)
            names = () if is_put_off else _DONE_IN_A_FILE.findall(body)
            for path in (path for name in names for path in resolve(corpus, name)):
                if path != place.path and corpus.shelf_of.get(path) is Shelf.PRODUCT:
                    return path
    return ""


def _unparsed(corpus: Corpus, ask: Ask) -> tuple[str, str] | None:
    """Code in another language counts when the task points at it, or when there is much of it."""
    others = [p for p in corpus.index.listing.with_role(Role.OTHER_CODE) if p in corpus.shelf_of]
    others = [path for path in others if not _NATIVE_SHELL.search(path)]
    if ask.verb is Verb.TEST and not any(corpus.shelf_of[p] is Shelf.TEST for p in others):
        others = [path for path in others if _MAY_TEST.search(corpus.code(path))]
    common = Counter(map(suffix_of, others))
    others.sort(key=lambda path: -common[suffix_of(path)])
    suffixes = {suffix_of(path) for path in ask.paths}
    suspects = [path for path in others if suffix_of(path) in suffixes]
    names_parsed_code = any(role_of(path) is Role.PARSED for path in ask.title.paths)
    parsed = len(corpus.index.files.keys() & corpus.shelves[Shelf.PRODUCT])
    if not suspects and len(others) >= _SHARE_THAT_MATTERS * parsed:
        suspects = others if not names_parsed_code or not parsed else []
    suspects = suspects or [path for path in others if _speaks_of(corpus, path, ask)]
    return (suspects[0], "is in a language that is not parsed") if suspects else None


def _not_understood(corpus: Corpus, ask: Ask) -> tuple[str, str] | None:
    shelf = Shelf.TEST if ask.verb is Verb.TEST else Shelf.PRODUCT
    for path, facts in corpus.index.files.items():
        if (
            facts.syntax_error
            and corpus.shelf_of.get(path) is shelf
            and _speaks_of(corpus, path, ask)
            and _could_be_the_named_file(corpus, path, ask)
        ):
            return path, "has syntax that could not be parsed"
    return None


def _could_be_the_named_file(corpus: Corpus, path: str, ask: Ask) -> bool:
    """A file of tests is named for its subject, so one with another name is not it."""
    if ask.verb is not Verb.TEST or not ask.title.paths:
        return True
    named = {stem for hint in ask.title.paths for stem in named_by(hint)}
    return 2 * len(named & corpus.title_words(path)) > len(named)


def _skipped(corpus: Corpus, ask: Ask) -> tuple[str, str] | None:
    listing = corpus.index.listing
    for path, reason in listing.skipped.items():
        if reason is SkipReason.BINARY and path not in listing.roles:
            continue  # Known by its suffix, as most are.
        if reason in _UNREAD and role_of(path) in _CODE:
            if not ask.title.paths:
                return path, f"was skipped ({reason.replace('_', ' ')})"
        elif reason in _MAY_HIDE_FILES:
            inside = any(hint.startswith(path.rstrip("*")) for hint in ask.paths)
            if inside or (reason is SkipReason.SUBMODULE and not ask.paths):
                return path, f"was skipped ({reason})"
    return None


def _speaks_of(corpus: Corpus, path: str, ask: Ask) -> bool:
    title = ask.title
    terms = all_terms(title)
    key = terms[len(title.terms) :][: len(title.made)] or list(title.subject)
    return bool(key) and all(spelt(term, corpus.notes(path)) for term in key)
