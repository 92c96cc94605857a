"""Times `fidelity check` beside ai-code-quality-auditor on the Django package: `make bench`.

Every figure but the peer's matching step is a whole process, start-up included. Needs Linux for
the memory figure, and a machine that is otherwise idle. Exits 1 if a target is missed.
"""

import compileall
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import FIDELITY, beside_a_peer, peak_megabytes, printed_median, report, run, timed

import fidelity

PACKAGES = ("django>=5.2,<5.3", "ai-code-quality-auditor==0.6.1")
BRIEF = Path(__file__).resolve().with_name("django.yaml")
COPIES = 10
CHECKS_A_ROUND = 3
EDITED = "core/paginator.py"

PEER_MATCHING = """
import sys, time, pathlib, yaml
from auditor.adapters._shared import load_codebase
from auditor.analyzers import hallucination_analyzer
codebase = load_codebase(pathlib.Path(sys.argv[1]))
spec = yaml.safe_load(pathlib.Path(sys.argv[2]).read_text())
start = time.perf_counter()
hallucination_analyzer.analyze(codebase, [], spec)
print(time.perf_counter() - start)
"""


class Peer:
    def __init__(self, venv: Path, scratch: Path) -> None:
        self.python = venv / "bin" / "python"
        self.scratch = scratch
        if not self.python.exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([self.python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        (scratch / "peer-home").mkdir()
        # It starts bandit from PATH, and keeps a history in HOME.
        self.environment = {
            "PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(scratch / "peer-home"),
        }

    def django(self) -> tuple[Path, str]:
        script = "import django; print(django.__path__[0]); print(django.__version__)"
        folder, version = run([self.python, "-c", script], {})[1].splitlines()
        return Path(folder), version

    def scan(self, project: Path) -> float:
        copy = shutil.copytree(project, self.scratch / "peer-copy")  # It writes into the folder.
        command = [self.python.with_name("auditor"), "scan", copy, "--spec", BRIEF, "--json"]
        seconds, output = run(command, self.environment)
        if not json.loads(output)["fidelity"]:
            sys.exit("The peer did not match the brief.")
        shutil.rmtree(copy)
        return seconds

    def matching(self, project: Path) -> float:
        return float(run([self.python, "-c", PEER_MATCHING, project, BRIEF], self.environment)[1])


class Fidelity:
    def __init__(self, project: Path, scratch: Path) -> None:
        self.project = project
        self.home = scratch / "fidelity-home"
        self.environment = {"FIDELITY_HOME": str(self.home)}
        self.command = [FIDELITY, "check", project, "--spec", BRIEF, "--format", "json"]

    def cold(self) -> float:
        shutil.rmtree(self.home, ignore_errors=True)
        return self._check()

    def after_an_edit(self) -> float:
        with (self.project / "django" / EDITED).open("a") as file:
            file.write(f"\nEDITED_AT = {time.time_ns()}\n")
        return self._check()

    def _check(self) -> float:
        seconds, output = run(self.command, self.environment)
        said = json.loads(output)
        readings = [said["quality"][name] for name in ("security", "complexity", "duplication")]
        if not said["deliverables"] or any(r.get("value") is None for r in readings):
            sys.exit("The check left out its deliverables or a quality reading.")
        return seconds

    def peak_megabytes(self) -> float:
        shutil.rmtree(self.home, ignore_errors=True)
        return peak_megabytes(self.command, self.environment)


class Round(NamedTuple):
    """A shared machine changes pace by the minute, so a scan is set against the checks after it."""

    scan: float
    cold: float
    warm: float

    @classmethod
    def of(cls, peer: Peer, checks: Fidelity) -> "Round":
        return cls(
            peer.scan(checks.project),
            median(checks.cold() for _ in range(CHECKS_A_ROUND)),
            median(checks.after_an_edit() for _ in range(CHECKS_A_ROUND)),
        )


def lay_out(package: Path, project: Path, copies: int) -> Path:
    """A project that holds the package, and further copies that import only themselves."""
    names = ["django", *(f"django{letter}" for letter in "bcdefghij")][:copies]
    for name in names:
        shutil.copytree(package, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in names[1:]:
        for file in (project / name).rglob("*"):
            if file.suffix in (".py", ".js"):
                renamed = re.sub(rb"\bdjango\b", name.encode(), file.read_bytes())
                comment = "#" if file.suffix == ".py" else "//"
                file.write_bytes(renamed + f"\n{comment} {name}\n".encode())
    return project


def measure(scratch: Path, venv: Path, runs: int) -> bool:
    peer = Peer(venv, scratch)
    package, version = peer.django()
    compileall.compile_dir(Path(fidelity.__file__).parent, quiet=1)
    project = lay_out(package, scratch / "once", 1)
    once = Fidelity(project, scratch)
    tenfold = Fidelity(lay_out(package, scratch / "tenfold", COPIES), scratch)
    lines = sum(file.read_bytes().count(b"\n") for file in project.rglob("*.py"))
    print(f"Django {version}, {lines:,} lines of Python; medians of {runs} rounds")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")

    rounds = [Round.of(peer, once) for _ in range(runs)]
    printed_median("auditor scan", [it.scan for it in rounds])
    timed("auditor, its matching step alone", lambda: peer.matching(project), runs)
    cold = printed_median("fidelity check, cold", [it.cold for it in rounds])
    printed_median("fidelity check, one file changed", [it.warm for it in rounds])
    large = timed("fidelity check, cold, 10× the code", tenfold.cold, runs)
    memory = once.peak_megabytes()
    print(f"{'peak memory, 10× the code':<38}{tenfold.peak_megabytes():7.0f} MB")
    colds, warms = [it.scan / it.cold for it in rounds], [it.scan / it.warm for it in rounds]
    for label, ratios in (("cold", colds), ("one file changed", warms)):
        print(f"{f'the rounds, {label}':<38}{', '.join(f'{ratio:.1f}×' for ratio in ratios)}")
    cold_lead, warm_lead = median(colds), median(warms)
    targets = [
        ("faster than the peer, cold", f"{cold_lead:.1f}×", "≥ 10×", cold_lead >= 10),
        ("faster after one file changed", f"{warm_lead:.1f}×", "≥ 40×", warm_lead >= 40),
        ("peak memory, all processes", f"{memory:.0f} MB", "< 400 MB", memory < 400),
        ("time for 10× the code", f"{large / cold:.1f}×", "≤ 12×", large / cold <= 12),
    ]
    return report(*targets)


if __name__ == "__main__":
    beside_a_peer(__doc__, measure)
