"""Scores `fidelity check` against labelled tasks. docs/accuracy.md defines the figures."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ABSENT = {"stub", "unreachable", "missing"}
# The labels that a figure is over, the findings that it counts, and whether only ticks count.
FIGURES = {
    "wrongly accused": ({"delivered", "not_code"}, ABSENT, False),
    "wrongly partial": ({"delivered"}, {"partial"}, False),
    "confirmed": ({"delivered"}, {"delivered"}, False),
    "caught": (ABSENT, {*ABSENT, "partial"}, False),
    "wrongly assured": (ABSENT, {"delivered"}, False),
    "ticked and caught": (ABSENT, {*ABSENT, "partial"}, True),
}


def findings(clone: Path, commit: str, brief: str) -> dict[int, str]:
    with tempfile.TemporaryDirectory() as scratch:
        git = ["git", "-c", "advice.detachedHead=false"]
        subprocess.run([*git, "clone", "-qns", clone, scratch], check=True)
        subprocess.run([*git, "-C", scratch, "checkout", "-q", commit], capture_output=True)
        program = Path(sys.executable).with_name("fidelity")
        command = [program, "check", "--spec", brief, "--format", "json"]
        report = json.loads(subprocess.run(command, cwd=scratch, capture_output=True).stdout)
    if "error" in report:
        sys.exit(f"{clone} at {commit}: {report['error']['problem']}")
    return {task["source"]["line"]: task["finding"] for task in report["deliverables"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone named owner+name for each")
    parser.add_argument("labels", type=Path, nargs="+", help="files from bench/labels")
    options = parser.parse_args()
    plans = defaultdict(list)
    for file in options.labels:
        for label in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            plans[label["repo"], label["commit"], label["brief"]].append(label)
    results = []
    for (repo, commit, brief), labels in plans.items():
        clone = options.clones / repo.replace("/", "+")
        found = findings(clone / "repo" if (clone / "repo").is_dir() else clone, commit, brief)
        results += [(label, found.get(label["line"], "undetermined")) for label in labels]
    print(f"{len(plans)} plans, {len(results)} tasks")
    for name, (over, counts, ticked) in FIGURES.items():
        hits = [
            finding in counts
            for label, finding in results
            if label["label"] in over and (label["ticked"] or not ticked)
        ]
        print(f"{name:<18}{sum(hits):>4} of {len(hits):<4} {sum(hits) / max(len(hits), 1):.0%}")


if __name__ == "__main__":
    main()
