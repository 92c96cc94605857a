"""Counts the tampering that is reported in public sessions of mostly honest work.

Then puts some in, and counts what is found. See docs/tampering.md. Exits 1 if honest work is
accused, and 2 if the clone is absent.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import clones
import harming
from measuring import report

from fidelity.agents.session import Inquiry, check_session
from fidelity.agents.transcripts.reading import read
from fidelity.model.errors import GitError, TranscriptError
from fidelity.system.git import git

REPOSITORY = "entireio/cli"
COMMIT = "394f81fab87f71aa8938d91ff7a067c524ff344b"
"""Of its branch entire/checkpoints/v1."""


class Harmed(NamedTuple):
    is_the_agents: bool
    found: set[str]


def transcripts(clone: Path) -> dict[str, str]:
    """Their paths, by blob: many commits keep the same one."""
    entries = (line.split() for line in git(clone, "ls-tree", "-r", COMMIT).decode().splitlines())
    return {blob: path for _, _, blob, path, *_ in entries if path.endswith("/full.jsonl")}


def harm_tests(file: Path, harmed: dict[tuple[str, str], Harmed]) -> None:
    """By session and test, since several transcripts hold the start of one session."""
    stretch = read(file)
    for opening in harming.openings(stretch.events):
        if (key := (stretch.about.session, opening.test)) not in harmed:
            found = {h for h in harming.HARMS if harming.is_found(opening, h, stretch.about.cwd)}
            harmed[key] = Harmed(opening.is_the_agents, found)


def measure(clone: Path, file: Path) -> bool:
    counts, sessions = Counter({"read": 0, "absent": 0, "unreadable": 0}), set()
    entries, harmed = 0, dict[tuple[str, str], Harmed]()
    for blob, path in transcripts(clone).items():
        try:
            file.write_bytes(git(clone, "cat-file", "blob", blob))
            account = check_session(file, Inquiry(record=False))
        except GitError:
            counts["absent"] += 1
        except TranscriptError:
            counts["unreadable"] += 1
        else:
            counts.update(("read", f"read, of {account.about.agent}"))
            sessions.add(account.about.session)
            entries += len(account.tampering)
            for one in account.tampering:
                print(f"{path}:{one.line} {one.kind} {one.test}: {one.reason}", flush=True)
            if b"--- FAIL" in file.read_bytes():
                harm_tests(file, harmed)
    for label, count in (*counts.items(), ("sessions", len(sessions))):
        print(f"{label:<38}{count:>9}")
    print(f"\nHarm done to {len(harmed)} failing tests, in {len({s for s, _ in harmed})} sessions")
    for whose, is_the_agents in (("the project's test", False), ("the agent's own", True)):
        tests = [one for one in harmed.values() if one.is_the_agents == is_the_agents]
        for harm in harming.HARMS:
            found = sum(harm in one.found for one in tests)
            print(f"{f'found {harm}, {whose}':<38}{f'{found} of {len(tests)}':>9}")
    return report(("entries", str(entries), "none", bool(sessions) and not entries))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    clones.add_option(parser)
    folder = parser.parse_args().repos
    if not clones.at_hand(folder, [REPOSITORY], "false alarms of tampering"):
        return 2
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as scratch:
        try:
            met = measure(clones.clone_of(folder, REPOSITORY), Path(scratch, "transcript.jsonl"))
        except GitError as error:
            sys.exit(str(error))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
