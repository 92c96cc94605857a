"""How the benchmarks time a process, weigh it, and print their targets."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

FIDELITY = Path(sys.executable).with_name("fidelity")
# bench/everything.py makes its summary from the lines that these mark.
MET, MISSED, NOT_MEASURED, KEPT = "met", "MISSED", "NOT MEASURED", "KEPT"


def run(command: Sequence[object], environment: Mapping[str, str] = {}) -> tuple[float, str]:
    """Seconds and output. Status 1 is a finding; the callers see that the output is whole."""
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return seconds, done.stdout


def timed(label: str, step: Callable[[], float], times: int) -> float:
    return printed_median(label, [step() for _ in range(times)])


def printed_median(label: str, seconds: Sequence[float]) -> float:
    median = statistics.median(seconds)
    print(f"{label:<38}{median:7.2f} s  ({min(seconds):.2f} to {max(seconds):.2f})", flush=True)
    return median


def peak_megabytes(command: Sequence[object], environment: Mapping[str, str] = {}) -> float:
    """Of a run of its own, since sampling takes processor time from what it samples."""
    arguments, peak = list(map(str, command)), 0
    with subprocess.Popen(arguments, env=os.environ | environment, stdout=subprocess.DEVNULL) as it:
        while it.poll() is None:
            peak = max(peak, sum(_resident_pages(it.pid)))
            time.sleep(0.005)
    if not peak:
        sys.exit("Memory is read from /proc, which is not here.")
    return peak * os.sysconf("SC_PAGE_SIZE") / 1e6


def report(*targets: tuple[str, str, str, bool]) -> bool:
    """Each is a label, the figure, the target and whether it was met."""
    print()
    for label, figure, target, met in targets:
        print(f"{label:<38}{figure:>9}  target {target:<9} {MET if met else MISSED}")
    return all(met for *_, met in targets)


def not_measured(what: str, why: str) -> None:
    print(f"{NOT_MEASURED}: {what}: {why}", flush=True)


def _resident_pages(pid: int) -> Iterator[int]:
    """Of a process and all below it. Shared pages count once for each, which overstates."""
    try:
        yield int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from _resident_pages(int(child))
    except OSError:
        return  # It has just ended.


def beside_a_peer(about: str, measure: Callable[[Path, Path, int], bool]) -> None:
    """`measure` takes a scratch folder, the peer's environment and the number of runs."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--runs", type=int, default=5, help="runs behind each median")
    parser.add_argument("--venv", type=Path, help="keep the peer's environment here, for reuse")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        venv = (options.venv or Path(folder, "venv")).absolute()
        sys.exit(0 if measure(Path(folder), venv, options.runs) else 1)
