"""The readings beside those of lizard and jscpd, on packages of Python's standard library."""

import json
import statistics
import subprocess
import sysconfig
from pathlib import Path

import pytest

from fidelity.check.quality import measure
from fidelity.code.facts import Kind
from programs import need

pytestmark = pytest.mark.peers


def library(project, *packages):
    for package in packages:
        source = Path(sysconfig.get_path("stdlib"), package)
        project.write({f"{package}/{f.name}": f.read_bytes() for f in source.glob("*.py")})
    return project.index()


def test_complexity_agrees_with_lizard(project):
    import lizard

    index = library(project, "asyncio", "email", "http", "logging")
    ours = {
        (path, symbol.line): symbol.complexity
        for path, facts in index.files.items()
        for symbol in facts.symbols
        if symbol.kind in (Kind.FUNCTION, Kind.METHOD)
    }
    theirs = {
        (path, function.start_line): function.cyclomatic_complexity
        for path in index.files
        for function in lizard.analyze_file(str(project.root / path)).function_list
    }
    same = sum(ours.get(place) == value for place, value in theirs.items()) / len(theirs)
    mean, their_mean = measure(index).complexity.value, statistics.mean(theirs.values())
    print(f"{same:.1%} of {len(theirs)} functions equal; mean {mean}, lizard {their_mean:.2f}")
    assert same > 0.9
    assert mean == pytest.approx(their_mean, rel=0.05)


@pytest.mark.parametrize("copied", [0, 4, 16])
def test_duplication_agrees_with_jscpd(project, tmp_path, copied):
    npx = need("npx", apt=["npm"], conda=["nodejs"])
    library(project, "asyncio")
    for file in sorted(project.root.glob("asyncio/*.py"))[::-1][:copied]:
        project.write({f"copy/{file.name}": file.read_bytes()})
    options = ["--mode=weak", "--max-lines=99999", "--max-size=1mb", "--reporters=json"]
    command = [npx, "--yes", "jscpd@4", *options, f"--output={tmp_path}", project.root]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    report = json.loads((tmp_path / "jscpd-report.json").read_text())
    ours = measure(project.index()).duplication.value
    theirs = report["statistics"]["total"]["percentage"]
    print(f"{copied} files copied: {ours}% duplicated, jscpd {theirs}%")
    assert ours == pytest.approx(theirs, abs=3)
