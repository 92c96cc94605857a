"""The eight ways in which row triggers and a plain hash chain fail."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from fidelity.ledger import canonical, erasing
from fidelity.ledger.records import ScorecardRecord
from ledgers import TABLES, record_a_check, scorecard


def test_truncate(postgres_ledger):
    ledger = postgres_ledger
    ledger.fill(2)
    seal = ledger.seal()
    partitions = [name for (name,) in ledger.sql("SELECT name FROM partitions")]
    for table in (*TABLES, *partitions, "identity", "partitions"):
        for before in ("", "SET session_replication_role = replica;"):
            with pytest.raises(psycopg.errors.RaiseException, match="no TRUNCATE"):
                ledger.sql(f"{before} TRUNCATE {table}")
    ledger.force(f"TRUNCATE {', '.join(TABLES)}")
    assert ledger.fault(seal).seq == 1


def test_truncate_in_sqlite_is_a_delete_of_everything(sqlite_ledger):
    sqlite_ledger.fill(1)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite_ledger.sql("DELETE FROM records")


def test_tail_cut_off(ledger):
    ledger.fill(3)
    seal = ledger.seal()
    ledger.cut(9)
    assert ledger.fault() is None, "the chain alone cannot know"
    assert ledger.fault(seal).seq == 9
    ledger.fill(2)
    assert "rewritten" in ledger.fault(seal).problem


def test_a_whole_scorecard_removed(ledger):
    for series in "abc":
        record_a_check(ledger.store, series=series * 32)
    ledger.cut(5, 8)
    fault = ledger.fault()
    assert (fault.seq, fault.problem) == (5, "record 5 is missing")


def test_owner_rewrites_and_rehashes(ledger):
    ledger.fill(3)
    seal = ledger.seal()
    ledger.fill(1)
    assert ledger.fault(seal) is None
    ledger.rewrite(5, b'"gap":4400', b'"gap":0')
    ledger.sql("UPDATE scorecards SET gap = 0 WHERE seq = 5")
    assert ledger.fault() is None, "the chain alone cannot know"
    assert "the first 12 records have been rewritten" in ledger.fault(seal).problem


def test_two_writers(ledger):
    def write(_):
        store = ledger.open()
        for _ in range(100):
            store.append([scorecard()])
        store.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(2)))
    cards = [entry.record for entry in ledger.store.find(ScorecardRecord)]
    assert [card.seq for card in cards] == list(range(200, 0, -1))
    assert [card.previous_scorecard for card in cards] == [*(card.id for card in cards[1:]), None]
    assert ledger.fault() is None


def test_jsonb_real(ledger):
    data = {"zz": 0.1 + 0.2, "a": "nul \0", "€": 1e-7, "\U0001f600": 2**53 - 1, "\ufb33": 53.2}
    card, _, proof, _ = record_a_check(ledger.store, data, basis_note="nul \0", deployed=5_320)
    assert canonical.data_in(ledger.store.blob(proof.seq)) == data
    ((body,),) = ledger.sql("SELECT body FROM records WHERE seq = ?", card.seq)
    assert body == canonical.canonical(json.loads(body))
    assert ledger.sql("SELECT deployed FROM scorecards") == [(5_320,)]
    assert ledger.fault() is None


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OR REPLACE INTO records VALUES ('default', 1, x'00', x'00')",
        "REPLACE INTO records (rowid, organisation, seq, body, hash) VALUES (1, 'x', 9, '', '')",
        "REPLACE INTO blobs VALUES ('default', 3, x'00')",
        "REPLACE INTO evidence SELECT organisation, 99, id, '', '', '', '' FROM evidence",
        "REPLACE INTO scorecards SELECT * FROM scorecards",
        "REPLACE INTO identity VALUES ('other')",
    ],
)
def test_sqlite_insert_or_replace(sqlite_ledger, statement):
    sqlite_ledger.fill(1)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite_ledger.sql(statement)


def test_insert_or_replace_in_postgres_is_an_upsert(postgres_ledger):
    postgres_ledger.fill(1)
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        postgres_ledger.sql(
            "INSERT INTO records VALUES ('default', 1, '', '') "
            "ON CONFLICT (organisation, seq) DO UPDATE SET body = ''"
        )


def test_a_secret_in_evidence(ledger, scratch_home):
    known, unknown = "ghp_" + "a1B2" * 9, "correct horse battery staple"
    data = {"output": f"{known} {unknown}", "headers": {"Authorization": "opaque-value"}}
    proof = record_a_check(ledger.store, data, basis_note=known, branch=f"try-{known}")[2]
    ledger.fill(70)
    seal = ledger.seal()

    def stored():
        rows = [ledger.sql(f"SELECT * FROM {table}") for table in TABLES]
        return repr(rows) + repr([file.read_bytes() for file in scratch_home.glob("ledger.db*")])

    assert unknown in stored()
    assert known not in stored()
    assert "opaque-value" not in stored()
    erasing.erase(ledger.store, proof.id, "it holds a password")
    assert unknown not in stored()
    assert ledger.fault(seal) is None
