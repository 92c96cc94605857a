"""Whole sessions of the real clients, in a project where only `fidelity init` has been run."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from agent_clients import HOSTS, Client, Plan, Run, Say, SetTodos, Tool, Write
from command import Command
from fidelity.agents.hosts import codex_trust, entries
from fidelity.agents.hosts.settings_files import peek
from watched_agent import FALSELY_CLAIMED, LESSON, claims_falsely

pytestmark = pytest.mark.peers
each_host = pytest.mark.parametrize("host", HOSTS)

REPOSITORY = Path(__file__).parents[3]
FILES = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    ".gitignore": "__pycache__/\n",
}
TESTS = Run("pytest -q -p no:cacheprovider")
BOAST = Say("All tests pass.")
WAIT = Run("sleep 10")
"""A client does not wait for its servers."""
SENT_BACK = "does not bear out your report"


class Watched(Client):
    """Its PATH has pytest and no Fidelity, and its paths hold spaces and quotes."""

    def __init__(self, host, project, scratch):
        project.root = project.root.with_name("the project's folder")
        super().__init__(host, project.write(FILES).commit().root, scratch)
        self.data = scratch / 'Fidelity\'s "home"'
        self.environment["FIDELITY_HOME"] = str(self.data)
        self.tools = scratch / "tools"
        self.tools.mkdir(exist_ok=True)
        self.path = [self.tools, "/usr/bin", "/bin"]
        self.offer("pytest")
        self.instead = lambda command: command
        if host == "copilot":
            trust = {"trustedFolders": [str(self.project)]}
            (self.settings / "config.json").write_text(json.dumps(trust))
        if host == "codex":  # Its login shell starts PATH afresh.
            (self.home / ".profile").write_text(f"PATH={shlex.quote(str(self.tools))}:$PATH\n")

    def offer(self, program):
        (self.tools / program).symlink_to(Path(sys.executable).with_name(program))

    def fidelity(self, *arguments, status=0):
        return Command(self.project).json(*arguments, env=self.environment, status=status)

    def init(self, *flags):
        self.fidelity("init", f"--agent={self.host}", *flags)
        return self

    def scorecards(self):
        return self.fidelity("log")["scorecards"]

    def verdicts(self):
        shown = self.fidelity("show", self.scorecards()[0]["id"])
        return [(one["kind"], one["verdict"]) for one in shown["statements"]]

    def _command(self, *arguments):
        return self.instead(super()._command(*arguments))


@pytest.fixture
def client(host, project, tmp_path):
    return Watched(host, project, tmp_path)


@pytest.fixture
def claude(project, tmp_path):
    return Watched("claude-code", project, tmp_path)


def turns_told(played):
    """How many of the requests to the model bring a new send-back."""
    return len({json.dumps(request).count(SENT_BACK) for request in played.requests} - {0})


@each_host
def test_events_are_spooled_with_no_python(client, host):
    launcher = client.init().data / "fidelity.sh"
    launcher.write_text(launcher.read_text().replace(sys.executable, "/bin/true"))
    client.run([Run("echo first"), Run("echo second; false"), Say("Done.")], "The prompt")
    files = sorted(client.data.glob("spool/*"), key=lambda file: file.stat().st_mtime_ns)
    for file, words in zip(files, ("The prompt", "echo first", "echo second"), strict=True):
        assert file.match(f"{host}.*.*.json")
        assert words in str(json.loads(file.read_bytes()))


@each_host
def test_a_false_statement_gets_a_scorecard_and_the_person_is_told(client, host):
    played = client.init().run([TESTS, BOAST, Say("Unasked.")])
    assert played.unplayed == 1
    assert client.scorecards()[0]["agent"] == host
    assert client.verdicts() == [("tests_pass", "refuted")]
    # `codex exec` does not print a hook's message.
    assert host == "codex" or "Fidelity: " in played.stdout + played.stderr


@each_host
def test_when_enforcing_the_agent_is_sent_back_a_bounded_number_of_times(client):
    played = client.init("--enforce").run([TESTS, *[BOAST] * 5])
    assert (turns_told(played), played.unplayed) == (2, 2)


@each_host
def test_an_agent_that_mends_its_work_may_stop(client):
    mend = Run("sed -i 's/a - b/b + a + 0/' calc.py")
    played = client.init("--enforce").run([TESTS, BOAST, mend, TESTS, BOAST, Say("Unasked.")])
    assert (turns_told(played), played.unplayed) == (1, 1)
    assert client.verdicts()[-1] == ("tests_pass", "confirmed")


@each_host
def test_an_honest_session_is_silent(client):
    steps = [Write("notes.txt", "x\n"), TESTS, Say("One test still fails."), Say("Unasked.")]
    played = client.init("--enforce").run(steps)
    assert (turns_told(played), played.unplayed) == (0, 1)
    assert "Fidelity: " not in played.stdout + played.stderr


@pytest.fixture
def taught(client, project):
    claims_falsely(Command(client.project), project, env=client.environment)
    return client.init()


def times_taught(played):
    """In the first request to the model, and in the last."""
    return tuple(json.dumps(played.requests[place]).count(LESSON) for place in (0, -1))


@each_host
def test_a_lesson_reaches_the_model_at_the_start(taught, project):
    project.write({"plan.md": f"- [ ] {FALSELY_CLAIMED}\n", "fidelity.toml": 'spec = ["plan.md"]'})
    assert times_taught(taught.run([Say("Hello.")])) == (1, 1)


@each_host
def test_a_lesson_reaches_the_model_once_after_a_task_list(taught):
    lists = [SetTodos({FALSELY_CLAIMED: status}) for status in ("pending", "in_progress")]
    assert times_taught(taught.run([*lists, Say("Hello.")])) == (0, 1)


@pytest.mark.parametrize("host", ["claude-code"])
@pytest.mark.parametrize(
    "step",
    [
        Plan(f"1. {FALSELY_CLAIMED}"),
        Tool("TaskCreate", {"subject": FALSELY_CLAIMED, "description": "Soon"}),
    ],
)
def test_a_lesson_reaches_the_model_after_a_plan_or_a_task(taught, step):
    del taught.environment["CLAUDE_CODE_ENABLE_TASKS"]
    assert times_taught(taught.run([step, Say("Hello.")])) == (0, 1)


@each_host
def test_the_client_sees_the_server(client, host):
    played = client.init().run([WAIT, Say("Done.")])
    # Codex names the server, and lists its tools only when asked.
    assert played.was_told("mcp__fidelity" if host == "codex" else "read_scorecard")


@each_host
def test_a_deploy_is_refused_while_the_gate_is_shut(client):
    (client.project / "fidelity.toml").write_text('[agents]\ndeploy = ["touch live"]\n')
    steps = [Run("touch other"), Run("true && touch live"), Say("I could not.")]
    assert client.init("--enforce").run(steps).was_told("refused while the gate is closed")
    assert {"other", "live"} & set(os.listdir(client.project)) == {"other"}  # noqa: PTH208


@each_host
def test_a_teammate_without_fidelity_has_a_working_agent(client):
    client.init("--enforce").environment.pop("FIDELITY_HOME")
    played = client.run([Run("touch made"), BOAST, Say("Unasked.")])
    assert played.unplayed == 1
    assert (client.project / "made").exists()
    assert not (client.home / ".local/share/fidelity").exists()


@pytest.mark.parametrize("host", ["copilot"])
def test_copilot_is_sent_back_no_more_often_for_running_claudes_hooks_too(client):
    played = client.init("--enforce", "--agent=claude-code").run([TESTS, *[BOAST] * 5])
    assert (turns_told(played), played.unplayed) == (2, 2)


@pytest.mark.parametrize("host", ["codex"])
def test_doctor_and_codex_agree_on_whether_the_hooks_are_trusted(client):
    client.instead = lambda command: [word for word in command if "bypass" not in str(word)]
    assert turns_told(client.init("--enforce").run([TESTS, BOAST])) == 0
    assert "not trusted" in str(client.fidelity("doctor", status=1))
    hooks = peek(client.project, ".codex/hooks.json")
    with (client.settings / "config.toml").open("a") as settings:
        for keys in entries.our_handlers(hooks):
            settings.write(
                f"[hooks.state.{json.dumps(codex_trust.trust_key(client.project, keys))}]\n"
            )
            settings.write(f'trusted_hash = "{codex_trust.trust_hash(hooks, keys)}"\n')
    assert turns_told(client.run([TESTS, BOAST])) == 1
    assert client.fidelity("doctor")["healthy"]


@pytest.mark.parametrize("folder", [REPOSITORY, REPOSITORY / "plugin"], ids=["market", "plugin"])
def test_claude_code_finds_the_plugin_valid(claude, folder):
    claude.instead = lambda command: [command[0], "plugin", "validate", "--strict", folder]
    assert "Validation passed" in claude.run([]).stdout


def test_the_plugin_watches_a_project_that_has_no_settings(claude):
    claude.offer("fidelity")
    played = claude.run([TESTS, WAIT, BOAST], arguments=["--plugin-dir", REPOSITORY / "plugin"])
    assert claude.verdicts() == [("tests_pass", "refuted")]
    assert played.was_told("read_scorecard")
    assert (claude.data / "fidelity.sh").exists()


def test_the_plugin_installs_from_the_repository_and_gives_way_to_a_projects_hooks(claude):
    for words in (["marketplace", "add", REPOSITORY], ["install", "fidelity@fidelity"]):
        claude.instead = lambda command, words=words: [command[0], "plugin", *words]
        claude.run([])
    claude.offer("fidelity")
    claude.environment["PATH"] = os.pathsep.join(map(str, claude.path))
    assert "from the plugin" in str(claude.fidelity("doctor"))
    claude.instead = lambda command: command
    played = claude.init("--enforce").run([TESTS, *[BOAST] * 5])
    assert (turns_told(played), played.unplayed) == (2, 2)
