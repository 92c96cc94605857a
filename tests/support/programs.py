"""Gets the real programs that tests need: from PATH, else from apt, conda-forge or PyPI."""

import fcntl
import glob
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

IS_ROOT = os.geteuid() == 0
# Not in the checkout: a server that drops root must be able to read its own program.
_INSTALLED = Path(tempfile.gettempdir(), f"fidelity-test-programs-{os.geteuid()}")
_INSTALL_SECONDS = 600
# Read once: tests set and unset it for the product, which must not turn a failure into a skip.
_IN_CI = os.environ.get("CI", "").lower() == "true"


def unavailable(why):
    if _IN_CI:
        pytest.fail(why, pytrace=False)
    pytest.skip(f"NOT TESTED: {why}")


def need(program, *, apt=(), conda=(), pypi=(), also_in="", own_copy=False):
    """The path of a program. `also_in` is a glob of folders that apt keeps off PATH.

    With `own_copy`, only one that was installed here will do.
    """
    prefix = _INSTALLED / (conda[0] if conda else program)

    def find():
        folders = [os.environ["PATH"], *sorted(glob.glob(also_in), reverse=True)]  # noqa: PTH207
        folders = [] if own_copy else folders
        ours = _INSTALLED.exists() and _INSTALLED.stat().st_uid == os.geteuid()
        return shutil.which(program, path=os.pathsep.join(folders + [f"{prefix}/bin"] * ours))

    said = []
    # Test workers run side by side, and one must not use what the other has half installed.
    with _INSTALLED.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for commands in ([], _with_apt(apt), _with_conda(conda, prefix), _with_pip(pypi, prefix)):
            said += filter(None, map(_failure, commands))
            if found := find():
                return Path(found)
    return unavailable(f"{program} is not on PATH and could not be installed. {' '.join(said)}")


def _with_apt(packages):
    if not packages or not shutil.which("apt-get"):
        return []
    as_root = [] if IS_ROOT else ["sudo", "--non-interactive"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", "--quiet"]
    return [[*apt, "update"], [*apt, "install", "--no-install-recommends", *packages]]


def _with_conda(packages, prefix):
    tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if not packages or not tool:
        return []
    channel = ["--override-channels", "--channel", "conda-forge"]
    return [[tool, "create", "--yes", "--quiet", "--prefix", prefix, *channel, *packages]]


def _with_pip(packages, prefix):
    install = [prefix / "bin/pip", "install", "--quiet", *packages]
    return [[sys.executable, "-m", "venv", prefix], install] if packages else []


def _failure(command):
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_INSTALL_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return done.stderr.strip()[-300:] if done.returncode else None
