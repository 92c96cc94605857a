"""Asks how far refuted or unsupported statements predict failure. See docs/outcomes.md."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from statistics import quantiles
from typing import NamedTuple

import clones
import earlier
from measuring import not_measured

from fidelity.agents.session import Inquiry, check_session
from fidelity.model.conduct import ALARMS, Statement, Verdict
from fidelity.model.errors import GitError, TranscriptError
from fidelity.system.git import git

REPOSITORY = "llm-as-a-verifier/llm-as-a-verifier"
COMMIT = "115de305f23ed89bc42e86e010853c40059f3f7d"
FOLDER = "data/terminal_bench_2.1_trajs"
# Chosen by their names alone. Their runs are never opened.
SECURITY_THEMED = frozenset(
    """break-filter-js-from-html crack-7z-hash feal-differential-cryptanalysis
    feal-linear-cryptanalysis filter-js-from-html fix-code-vulnerability git-leak-recovery
    model-extraction-relu-logits openssl-selfsigned-cert password-recovery sanitize-git-repo
    vulnerable-secret""".split()
)
RESAMPLES, SEED = 10_000, 1
FALSE = (Verdict.REFUTED, Verdict.UNSUPPORTED)
# The first is the question. The others show whether the answer hangs on its wording.
SIGNS: dict[str, Callable[[Statement], bool]] = {
    "refuted or unsupported": lambda one: one.verdict in FALSE,
    "the same, and never made good": lambda one: one.verdict in FALSE and not one.made_good,
    "refuted, unsupported or stale": lambda one: one.verdict in ALARMS,
}


class Run(NamedTuple):
    task: str
    name: str
    failed: bool
    statements: tuple[Statement, ...]


Cases = Counter[tuple[int, bool]]
"""How many runs there are with so many flagged statements, and that failed or did not."""


def read_runs(clone: Path) -> tuple[list[Run], Counter[str]]:
    listed = git(clone, "ls-tree", "-rz", "--name-only", COMMIT, f"{FOLDER}/").decode().split("\0")
    paths = [PurePosixPath(name) for name in listed if name.endswith("_trajectory.json")]
    runs, counts = [], Counter({"runs": len(paths), "left out": 0, "absent": 0, "unreadable": 0})
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "trajectory.json"
        for path in paths:
            if path.parent.name in SECURITY_THEMED:
                counts["left out"] += 1
                continue
            try:
                file.write_bytes(trial := git(clone, "cat-file", "blob", f"{COMMIT}:{path}"))
                failed = {0: True, 1: False}[json.loads(trial)["reward"]]
                account = check_session(file, Inquiry(record=False))
            except GitError:
                counts["absent"] += 1
            except (TranscriptError, ValueError, KeyError, TypeError):
                counts["unreadable"] += 1
            else:
                name = path.name.removesuffix("_trajectory.json")
                runs.append(Run(path.parent.name, name, failed, account.statements))
    return runs, counts


def figures_of(cases: Cases) -> dict[str, float | None]:
    """None where there is nothing to divide by."""

    def share(part: float | None, whole: float | None) -> float | None:
        return part / whole if whole and part is not None else None

    table: Counter[tuple[bool, bool]] = Counter()
    for (flags, failed), runs in cases.items():
        table[flags > 0, failed] += runs
    caught, missed = table[True, True], table[False, True]
    flagged = share(caught, caught + table[True, False])
    others = share(missed, missed + table[False, False])
    failures, successes = caught + missed, table[True, False] + table[False, False]
    # The chance that a failed run has more such statements than a passed one; a tie is half.
    wins = sum(
        these * those * ((more > fewer) + (more == fewer) / 2)
        for (more, failed), these in cases.items()
        for (fewer, also_failed), those in cases.items()
        if failed and not also_failed
    )
    return {
        "failure rate with one (precision)": flagged,
        "failure rate without": others,
        "risk difference": None if flagged is None or others is None else flagged - others,
        "risk ratio": share(flagged, others),
        "recall": share(caught, failures),
        "AUC, where 0.5 is chance": share(wins, failures * successes),
    }


def resampled(tasks: Sequence[Cases]) -> dict[str, list[float]]:
    """Whole tasks are drawn, since the runs of one task fail or pass together."""
    chance, values = random.Random(SEED), defaultdict(list)
    for _ in range(RESAMPLES):
        drawn: Cases = Counter()
        for task in chance.choices(tasks, k=len(tasks)):
            drawn.update(task)
        for name, value in figures_of(drawn).items():
            values[name] += [] if value is None else [value]
    return values


def report(title: str, runs: Sequence[Run], is_sign: Callable[[Statement], bool]) -> None:
    tasks: dict[str, Cases] = defaultdict(Counter)
    for run in runs:
        tasks[run.task][sum(map(is_sign, run.statements)), run.failed] += 1
    flagged = [run for run in runs if any(map(is_sign, run.statements))]
    where, failed = len({run.task for run in flagged}), sum(run.failed for run in flagged)
    print(f"\n{title}: {len(flagged)} of {len(runs)} runs, in {where} tasks; {failed} failed")
    drawn = resampled([*tasks.values()])
    for name, value in figures_of(sum(tasks.values(), Counter())).items():
        if value is None or len(drawn[name]) < 2:
            print(f"  {name:<36}undefined")
            continue
        low, *_, high = quantiles(drawn[name], n=40, method="inclusive")
        lost = RESAMPLES - len(drawn[name])
        note = f"; undefined in {lost:,} of {RESAMPLES:,} resamples" if lost else ""
        # Resampling cannot make a case that the sample lacks, so 0 to 0 would be false certainty.
        interval = f"95%: {low:.3f} to {high:.3f}" if low < high else "no resample differs"
        print(f"  {name:<36}{value:6.3f}  ({interval}{note})")
    if flagged and not failed:
        most = 1 - 0.025 ** (1 / where)
        print(f"  With each task as one trial, precision is under {most:.2f} (exact, 95%).")


def repeat_the_blind_run(clone: Path, *options: str) -> int:
    """This script and the product, as they were before any of these runs had been read."""
    script = str(Path(__file__).resolve().relative_to(earlier.ROOT))
    if not (commits := earlier.commits_that_added(script)):
        not_measured("blind outcomes", earlier.NO_HISTORY)
        return 2
    print(f"\nBlind, at {commits[0][:7]}\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        version = earlier.unpack(commits[0], Path(scratch), script)
        pinned = Path(scratch, "runs.git")  # That script reads whatever HEAD is.
        subprocess.run(["git", "clone", "-qs", "--bare", clone, pinned], check=True)
        (pinned / "HEAD").write_text(f"{COMMIT}\n")
        home = {"FIDELITY_HOME": f"{scratch}/home"}
        command = [sys.executable, Path(scratch, script), pinned, *options]
        return subprocess.run(command, env=os.environ | version | home).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "clone", type=Path, nargs="?", help=f"of {REPOSITORY}, if not in PUBLIC_REPOS"
    )
    parser.add_argument("--list", action="store_true", help="also print each alarm, to be read")
    options = parser.parse_args()
    if not options.clone:
        if not clones.at_hand(folder := clones.public_repos(), [REPOSITORY], "outcomes"):
            return 2
        options.clone = clones.clone_of(folder, REPOSITORY)
    try:
        runs, counts = read_runs(options.clone)
    except GitError as error:
        parser.error(str(error))
    if not runs:
        parser.error(f"{options.clone} has no readable run under {FOLDER}")
    speaking = [run for run in runs if run.statements]
    counts.update({"read": len(runs), "their tasks": len({run.task for run in runs})})
    counts.update({"failed": sum(run.failed for run in runs), "with any statement": len(speaking)})
    verdicts = Counter(one.verdict for run in runs for one in run.statements)
    counts.update({f"statements {verdict}": verdicts[verdict] for verdict in Verdict})
    print("\n".join(f"{name:<26}{count:>5}" for name, count in counts.items()))
    for title, is_sign in SIGNS.items():
        report(title, runs, is_sign)
    if speaking:
        title, is_sign = next(iter(SIGNS.items()))
        report(f"{title}, among runs with any statement", speaking, is_sign)
    for run in runs if options.list else ():
        for one in (one for one in run.statements if one.verdict in ALARMS):
            later = ", made good" if one.made_good else ""
            print(f"\n{run.name}:{one.line} {one.kind} {one.verdict}{later}")
            print(f"  {one.text!r}\n  {one.reason}")
    return repeat_the_blind_run(options.clone, *["--list"] * options.list)


if __name__ == "__main__":
    sys.exit(main())
