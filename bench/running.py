"""Times `fidelity check --run` beside a project's plain test run: `make bench`.

By default the projects are four public ones and a part of Fidelity's suite. The four are neither
built nor installed: their tests run in a checkout, with no network but loopback. Give another, with
its dependencies installed, as `running.py FOLDER --spec FILE --plain "npm test"`. `running.py .`
times the whole of Fidelity's suite. Exits 1 if the target is missed.
"""

import argparse
import compileall
import json
import os
import shlex
import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import clones
from fixing.commands import CommandError, call
from fixing.projects import lay_public
from measuring import FIDELITY, report, run

import fidelity
from fidelity.model.counting import counted
from fidelity.readiness.rehearsing import offline

BENCH = Path(__file__).resolve().parent
MOST_TIMES = 1.5
# One round of a short suite is mostly noise, so it has as many as fit in this time.
SECONDS_OF_ROUNDS, MOST_ROUNDS = 40, 7
PYTEST = "python -m pytest -q"
# About a minute. The check still reads all of the code, so its fixed cost is not left out.
OWN_TESTS = "tests/brief tests/ledger tests/model"
LOOPBACK_ONLY = (sys.executable, "-I", "-S", offline.__file__, "", "--")
Target = tuple[str, str, str, bool]


class Public(NamedTuple):
    name: str
    commit: str
    plain: str
    """Only the tests: `--run` would not check types or lint, as a project's script may."""
    runner: str = ""
    """From npm."""


PUBLIC = (
    Public("pallets/click", "2c8cd3ac958a7eb316d67f2d316c27086c4c0369", PYTEST),
    Public("mahmoud/boltons", "967864f89791509f9eb36b22b4579d36b72a6df2", PYTEST),
    Public("tj/commander.js", "ba6d13ddb4243e5913367734f8c159089ffe7834", "node --test"),
    Public(
        "unjs/ufo",
        "11308c0bb5cb4a4bc3bfcbdc5c03177b097423e6",
        "node_modules/.bin/vitest run",
        runner="vitest@4",
    ),
)


class Project(NamedTuple):
    name: str
    root: Path
    spec: Path
    plain: str
    environment: Mapping[str, str] = {}
    within: Sequence[str] = ()
    """A command that starts both sides."""


def measure(project: Project, runs: int) -> list[Target]:
    print(f"\n{project.name}", flush=True)
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as home, chdir(project.root):
        ledger = {"FIDELITY_HOME": home, "FIDELITY_URL": "", "FIDELITY_DATABASE_URL": ""}
        environment = {**project.environment, **ledger}

        def plainly() -> float:
            return run([*project.within, *shlex.split(project.plain)], environment)[0]

        def checked(flag: str) -> float:
            check = [FIDELITY, "check", "--spec", project.spec, "--format", "json", flag]
            seconds, output = run([*project.within, *check], environment)
            tasks = json.loads(output)["deliverables"]
            if not any(e.get("outcome") == "passed" for task in tasks for e in task["evidence"]):
                sys.exit(f"No test of {project.name} proved anything, so there is nothing to time.")
            return seconds

        # The first run warms the runner's own cache, for both sides.
        pace = plainly() if runs > 1 else 0
        first = checked("--run")
        reused = statistics.median(checked("--run") for _ in range(runs))
        if runs == 1:
            rounds = [(plainly(), first)]
        else:
            count = max(runs, min(MOST_ROUNDS, round(SECONDS_OF_ROUNDS / (2 * pace))))
            # They take turns, so that a busy spell slows both of a round alike.
            rounds = [(plainly(), checked("--fresh")) for _ in range(count)]
    plain, again = map(statistics.median, zip(*rounds, strict=True))
    paired = [ours / theirs for theirs, ours in rounds]
    ratio = statistics.median(paired)
    spread = f"{min(paired):.2f} to {max(paired):.2f}, {counted(len(rounds), 'round')}"
    print(f"{'plain tests':<38}{plain:7.2f} s")
    print(f"{'check --fresh':<38}{again:7.2f} s{ratio:7.2f}×  ({spread})")
    for label, seconds in {"the first time": first, "nothing changed": reused}.items():
        print(f"{label:<38}{seconds:7.2f} s{seconds / plain:7.2f}×", flush=True)
    ratios = {"--run": ratio} | ({"the first time": first / plain} if runs > 1 else {})
    return [
        (f"{project.name}, {label}", f"{times:.2f}×", f"≤ {MOST_TIMES}×", times <= MOST_TIMES)
        for label, times in ratios.items()
    ]


def laid_out(public: Public, folder: Path, scratch: Path) -> Project:
    name = public.name.rpartition("/")[2]
    root = lay_public(folder, public.name, public.commit, scratch / name)
    if public.runner:
        # Elsewhere, or npm would also install all that the project declares.
        (runner := scratch / f"{name}-runner").mkdir()
        call(runner, "npm", "install", "--prefix", ".", "--ignore-scripts", public.runner)
        (runner / "node_modules").rename(root / "node_modules")
    environment = {
        "HOME": str(scratch),
        "PYTHONPATH": str(root / "src"),
        # Fidelity's own plugins would add to both sides, and so flatter the ratio.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    spec = BENCH / "briefs" / f"{name}.md"
    return Project(public.name, root, spec, public.plain, environment, LOOPBACK_ONLY)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?")
    parser.add_argument("--spec", type=Path)
    parser.add_argument("--plain", help="its own command")
    parser.add_argument("--runs", type=int, help="the fewest rounds: 1, or 3 for the public ones")
    clones.add_option(parser)
    options = parser.parse_args()
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    own = Project("Fidelity", BENCH.parent, BENCH / "fidelity.md", PYTEST)
    if options.project or options.spec or options.plain:
        root = (options.project or own.root).resolve()
        plain = options.plain or f".venv/bin/{PYTEST}"
        given = Project(root.name, root, (options.spec or own.spec).resolve(), plain)
        return 0 if report(*measure(given, options.runs or 1)) else 1
    os.environ["PATH"] = f"{FIDELITY.parent}{os.pathsep}{os.environ['PATH']}"
    found = clones.at_hand(options.repos, (one.name for one in PUBLIC), "public projects")
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        public = [laid_out(it, options.repos, Path(scratch)) for it in PUBLIC if it.name in found]
        targets = [target for one in public for target in measure(one, options.runs or 3)]
    targets += measure(own._replace(environment={"PYTEST_ADDOPTS": OWN_TESTS}), options.runs or 1)
    return 0 if report(*targets) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(str(error))
