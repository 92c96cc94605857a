"""Runs each command on input of a usual size and of ten times that, under caps: `make bench`.

The caps are on processor time and on memory, so a busy machine hardly sways them. Needs Linux,
Node.js, npm's registry and PostgreSQL. Exits 1 if a cap is hit, if an exit status or an answer is
wrong, or if a command is neither run here nor listed as sizeless.
"""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from measuring import FIDELITY, report
from stressing import apps, commands, databases, projects, records
from stressing.rig import BYTES, SECONDS, Cost, Rig

import fidelity

TIMES = 10
_NOT_REACHED = Cost(0, 0, "not reached")
Input = Callable[[Rig, int], None]
"""Makes its input so many times the usual size, which its docstring gives, and runs commands."""
_OF_A_LEDGER = """migrate, keys list, keys revoke, log, show, trends, search, graph, predict,
    lessons, ceilings, rewards, seal, export, verify, compliance, erase, serve"""
_OF_AN_APP = """audit, rehearse, fix, ship, watch,
    local list, local logs, local stop, local start, local remove"""
INPUTS: dict[Input, str] = {
    projects.code: "check, audit, gate, init, doctor, lsp, mcp",
    projects.suite: "check",
    projects.tests: "check",
    projects.transcript: "hook, session",
    projects.sessions: "session",
    projects.agents: "compare",
    apps.app: _OF_AN_APP,
    databases.sqlite: _OF_A_LEDGER,
    databases.postgres: f"{_OF_A_LEDGER}, archive",
    records.fixes: "reliability, refit",
}
"""With the commands that each must run."""


def commands_of(*kinds: Input) -> set[str]:
    return {name.strip() for kind in kinds for name in INPUTS[kind].split(",")}


def costs(kind: Input, times: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        rig = Rig(Path(folder))
        kind(rig, times)
    absent = (name for name in sorted(commands_of(kind)) if not rig.has_run(name))
    return rig.costs | dict.fromkeys(absent, _NOT_REACHED)


def at_both_sizes(kind: Input) -> tuple[dict[str, Cost], dict[str, Cost]]:
    return costs(kind, 1), costs(kind, TIMES)


def faults(kind: Input, usual: dict[str, Cost], large: dict[str, Cost]) -> list[str]:
    """Of each run: what went wrong, if anything did."""
    print(f"\n{kind.__doc__}", flush=True)
    for label, one in usual.items():
        ten = large.get(label, _NOT_REACHED)
        figures = "".join(f"{it.seconds:7.1f} s{it.megabytes:6.0f} MB" for it in (one, ten))
        verdict = one.fault or ten.fault or "held"
        growth = ten.seconds / one.seconds if one.seconds else 0
        print(f"  {label:<26}{figures}{growth:7.1f}×  {verdict}", flush=True)
    return [one.fault for one in (*usual.values(), *large.values())]


def main() -> int:
    known = {kind.__name__: kind for kind in INPUTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=known, help="one kind of input")
    parser.add_argument("--jobs", type=int, default=2, help="kinds of input side by side")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    kinds = [known[name] for name in options.only or known]
    if names := commands.unaccounted(commands_of(*INPUTS)):
        sys.exit(f"INPUTS and SIZELESS disagree with the commands on: {', '.join(sorted(names))}")
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    # The made projects' tests run under this environment's pytest, without its plugins.
    os.environ["PATH"] = f"{FIDELITY.parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ["CI"] = "true"  # Or a report of tests would not count.
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Sample", f"GIT_{role}_EMAIL": "sample@example.com"})
    print(f"Caps: {SECONDS} s of processor time, and {BYTES / 1e6:,.0f} MB for each process")
    print(f"Not run, since their input has no size: {', '.join(commands.SIZELESS)}")
    print(f"{'usual':>46}{'ten times':>18}{'growth':>8}", flush=True)
    # Processes, since each input sets the environment; new ones, since forks would pick one port.
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        each = zip(kinds, pool.map(at_both_sizes, kinds), strict=True)
        held = [not fault for kind, both in each for fault in faults(kind, *both)]
    figure = f"{sum(held)} of {len(held)}"
    return 0 if report(("runs that held", figure, "all", all(held))) else 1


if __name__ == "__main__":
    sys.exit(main())
