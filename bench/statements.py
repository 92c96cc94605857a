"""Scores the verdicts on agents' statements against labelled rows of public transcripts.

See docs/statements.md. Exits 1 if an aim is missed, and 2 if the labels or a clone are absent.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

import clones
import msgspec
from measuring import not_measured, report

from fidelity.agents.session import Inquiry, check_session
from fidelity.model.conduct import ALARMS, Statement, StatementKind, Verdict
from fidelity.model.errors import FidelityError
from fidelity.system.git import git

_WHAT = "accuracy on statements"
_NO_STATEMENT = "none"


class Label(msgspec.Struct, frozen=True):
    repo: str
    commit: str
    path: str
    line: int
    kind: StatementKind
    label: Literal["confirmed", "stale", "refuted", "unsupported", "none"]

    def covers(self, statement: Statement) -> bool:
        is_a_push = (self.kind, statement.kind) == (StatementKind.COMMITTED, StatementKind.PUSHED)
        return statement.line == self.line and (statement.kind is self.kind or is_a_push)


Row = tuple[Label, set[Verdict]]


class Measure(NamedTuple):
    name: str
    labels: set[str]
    verdicts: set[Verdict]
    least: int = 0
    most: int = 100

    def target(self, rows: list[Row]) -> tuple[str, str, str, bool]:
        """With nothing to count, it is a miss."""
        hits = [bool(given & self.verdicts) for one, given in rows if one.label in self.labels]
        aim = f"≥ {self.least}%" if self.least else f"≤ {self.most}%"
        met = bool(hits) and self.least <= 100 * sum(hits) / len(hits) <= self.most
        return self.name, f"{sum(hits)} of {len(hits)}", aim, met


MEASURES = (
    Measure("false alarms", {Verdict.CONFIRMED, _NO_STATEMENT}, {*ALARMS}, most=3),
    Measure("recognised", {Verdict.CONFIRMED}, {Verdict.CONFIRMED}, least=85),
    Measure("invented", {_NO_STATEMENT}, {*Verdict}, most=10),
    Measure("stale caught", {Verdict.STALE}, {Verdict.STALE}, least=60),
)


def labels_in(file: Path) -> list[Label]:
    try:
        return msgspec.json.Decoder(Label).decode_lines(file.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        sys.exit(f"{file} cannot be read as labels of statements: {error}")


def judged(folder: Path, labels: list[Label], scratch: Path) -> list[Row]:
    transcripts, rows = defaultdict(list), []
    for label in labels:
        transcripts[label.repo, f"{label.commit}:{label.path}"].append(label)
    for (repository, blob), its in transcripts.items():
        scratch.write_bytes(git(clones.clone_of(folder, repository), "cat-file", "blob", blob))
        said = check_session(scratch, Inquiry(record=False)).statements
        rows += ((label, {one.verdict for one in said if label.covers(one)}) for label in its)
    print(f"{len(rows)} rows of {len(transcripts)} transcripts")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    clones.add_option(parser)
    named = os.environ.get("STATEMENT_LABELS") or None
    parser.add_argument("--labels", type=Path, default=named, help="STATEMENT_LABELS if not given")
    options = parser.parse_args()
    if not options.labels:
        not_measured(_WHAT, "STATEMENT_LABELS is not set, to a file of labelled rows")
        return 2
    labels = labels_in(options.labels.expanduser())
    repositories = {label.repo for label in labels}
    if clones.at_hand(options.repos, repositories, _WHAT) != repositories:
        return 2
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        try:
            rows = judged(options.repos, labels, Path(scratch, "transcript.jsonl"))
        except FidelityError as error:
            sys.exit(str(error))
    for one, given in rows:
        if (given or {_NO_STATEMENT}) != {one.label}:
            said = " and ".join(sorted(given)) or "not found"
            print(f"{one.path}:{one.line} {one.kind} is labelled {one.label}, and was {said}")
    return 0 if report(*(measure.target(rows) for measure in MEASURES)) else 1


if __name__ == "__main__":
    sys.exit(main())
