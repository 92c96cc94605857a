"""Runs in the project's own pytest, 6 or later, as a plugin. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest
from fidelity_journal import Journal

_journal = Journal(own_flags="PYTEST_XDIST_WORKER" in os.environ)
_folder = os.getcwd()
_running: dict[str, Any] = {}


def _id_of(item: Any) -> str:
    """From the suite's folder, which pytest's root need not be."""
    file = str(getattr(item, "path", None) or item.fspath)
    return f"{os.path.relpath(file, _folder)}::{item.nodeid.partition('::')[2]}"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    items[:] = [item for item in items if _journal.wants(_id_of(item))]


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _journal.note(str(report.longrepr)[-4_000:], event="unloadable", id=report.nodeid)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: Any) -> None:
    path, line, _ = item.reportinfo()
    _running.clear()
    _running.update(id=_id_of(item), path=str(path), line=(line or 0) + 1, status="skipped")
    _running["name"] = " ".join(item.nodeid.split("::")[1:])
    _running["assertions"] = 1 if hasattr(item, "dtest") else None
    _journal.start(_running["id"])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not _running:
        return
    if call.when == "teardown":
        _journal.note(event="ended", **_running)
    elif report.failed:
        _running.update(_failure(call), executed=_journal.executed())
    elif call.when == "call" and _running["status"] in ("skipped", "passed"):
        # Each subtest reports here too.
        passed = report.passed and not hasattr(report, "wasxfail")
        _running.update(status="passed" if passed else "skipped", executed=_journal.executed())


def _failure(call: Any) -> dict[str, Any]:
    if call.excinfo is None:
        return {"status": "skipped"}  # It was expected to fail, and did not.
    entries = [e for e in call.excinfo.traceback if str(e.path) == _running["path"]]
    in_set_up = call.when == "setup" or any(e.name in ("setUp", "asyncSetUp") for e in entries)
    # A missing fixture has its explanation apart from the exception.
    explained = getattr(call.excinfo.value, "formatrepr", None)
    return {
        "status": "broken" if in_set_up else "failed",
        "message": explained().errorstring if explained else call.excinfo.exconly(),
        "failed_at": entries[0].lineno + 1 if entries else 0,
    }
