"""Runs each command on input of a usual size and of ten times that, under caps: `make bench`.

The caps are on processor time and on memory, so a busy machine hardly sways them. Needs Linux,
Node.js and npm's registry. Exits 1 if a cap is hit, or if an exit status or an answer is wrong.
"""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import FIDELITY, report
from stressing import projects, records
from stressing.rig import BYTES, SECONDS, Cost, Rig

import fidelity

TIMES = 10
Input = Callable[[Rig, int], None]
"""Makes its input so many times the usual size, which its docstring gives, and runs commands."""
INPUTS: tuple[Input, ...] = (
    projects.code,
    projects.suite,
    projects.tests,
    projects.transcript,
    projects.agents,
    projects.app,
    records.history,
    records.fixes,
)


def costs(kind: Input, times: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        rig = Rig(Path(folder))
        kind(rig, times)
    return rig.costs


def faults(kind: Input) -> list[str]:
    """Of each run: what went wrong, if anything did."""
    print(f"\n{kind.__doc__}", flush=True)
    usual, large = costs(kind, 1), costs(kind, TIMES)
    for label, one in usual.items():
        ten = large.get(label, Cost(0, 0, "not reached"))
        figures = "".join(f"{it.seconds:7.1f} s{it.megabytes:6.0f} MB" for it in (one, ten))
        verdict = one.fault or ten.fault or "held"
        print(f"  {label:<26}{figures}{ten.seconds / one.seconds:7.1f}×  {verdict}", flush=True)
    return [one.fault for one in (*usual.values(), *large.values())]


def main() -> int:
    known = {kind.__name__: kind for kind in INPUTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=known, help="one kind of input")
    chosen = parser.parse_args().only or known
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    # The made projects' tests run under this environment's pytest, without its plugins.
    os.environ["PATH"] = f"{FIDELITY.parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ["CI"] = "true"  # Or a report of tests would not count.
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Sample", f"GIT_{role}_EMAIL": "sample@example.com"})
    print(f"Caps: {SECONDS} s of processor time, and {BYTES / 1e6:,.0f} MB for each process")
    print(f"{'usual':>46}{'ten times':>18}{'growth':>8}")
    held = [not fault for name in chosen for fault in faults(known[name])]
    figure = f"{sum(held)} of {len(held)}"
    return 0 if report(("runs that held", figure, "all", all(held))) else 1


if __name__ == "__main__":
    sys.exit(main())
