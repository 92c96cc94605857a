"""Answers a query."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from fidelity.insight.asking import answered
from fidelity.insight.memory import episodes, words
from fidelity.insight.memory.episodes import Episode, Tests, as_place
from fidelity.insight.memory.failures import Failures, Told
from fidelity.insight.memory.following import catch_up
from fidelity.insight.search.query import Query, Subject, looks_like_filters, understood
from fidelity.ledger.records import DeliverableRecord, ScorecardRecord, hundredths
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.store import Entry, Store
from fidelity.model import limits
from fidelity.model.basis import BasisGrade
from fidelity.model.counting import agreeing, counted
from fidelity.model.errors import MissingRecordError, NoLedgerError, NoModelError
from fidelity.system.extras import how_to_install

# Of reciprocal rank fusion, as in Cormack, Clarke and Buettcher (2009).
_FUSION = 60
_ARCHIVED = "Some that match have been archived, and are left out."
_MISREAD = (
    "Not all of this could be read as filters, so none was applied. They are: with a gap over N, "
    "that touched PATH, in project P, by AGENT, since YYYY-MM-DD, until YYYY-MM-DD."
)


class Method(StrEnum):
    FILTERS = "filters"
    WORDS = "full_text"
    WORDS_AND_MEANING = "full_text_and_embeddings"


class Session(Struct, frozen=True, kw_only=True):
    scorecard: str
    project: str
    day: str
    session: str | None
    branch: str | None
    agent: str | None
    model: str | None
    basis: BasisGrade
    gap: float | None
    refuted: float | None
    false_claims: int
    false_statements: int
    intact: bool


class Answer(Struct, frozen=True, kw_only=True):
    query: Query
    """As it was understood."""
    method: Method = Method.FILTERS
    sessions: list[Session] = []
    failures: list[Told] = []
    more: bool = False
    notes: list[str] = []


def ask(store: Store, query: Query) -> Answer:
    return answered(store, lambda sql: search(sql, query), "/search", Answer, query)


def search(store: SqlStore, asked: Query) -> Answer:
    query = understood(asked)
    catch_up(store)
    if query.subject is Subject.SESSIONS:
        return _sessions(store, query)
    failures = Failures(store, _tests(query), as_place(query.touched))
    if not (query.text or query.like):
        return _with(Answer(query=query), failures, failures.newest(query.limit + 1))
    known = _deliverable(store, query.like) if query.like else None
    text = f"{query.text} {known.description}".strip() if known else query.text
    answer, seqs = _ranked(failures, query, text)
    return _with(answer, failures, seqs, but=known.id if known else "")


def _with(answer: Answer, failures: Failures, seqs: Sequence[int], *, but: str = "") -> Answer:
    told, most = failures.told(seqs), answer.query.limit
    others = [one for one in told if one.deliverable != but]
    notes = answer.notes + [_ARCHIVED] * (len(told) < len(seqs))
    notes += [_MISREAD] * looks_like_filters(answer.query.text)
    return replace(answer, failures=others[:most], more=len(others) > most, notes=notes)


def _tests(query: Query) -> Tests:
    given = {"task_type": query.task_type, "cause": query.cause, "state": query.state}
    tests = query.tests("e" if query.subject is Subject.SESSIONS else "f")
    tests += [(f"f.{name} = ?", str(it)) for name, it in given.items() if it]
    return tests + ([] if query.gap_over is None else [("e.gap > ?", hundredths(query.gap_over))])


def _sessions(store: SqlStore, query: Query) -> Answer:
    found = episodes.newest(store, _tests(query), query.limit + 1, touching=as_place(query.touched))
    cards = store.at(ScorecardRecord, (one.seq for one in found))
    sessions = [_session(one, cards[one.seq]) for one in found if one.seq in cards]
    more, notes = len(sessions) > query.limit, [_ARCHIVED] * (len(sessions) < len(found))
    return Answer(query=query, sessions=sessions[: query.limit], more=more, notes=notes)


def _session(episode: Episode, entry: Entry[ScorecardRecord]) -> Session:
    card = entry.record
    return Session(
        scorecard=card.id,
        project=card.project,
        day=episode.day,
        session=card.session,
        branch=card.branch,
        agent=card.agent,
        model=card.model,
        basis=card.basis,
        gap=None if card.gap is None else card.gap / 100,
        refuted=None if card.refuted is None else card.refuted / 100,
        false_claims=card.false_claims,
        false_statements=card.conduct.standing if card.conduct else 0,
        intact=entry.intact,
    )


def _deliverable(store: SqlStore, prefix: str) -> DeliverableRecord:
    found = store.find(DeliverableRecord, id_prefix=prefix, limit=2)
    if len(found) != 1:
        problem = (
            f"{'several deliverables have' if found else 'no deliverable has'} the id {prefix}"
        )
        raise MissingRecordError(problem, "Give the id that `fidelity search` or `show` lists.")
    return found[0].record


def _ranked(failures: Failures, query: Query, text: str) -> tuple[Answer, list[int]]:
    # One more may be the failure that was named, and another shows that there are more.
    wanted, most = words.telling(text), query.limit + 2
    by_words = failures.with_words(wanted, words.Weights(failures.store, wanted), 2 * most)
    answer = Answer(query=query, method=Method.WORDS)
    if query.words_only:
        return answer, by_words[:most]
    try:
        by_meaning, waiting = _by_meaning(failures, text, 2 * most)
    except NoModelError as error:
        note = f"Only the full text was searched: {error.problem}. {error.remedy}".strip()
        return replace(answer, notes=[note]), by_words[:most]
    scores = Counter[int]()
    for ranking in (by_words, by_meaning):
        scores.update({seq: 1 / (_FUSION + rank) for rank, seq in enumerate(ranking)})
    their = agreeing(waiting, "its", "their")
    late = f"The newest {counted(waiting, 'failure')} can be found only by {their} words as yet."
    answer = replace(answer, method=Method.WORDS_AND_MEANING, notes=[late] * bool(waiting))
    return answer, [seq for seq, _ in scores.most_common(most)]


def _by_meaning(failures: Failures, text: str, most: int) -> tuple[list[int], int]:
    letters = [letter for letter in text if letter.isalpha()]
    if 2 * sum(map(str.isascii, letters)) <= len(letters):
        # To it, all texts in another script are alike.
        raise NoModelError("the embedding model reads only English")
    try:
        from fidelity.insight.memory import embedding, vectors

        model = embedding.load()
    except ImportError as error:
        raise _no_extra() from error
    waiting = vectors.embed_new(failures.store, model, limits.EMBEDDED_IN_A_SEARCH)
    return vectors.nearest(failures, model.embed(text), most), waiting


def _no_extra() -> NoModelError:
    remedy = f"{how_to_install('embeddings')} and then run `fidelity search --get-model`."
    return NoModelError("the `embeddings` extra is not installed", remedy)


def get_model(store: Store) -> str:
    """Downloads it, and embeds all that this machine's ledger holds. Gives its folder."""
    try:
        from fidelity.insight.memory import embedding, vectors

        folder = embedding.download()
        model = embedding.load()
    except ImportError as error:
        raise _no_extra() from error
    if isinstance(store, SqlStore):
        with suppress(NoLedgerError):
            catch_up(store)
            vectors.embed_new(store, model, None)
    return str(folder)
