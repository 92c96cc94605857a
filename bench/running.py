"""Times `fidelity check --run` beside a project's plain test run: `make bench`.

By default the project is Fidelity. Give another, with its dependencies installed, as
`running.py FOLDER --spec FILE --plain "npm test"`. Exits 1 if the target is missed.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from pathlib import Path

from measuring import FIDELITY, report, run, timed

REPOSITORY = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?", default=REPOSITORY)
    parser.add_argument("--spec", type=Path, default=REPOSITORY / "bench" / "fidelity.md")
    parser.add_argument("--plain", default=".venv/bin/python -m pytest -q", help="its own command")
    parser.add_argument("--runs", type=int, default=1, help="runs behind each median")
    options = parser.parse_args()
    check = [FIDELITY, "check", "--spec", options.spec.resolve(), "--format", "json"]
    os.chdir(options.project)
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as home:

        def checked(flag: str) -> float:
            seconds, output = run([*check, flag], {"FIDELITY_HOME": home})
            tasks = json.loads(output)["deliverables"]
            if not any(e.get("outcome") == "passed" for task in tasks for e in task["evidence"]):
                sys.exit("No test proved anything, so there is nothing to time.")
            return seconds

        first = timed("check --run, the first time", lambda: checked("--run"), 1)
        reused = timed("check --run, nothing changed", lambda: checked("--run"), options.runs)
        # One more than is needed, when there are several: the first warms the runner's own cache.
        for _ in range(options.runs > 1):
            run(shlex.split(options.plain))
        plain = timed("plain tests", lambda: run(shlex.split(options.plain))[0], options.runs)
        again = first
        if options.runs > 1:
            again = timed("check --fresh", lambda: checked("--fresh"), options.runs)
    print(f"The first run takes {first / plain:.2f}×, and a repeat {reused / plain:.2f}×.")
    ratio = again / plain
    sys.exit(
        0 if report(("--run against plain tests", f"{ratio:.2f}×", "≤ 1.5×", ratio <= 1.5)) else 1
    )


if __name__ == "__main__":
    main()
