"""Judges a task that asks for documentation."""

import re

from fidelity.check.asks.ask import Ask, Term
from fidelity.check.asks.verbs import asks_for_comments
from fidelity.check.asks.vocabulary import FILLER
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Corpus, Shelf, spelt, title_of
from fidelity.check.match.other_means import handled_by_code
from fidelity.check.match.parts import Part, add_up, best, found, listed, missing, unsure
from fidelity.check.match.paths import resolve
from fidelity.check.match.prose import all_terms
from fidelity.check.match.readmes import doubt_about
from fidelity.code.roles import Role, role_of
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding, Judgement
from fidelity.model.location import Location

_ABOUT_DOCUMENTS = frozenset(
    stem_set("documentation docs guide readme section notes instructions example describe explain")
    | stem_set("generate guideline")
)
_IN_THE_CODE = re.compile(r"(?i)docstring|jsdoc|javadoc|rustdoc|godoc|comments?\b|swagger|openapi")
_NO_MANUAL = re.compile(r"(?i)(?:^|/)(?:licen[cs]e|agents|claude|gemini)(?:\.\w+)?$")
# An agent's account of its own work repeats the plan's words, and documents nothing.
_REPORT = re.compile(r"(?i)(?:summary|report|status|checklist|audit|progress|complete)[^/]*$")
_ASKS_FOR_A_REPORT = re.compile(r"(?i)summar|report|status|checklist|audit|result|finding")
_GENERATORS = ("swagger", "openapi")
_SERVES_A_REFERENCE = re.compile(
    r"SwaggerModule\.setup|swaggerUi\.setup|\bFastAPI\(|SpectacularSwaggerView"
    r"|new OpenAPI\(|SwaggerUi::"
)
_CREATES = re.compile(r"Create:? `?[\w./-]+`?$")
_ADDS_TO_A_DOCUMENT = re.compile(r"(?i)update \S+ with (?!.*(?:,| and ))")
_FEWEST_WORDS = 5
_NOT_JUDGED = "comments and generated documentation are not judged"


def manuals(corpus: Corpus) -> list[str]:
    documents = corpus.shelves[Shelf.DOC]
    return [path for path in documents if not (_NO_MANUAL.search(path) or _REPORT.search(path))]


class Documenting:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._outlines: dict[str, tuple[set[str], list[set[str]]]] = {}

    def judge(self, ask: Ask) -> Judgement:
        terms = [t for t in all_terms(ask.title) if t.spellings[0][0] not in _ABOUT_DOCUMENTS]
        if asks_for_comments(ask.title.text):
            return add_up([self._comments(ask)])
        made = [p for step in ask.details if _CREATES.match(step.text) for p in step.paths]
        hints = ask.title.paths or [path for path in made if role_of(path) is Role.DOC]
        parts = [self._at(ask, hint, terms) for hint in hints]
        return add_up(parts or [self._anywhere(ask, terms)])

    def _comments(self, ask: Ask) -> Part:
        """What comments say cannot be judged, but it can be seen that there are none."""
        files = self.corpus.index.files
        named = [path for hint in ask.title.paths for path in resolve(self.corpus, hint)]
        if ask.title.paths and not named:
            return missing(f"`{ask.title.paths[0]}` does not exist")
        if named and all(path in files and not files[path].comments for path in named):
            return missing(f"`{named[0]}` has no comments", Location(named[0]))
        return unsure(_NOT_JUDGED, *map(Location, named[:1]))

    def _at(self, ask: Ask, hint: str, terms: list[Term]) -> Part:
        files = resolve(self.corpus, hint)
        if files:
            return best([self._in_file(ask, path, terms) for path in files])
        other = self._anywhere(ask, terms)
        named = set(stems(title_of(hint))) - _ABOUT_DOCUMENTS
        if other.found and named and named <= set(stems(other.places[0].path)):
            return other
        if other.found and (hint.endswith("README.md") or self._is_headed(other, named)):
            path = other.places[0].path
            return unsure(f"`{hint}` does not exist; `{path}` may cover it", *other.places)
        if hint.endswith(".txt") and (written := handled_by_code(self.corpus, hint)):
            return written
        if section := self._with_a_section(named):
            return unsure(f"`{hint}` does not exist; `{section}` may cover it", Location(section))
        return missing(f"`{hint}` does not exist")

    def _with_a_section(self, named: set[str]) -> str:
        """A document that is named after one of the words, and has a heading with the rest."""
        for path in self.corpus.shelves[Shelf.DOC] if len(named - FILLER) > 1 else ():
            if self.corpus.title_words(path) < named and named - FILLER <= self._outline(path)[0]:
                return path
        return ""

    def _is_headed(self, document: Part, named: set[str]) -> bool:
        """Whether a document that was asked for may have become a section of this one."""
        return 2 * len(named & self._outline(document.places[0].path)[0]) >= len(named)

    def _in_file(self, ask: Ask, path: str, terms: list[Term]) -> Part:
        if path not in self.corpus.index.listing.roles:
            return found(f"`{path}` is there", Location(path))
        if len(self.corpus.words(path)) < _FEWEST_WORDS and path.endswith((".md", ".rst")):
            return Part(Finding.STUB, f"`{path}` is all but empty", (Location(path),))
        absent = [term for term in terms if is_telling(term) and not self.corpus.has(path, term)]
        if len(absent) * 2 <= max(1, sum(map(is_telling, terms))) or ask.title.foreign:
            place = self.corpus.place_of(path, terms)
            if doubt := doubt_about(self.corpus, ask, path) or self._omission(ask, path, terms):
                return unsure(f"`{path}` is there, but {doubt}", place)
            return found(f"`{path}` is there and covers it", place)
        reason = f"`{path}` is there, but does not mention {listed([t.label for t in absent])}"
        certain = len(absent) == len(terms) > 1
        return (missing if certain else unsure)(reason, Location(path))

    def _omission(self, ask: Ask, path: str, terms: list[Term]) -> str:
        """What a document with most of the task's words must still say, and does not."""
        text = ask.title.text
        names = [term for term in terms if f" {term.label.title()} " in text]
        names = [term for term in names if not term.label.endswith(("ing", "ed"))]
        names = [term for term in names if not self.corpus.has(path, term)]
        if names and not text.istitle() and not ask.title.foreign:
            return f"never names {listed([term.label for term in names])}"
        # A document that is there from the start has any two plain words somewhere.
        if _ADDS_TO_A_DOCUMENT.match(text) and len(terms) == 2 and not ask.details:
            lines = map(stem_set, self.corpus.code(path).split("\n"))
            if not any(all(spelt(term, line) for term in terms) for line in lines):
                return f"never puts {listed([term.label for term in terms], 'and')} together"
        return ""

    def _anywhere(self, ask: Ask, terms: list[Term]) -> Part:
        documents = [p for p in self.corpus.shelves[Shelf.DOC] if not _NO_MANUAL.search(p)]
        if generated := self._generated(ask):
            return generated
        if _IN_THE_CODE.search(ask.title.text):
            return unsure(_NOT_JUDGED)
        if not documents:
            return missing("the project has no documentation")
        if not _ASKS_FOR_A_REPORT.search(ask.title.text):
            documents = [path for path in documents if not _REPORT.search(path)] or documents
        if not terms and "readme" not in ask.title.text.lower():
            return unsure("the task does not say what is to be documented")
        words = listed([term.label for term in terms], "and")
        ranked = [(*self._coverage(path, terms), path) for path in documents]
        headed, held, path = max(ranked, key=lambda row: (sum(row[:2]), -len(row[2])))
        if held >= 0.75 and headed >= 0.5 and not self._omission(ask, path, terms):
            return found(f"`{path}` covers it", self.corpus.place_of(path, terms))
        if held == 0 and len(terms) > 1 and not ask.title.foreign:
            return missing(f"no document mentions {words}")
        telling = list(filter(is_telling, terms))
        if telling and not ask.title.foreign and not self._touched_on(documents, telling):
            return missing(f"no document has a section on {words}")
        return unsure(f"`{path}` comes closest to covering {words}", Location(path))

    def _generated(self, ask: Ask) -> Part | None:
        """Swagger's pages are made by running code, and are in no document."""
        terms = [t for clause in ask.clauses for t in clause.terms if t.label in _GENERATORS]
        for path in sorted(self.corpus.holders(terms[0])) if terms else ():
            place = self.corpus.line_of(path, _SERVES_A_REFERENCE)
            if place and path in self.corpus.index.running_files:
                return found(f"`{path}` generates the reference", place)
        return None

    def _touched_on(self, documents: list[str], terms: list[Term]) -> bool:
        coverages = (self._coverage(path, terms) for path in documents)
        return any(headed >= 0.5 or held > 0.5 for headed, held in coverages)

    def _coverage(self, path: str, terms: list[Term]) -> tuple[float, float]:
        """The share of the terms in a document's name and headings, and in its best section."""
        if not terms:
            return 1.0, 1.0
        held = [term for term in terms if self.corpus.has(path, term)]
        if not held:
            return 0.0, 0.0
        headed, sections = self._outline(path)
        together = max(sum(spelt(term, words) for term in held) for words in sections)
        return sum(spelt(term, headed) for term in terms) / len(terms), together / len(terms)

    def _outline(self, path: str) -> tuple[set[str], list[set[str]]]:
        """The stems of a document's name and headings, and of each of its main sections."""
        if path not in self._outlines:
            text, title = self.corpus.code(path), self.corpus.title_words(path)
            self._outlines[path] = (
                stem_set(" ".join(re.findall(r"(?m)^#+ (.*)", text))) | title,
                [stem_set(section) | title for section in re.split(r"(?m)^##? ", text)],
            )
        return self._outlines[path]
