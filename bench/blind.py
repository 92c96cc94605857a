"""Scores each once-blind set of labels with the code and the labels of the commit that added it.

See docs/accuracy.md. A miss is marked and fails nothing, since no change to today's code could
mend it. Exits 2 if a clone or the history is absent.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import clones
import earlier
from accuracy import FIGURES, LABELS, ONCE_BLIND, Task, judged, labelled_plans
from measuring import not_measured

_WHAT = "blind accuracy"
_FOLDERS = [f"{LABELS.relative_to(earlier.ROOT)}/{name}" for name in ONCE_BLIND]


def scored(folder: Path, labels: str, commit: str, jobs: int) -> list[Task]:
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        version = earlier.unpack(commit, Path(scratch), labels)
        plans = labelled_plans(sorted(Path(scratch, labels).glob("*.jsonl")))
        return judged(folder, plans, jobs, version)


def print_figures(title: str, tasks: list[Task]) -> None:
    print(f"\n{title}: {len({t.repository for t in tasks})} repositories, {len(tasks):,} tasks")
    for figure in FIGURES:
        if not (target := figure.target(tasks)):
            continue
        label, percent, aim, met = target
        line = f"  {label:<36}{percent:>7}  aim {aim:<6} {'met' if met else 'missed':<8}"
        if not figure.least:  # It counts mistakes, which come in runs.
            wrong = Counter(task.repository for task in figure.hits(tasks))
            line += f"at most {max(wrong.values(), default=0)} in one repository"
        print(line.rstrip(), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    clones.add_option(parser)
    parser.add_argument("--jobs", type=int, default=2, help="plans to check side by side")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    files = [file for name in ONCE_BLIND for file in (LABELS / name).glob("*.jsonl")]
    repositories = {repository for repository, *_ in labelled_plans(files)}
    if clones.at_hand(options.repos, repositories, _WHAT) != repositories:
        return 2
    if not (commits := earlier.commits_that_added(*_FOLDERS)):
        not_measured(_WHAT, earlier.NO_HISTORY)
        return 2
    every = []
    for name, labels, commit in zip(ONCE_BLIND, _FOLDERS, commits, strict=True):
        every += (tasks := scored(options.repos, labels, commit, options.jobs))
        print_figures(f"{name}, at {commit[:7]}", tasks)
    print_figures("All", every)
    return 0


if __name__ == "__main__":
    sys.exit(main())
