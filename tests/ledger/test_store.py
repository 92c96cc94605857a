"""What every back end must do."""

import hashlib
import json
from contextlib import closing

import pytest
from msgspec import Raw

from fidelity.insight import incidents
from fidelity.ledger import erasing, history, merkle, policy
from fidelity.ledger.records import (
    CheckpointRecord,
    EvidenceRecord,
    ScorecardRecord,
    SettingsRecord,
)
from fidelity.ledger.sql.sqlite import SqliteStore
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.errors import LedgerError, NoLedgerError
from fidelity.readiness.recording import record_run
from fix_runs import fix_run
from ledgers import TABLES, checkpoint, deliverable, evidence, record_a_check, scorecard


def test_each_hash_is_of_the_stored_bytes_and_the_hash_before(ledger):
    ledger.fill(3)
    previous = bytes(32)
    rows = ledger.sql("SELECT seq, body, hash FROM records ORDER BY seq")
    assert [row[0] for row in rows] == list(range(1, 13))
    for _, body, stored in rows:
        assert json.loads(body)["previous"] == previous.hex()
        assert stored == hashlib.sha256(body + previous).digest()
        previous = stored


def test_records_are_found_by_their_columns_newest_first(ledger):
    cards = [scorecard(branch=name) for name in ("main", "fix", "main", "main")]
    ledger.store.append(cards)

    def found(*equal, **options):
        entries = ledger.store.find(ScorecardRecord, *equal, **options)
        return [entry.record.seq for entry in entries]

    assert found({"branch": "main"}) == [4, 3, 1]
    assert found({"branch": "main"}, limit=1, before=4) == [3]
    assert found(id_prefix=cards[1].id[:12]) == [2]
    assert found({"branch": "main' OR 1=1 --"}) == found({"branch": "a\0\udc80"}) == []
    with pytest.raises(LedgerError, match="cannot be found by"):
        found({'branch" --': "main"})


def test_scorecards_and_checkpoints_name_the_one_before_in_their_series(ledger):
    first, _, _, gate = record_a_check(ledger.store)
    other = record_a_check(ledger.store, series="b" * 32)[0]
    second, _, _, next_gate = record_a_check(ledger.store, status="abandoned")
    assert (first.previous_scorecard, other.previous_scorecard) == (None, None)
    assert second.previous_scorecard == first.id
    assert (gate.previous_checkpoint, next_gate.previous_checkpoint) == (None, gate.id)


def test_a_checkpoint_keeps_all_that_it_was_given(ledger):
    given = {"step_number": 9, "verdict": "GO", "claimed_completion": 9_500}
    point = checkpoint(scorecard(), **given, artifacts=Raw(b'{"b": 0.50, "a": [1e21]}'))
    ledger.store.append([point])
    (entry,) = ledger.store.find(CheckpointRecord)
    assert {name: getattr(entry.record, name) for name in given} == given
    assert bytes(entry.record.artifacts) == b'{"a":[1e+21],"b":0.5}'


def test_organisations_have_logs_of_their_own(ledger):
    ledger.fill(2)
    other = ledger.open("acme")
    card = record_a_check(other)[0]
    assert (card.seq, card.previous_scorecard, other.size()) == (1, None, 4)
    assert other.origin() != ledger.store.origin()
    assert not ledger.store.find(ScorecardRecord, {"id": card.id})
    assert other.inspect().fault is ledger.fault() is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"deployed": 10_001}, "deployed"),
        ({"deployed": 56.5}, "deployed"),
        ({"key": "a\0b"}, "key"),
        ({"key": "k" * (limits.NAME_CHARACTERS + 1)}, "key"),
        ({"reason": "." * limits.RECORD_BYTES}, "over 8,000,000 bytes"),
    ],
)
def test_a_batch_with_one_bad_record_stores_none(ledger, fields, cause):
    card = scorecard()
    with pytest.raises(LedgerError, match=cause):
        ledger.store.append([card, deliverable(card, **fields)])
    assert ledger.store.size() == 0
    ledger.store.append([card])
    assert (ledger.store.size(), ledger.fault()) == (1, None)


@pytest.mark.parametrize(
    "data", [float("nan"), "." * limits.EVIDENCE_BYTES, 2**60, {1, 2}], ids=type
)
def test_evidence_that_cannot_be_stored_is_refused(sqlite_ledger, data):
    with pytest.raises(LedgerError, match="cannot be stored"):
        record_a_check(sqlite_ledger.store, data)


def test_a_record_sent_twice_is_stored_once(ledger):
    card = scorecard()
    ledger.store.append([card])
    with pytest.raises(LedgerError, match="in the ledger already"):
        ledger.store.append([card])
    assert (ledger.store.size(), ledger.fault()) == (1, None)


def test_triggers_refuse_update_and_delete_on_every_table(ledger, project):
    card = ledger.fill(1)[0]
    record_run(project.root, fix_run(), None)
    ledger.store.append([scorecard() for _ in range(256)])
    erased = evidence(card)
    ledger.store.append([erased], {erased.id: 1})
    erasing.erase(ledger.store, erased.id, "")
    ledger.store.append([scorecard(refuted=10_000), SettingsRecord(policy=policy.USUAL, by="ada")])
    incidents.follow(ledger.store)
    for table in set(TABLES) - {"plans", "archives"}:
        for statement in (f"UPDATE {table} SET seq = seq", f"DELETE FROM {table}"):
            with pytest.raises(ledger.refusal, match="append-only"):
                ledger.sql(statement)
    assert ledger.fault() is None


def test_proofs_hold_across_blocks_whatever_the_batches(ledger):
    bodies = []
    for batch in (1, 254, 1, 1, 600, 167, 3):
        bodies += [e.body for e in ledger.store.append([scorecard() for _ in range(batch)])]
    leaves, sizes = merkle.leaf_hashes(bodies), (1, 255, 256, 257, 512, 700, 1024, 1027)
    for size in sizes:
        root = merkle.root_of(leaves[:size])
        assert ledger.store.root(size) == root
        seqs = [seq for seq in sizes if seq <= size]
        for seq, proof in zip(seqs, ledger.store.inclusion_proofs(seqs, size), strict=True):
            assert merkle.proves_inclusion(leaves[seq - 1], seq - 1, size, proof, root)
            older = merkle.root_of(leaves[:seq])
            extension = ledger.store.consistency_proof(seq, size)
            assert merkle.proves_consistency(seq, older, size, root, extension)
    assert ledger.fault() is None


def test_reading_makes_no_ledger(ledger, scratch_home):
    with pytest.raises(NoLedgerError):
        ledger.open(access=Access.READ).size()
    assert not list(scratch_home.iterdir())


def test_erasing_removes_one_blob_and_is_logged_once(ledger):
    card, _, proof, _ = record_a_check(ledger.store, "private")
    other = record_a_check(ledger.store, "public")[2]
    seal = ledger.seal()
    assert not erasing.erase(ledger.store, proof.id[:8], "asked to").already
    assert erasing.erase(ledger.store, proof.id, "again").already
    kept = history.kept(ledger.store, history.scorecard_named(ledger.store, card.id))
    (gone,) = history.evidence_of(ledger.store, kept)
    assert (gone.data, gone.intact, gone.erasure.record.reason) == (None, True, "asked to")
    assert b"public" in ledger.store.blob(other.seq)
    inspection = ledger.store.inspect()
    assert (inspection.size, inspection.blobs, inspection.erased) == (9, 1, 1)
    assert ledger.fault(seal) is None


def test_equal_evidence_has_unequal_digests_so_that_erased_data_cannot_be_guessed(ledger):
    ledger.fill(2)
    assert len({entry.record.sha256 for entry in ledger.store.find(EvidenceRecord)}) == 2


@pytest.mark.parametrize("name", ["a?mode=memory", "#1 100%41", "ü &\udcff"])
def test_sqlite_opens_the_very_file_whatever_its_folder_is_called(tmp_path, name):
    file = tmp_path / name / "ledger.db"
    with closing(SqliteStore(file, "default", Access.CREATE)) as store:
        assert store.size() == 0
    assert file.stat().st_size > 0
