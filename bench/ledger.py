"""Times `fidelity verify` on a million records, and what recording adds to a check: `make bench`.

Uses SQLite in a scratch folder or, with --database, an empty PostgreSQL database. Needs Linux for
the memory figure. Exits 1 if a target is missed.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from measuring import FIDELITY, peak_megabytes, report, run, timed
from msgspec.structs import replace

import fidelity
from fidelity.ledger import history
from fidelity.ledger.opening import open_database
from fidelity.ledger.records import ScorecardRecord, new_id
from fidelity.ledger.store import Access
from fidelity.system.home import home

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "bookshelf"
CHECKS_IN_A_BATCH = 200
READ_AT_ONCE = 50_000

Target = tuple[str, str, str, bool]


def grow(size: int) -> None:
    """Repeats the first check's records under new ids, so that their mix and sizes are real."""
    with closing(open_database(None, Access.WRITE)) as store:
        card = history.kept(store, store.find(ScorecardRecord, before=2)[0])
        evidence = {one.entry.record.id: one for one in history.evidence_of(store, card)}
        while store.size() < size:
            records, data = [], {}
            for _ in range(CHECKS_IN_A_BATCH):
                records.append(copy := replace(card.scorecard.record, id=new_id()))
                for entry in card.deliverables:
                    ids = {new_id(): evidence[old] for old in entry.record.evidence}
                    task = replace(entry.record, id=new_id(), scorecard=copy.id, evidence=(*ids,))
                    records.append(task)
                    for new, one in ids.items():
                        owners = {"scorecard": copy.id, "deliverable": task.id}
                        records.append(replace(one.entry.record, id=new, **owners))
                        data[new] = one.data
            store.append(records[: size - store.size()], data)


def bare_loop(size: int) -> float:
    """The chain over bytes that are in memory already: reading them is not timed."""
    seconds, previous = 0.0, bytes(32)
    with closing(open_database(None, Access.READ)) as store:
        for start in range(0, size, READ_AT_ONCE):
            span = "WHERE organisation = ? AND seq > ? AND seq <= ? ORDER BY seq"
            values = store.organisation, start, start + READ_AT_ONCE
            rows = store.query(f"SELECT body, hash FROM fidelity.records {span}", *values)
            blobs = store.query(f"SELECT content FROM fidelity.blobs {span}", *values)
            began = time.perf_counter()
            for body, _ in rows:
                previous = sha256(body + previous).digest()
            for (content,) in blobs:
                sha256(content).digest()
            seconds += time.perf_counter() - began
    assert previous == rows[-1][1]
    return seconds


def verify(size: int) -> float:
    seconds, output = run([FIDELITY, "verify", "--format", "json"])
    verdict = json.loads(output)
    if not verdict["verified"] or verdict["records"] != size:
        sys.exit(f"The ledger did not verify whole: {output}")
    return seconds


def recording_share(project: Path, spec: Path, edited: Path, runs: int) -> float:
    """Of a warm check after an edit, against one that never opens the ledger. Runs alternate."""
    check = ["check", project, "--spec", spec, "--format", "json"]
    start = "from fidelity.cli import main; main()"
    no_ledger = "from fidelity.check import request; request.Recording = lambda **_: None"
    ratios = []
    for _ in range(runs + 1):
        seconds = []
        for program, is_recorded in ((start, True), (f"{no_ledger}\n{start}", False)):
            with edited.open("a") as file:
                file.write(f"\nEDITED_AT = {time.time_ns()}\n")
            taken, output = run([sys.executable, "-P", "-c", program, *check])
            if json.loads(output)["ledger"]["recorded"] is not is_recorded:
                sys.exit("A check was not recorded as it was meant to be.")
            seconds.append(taken)
        ratios.append(seconds[0] / seconds[1])
    return statistics.median(ratios[1:]) - 1


def measure_verify(size: int, runs: int) -> list[Target]:
    memory = []
    for records in (size // 10, size):
        grow(records)
        memory.append(peak_megabytes([FIDELITY, "verify"]))
        print(f"{f'peak memory, {records:,} records':<38}{memory[-1]:7.0f} MB", flush=True)
    if files := [*home().glob("ledger.db*")]:
        each = sum(file.stat().st_size for file in files) / size
        print(f"{'a record, with its rows and indexes':<38}{each / 1000:7.1f} kB")
    bare = timed("bare SHA-256 loop", lambda: bare_loop(size), runs)
    whole = timed("fidelity verify", lambda: verify(size), runs)
    growth, ratio = memory[1] / memory[0], whole / bare
    return [
        ("verify against the bare loop", f"{ratio:.1f}×", "≤ 8×", ratio <= 8),
        ("memory for 10× the records", f"{growth:.2f}×", "≤ 1.2×", growth <= 1.2),
    ]


def measure_recording(scratch: Path, small: Path, runs: int) -> list[Target]:
    # Python's own library stands for a project of ordinary size.
    medium = scratch / "medium"
    for name in ("asyncio", "email", "http", "logging", "multiprocessing", "unittest", "xml"):
        source, unwanted = Path(os.__file__).with_name(name), ("__pycache__", "test")
        shutil.copytree(source, medium / name, ignore=shutil.ignore_patterns(*unwanted))
    brief = Path(__file__).resolve().with_name("django.yaml")
    shares = [
        recording_share(small, small / "tasks.md", small / "bookshelf/main.py", 8 * runs),
        recording_share(medium, brief, medium / "http/client.py", 8 * runs),
    ]
    return [
        ("recording adds, the example", f"{shares[0]:.1%}", "< 10%", shares[0] < 0.1),
        ("recording adds, a larger project", f"{shares[1]:.1%}", "< 10%", shares[1] < 0.1),
    ]


def measure(scratch: Path, size: int, runs: int, only: str | None) -> bool:
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    small = shutil.copytree(EXAMPLE, scratch / "bookshelf")
    run([FIDELITY, "check", small, "--spec", "tasks.md"])
    targets = []
    if only != "recording":
        targets += measure_verify(size, runs)
    if only != "verify":
        targets += measure_recording(scratch, small, runs)
    return report(*targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3, help="runs behind each median")
    parser.add_argument("--database", default="", metavar="URL", help="it is filled, for good")
    parser.add_argument(
        "--only",
        choices=("verify", "recording"),
        help="one part; recording alone starts from a ledger that is nearly empty",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        os.environ |= {"FIDELITY_HOME": f"{folder}/home", "FIDELITY_DATABASE_URL": options.database}
        sys.exit(0 if measure(Path(folder), options.records, options.runs, options.only) else 1)


if __name__ == "__main__":
    main()
