"""Tests in a form that is not parsed: shell scripts, and the plans of tools such as JMeter."""

import re
from functools import cached_property

from fidelity.check.asks.ask import Ask
from fidelity.check.match.corpus import Corpus, spelt
from fidelity.check.match.kinds_of_test import levels_in
from fidelity.check.match.parts import Part, unsure
from fidelity.check.match.tested import topic_of
from fidelity.code.words import stem_set
from fidelity.model.location import Location

_SCRIPTED = re.compile(
    r"(?i)(?:.*[/_.-])?(?:tests?|testing|e2e|smoke|bench\w*)(?:[/_.-].*)?\.(?:sh|bash|ps1|http)"
    r"|.*\.(?:bats|jmx|feature|robot|hurl|postman_collection\.json)"
)
_RUNS_OTHERS = r"\b(?:(?:npm|pnpm|yarn|go|cargo|mvnw?|gradlew?) (?:run )?test|pytest|jest|vitest)\b"
_PREPARES = stem_set("setup seed start stop install prepare teardown clean cleanup")
_DOES_SOMETHING = re.compile(r"(?m)^[ \t]*+(?!#|set -|exit\b|echo\b|true\b)\S")
_ONLY_IN_CODE = frozenset({"unit", "property"})
_SEVERAL = 3


class ScriptedTests:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        """The stems of each script's text and path."""
        scripts = filter(_SCRIPTED.fullmatch, self.corpus.shelf_of)
        return {
            path: self.corpus.notes(path) | stem_set(path)
            for path in scripts
            if _PREPARES.isdisjoint(self.corpus.title_words(path))
            and not self.corpus.shows(path, _RUNS_OTHERS)
            and _DOES_SOMETHING.search(self.corpus.lowered(path))
        }

    def about(self, ask: Ask) -> Part | None:
        """The script with most of the task's words, if it has two thirds of them."""
        if levels_in(ask.title.text) & _ONLY_IN_CODE:
            return None
        terms = [term for term in topic_of(ask.title) if term.label.isascii()]
        counts = {
            path: sum(spelt(term, words) for term in terms)
            for path, words in (self._words.items() if terms else ())
        }
        path = max(counts, key=counts.__getitem__, default="")
        if not path or 3 * counts[path] < 2 * len(terms):
            return None
        is_named_for_it = any(spelt(term, self.corpus.title_words(path)) for term in terms)
        if counts[path] < _SEVERAL and not is_named_for_it:
            return None
        return unsure(f"`{path}` may hold these tests, and is not parsed", Location(path))
