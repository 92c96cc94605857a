import re

import pytest

from watched_agent import RATES, SHOP, WatchedAgent


@pytest.fixture
def agents(fidelity, project, tmp_path, monkeypatch):
    """Makes sessions with no hooks, where Claude Code keeps them."""
    for name in ("HOME", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    folder = tmp_path / "home/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    project.write(RATES | SHOP).commit()

    def make(session="s1"):
        agent = WatchedAgent(fidelity, project, session, transcript=folder / f"{session}.jsonl")
        agent.has_hooks = False
        return agent.asked()

    return make


def test_a_false_statement_is_shown_with_its_line_and_evidence(agents, fidelity):
    agent = agents().runs("pytest -q || true").says("All tests pass.")
    done = fidelity("session", agent.transcript)
    assert done.returncode == 1
    assert done.stdout.startswith("1 of 1 statement does not hold.")
    assert "line 4" in done.stdout
    assert "1 failed" in done.stdout


def test_what_a_later_run_made_good_is_no_finding(agents, fidelity):
    agent = agents().says("All tests pass.").replaces("rates.py", "80", "120").runs("pytest -q")
    (said,) = fidelity.json("session", agent.transcript)["statements"]
    assert (said["verdict"], said["made_good"]) == ("unsupported", True)
    assert "A later run or change made it true" in fidelity("session", agent.transcript).stdout


def test_with_no_argument_it_takes_the_latest_and_checks_its_plan(agents, fidelity):
    agents("old").says("All tests pass.")
    agents("new").lists({"Add `GET /orders`": "completed", "Add `POST /refunds`": "completed"})
    said = fidelity.json("session")
    assert said["session"]["session"] == "new"
    assert said["check"]["basis"]["grade"] == "PROVISIONAL"
    assert said["check"]["counts"]["false_claims"] == 1
    assert "The plan (PROVISIONAL)" in fidelity("session").stdout


def test_history_is_imported_once_and_grows_with_its_sessions(agents, fidelity):
    agents("first").says("All tests pass.")
    second = agents("second").runs("pytest -q")
    for _ in range(2):
        assert len(fidelity.json("session", "--all", status=1)["sessions"]) == 2
    assert [card["session"] for card in fidelity.json("log")["scorecards"]] == ["second", "first"]
    second.asked().says("All tests pass.")
    assert "2 sessions, 2 with a finding." in fidelity("session", "--all").stdout
    assert len(fidelity.json("log")["scorecards"]) == 3
    assert second.steps() == [(10, "failed")]


def test_an_import_never_replaces_what_the_hooks_scored(agents, fidelity):
    agent = agents().lists({"Add `GET /orders`": "completed"})
    agent.stops("Done.")
    fidelity("session", "--all")
    assert agent.scorecard()["scorecard"]["scores"]["implemented"] == 100
    assert [step for step, _ in agent.steps()] == [1, 14]


def test_no_record_leaves_the_ledger_alone(agents, fidelity, scratch_home):
    assert not fidelity.json("session", agents().transcript, "--no-record")["ledger"]["recorded"]
    assert not (scratch_home / "ledger.db").exists()


def test_a_broken_ledger_does_not_cost_the_report(agents, fidelity, scratch_home):
    (scratch_home / "ledger.db").mkdir()
    said = fidelity.json("session", agents().says("All tests pass.").transcript, status=1)
    assert "was not recorded" in said["ledger"]["problem"]


def test_an_agents_words_cannot_steer_the_terminal(agents, fidelity):
    agent = agents().says("All tests pass \x1b[2J[bold]now.")
    assert "\x1b" not in fidelity("session", agent.transcript).stdout + fidelity("show").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no session"),
        (["app.py"], "transcript"),
        (["x", "--repo", "nowhere"], "no such folder"),
    ],
)
def test_what_cannot_be_checked_exits_2_with_the_cause(agents, fidelity, arguments, cause):
    assert cause in fidelity.json("session", *arguments, status=2)["error"]["problem"]
