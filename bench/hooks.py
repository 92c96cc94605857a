"""Times Fidelity's hooks beside those of proof-of-done, on an 11 MB transcript: `make bench`.

Each hook is a whole process, started through sh as a host starts it, with a scratch HOME and no
network. Needs Linux, and a machine that is otherwise idle. Exits 1 if a target is missed.
"""

import argparse
import compileall
import json
import os
import platform
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from made_session import BOAST, SESSION, MadeSession
from measuring import FIDELITY, report

import fidelity

PEER = "proof-of-done==0.1.1"
TRANSCRIPT_BYTES = 11_000_000
HELP_MS = 150


class Cost(NamedTuple):
    seconds: float
    processor: float


class Bench:
    def __init__(self, scratch: Path, venv: Path, given: Path | None) -> None:
        self.project, self.transcript = scratch / "project", scratch / f"{SESSION}.jsonl"
        self.peer = shlex.join([str(venv / "bin/proof-of-done"), "hook", "stop", "--data-dir"])
        self.home, self.peers_data = scratch / "fidelity", scratch / "peer"
        self.environment = {"HOME": str(scratch), "FIDELITY_HOME": str(self.home)}
        self.environment["PATH"] = os.defpath
        self.project.mkdir()
        self.made = MadeSession(self.project)
        if given:
            self.transcript.write_bytes(given.read_bytes().rstrip() + b"\n")
        else:
            self.made.write(self.transcript, TRANSCRIPT_BYTES)
        self._add_a_turn()
        init = f"{shlex.quote(str(FIDELITY))} init --agent claude-code --enforce"
        self._run(f"git init -q && {init}", {}, "created")
        hooks = json.loads((self.project / ".claude/settings.json").read_text())["hooks"]
        self.hooks = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}

    def tool_event(self) -> Cost:
        response = {"stdout": "a line of output\n" * 200, "stderr": "", "interrupted": False}
        event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": response}
        cost = self._run(self.hooks["PostToolUse"], event | {"tool_input": {"command": "ls"}}, "")
        (spooled,) = (self.home / "spool").glob("*.json")
        spooled.unlink()
        return cost

    def peers_cheapest(self) -> Cost:
        """A stop that claims nothing, for which it reads no transcript."""
        return self._run(self._peer(), _stop("Which would you like?"), "")

    def peers_stop(self) -> Cost:
        """With its settings cached, and its count of send-backs below the bound."""
        return self._run(self._peer(), _stop(BOAST), "not backed", "pytest -q")

    def first_stop(self) -> Cost:
        shutil.rmtree(self.home / "sessions", ignore_errors=True)
        return self._our_stop()

    def later_stop(self) -> Cost:
        self._add_a_turn()
        return self._our_stop()

    def session(self) -> Cost:
        command = shlex.join([str(FIDELITY), "session", str(self.transcript), "--format", "json"])
        return self._run(command, {}, '"refuted"', "pytest -q")

    def help(self) -> Cost:
        return self._run(shlex.join([str(FIDELITY), "--help"]), {}, "check")

    def _our_stop(self) -> Cost:
        return self._run(self.hooks["Stop"], _stop(BOAST), '"block"', "pytest -q")

    def _peer(self) -> str:
        return f"{self.peer} {shlex.quote(str(self.peers_data))}"

    def _add_a_turn(self) -> None:
        with self.transcript.open("a") as stream:
            stream.write(self.made.false_ending())

    def _run(self, command: str, fields: dict[str, object], *expected: str) -> Cost:
        """Stops the benchmark unless the output shows that the work was done."""
        common = {"session_id": SESSION, "transcript_path": self.transcript, "cwd": self.project}
        payload = json.dumps(common | fields, default=str)
        options = {"cwd": self.project, "env": self.environment, "capture_output": True}
        with _then_idle() as inherited:
            options["pass_fds"] = [inherited]
            start, used = time.perf_counter(), _processor_seconds()
            done = subprocess.run(["/bin/sh", "-c", command], input=payload, text=True, **options)
            cost = Cost(time.perf_counter() - start, _processor_seconds() - used)
        if done.returncode not in (0, 1) or not all(text in done.stdout for text in expected):
            sys.exit(f"{command} did not answer with {expected}:\n{done.stdout}{done.stderr}")
        return cost


@contextmanager
def _then_idle() -> Iterator[int]:
    """Waits for all that inherit the descriptor, so that a stop's copy slows no later step."""
    ended, inherited = os.pipe()
    yield inherited
    os.close(inherited)
    os.read(ended, 1)
    os.close(ended)


def _stop(message: str) -> dict[str, object]:
    return {"hook_event_name": "Stop", "stop_hook_active": False, "last_assistant_message": message}


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def medians(steps: dict[str, Callable[[], Cost]], runs: int) -> list[float]:
    """The steps take turns, so that a busy spell slows them alike. The first round warms caches."""
    rounds = [[step() for step in steps.values()] for _ in range(runs + 1)][1:]
    found = []
    for label, costs in zip(steps, zip(*rounds, strict=True), strict=True):
        seconds, processor = map(statistics.median, zip(*costs, strict=True))
        print(f"{label:<38}{seconds * 1000:7.1f} ms  ({processor * 1000:.1f} ms of processor time)")
        found.append(seconds)
    return found


def measure(bench: Bench, runs: int) -> bool:
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    rows, size = bench.transcript.read_bytes().count(b"\n"), bench.transcript.stat().st_size
    print(f"A transcript of {size / 1e6:.1f} MB in {rows:,} rows; medians of {runs} or more")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    small = {"the peer's cheapest call": bench.peers_cheapest, "a tool event": bench.tool_event}
    cheapest, event = medians(small, runs * 4)
    large = {
        "the peer's stop": bench.peers_stop,
        "a first stop": bench.first_stop,
        "a later stop": bench.later_stop,
        "fidelity session": bench.session,
    }
    peers, first, later, session = medians(large, runs)
    shares = (
        ("a tool event, of the peer's cheapest", event / cheapest, 0.2),
        ("a first stop, of the peer's", first / peers, 0.5),
        ("fidelity session, of the peer's stop", session / peers, 0.5),
        ("a later stop, of a first", later / first, 1.0),
    )
    (start,) = (1000 * it for it in medians({"fidelity --help": bench.help}, runs))
    return report(
        *((name, f"{it:.2f}×", f"≤ {most}×", it <= most) for name, it, most in shares),
        ("fidelity --help", f"{start:.0f} ms", f"< {HELP_MS} ms", start < HELP_MS),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transcript", type=Path, help="a Claude Code transcript; it is copied")
    parser.add_argument("--peer", type=Path, help="a virtual environment for the peer, to reuse")
    parser.add_argument("--runs", type=int, default=7, help="runs behind each median")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        venv = (options.peer or Path(scratch, "venv")).resolve()
        if options.isolated:
            met = measure(Bench(Path(scratch), venv, options.transcript), options.runs)
            sys.exit(0 if met else 1)
        if not (venv / "bin/proof-of-done").exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            subprocess.run([venv / "bin/python", "-m", "pip", "install", "-q", PEER], check=True)
        isolation = ["unshare", "--net", *["--map-root-user"] * (os.geteuid() != 0)]
        again = [sys.executable, *sys.argv, "--peer", venv, "--isolated"]
        sys.exit(subprocess.run([*isolation, *again]).returncode)


if __name__ == "__main__":
    main()
