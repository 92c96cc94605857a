"""Looks for running code that does the work of idle code, under a name that is not like its own."""

import re
from collections.abc import Iterator, Sequence

from fidelity.check.asks.ask import Clause, Term, Verb
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import spelt
from fidelity.check.match.echoes import PUT_OFF
from fidelity.check.match.likeness import VERB_PREFIXES
from fidelity.check.match.prose import caption_start
from fidelity.check.match.signs import running_like
from fidelity.check.match.substance import Substance
from fidelity.code.facts import CALLABLE, MODULE, Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stem_set, stems

_FILES_READ = 12
_FEWEST_WORDS = 10
"""Any two short functions are alike."""
_MOSTLY = 0.8
_A_SENTENCE = 4


class Twins:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index

    def of(self, clause: Clause, idle: Ref) -> Iterator[Ref]:
        terms = [term for term in clause.terms if is_telling(term) and not term.foreign]
        yield from self._copies(idle)
        yield from self._closures(idle)
        if terms and self._asks_for_a_behaviour(clause, idle):
            yield from self._absorbing(idle, terms)
            yield from self._captioned(idle, terms)

    def _asks_for_a_behaviour(self, clause: Clause, idle: Ref) -> bool:
        """Where the idle thing itself was asked for, other code with its words excuses nothing."""
        if clause.verb is Verb.CHANGE and (clause.paths or clause.made):
            return True
        title = self.corpus.title_words(idle.path)
        is_the_subject = any(spelt(term, title) for term in clause.subject)
        return bool(clause.paths) and not (clause.made or clause.roles or is_the_subject)

    def _copies(self, idle: Ref) -> Iterator[Ref]:
        """The same body under another name, or a body much like it under the same."""
        symbol = self.index.symbol(idle)
        words = stem_set(self._text(idle).replace(symbol.name, "", 1))
        if len(words) < _FEWEST_WORDS:
            return
        # Every page may be a `Page`, and they are much alike.
        is_its_own = len(set(stems(symbol.name)) - ROLES - VERB_PREFIXES) > 1
        namesakes = self.corpus.defined(symbol.name) if is_its_own else []
        near = running_like(self.substance, idle.path, (ref.path for ref in namesakes))
        others = [other for other in self._definitions(list(near)) if other in namesakes]
        # A copy of one helper among several says nothing of the rest.
        kinds = [self.index.symbol(ref).kind for ref in self.substance.principals(idle.path)]
        if sum(kind is not Kind.VARIABLE for kind in kinds) == 1:
            others += self._holding(idle, words)
        for other in others:
            theirs = stem_set(self._text(other).replace(self.index.symbol(other).name, "", 1))
            shared = len(words & theirs)
            enough = _MOSTLY * len(words) if other in namesakes else len(words)
            if shared >= enough and shared >= _MOSTLY * len(theirs):
                yield other

    def _closures(self, idle: Ref) -> Iterator[Ref]:
        """A class may have given way to a function that returns an object with its interface."""
        symbol = self.index.symbol(idle)
        methods = {self.index.symbol(ref).name for ref in self.substance.methods(idle)}
        methods.discard("constructor")
        for base in symbol.bases if methods else ():
            returns = re.compile(rf"\) ?: ?{re.escape(base)} ?(?:\{{|=>)")
            for other in self._holding(idle, set(stems(symbol.name))):
                text = self._text(other)
                has_all = all(re.search(rf"\b{re.escape(name)}[:(]", text) for name in methods)
                if self.index.symbol(other).kind in CALLABLE and returns.search(text) and has_all:
                    yield other

    def _absorbing(self, idle: Ref, terms: Sequence[Term]) -> Iterator[Ref]:
        """One definition has every word of the task, and nearly all those of the idle code."""
        words = stem_set(self._text(idle)) - FILLER - ROLES
        paths = sorted(frozenset.intersection(*map(self.corpus.holders, terms)))
        near = list(running_like(self.substance, idle.path, paths))
        shared = {
            other: len(words & stem_set(self._text(other)))
            for other in (self._definitions(near) if len(words) >= _FEWEST_WORDS else ())
        }
        for other in sorted(shared, key=lambda other: -shared[other]):
            if shared[other] >= _MOSTLY * len(words):
                theirs = self._running_words(other)
                if all(spelt(term, theirs) for term in terms):
                    yield other

    def _captioned(self, idle: Ref, terms: Sequence[Term]) -> Iterator[Ref]:
        """Its author says above a definition what the task says."""
        if len(terms) < _A_SENTENCE:
            return
        counts = {
            path: sum(self.corpus.has(path, term) for term in terms)
            for path in sorted(frozenset().union(*map(self.corpus.holders, terms)))
        }
        paths = sorted(counts, key=lambda path: -counts[path])
        for other in self._definitions(list(running_like(self.substance, idle.path, paths))):
            lines = self.index.listing.text(other.path).split("\n")
            line = self.index.symbol(other).line
            said = stem_set(" ".join(lines[caption_start(lines, line) : line - 1]))
            unsaid = [term for term in terms if not spelt(term, said)]
            is_there = all(self.corpus.has(other.path, term) for term in unsaid)
            if len(unsaid) < 2 and terms[0] not in unsaid and is_there and not said & PUT_OFF:
                yield other

    def _holding(self, idle: Ref, words: set[str]) -> Iterator[Ref]:
        """The running definitions of files like the idle one that have all the words."""
        known = words & self.corpus.words(idle.path)
        paths = running_like(self.substance, idle.path, self.corpus.with_words(known))
        return self._definitions(list(paths) if known else [])

    def _definitions(self, paths: Sequence[str]) -> Iterator[Ref]:
        for path in paths[:_FILES_READ]:
            for ref, _ in self.corpus.names(path):
                symbol = self.index.symbol(ref)
                is_whole = symbol.parent == MODULE and symbol.kind is not Kind.TYPE
                if is_whole and not symbol.test_only and self.substance.runs(ref):
                    yield ref

    def _running_words(self, ref: Ref) -> set[str]:
        """Without those of its members that never run."""
        outer = self.index.symbol(ref)
        return {
            word
            for inner, symbol in self.index.symbols(ref.path)
            if outer.start_byte <= symbol.start_byte < outer.end_byte and self.substance.runs(inner)
            for word in symbol.words.split()
        }

    def _text(self, ref: Ref) -> str:
        symbol = self.index.symbol(ref)
        return "\n".join(self.corpus.code(ref.path).split("\n")[symbol.line - 1 : symbol.end_line])
