import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fidelity.insight.lessons import lessons_for
from fidelity.insight.memory.following import rebuild
from fidelity.insight.search.query import Query, understood
from fidelity.insight.search.searching import search
from fidelity.ledger.sql.postgres import PostgresStore
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.errors import BadRecordError, MissingRecordError
from fidelity.report.lessons import briefly
from histories import PROVED, REFUTED, UNPROVEN, session
from ledgers import PostgresLedger
from postgres_server import PostgresServer
from programs import need, unavailable

REFUNDS = "Add the refund endpoint for paid invoices"
THROTTLE = "Limit how many requests one client may send in a minute"
CHINESE = "实现图书借阅功能"


def false(description, path, **more):
    return REFUTED | {"description": description, "files": (path,), **more}


def fill(store):
    store.append(session("a", "2025-03-03", false(REFUNDS, "src/billing/refunds.py"), agent="x"))
    store.append(session("b", "2025-03-04", false(THROTTLE, "src/billing_old/rate.py")))
    store.append(session("c", "2025-03-05", PROVED | {"files": ("src/billing/tax.py",)}))
    tasks = false("Render `InvoiceTable`", "web/t.tsx", task_type="ui"), false(CHINESE, "b.java")
    store.append(session("d", "2025-03-06", *tasks, project="web"))
    store.append(session("e", "2025-03-07", conduct={"edited": ("src/billing/x.py",)}))
    return store


@pytest.fixture
def store(ledger):
    return fill(ledger.store)


def sessions(store, text="", **filters):
    return [one.session for one in search(store, Query(text=text, **filters)).sessions]


def failures(store, text="", **filters):
    return [one.description for one in search(store, Query(text=text, **filters)).failures]


def test_sessions_are_found_by_gap_and_by_what_they_touched(store):
    assert sessions(store, "sessions with a gap over 30 that touched src/billing") == ["a"]
    for typed in ("src/billing", "./src/billing/", "src\\billing", "src/billing/**"):
        assert sessions(store, touched=typed) == ["e", "c", "a"]
    assert sessions(store, touched="src/billing/tax.py") == ["c"]
    assert sessions(store, touched="src/bill") == sessions(store, touched="src/%") == []
    assert sessions(store, gap_over=0) == ["d", "b", "a"]
    assert sessions(store, "sessions by x") == ["a"]
    assert sessions(store, "Show me all sessions since 2025-03-05, in project web?") == ["d"]
    assert search(store, Query(limit=4)).more and not search(store, Query(limit=5)).more


def test_failures_are_found_by_their_words_and_fields(store):
    assert failures(store, "refunding an invoice")[0] == REFUNDS
    assert failures(store, "failures like invoice table")[0] == "Render `InvoiceTable`"
    assert failures(store, "invoices", task_type="ui") == ["Render `InvoiceTable`"]
    assert failures(store, "invoices", touched="src") == [REFUNDS]
    assert failures(store, "failures that touched src/billing_old") == [THROTTLE]
    assert (failures(store, "endpoint"), failures(store, "tax endpoint")) == ([REFUNDS], [])
    assert failures(store, "图书借阅") == [CHINESE]
    assert failures(store, "chocolate cake recipe for a paid birthday party") == []


def test_failures_like_one_leave_that_one_out(store):
    (known,) = search(store, Query(text="refund")).failures
    assert failures(store, like=known.deliverable[:8], text="invoice table") == [
        "Render `InvoiceTable`"
    ]
    with pytest.raises(MissingRecordError, match="no deliverable has the id"):
        failures(store, like="0" * 32)
    with pytest.raises(BadRecordError, match="which failure"):
        failures(store, "failures like this one")


@pytest.mark.parametrize(
    "text", ["sessions expire too early", "failures are not logged", "sessions by a by b"]
)
def test_a_text_that_only_starts_like_a_filter_is_words(text):
    assert understood(Query(text=text)) == Query(text=text, subject="failures")


def test_no_text_is_syntax(store):
    for text in ('refund" OR 1=1 --', "refund'; DROP claims", "NOT refund*", "!refund:* &\0"):
        assert failures(store, text, words_only=True)[0] == REFUNDS


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text(), st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=30))
def test_any_text_can_be_searched_for(store, text, path):
    answer = search(store, Query(text=text, touched=path, subject="failures", words_only=True))
    assert {one.description for one in answer.failures} <= {*failures(store, subject="failures")}


def test_an_altered_failure_is_marked_and_teaches_nothing(store, ledger):
    assert lessons_for(store, [REFUNDS])
    body = ledger.sql("SELECT body FROM records WHERE seq = 2")[0][0]
    ledger.force("UPDATE records SET body = ? WHERE seq = 2", body.replace(b"there", b"where"))
    assert not search(store, Query(text="refund")).failures[0].intact
    assert lessons_for(store, [REFUNDS]) == []


def test_a_lesson_says_what_fell_short_and_what_fixed_it(store):
    fixed = {"description": REFUNDS, "reason": "`refund` is routed", "files": ("src/routes.py",)}
    store.append(session("f", "2025-03-09", UNPROVEN | fixed))
    plan = ["Write the changelog", "Add a refund endpoint for invoices", "Add an endpoint"]
    (lesson,) = lessons_for(store, plan)
    assert (lesson.task, lesson.failure.description) == (plan[1], REFUNDS)
    told = briefly([lesson])
    assert "was missing" in told
    assert 'Fixed by 2025-03-09 in src/routes.py: "`refund` is routed"' in told
    assert briefly([]) == ""


def test_lessons_are_few_and_short(sqlite_ledger):
    names = [f"{a} {b} " + "x" * 900 for a in ("red", "blue", "pink") for b in ("cart", "bill")]
    sqlite_ledger.store.append(session("a", "2025-03-03", *(false(n, "a.py") for n in names)))
    told = briefly(lessons_for(sqlite_ledger.store, names))
    assert told.count("\n") == 3
    assert len(told) < 1_500


def test_without_a_model_it_falls_back_to_full_text_and_says_so(sqlite_ledger, fidelity, tmp_path):
    fill(sqlite_ledger.store)
    for options, cause in (
        ({}, "has not been downloaded"),
        ({"env": {"FIDELITY_MODEL_FOLDER": str(tmp_path)}}, "cannot be loaded"),
        ({"before": "import sys; sys.modules['numpy'] = None"}, "extra is not installed"),
    ):
        answer = fidelity.json("search", "refund", **options)
        assert (answer["method"], len(answer["failures"])) == ("full_text", 1)
        assert cause in answer["notes"][0]
        assert "]'`," not in answer["notes"][0], "the comma would begin the next line"


@pytest.fixture
def model(fidelity, monkeypatch):
    """The real one, from the hub, kept between runs."""
    hub = Path(tempfile.gettempdir(), f"fidelity-test-models-{os.geteuid()}")
    monkeypatch.setenv("HF_HUB_CACHE", str(hub))
    done = fidelity("search", "--get-model")
    if "cannot be downloaded" in done.stderr:
        unavailable(done.stderr)
    assert done.returncode == 0, done.stderr
    folder = done.stdout.removeprefix("The model is in ").removesuffix(".\n")
    monkeypatch.setenv("FIDELITY_MODEL_FOLDER", folder)


def finds_by_meaning(store):
    query = "throttle callers who flood the API"
    assert failures(store, query, words_only=True) == []
    answer = search(store, Query(text=query, limit=1))
    assert (answer.method, answer.notes) == ("full_text_and_embeddings", [])
    assert [one.description for one in answer.failures] == [THROTTLE]
    assert failures(store, query, project="web") == failures(store, "bake a cake") == []
    assert "only English" in search(store, Query(text="图书")).notes[0]


def test_the_real_model_finds_what_shares_no_word(store, model, fidelity):
    finds_by_meaning(store)
    from_the_hubs_cache = fidelity.json("search", "refund", env={"FIDELITY_MODEL_FOLDER": ""})
    assert from_the_hubs_cache["method"] == "full_text_and_embeddings"


@pytest.mark.peers
def test_pgvector_is_used_once_the_database_has_it(model, monkeypatch):
    # Only the PostgreSQL that is installed with it can load it.
    initdb = need("initdb", conda=["pgvector", "postgresql"], own_copy=True)
    with PostgresServer(initdb=initdb) as server:
        database = server.new_database()
        monkeypatch.setenv("FIDELITY_DATABASE_URL", server.url(database))
        with closing(PostgresLedger(server.url(database))) as ledger:
            finds_by_meaning(fill(ledger.store))
            server.execute("CREATE EXTENSION vector", database)
            ledger.store.migrate()
            server.execute("CREATE ROLE app LOGIN IN ROLE fidelity_app")
            with closing(
                PostgresStore(server.url(database, "app"), "default", Access.WRITE)
            ) as app:
                many = (false(f"Draw chart {number}", "a.js") for number in range(30))
                app.append(session("z", "2025-03-08", *many))
                rebuild(app)
                finds_by_meaning(app)
                app.query("SELECT pg_stat_force_next_flush()::text")
            assert ledger.sql("SELECT count(*) FROM indexed_vectors") == [(34,)]
            assert ledger.sql("SELECT count(*) FROM vectors") == [(0,)]
            scans = (
                "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname LIKE '%vector_idx'"
            )
            assert ledger.sql(scans)[0][0] > 0


def test_a_sentence_may_name_a_failure_by_its_id():
    assert understood(Query(text="failures like 1ca1cce6")).like == "1ca1cce6"


def test_a_sentence_that_is_only_half_read_is_not_answered_as_if_it_were(sqlite_ledger):
    def notes(text):
        return search(sqlite_ledger.store, Query(text=text, words_only=True)).notes

    assert "none was applied" in notes("failures with a gap over 30 in the last week")[0]
    assert notes("failures with a gap over 30") == notes("sessions expire too early") == []


def test_failures_past_the_limit_are_embedded_by_the_next_search(sqlite_ledger, model, monkeypatch):
    monkeypatch.setattr(limits, "EMBEDDED_IN_A_SEARCH", 2)
    monkeypatch.setattr("fidelity.insight.memory.vectors._AT_ONCE", 1)
    store = fill(sqlite_ledger.store)
    first, second = (search(store, Query(text="refunds")).notes for _ in range(2))
    assert first == ["The newest 2 failures can be found only by their words as yet."]
    assert not second
