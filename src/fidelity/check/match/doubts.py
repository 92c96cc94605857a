"""Reasons not to call something missing: it may be in code that was not fully read, or inlined."""

import re
from collections import Counter

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.match.corpus import Corpus, Shelf, spelt
from fidelity.check.match.prose import all_terms
from fidelity.check.match.tested import named_by
from fidelity.code.roles import Role, role_of, suffix_of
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
_MAY_BE_INLINED = re.compile(
    r"(?i)\bor inlined?\b|\binlined\b|\(inline(?: implementation)?\)"
    r"|\bor (?:equivalent|similar)\)|\(consider "
    r"|[-–—(] ?(?:integrated|merged) in(?:to)? \S+\.\w"
)
_ONLY_LOOKS = re.compile(r"(?i)(?:verify|confirm) |ensure .* (?:is|are) (?:maintained|preserved)")
_A_PAPER = re.compile(r"\bin `?([\w./-]+\.md)\b")
_OF_THE_PLAN = re.compile(r"(?i)\bproposal\b|\bto (?:the )?spec\b|\bquickstart\.md|\bcontracts/")
_IN_A_PIPELINE = re.compile(r"\b(?:in|to) (?:the )?CI\b")
_TEST_IT = "A test of it would settle this."


def doubt_about_absence(corpus: Corpus, ask: Ask, judgement: Judgement) -> Judgement | None:
    roles = {role_of(path) for path in ask.title.paths}
    if judgement.finding is Finding.MISSING and (why := _beyond_the_code(corpus, ask)):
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
    return Judgement(Finding.UNDETERMINED, reason, (Citation(Location(path), why),), _TEST_IT)


def doubt_about_emptiness(corpus: Corpus, judgement: Judgement) -> Judgement | None:
    """A file that turned out to be unreadable has no text, and is not empty."""
    for citation in judgement.citations[:1]:
        if why := corpus.index.listing.skipped.get(path := citation.location.path):
            reason = f"`{path}` was not read ({why.replace('_', ' ')})"
            return Judgement(Finding.UNDETERMINED, reason, (Citation(Location(path), reason),))
    return None


def _beyond_the_code(corpus: Corpus, ask: Ask) -> str:
    """What in the task's own wording keeps its absence from the code from being a fault."""
    text = ask.title.text
    if _MAY_BE_INLINED.search(text):
        return "and the task allows another way"
    if _ONLY_LOOKS.match(text) and ask.verb in (Verb.ADD, Verb.CHANGE):
        return "but the task may only ask for a look"
    papers = {path for path in _A_PAPER.findall(text) if path in corpus.index.listing.roles}
    is_about_papers = ask.verb is Verb.DOCUMENT and not ask.paths and _OF_THE_PLAN.search(text)
    if papers - corpus.shelf_of.keys() or is_about_papers:
        return "but the plan's own papers are not judged"
    if ask.verb is Verb.TEST and not ask.paths and _IN_A_PIPELINE.search(text):
        return "but a pipeline may run them"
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
