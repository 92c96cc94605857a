"""Runs the benchmarks one after another, whichever misses or fails, and sums them up: `make bench`.

Exits 1 if a target is missed or a benchmark fails, and else 2 if something was not measured.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from measuring import KEPT, MET, MISSED, NOT_MEASURED

BENCH = Path(__file__).resolve().parent
_WORK = "{work}"
_TRIALS = ("--scratch", f"{_WORK}/trials", "--jobs", "2")
# The arguments of each run. The timed come first, and shipments start from what fixes has fixed.
BENCHMARKS: dict[str, list[tuple[str, ...]]] = {
    "speed": [("--venv", f"{_WORK}/speed-peer")],
    "running": [()],
    "hooks": [("--peer", f"{_WORK}/hooks-peer", "--runs", "31")],
    "readiness": [("--venv", f"{_WORK}/readiness-peer")],
    "ledger": [()],
    "serving": [()],
    "searching": [(), ("--postgres",)],
    "dashboard": [()],
    "stress": [()],
    "learning": [()],
    "intervals": [()],
    "boots": [("report",)],
    "quality": [()],
    "outcomes": [()],
    "tampering": [()],
    "statements": [()],
    "accuracy": [()],
    "blind": [()],
    "fixes": [_TRIALS],
    "shipments": [_TRIALS],
}
_TARGET = re.compile(rf"  target .* ({MET}|{MISSED})$")
_FAILED = "FAILED"
_NOTE_CHARACTERS = 200


class Outcome(NamedTuple):
    title: str
    seconds: float
    status: int
    lines: list[str]

    def targets(self, *verdicts: str) -> list[str]:
        return [one for one in self.lines if (it := _TARGET.search(one)) and it[1] in verdicts]

    def marked(self, mark: str) -> list[str]:
        return [one for one in self.lines if one.startswith(f"{mark}: ")]

    @property
    def verdict(self) -> str:
        if self.targets(MISSED):
            return MISSED
        if self.marked(NOT_MEASURED) and self.status in (0, 2):
            return NOT_MEASURED
        if self.status:
            return _FAILED
        return MET if self.targets(MET) else "measured, with no target"

    def summary(self) -> str:
        minutes, seconds = divmod(round(self.seconds), 60)
        said = self.verdict
        if every := self.targets(MET, MISSED):
            said += f"; {len(self.targets(MET))} of {len(every)} targets met"
        notes = [*self.targets(MISSED), *self.marked(NOT_MEASURED), *self.marked(KEPT)]
        if self.verdict == _FAILED:
            notes.append(f"exit status {self.status}: {''.join(self.lines[-1:])}")
        details = (f"\n    {shorten(one, _NOTE_CHARACTERS)}" for one in notes)
        return f"{self.title:<22}{minutes:>4}:{seconds:02}  {said}{''.join(details)}"


def outcome_of(title: str, command: list[str]) -> Outcome:
    print(f"\n{f'== {title} ':=<80}\n", flush=True)
    start, lines = time.monotonic(), []
    # A pipe would hold progress back, and a team's ledger that is named would be written to.
    own = {"PYTHONUNBUFFERED": "1", "FIDELITY_URL": "", "FIDELITY_DATABASE_URL": ""}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with subprocess.Popen(command, env=os.environ | own, **output) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines += filter(None, [line.rstrip()])
    return Outcome(title, time.monotonic() - start, process.returncode, lines)


def summarise(outcomes: list[Outcome]) -> int:
    print(f"\n{'== summary, in minutes and seconds ':=<80}\n")
    print("\n".join(one.summary() for one in outcomes))
    verdicts = {one.verdict for one in outcomes}
    return 1 if verdicts & {MISSED, _FAILED} else 2 if NOT_MEASURED in verdicts else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument(
        "--work",
        default=os.environ.get("BENCH_WORK"),
        help="keep the peers and the trials of fixes here, and reuse them; BENCH_WORK if not given",
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"{', '.join(sorted(unknown))} is none of {', '.join(BENCHMARKS)}")
    outcomes = []
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        work = str(Path(options.work or scratch).expanduser().absolute())
        os.environ["FIDELITY_HOME"] = f"{scratch}/home"
        try:
            for name in options.names or BENCHMARKS:
                for arguments in BENCHMARKS[name]:
                    title = f"{name} on PostgreSQL" if "--postgres" in arguments else name
                    words = [word.replace(_WORK, work) for word in arguments]
                    script = str(BENCH / f"{name}.py")
                    outcomes.append(outcome_of(title, [sys.executable, script, *words]))
        except KeyboardInterrupt:
            summarise(outcomes)
            sys.exit(f"{title} was interrupted, and no later benchmark was run.")
    return summarise(outcomes)


if __name__ == "__main__":
    sys.exit(main())
