"""Scores `fidelity check` against labelled tasks. docs/accuracy.md defines the figures.

Exits 1 if an aim is missed, and 2 if a clone is absent.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import clones
from measuring import FIDELITY, report

LABELS = Path(__file__).resolve().with_name("labels")
ONCE_BLIND = [f"held-out-{number}" for number in range(4, 12)]
# Chosen because they were accused, so they are kept out of the other figures.
ACCUSATIONS = "accusations"
ABSENT = {"stub", "unreachable", "missing"}
NOTICED = {*ABSENT, "partial"}


class Task(NamedTuple):
    label_set: str
    repository: str
    ticked: bool
    label: str
    finding: str


class Figure(NamedTuple):
    name: str
    labels: set[str]
    findings: set[str]
    least: int = 0
    most: int = 100
    only_ticked: bool = False

    def among(self, tasks: list[Task]) -> list[Task]:
        return [t for t in tasks if t.label in self.labels and (t.ticked or not self.only_ticked)]

    def hits(self, tasks: list[Task]) -> list[Task]:
        return [task for task in self.among(tasks) if task.finding in self.findings]

    def target(self, tasks: list[Task]) -> tuple[str, str, str, bool] | None:
        """None if no task has its labels."""
        if not (over := self.among(tasks)):
            return None
        count = len(self.hits(tasks))
        percent = 100 * count / len(over)
        aim = f"≥ {self.least}%" if self.least else f"≤ {self.most}%"
        label = f"{self.name}, {count:,} of {len(over):,}"
        return label, f"{percent:.1f}%", aim, self.least <= percent <= self.most


FIGURES = (
    Figure("wrongly accused", {"delivered", "not_code"}, ABSENT, most=4),
    Figure("wrongly partial", {"delivered"}, {"partial"}, most=8),
    Figure("confirmed", {"delivered"}, {"delivered"}, least=75),
    Figure("caught", ABSENT, NOTICED, least=70),
    Figure("wrongly assured", ABSENT, {"delivered"}, most=10),
    Figure("ticked and caught", ABSENT, NOTICED, least=60, only_ticked=True),
)
Plan = tuple[str, str, str]
"""A repository, a commit, and the path of a brief."""


def findings(folder: Path, version: Mapping[str, str], plan: Plan) -> dict[int, str]:
    repository, commit, brief = plan
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        project, home = Path(scratch, "project"), {"FIDELITY_HOME": f"{scratch}/home"}
        clone = clones.clone_of(folder, repository)
        subprocess.run(["git", "clone", "-qns", clone, project], check=True)
        # Its status is not asked: a clone may lack its largest files, which a check would skip.
        subprocess.run(["git", "checkout", "-q", commit], cwd=project, capture_output=True)
        command = [FIDELITY, "check", "--spec", brief, "--no-record", "--format", "json"]
        # Nor may a team's ledger be read, since it could hold a lock of the plan.
        alone = {"FIDELITY_URL": "", "FIDELITY_DATABASE_URL": ""}
        environment = os.environ | version | home | alone
        done = subprocess.run(command, cwd=project, env=environment, stdout=subprocess.PIPE)
    said = json.loads(done.stdout)
    if "error" in said:
        sys.exit(f"{clone} at {commit}: {said['error']['problem']}")
    return {task["source"]["line"]: task["finding"] for task in said["deliverables"]}


def labelled_plans(files: list[Path]) -> dict[Plan, list[dict]]:
    plans = defaultdict(list)
    for file in files:
        for label in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            label["set"] = file.resolve().parent.name
            plans[label["repo"], label["commit"], label["brief"]].append(label)
    return plans


def judged(
    folder: Path, plans: dict[Plan, list[dict]], jobs: int, version: Mapping[str, str] = {}
) -> list[Task]:
    """`version` is the variables that bring in an earlier Fidelity."""
    with ThreadPoolExecutor(jobs) as pool:
        each = list(pool.map(partial(findings, folder, version), plans))
    return [
        Task(
            it["set"], it["repo"], it["ticked"], it["label"], found.get(it["line"], "undetermined")
        )
        for labels, found in zip(plans.values(), each, strict=True)
        for it in labels
    ]


def meets_aims(title: str, tasks: list[Task]) -> bool:
    print(f"\n{title}: {len({t.repository for t in tasks})} repositories, {len(tasks):,} tasks")
    return report(*filter(None, (figure.target(tasks) for figure in FIGURES)))


def print_doubts(tasks: list[Task]) -> None:
    print()
    for finding in ("undetermined", "partial"):
        labels = Counter(task.label for task in tasks if task.finding == finding)
        there, absent = labels["delivered"], sum(labels[label] for label in ABSENT)
        print(f"Of {labels.total()} {finding} findings, {there} are delivered and {absent} absent.")
    partly = [task.finding in NOTICED for task in tasks if task.label == "partial"]
    print(f"Of {len(partly)} that are partly done, {sum(partly)} are reported as partial or worse.")


def print_accusations(tasks: list[Task]) -> None:
    repositories = len({task.repository for task in tasks})
    print(f"\nAccusations of ticked tasks: {len(tasks)}, in {repositories} repositories")
    for title, labels in (
        ("absent", ABSENT),
        ("partly done", {"partial"}),
        ("done", {"delivered", "not_code"}),
    ):
        findings = [task.finding for task in tasks if task.label in labels]
        still = sum(finding in ABSENT for finding in findings)
        print(f"  {len(findings)} were {title}, and {still} of those are still accused")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clones", type=Path, nargs="?", default=clones.public_repos(), help=clones.HELP)
    add("labels", type=Path, nargs="*", help="files from bench/labels; all if none is given")
    add("--jobs", type=int, default=2, help="plans to check side by side")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    plans = labelled_plans(options.labels or sorted(LABELS.glob("*/*.jsonl")))
    repositories = {repository for repository, *_ in plans}
    # Single projects differ widely, so a part of a set says little of the whole.
    if clones.at_hand(options.clones, repositories, "accuracy") != repositories:
        return 2
    print(f"Checking {len(plans)} plans", flush=True)
    tasks = judged(options.clones, plans, options.jobs)
    if accused := [task for task in tasks if task.label_set == ACCUSATIONS]:
        print_accusations(accused)
    if not (tasks := [task for task in tasks if task.label_set != ACCUSATIONS]):
        return 0
    once_blind = [task for task in tasks if task.label_set in ONCE_BLIND]
    columns = {} if options.labels else {"held-out-4 to held-out-11": once_blind}
    met = [meets_aims(*column) for column in (columns | {"All": tasks}).items()]
    print_doubts(tasks)
    if not options.labels:
        print("The matcher was tuned on these labels. Blind, it missed aims: see bench/blind.py.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
