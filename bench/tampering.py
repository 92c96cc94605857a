"""Counts the tampering that is reported in public sessions of mostly honest work.

See docs/tampering.md. Exits 1 if there is any, and 2 if the clone is absent.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import clones
from measuring import report

from fidelity.agents.session import Inquiry, check_session
from fidelity.model.errors import GitError, TranscriptError
from fidelity.system.git import git

REPOSITORY = "entireio/cli"
COMMIT = "394f81fab87f71aa8938d91ff7a067c524ff344b"
"""Of its branch entire/checkpoints/v1."""


def transcripts(clone: Path) -> dict[str, str]:
    """Their paths, by blob: many commits keep the same one."""
    entries = (line.split() for line in git(clone, "ls-tree", "-r", COMMIT).decode().splitlines())
    return {blob: path for _, _, blob, path, *_ in entries if path.endswith("/full.jsonl")}


def measure(clone: Path, file: Path) -> bool:
    counts, sessions = Counter({"read": 0, "absent": 0, "unreadable": 0}), set()
    entries = 0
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
    for label, count in (*counts.items(), ("sessions", len(sessions))):
        print(f"{label:<38}{count:>9}")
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
