"""One file in `hosts/known/` is all that a host takes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fidelity as package

NEWCOMER = """
from fidelity.agents.hook_call import Moment
from fidelity.agents.hosts.agent import Agent

AGENT = Agent(
    name="new-comer",
    title="Newcomer",
    hooks_file=".newcomer/hooks.json",
    events={"Asked": Moment.PROMPT, "Worked": Moment.WORK, "Finished": Moment.STOP},
    servers_file=".newcomer/mcp.json",
)
"""


def test_it_is_installed_and_its_false_statement_is_sent_back(project, tmp_path, scratch_home):
    copy = shutil.copytree(Path(package.__file__).parent, tmp_path / "lib" / "fidelity")
    (copy / "agents/hosts/known/new_comer.py").write_text(NEWCOMER)
    options = {"cwd": project.root, "env": os.environ | {"PYTHONPATH": str(copy.parent)}}

    def run(*command, **payload):
        payload |= {"session_id": "s1", "cwd": str(project.root)}
        given = {"input": json.dumps(payload), "text": True, "timeout": 120}
        return subprocess.check_output(command, **given, **options)

    def fire(event, **payload):
        return run("sh", "-c", hooks[event][0]["hooks"][0]["command"], **payload)

    said = run(sys.executable, "-m", "fidelity", "init", "--agent", "new-comer", "--enforce")
    assert all(map(str.strip, said.partition("Next:\n")[2].splitlines())), "no empty step"
    hooks = json.loads((project.root / ".newcomer/hooks.json").read_text())["hooks"]
    fire("Asked", prompt="Mend it.")
    fire("Worked", tool_name="Bash", tool_input={"command": "pytest"}, error="Exit code 1")
    assert len(list(scratch_home.glob("spool/new-comer.*"))) == 2
    answer = json.loads(fire("Finished", last_assistant_message="All tests pass."))
    assert (answer["decision"], "`pytest` failed" in answer["reason"]) == ("block", True)
    run(sys.executable, "-m", "fidelity", "hook", "--flush")
    log = json.loads(run(sys.executable, "-m", "fidelity", "log", "--format", "json"))
    assert [card["agent"] for card in log["scorecards"]] == ["new-comer"]
