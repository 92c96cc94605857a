"""What `check` keeps, and what it does when it cannot."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

CHECK = ("check", "--spec", "tasks.md")
IMPATIENT = "from fidelity.model import limits; limits.LEDGER_WAIT_SECONDS = 0.2"
# Root ignores permissions until it gives up the capabilities that let it.
AS_ANY_USER = """
import ctypes, os
if os.geteuid() == 0:
    libc = ctypes.CDLL(None)
    libc.prctl(28, 1, 0, 0, 0)
    assert libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
"""
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"


def test_a_check_is_recorded_as_it_was_reported(shop, fidelity, ledger):
    shop.commit()
    who = ("--session", "s1", "--agent", "codex", "--model", "m")
    report = fidelity.json(*CHECK, *who, status=1)
    assert report["ledger"] == {"recorded": True, "problem": None}
    shown = fidelity.json("show")
    card = shown["scorecard"]
    assert (card["scores"], card["basis"]) == (report["scores"], report["basis"])
    assert [card[name] for name in ("session", "agent", "model")] == ["s1", "codex", "m"]
    assert (card["branch"], card["commit"]) == ("main", shop.git("rev-parse", "HEAD").strip())
    assert card["plan_hash"] == report["plan"]["hash"]
    for kept, told in zip(shown["deliverables"], report["deliverables"], strict=True):
        for name in ("key", "finding", "grade", "task_type", "deployed", "reason"):
            assert kept[name] == told[name]
    assert ledger.fault() is None


def test_no_record_leaves_no_ledger(shop, fidelity, scratch_home):
    assert not fidelity.json(*CHECK, "--no-record", status=1)["ledger"]["recorded"]
    assert not list(scratch_home.glob("ledger*"))


def test_an_unchanged_check_adds_one_record_and_still_shows_whole(shop, fidelity, sqlite_ledger):
    fidelity(*CHECK)
    size = sqlite_ledger.store.size()
    fidelity(*CHECK)
    assert sqlite_ledger.store.size() == size + 1
    assert fidelity.json("show", "--task", "T002")["evidence"][0]["data"]["citations"]


def test_watching_records_only_changes(shop, fidelity):
    process = fidelity.start(*CHECK, "--watch", "--format", "json")

    def recorded_after(old, new):
        draft = shop.root.parent / "draft"
        draft.write_text((shop.root / "shop.py").read_text().replace(old, new))
        draft.replace(shop.root / "shop.py")
        return json.loads(process.stdout.readline())["ledger"]["recorded"]

    assert json.loads(process.stdout.readline())["ledger"]["recorded"]
    assert not recorded_after("import sys", "# A shop.\nimport sys")
    assert recorded_after("raise NotImplementedError", "return -add_prices(order.split(','))")
    assert len(fidelity.json("log")["scorecards"]) == 2


def test_a_secret_in_the_plan_or_the_code_is_not_stored(project, fidelity, scratch_home):
    secret = "ghp_" + "a1B2" * 9
    code = f"def log_in(token='{secret}'):\n    return token.upper()\n\nlog_in()\n"
    project.write({"tasks.md": f"- [x] T1 Implement `log_in` with {secret}", "main.py": code})
    fidelity(*CHECK)
    assert fidelity.json(*CHECK)["plan"]["changes"] == []
    assert "REDACTED" in fidelity("show", "--task", "T1").stdout
    assert secret.encode() not in b"".join(f.read_bytes() for f in scratch_home.glob("ledger*"))


def is_reported_and_not_recorded(fidelity, cause, **options):
    done = fidelity(*CHECK, **options)
    assert done.returncode == 1
    assert "1 of 2 claimed tasks is false" in done.stdout
    assert "This check was not recorded" in done.stderr
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def is_whole_and_takes_more(fidelity):
    assert len(fidelity.json("log")["scorecards"]) == 1
    assert fidelity.json(*CHECK, status=1)["ledger"]["recorded"]
    assert fidelity.json("verify")["verified"]


def test_a_locked_ledger(shop, fidelity, ledger):
    fidelity(*CHECK)
    with ledger.store.exclusively():
        is_reported_and_not_recorded(fidelity, "lock", before=IMPATIENT)
    is_whole_and_takes_more(fidelity)


@pytest.mark.parametrize("name", ["ledger.db", "."])
def test_a_read_only_ledger(shop, fidelity, scratch_home, name):
    fidelity(*CHECK)
    (scratch_home / name).chmod(0o500)
    is_reported_and_not_recorded(fidelity, "read-only", before=AS_ANY_USER)
    assert fidelity.json("verify", before=AS_ANY_USER)["verified"]
    (scratch_home / name).chmod(0o700)
    is_whole_and_takes_more(fidelity)


def test_a_full_disk(shop, fidelity):
    fidelity(*CHECK)
    is_reported_and_not_recorded(fidelity, "full", before=NO_ROOM)
    is_whole_and_takes_more(fidelity)


def test_a_file_that_is_no_ledger_is_left_as_it_is(shop, fidelity, scratch_home):
    content = os.urandom(5_000)
    (scratch_home / "ledger.db").write_bytes(content)
    is_reported_and_not_recorded(fidelity, "damaged")
    assert (scratch_home / "ledger.db").read_bytes() == content


def test_a_lock_that_was_edited_is_not_believed(shop, fidelity, scratch_home):
    fidelity(*CHECK)
    with closing(sqlite3.connect(scratch_home / "ledger.db")) as connection, connection:
        connection.execute("DROP TRIGGER records_no_update")
        connection.execute("UPDATE records SET body = replace(body, 'refund_order', 'nothing')")
    is_reported_and_not_recorded(fidelity, "has been altered")
