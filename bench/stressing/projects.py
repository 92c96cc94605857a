"""The commands whose input is a project, its tests or transcripts."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BufferedReader
from typing import IO
from unittest import mock

from fixing.projects import commit_all
from made_project import FUNCTIONS, flask_shop, name_of, plan, tested_library, write
from made_session import BOAST, SESSION, MadeSession

from stressing.rig import Rig, plainly

_SETTINGS = {"fidelity.toml": 'spec = "tasks.md"\n'}


def code(rig: Rig, times: int) -> None:
    """200 files with 20,000 lines, and 50 tasks"""
    modules, tasks = 200 * times, 50 * times
    write(rig.project, flask_shop(modules) | _SETTINGS | {"tasks.md": plan(tasks, modules)})
    commit_all(rig.project)
    last = "send_newsletter"
    rig.run("check", "check", last, status=1)
    edited = sorted(rig.project.glob("shop/*.py"))[::10]
    for file in edited:
        file.write_text(f"{file.read_text()}\n\nLIMIT = 5\n")
    rig.run("check --since, as HTML", "check --since HEAD --format html", last, status=1)
    rig.run("audit, Flask", "audit --format json", '"flask"', status=1)
    rig.run("gate", "gate --claims-only", f"T{tasks - 1}", status=1)
    rig.run("init", "init --agent claude-code", "created")
    rig.run("doctor", "doctor", "ledger")
    hello = {"processId": None, "rootUri": rig.project.as_uri(), "capabilities": {}}
    with rig.started("lsp", "lsp --stdio") as server:
        _send(server.stdin, _framed, [_call("initialize", hello, 1), _call("initialized", {})])
        said = _until(server.stdout, "fidelity/score")
        _send(server.stdin, _framed, [_call("shutdown", None, 2), _call("exit", None)])
        server.communicate()
    rig.expect("lsp", last, said)
    client = {"name": "stress", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    calls = [_call("initialize", hello, 1), _call("notifications/initialized", {})]
    calls.append(_call("tools/call", {"name": "check", "arguments": {}}, 2))
    with rig.started("mcp, its check", "mcp") as server:
        _send(server.stdin, "{}\n".format, calls)
        said = _until(server.stdout, '"isError"')
        server.communicate()
    rig.expect("mcp, its check", last, said)


def tests(rig: Rig, times: int) -> None:
    """48 tests of 3 tasks"""
    write(rig.project, tested_library(3 * times) | _SETTINGS)
    commit_all(rig.project)
    rig.run("check --knock-out", "check --knock-out", f"{3 * times} shown to work")


def suite(rig: Rig, times: int) -> None:
    """480 tests of 30 tasks"""
    modules = 30 * times
    write(rig.project, tested_library(modules) | _SETTINGS)
    commit_all(rig.project)
    steps = [(name_of(number), step) for number in range(modules) for step in range(FUNCTIONS)]
    cases = (f'<testcase classname="tests.test_{name}" name="test_{n}"/>' for name, n in steps)
    lines = (f"SF:shop/{name}.py\nDA:{4 * n + 2},1\nend_of_record\n" for name, n in steps)
    reports = {"junit.xml": f"<testsuite>{''.join(cases)}</testsuite>", "lcov.info": "".join(lines)}
    write(rig.scratch, reports)
    line = "check --report ../junit.xml --report ../lcov.info"
    rig.run("check --report", line, f"{modules} shown to work")
    rig.run("check --run", "check --fresh", f"{modules} shown to work")


def agents(rig: Rig, times: int) -> None:
    """2 agents, twice each"""
    write(rig.project, flask_shop(10) | _SETTINGS | {"tasks.md": plan(8, 10)})
    commit_all(rig.project)
    line = f"compare --agent idle=true --agent 'noting=echo >> notes' --repeats {2 * times}"
    rig.run("compare", line, f"{2 * times} finished")


def transcript(rig: Rig, times: int) -> None:
    """A transcript of 10 MB"""
    made, file = MadeSession(rig.project), rig.scratch / f"{SESSION}.jsonl"
    made.write(file, 10_000_000 * times)
    with file.open("a") as stream:
        stream.write(made.false_ending())
    commit_all(rig.project)
    stop = {"session_id": SESSION, "transcript_path": str(file), "cwd": str(rig.project)}
    stop |= {"hook_event_name": "Stop", "last_assistant_message": BOAST}
    line = "hook --agent claude-code --enforce"
    rig.run("hook, a first stop", line, '"block"', given=json.dumps(stop))
    plainly("hook --flush")
    line = f"session {shlex.quote(str(file))} --repo . --format json"
    rig.run("session", line, '"refuted"', status=1)


def sessions(rig: Rig, times: int) -> None:
    """10 transcripts of 200 kB"""
    home, count = rig.scratch / "claude", 10 * times
    folder = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(rig.project))
    made, file = MadeSession(rig.project), rig.scratch / "transcript"
    made.write(file, 200_000)
    text = file.read_text() + made.false_ending()
    names = [f"{SESSION[:-4]}{number:04}" for number in range(count)]
    write(folder, {f"{name}.jsonl": text.replace(SESSION, name) for name in names})
    commit_all(rig.project)
    hosts = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME")
    with mock.patch.dict(os.environ, dict.fromkeys(hosts, str(home))):
        rig.run("session --all", "session --all --format json", names[-1], status=1)
    recorded = json.loads(plainly("log --all --format json"))["scorecards"]
    rig.confirm("session --all", "each is recorded once", len(recorded) == count)


def _call(method: str, params: object, number: int = 0) -> str:
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message | ({"id": number} if number else {}))


def _framed(message: str) -> str:
    return f"Content-Length: {len(message)}\r\n\r\n{message}"


def _send(stream: IO[bytes], wrapped: Callable[[str], str], messages: Iterable[str]) -> None:
    with suppress(BrokenPipeError):  # A cap has ended it, which its exit status says.
        stream.write("".join(map(wrapped, messages)).encode())
        stream.flush()


def _until(stream: BufferedReader, word: str) -> str:
    said = bytearray()
    while word.encode() not in said and (more := stream.read1()):
        said += more
    return said.decode(errors="replace")
