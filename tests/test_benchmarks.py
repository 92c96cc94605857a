"""`make bench` leaves no benchmark out, and lets nothing that went wrong pass for a success."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[1] / "bench"


@pytest.fixture(autouse=True)
def bench(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)


def test_every_script_is_run_and_is_in_the_docs():
    from everything import BENCHMARKS

    scripts = {file.stem for file in BENCH.glob("*.py") if b"\nif __name__" in file.read_bytes()}
    assert scripts == {"everything", *BENCHMARKS}
    page = (BENCH.parent / "docs/speed.md").read_text(encoding="utf-8")
    assert [name for name in BENCHMARKS if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("report(('a', '1', 'at most two of them', True))", 0, "met; 1 of 1 targets met"),
        ("report(('a', '1', '2', True), ('b', '3', '2', False))", 1, "b 3 target 2 MISSED"),
        ("report(('a', '1', '2', True)); not_measured('b', 'no clone')", 2, "b: no clone"),
        ("not_measured('b', 'no clone'); sys.exit('no wrk')", 1, "exit status 1: no wrk"),
        ("report(('a', '1', '2', True)); 1 / 0", 1, "FAILED"),
    ],
)
def test_the_summary(capsys, monkeypatch, code, status, said):
    from everything import outcome_of, summarise

    monkeypatch.chdir(BENCH)
    outcome = outcome_of("one", [sys.executable, "-c", f"from measuring import *; {code}"])
    capsys.readouterr()
    assert summarise([outcome]) == status
    assert said in capsys.readouterr().out


def test_an_absent_clone_is_named_and_the_next_benchmark_is_run(tmp_path):
    done = subprocess.run(
        [sys.executable, BENCH / "everything.py", "accuracy", "tampering"],
        env=os.environ | {"PUBLIC_REPOS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    summary = done.stdout.partition("== summary")[2]
    assert "NOT MEASURED: accuracy" in summary
    assert "owner+name: entireio/cli" in summary


def test_every_command_is_stressed_or_has_no_size():
    from stress import INPUTS, commands_of
    from stressing.commands import SIZELESS, unaccounted

    stressed = commands_of(*INPUTS)
    assert unaccounted(stressed) == set()
    assert unaccounted(stressed - {"local logs"} | {"gone"}) == {"local logs", "gone"}
    page = (BENCH.parent / "docs/limits.md").read_text(encoding="utf-8")
    assert [name for name in SIZELESS if f"`{name}`" not in page] == []


def test_a_history_that_is_cut_short_gives_no_blind_version(project, tmp_path, monkeypatch):
    import earlier

    monkeypatch.setattr(earlier, "ROOT", project.root)
    steps = ({"code": "1"}, {"a/x": "1"}, {"b/x": "1", "c/x": "1"}, {"a/later": "1"})
    commits = [project.write(files).commit().git("rev-parse", "HEAD").strip() for files in steps]
    assert earlier.commits_that_added("a", "b") == commits[1:3]
    assert earlier.commits_that_added("b", "c") is earlier.commits_that_added("absent") is None
    project.git("clone", "--depth=3", project.root.as_uri(), str(tmp_path / "shallow"))
    monkeypatch.setattr(earlier, "ROOT", tmp_path / "shallow")
    assert earlier.commits_that_added("a", "b") is None
