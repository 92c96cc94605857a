import json
import os
import re
from pathlib import Path

import pytest

CHECK = ("check", "--spec", "tasks.md")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def instead_of_checking(statement):
    return f"import os, signal, fidelity.check.run as run\nrun.check = lambda *_: {statement}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "error: nowhere: no such folder\n"),
        (["tasks.md"], "error: tasks.md: not a folder\n"),
        (["--spec", "plan.md"], "error: plan.md: there is no such file\n"),
        (["--spec", "a\x1b[2J.md"], "error: a\\x1b[2J.md: there is no such file\n"),
        (["--output", "no/r.txt"], "error: no/r.txt: cannot write the report: its folder does"),
        (["--output", "."], "error: .: cannot write the report: it is a folder\n"),
        (["--brief", b"caf\xff"], "error: --brief:1: this is not UTF-8 text"),
        (["--format", "pdf"], "Usage: "),
    ],
)
def test_a_bad_argument_exits_2(shop, fidelity, arguments, message):
    run = fidelity("check", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith(message)


def test_the_report_never_overwrites_its_brief(shop, fidelity):
    plan = (shop.root / "tasks.md").read_bytes()
    assert fidelity(*CHECK, "--output", "./tasks.md").returncode == 2
    assert (shop.root / "tasks.md").read_bytes() == plan


def test_nor_one_that_only_the_settings_name(shop, fidelity):
    plan = (shop.write({"fidelity.toml": 'spec = "tasks.md"'}).root / "tasks.md").read_bytes()
    assert "it is the brief" in fidelity("check", "--output", "tasks.md").stderr
    assert (shop.root / "tasks.md").read_bytes() == plan


@pytest.mark.parametrize("command", ["graph", "compliance"])
def test_a_private_file_stays_private_when_it_is_written_again(in_process, tmp_path, command):
    (file := tmp_path / "answer").touch(0o600)
    in_process(command, "--format", "json", "--output", str(file))
    assert json.loads(file.read_text())
    assert file.stat().st_mode & 0o777 == 0o600


def test_an_error_has_its_file_line_and_remedy_for_people_and_programs(shop, fidelity):
    shop.write({"fidelity.toml": "[scoring]\nceiling = 400\n"})
    run = fidelity(*CHECK, "--format", "json")
    error = json.loads(run.stdout)["error"]
    assert (run.returncode, error["path"], error["line"]) == (2, "fidelity.toml", 2)
    assert run.stderr == f"error: fidelity.toml:2: {error['problem']}\n  {error['remedy']}\n"


def test_a_crash_is_not_mistaken_for_a_finding(fidelity):
    run = fidelity("check", "--format", "json", before=instead_of_checking("1 / 0"))
    assert run.returncode == 2
    assert "ZeroDivisionError" in json.loads(run.stdout)["error"]["problem"]


def test_ctrl_c_ends_quietly(fidelity):
    run = fidelity("check", before=instead_of_checking("signal.raise_signal(signal.SIGINT)"))
    assert (run.returncode, run.stderr.strip()) == (130, "")


def test_ctrl_c_while_the_command_loads_is_not_called_a_bug(fidelity):
    interrupted = (
        "import signal, fidelity.cli.group as group\n"
        "group.group_for = lambda _: signal.raise_signal(signal.SIGINT)"
    )
    run = fidelity("check", before=interrupted)
    assert (run.returncode, run.stderr) == (130, "")


def test_a_closed_pipe_changes_neither_the_status_nor_standard_error(shop, fidelity):
    shop.write({"tasks.md": "- [x] T001 Implement `add_prices` in shop.py\n"})
    reader, writer = os.pipe()
    os.close(reader)
    run = fidelity(*CHECK, stdout=writer)
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(shop, fidelity):
    with Path("/dev/full").open("w") as full:
        run = fidelity(*CHECK, stdout=full)
    assert run.returncode == 2
    assert run.stderr.startswith("error: cannot write the report")


@pytest.mark.parametrize(("chosen", "shown"), [("text", "??"), ("markdown", "退款")])
def test_an_ascii_locale_spoils_only_the_terminal_report(shop, fidelity, chosen, shown):
    shop.write({"tasks.md": "- [x] T002 退款: implement `refund_order` in shop.py\n"})
    run = fidelity(*CHECK, "--format", chosen, env=ASCII_LOCALE)
    assert (run.returncode, run.stderr) == (1, "")
    assert f"{shown}: implement" in run.stdout


def test_ctrl_c_during_the_first_imports_shows_no_traceback(fidelity):
    interrupted = (
        "import signal, sys\n"
        "def interrupt(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'click':\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(interrupt)"
    )
    run = fidelity("audit", before=interrupted)
    assert (run.returncode, run.stderr) == (130, "")


@pytest.mark.parametrize("command", ["check", "doctor", "audit"])
def test_a_working_folder_that_was_deleted_is_not_called_a_bug(fidelity, command):
    run = fidelity(command, before="import os; os.mkdir('a'); os.chdir('a'); os.rmdir('../a')")
    assert run.returncode == 2
    assert run.stderr.startswith("error: the folder that you are in has been deleted\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_nor_is_help_to_a_full_disk(fidelity):
    with Path("/dev/full").open("w") as full:
        run = fidelity("--help", stdout=full)
    assert run.returncode == 2
    assert run.stderr == "error: cannot write the answer: No space left on device\n"


@pytest.mark.parametrize(
    ("command", "hint"),
    [("check", "--spec"), ("watch", "--targets"), ("audit", ""), ("init", ""), ("gate", "")],
)
def test_a_file_for_a_folder_is_told_only_of_the_commands_own_option(shop, fidelity, command, hint):
    run = fidelity(command, "tasks.md")
    assert run.stderr.startswith("error: tasks.md: not a folder\n")
    assert re.findall(r"--\w+", run.stderr) == hint.split()
