"""Many writers, sudden deaths and disks that refuse."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import ledgers
from fidelity.ledger.records import ScorecardRecord
from fidelity.model.errors import LedgerError
from ledgers import record_a_check

WRITER = """
import sys
from fidelity.ledger.opening import open_store
from fidelity.ledger.store import Access
from ledgers import record_a_check

store = open_store(None, Access.CREATE)
print("ready", flush=True)
sys.stdin.read()
for _ in range(int(sys.argv[1])):
    print(record_a_check(store, "x" * int(sys.argv[2]))[0].id, flush=True)
"""


def writers(count, checks, evidence_bytes=10):
    """They start at one moment, and print the id of each scorecard that was acknowledged."""
    started = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(checks), str(evidence_bytes)],
            env=os.environ | {"PYTHONPATH": str(Path(ledgers.__file__).parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(count)
    ]
    assert [process.stdout.readline() for process in started] == ["ready\n"] * count
    for process in started:
        process.stdin.close()
    return started


def acknowledged_by(process):
    with process:
        return process.stdout.read().split()


def stored(ledger):
    return [entry.record for entry in ledger.store.find(ScorecardRecord)]


def test_eight_processes_make_one_ledger_and_never_fork_the_chain(ledger):
    started = writers(8, 25)
    ids = [one for process in started for one in acknowledged_by(process)]
    assert [process.returncode for process in started] == [0] * 8
    cards = stored(ledger)
    assert sorted(card.id for card in cards) == sorted(ids)
    assert [card.previous_scorecard for card in cards] == [*(card.id for card in cards[1:]), None]
    assert (ledger.store.size(), ledger.fault()) == (800, None)


def test_kill_9_in_mid_write_loses_nothing_that_was_acknowledged(ledger):
    rng, ids = random.Random(9), set()
    for _ in range(4):
        started = writers(2, 10**6, 20_000)
        ids |= {process.stdout.readline().strip() for process in started}
        time.sleep(rng.uniform(0, 0.05))
        for process in started:
            process.send_signal(signal.SIGKILL)
        ids |= {one for process in started for one in acknowledged_by(process)}
        cards = stored(ledger)
        assert ids <= {card.id for card in cards}
        assert (ledger.store.size(), ledger.fault()) == (4 * len(cards), None)


@pytest.mark.parametrize("table", ["records", "blobs", "scorecards", "checkpoints"])
def test_a_death_between_two_inserts_leaves_no_part_of_the_batch(ledger, fidelity, table):
    ledger.fill(1)
    dying = f"""
import contextlib, os, sys
sys.path.append({str(Path(ledgers.__file__).parent)!r})
import ledgers
store = ledgers.open_store(None, ledgers.Access.WRITE)
inserting = store.inserting
@contextlib.contextmanager
def fatally(name, *rest):
    with inserting(name, *rest):
        yield
    if name == {table!r}:
        os.kill(0, 9)
store.inserting = fatally
ledgers.record_a_check(store)
"""
    assert fidelity(before=dying, start_new_session=True).returncode == -signal.SIGKILL
    assert (ledger.store.size(), ledger.fault()) == (4, None)
    assert ledger.fill(1)[0].seq == 5


def test_a_postgres_that_crashes_gives_an_error_and_is_taken_up_again(postgres_ledger, postgres):
    postgres_ledger.fill(2)
    postgres.crash()
    try:
        for _ in ("on the broken connection", "on a new one"):
            with pytest.raises(LedgerError, match="PostgreSQL"):
                postgres_ledger.fill(1)
    finally:
        postgres.start()
    assert postgres_ledger.fill(1)[0].seq == 9
    assert postgres_ledger.fault() is None


def test_a_full_database_refuses_the_batch_and_keeps_the_rest(sqlite_ledger):
    store = sqlite_ledger.store
    sqlite_ledger.fill(1)
    store.query("PRAGMA max_page_count = 1")
    with pytest.raises(LedgerError, match="the disk is full"):
        record_a_check(store, "x" * 100_000)
    store.close()
    assert (store.size(), sqlite_ledger.fault()) == (4, None)


def test_readers_do_not_wait_for_a_writer(ledger):
    ledger.fill(1)
    with closing(ledger.open()) as writer, writer.exclusively():
        assert (len(stored(ledger)), ledger.fault()) == (1, None)
