import itertools
import sys

import psycopg
import pytest

from fidelity.insight.search.query import Query
from fidelity.insight.search.searching import search
from fidelity.ledger import erasing
from fidelity.ledger.records import PlanRecord, ScorecardRecord, StoredPolicy
from fidelity.ledger.sql import archiving, postgres_copy
from fidelity.model import limits
from fidelity.model.errors import BadRecordError, LedgerError, StoredAlreadyError
from histories import REFUTED, session
from ledgers import record_a_check, scorecard


@pytest.fixture
def as_the_application(postgres_ledger, postgres, monkeypatch):
    postgres_ledger.store.migrate()
    name = postgres_ledger.url.rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN IN ROLE fidelity_app")
    monkeypatch.setenv("FIDELITY_DATABASE_URL", postgres.url(name, user=name))
    return postgres.url(name, user=name)


def test_the_applications_role_can_do_all_its_work(postgres_ledger, as_the_application):
    store = postgres_ledger.open()
    erasing.erase(store, record_a_check(store)[2].id, "")
    assert (store.inspect().erased, store.inspect().fault) == (1, None)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE fidelity.records SET body = ''",
        "DELETE FROM fidelity.blobs",
        "TRUNCATE fidelity.records",
        "DROP TABLE fidelity.records",
        "ALTER TABLE fidelity.records DISABLE TRIGGER ALL",
        "DROP FUNCTION fidelity.refuse CASCADE",
        "INSERT INTO fidelity.migrations VALUES (9)",
        "CREATE TABLE fidelity.other ()",
    ],
)
def test_the_applications_role_can_only_insert(as_the_application, statement):
    with (
        psycopg.connect(as_the_application) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)


@pytest.fixture
def partitioned(postgres_ledger, monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_RECORDS", 256)
    policy = StoredPolicy(5_600, "cap")
    lock = PlanRecord(project_id="a" * 32, path="tasks.md", hash="0" * 64, policy=policy, tasks=())
    postgres_ledger.store.append([lock])
    postgres_ledger.fill(1)
    return postgres_ledger


def test_archived_partitions_can_be_dropped_and_old_seals_still_hold(partitioned):
    store, early = partitioned.store, partitioned.seal()
    store.append([scorecard() for _ in range(600)])
    late = partitioned.seal()
    assert archiving.archive(store, "2000-01-01") == []
    notices = archiving.archive(store, "9999-01-01")
    assert [notice.through for notice in notices] == [256, 512]
    for notice in notices:
        assert partitioned.sql(f"SELECT count(*) FROM {notice.table}") == [(256,)]
        partitioned.sql(f"DROP TABLE {notice.table}")
    assert partitioned.fault(early) is partitioned.fault(late) is None
    assert store.inspect().archived == 512
    assert len(store.find(ScorecardRecord)) == 605 - 512
    assert [entry.record.path for entry in store.find(PlanRecord)] == ["tasks.md"]
    assert partitioned.fill(1)[0].seq == 609
    ((archived,),) = partitioned.sql("SELECT id FROM evidence WHERE seq = 4")
    erasing.erase(store, archived, "")
    assert store.blob(4) is partitioned.fault(late) is None


def test_a_search_says_what_is_archived_and_keeps_what_still_fails(partitioned):
    store, old = partitioned.store, REFUTED | {"description": "Old"}
    store.append(session("a", "2025-03-03", REFUTED, old) + [scorecard() for _ in range(300)])
    store.append(session("b", "2025-03-04", REFUTED))
    assert len(search(store, Query(subject="failures")).failures) == 2
    archiving.archive(store, "9999-01-01")
    found = search(store, Query(subject="failures"))
    assert [one.session for one in found.failures] == ["b"]
    assert "archived" in found.notes[0]


def test_a_disabled_guard_on_blobs_is_a_warning(postgres_ledger):
    postgres_ledger.fill(1)
    postgres_ledger.sql("ALTER TABLE blobs DISABLE TRIGGER only_erased")
    assert "blobs" in postgres_ledger.store.inspect().warnings[0]


def test_a_partition_that_is_dropped_without_a_notice_is_a_fault(partitioned):
    partitioned.store.append([scorecard() for _ in range(300)])
    ((first,),) = partitioned.sql("SELECT name FROM partitions WHERE first_seq = 1")
    partitioned.sql(f"DROP TABLE {first}")
    assert partitioned.fault().problem == "record 1 is missing"


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/absent",
        "postgresql://me:hun@ter2@127.0.0.1:{port}/absent",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/absent",
        "mysql://me:hunter2@127.0.0.1/absent",
    ],
)
def test_no_error_shows_the_password(postgres_ledger, postgres, monkeypatch, url):
    monkeypatch.setenv("FIDELITY_DATABASE_URL", url.format(port=postgres.port))
    with pytest.raises(LedgerError) as raised:
        postgres_ledger.open().size()
    assert "ter2" not in f"{raised.value} {raised.value.remedy}"


def test_a_connection_that_is_lost_while_rows_are_stored_keeps_none(postgres_ledger, postgres):
    store = postgres_ledger.open()
    store.append([scorecard()])
    ((backend,),) = store.query("SELECT pg_backend_pid()")
    columns, row = ("organisation", "seq", "content"), (store.organisation, 2, b"")
    with (
        pytest.raises(LedgerError, match="PostgreSQL"),
        store.exclusively(),
        store.inserting("blobs", columns, [row]),
    ):
        postgres.execute(f"SELECT pg_terminate_backend({backend}, 10000)")
    store.append([scorecard()])
    assert (store.size(), store.blob(2), store.inspect().fault) == (2, None, None)


LOCKS_HELD = """SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()"""


def test_a_batch_that_is_refused_while_its_rows_are_stored_keeps_none(postgres_ledger):
    store, stored = postgres_ledger.store, scorecard()
    store.append([stored])
    backend = store.query("SELECT pg_backend_pid()")
    oversized = scorecard(plan_summary="a " * (limits.RECORD_BYTES // 2))
    for bad, error in (
        ([stored], StoredAlreadyError),
        ([oversized], BadRecordError),
        ([stored, oversized], StoredAlreadyError),
    ):
        with pytest.raises(error):
            store.append([*(scorecard() for _ in range(300)), *bad, scorecard()])
        assert postgres_ledger.sql(LOCKS_HELD) == [(0,)]
    store.append([scorecard()])
    assert store.query("SELECT pg_backend_pid()") == backend
    assert postgres_ledger.sql("SELECT count(*) FROM scorecards") == [(2,)]
    assert postgres_ledger.fault() is None


def interrupting_at(step):
    """A tracer that does what Ctrl-C would, at that step of the COPY's own code."""
    steps = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(steps) == step:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename == postgres_copy.__file__ else None

    return trace


def test_an_interrupt_at_any_step_of_a_copy_frees_the_lock_and_keeps_nothing(postgres_ledger):
    store, usual = postgres_ledger.store, sys.gettrace()
    for step in itertools.count():
        store.append([scorecard()])
        sys.settrace(interrupting_at(step))
        try:
            store.append([scorecard()])
        except KeyboardInterrupt:
            pass
        else:
            break
        finally:
            sys.settrace(usual)
        assert store.size() == step + 1
    assert step > 20
    assert (postgres_ledger.sql(LOCKS_HELD), postgres_ledger.fault()) == ([(0,)], None)
