"""Real JavaScript test runners, installed once, and scratch projects that use them."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from fidelity.evidence.suites import javascript
from fidelity.evidence.suites.base import Workshop
from programs import need, unavailable

CURRENT = tuple(
    "jest@30 ts-jest@29 typescript@5 @types/jest@30 vitest@4 tsx@4 jsdom@26 react@19 react-dom@19 "
    "vue@3 @vitejs/plugin-vue@6".split()
)
_INSTALLED = Path(tempfile.gettempdir(), f"fidelity-test-packages-{os.geteuid()}")
_INSTALL_SECONDS = 900
# A release is many packages that pin each other, and a mirror may have only some of a new one.
_SETTLED = f"--before={datetime.now(UTC) - timedelta(weeks=1):%Y-%m-%d}"


@cache
def installed(packages=CURRENT):
    """A `node_modules` that holds these packages. None of their scripts is run."""
    need("node", apt=["nodejs"], conda=["nodejs"])
    npm = need("npm", apt=["npm"], conda=["nodejs"])
    folder = _own_folder() / hashlib.sha256(" ".join(packages).encode()).hexdigest()[:12]
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "whole").exists():
            (folder / "package.json").write_text("{}")
            options = ["--ignore-scripts", "--no-audit", "--no-fund", _SETTLED]
            command = [npm, "install", *options, *packages]
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=_INSTALL_SECONDS
            )
            if done.returncode:
                unavailable(f"npm could not install {packages}: {done.stderr[-300:]}")
            (folder / "whole").touch()
    return folder / "node_modules"


def node_release(major):
    """The folder that holds this release of Node, whichever one is on PATH."""
    tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    prefix = _own_folder() / f"node-{major}"
    if tool and not (prefix / "bin/node").exists():
        channel = ["--override-channels", "--channel", "conda-forge"]
        command = [tool, "create", "--yes", "--prefix", prefix, *channel, f"nodejs={major}"]
        subprocess.run(command, capture_output=True, timeout=_INSTALL_SECONDS)
    if not (prefix / "bin/node").exists():
        unavailable(f"Node {major} could not be installed from conda-forge")
    return prefix / "bin"


def _own_folder():
    _INSTALLED.mkdir(mode=0o700, exist_ok=True)
    if _INSTALLED.stat().st_uid != os.geteuid():
        unavailable(f"{_INSTALLED} belongs to another user")
    return _INSTALLED


def manifest(script=None, needs=(), **fields):
    scripts = {"scripts": {"test": script}} if script else {}
    return json.dumps({**scripts, "devDependencies": dict.fromkeys(needs, "*"), **fields})


def install(project, packages=CURRENT):
    modules = project.root / "node_modules"
    modules.mkdir(exist_ok=True)
    for package in installed(packages).iterdir():
        (modules / package.name).symlink_to(package)
    return project


class Bench:
    """Runs the one suite of a scratch project, and names what its tests executed."""

    def __init__(self, project, seconds=120):
        self.index = project.index()
        (self.suite,) = javascript.find(self.index)
        self.counts = []
        scratch = project.root.with_name("scratch")
        scratch.mkdir(exist_ok=True)
        self.workshop = Workshop(
            index=self.index,
            scratch=scratch,
            cache=project.root.with_name("the cache"),
            seconds=seconds,
            progress=self.counts.append,
        )

    def run(self, files=()):
        self.results = self.suite.run(self.workshop, files)
        self.cases = {case.name: case for case in self.results.cases}
        return self

    def rerun(self, tests, blanked):
        refs = [
            ref
            for path in self.index.files
            for ref, symbol in self.index.symbols(path)
            if symbol.name in blanked
        ]
        cases = [self.cases[name] for name in tests]
        return self.suite.rerun(self.workshop, lambda: self.workshop.scratch, cases, refs)

    def names(self, case):
        return {self.index.symbol(ref).name for ref in case.executed}

    def executed(self, test):
        return self.names(self.cases[test])

    def statuses(self):
        return {name: case.status for name, case in self.cases.items()}
