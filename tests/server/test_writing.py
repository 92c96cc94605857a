"""The quick ways by which checkpoints are stored, held against the usual ones."""

import asyncio
from contextlib import closing

import httpx
import msgspec
import pytest
from fastapi import FastAPI, Request
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fidelity.ledger import canonical
from fidelity.ledger.opening import open_database
from fidelity.ledger.records import CheckpointRecord, hundredths
from fidelity.ledger.store import Access
from fidelity.model.errors import BadRecordError
from fidelity.server.auth.callers import Caller
from fidelity.server.routes.shortcut import shortcut
from fidelity.server.stores import Stores
from fidelity.server.writing import committing
from fidelity.server.writing.checkpoints import batch_of
from fidelity.server.writing.committing import Committer
from fidelity.server.writing.forms import NewCheckpoint

SECRETS = st.sampled_from(["password", "token=abc123", "sk-" + "A1" * 15, "pwd=1 " * 80])
NAMES = SECRETS | st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**52), 2**52) | st.floats(-1e30, 1e30) | NAMES,
    lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner),
    max_leaves=4,
)
OBSERVER = Caller("key", "acme", ("observe",))
PLACE = {"scorecard": "a" * 32, "series": "b" * 32}


@given(NAMES, st.none() | NAMES, st.floats(0, 100), st.lists(JSON), st.dictionaries(NAMES, JSON))
def test_a_checkpoint_is_drafted_as_any_record_is(gate, verdict, claimed, checks, artifacts):
    alike = {"gate_name": gate, "verdict": verdict, "step_number": 8}
    own = {"claimed_completion": claimed, "checks_executed": checks, "artifacts": artifacts}
    form = NewCheckpoint(session_id="s1", project_name="shop", **alike, **own)
    record = CheckpointRecord(
        claimed_completion=hundredths(claimed),
        checks_executed=msgspec.Raw(msgspec.json.encode(checks)),
        artifacts=msgspec.Raw(msgspec.json.encode(artifacts)),
        **alike,
        **PLACE,
    )
    try:
        usual = canonical.as_stored(record)
    except BadRecordError:
        with pytest.raises(BadRecordError):
            batch_of([form], OBSERVER, None)
    else:
        (draft,) = batch_of([form], OBSERVER, None).drafts
        quick = replace(draft.record, id=record.id, **PLACE)
        assert canonical.encode(quick) == canonical.encode(usual)


def test_only_equal_values_of_a_batch_share_their_stored_form():
    values = [[1], [True], [1.5], {"token": "abc123"}, [1], {"token": ""}, {"token": "abc123"}]
    assert [bytes(one) for one in canonical.each_storable(values)] == [
        b"[1]",
        b"[true]",
        b"[1.5]",
        b'{"token":"[REDACTED]"}',
        b"[1]",
        b'{"token":""}',
        b'{"token":"[REDACTED]"}',
    ]


def test_appends_that_keep_arriving_share_a_commit(monkeypatch):
    monkeypatch.setattr(committing, "_GATHERING_SECONDS", 3_600)
    with closing(open_database("acme", Access.CREATE)) as store:
        store.size()
    form = NewCheckpoint(session_id="s1", project_name="shop", gate_name="review")
    commits = []

    async def arrive(committer):
        answers = []
        for _ in range(20):
            answers.append(committer.commit(batch_of([form], Caller("me", "acme", ()), None)))
            await asyncio.sleep(0)
        return [stored.entries[0].record.seq for stored in await asyncio.gather(*answers)]

    with closing(Stores(1)) as stores:
        committer = Committer(stores, lambda _, added: commits.append(len(added)))
        assert asyncio.run(arrive(committer)) == [*range(2, 22)]
    assert commits == [21]


@pytest.mark.parametrize(
    ("error", "status", "is_logged"),
    [(BadRecordError("`verdict` is bad"), 422, False), (KeyError("hunter2"), 500, True)],
)
def test_the_shortcut_answers_errors_as_problems(error, status, is_logged):
    api, escaped = FastAPI(), []

    @api.post("/busy")
    async def busy(request: Request):
        raise error

    async def server(*call):
        try:
            await shortcut(api, [busy])(*call)
        except KeyError as bug:
            escaped.append(bug)

    client = httpx.AsyncClient(transport=httpx.ASGITransport(server), base_url="http://service")
    answer = asyncio.run(client.post("/busy"))
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert "hunter2" not in answer.text and escaped == [error] * is_logged
    assert asyncio.run(client.put("/busy")).status_code == 405
