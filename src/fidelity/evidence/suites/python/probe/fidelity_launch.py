"""Runs in the project's own Python: pytest if it is there, else Django's runner or unittest."""

from __future__ import annotations

import inspect
import os
import re
import runpy
import sys
import unittest
from importlib.util import find_spec
from typing import Any

from fidelity_journal import Journal


def main(journal: Journal) -> None:
    orders = journal.orders
    is_django = os.path.exists("manage.py") and find_spec("django")
    if find_spec("pytest") and (not is_django or find_spec("pytest_django")):
        journal.note(event="runner", id="pytest")
        sys.argv = ["pytest", "-p", "fidelity_pytest", *orders["options"], *orders["files"]]
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
        return
    journal.note(event="runner", id="unittest")
    _watch_unittest(journal)
    if is_django:
        sys.argv = ["manage.py", "test", "--noinput", *map(_module_of, orders["files"])]
        runpy.run_path("manage.py", run_name="__main__")
        return
    suite = unittest.TestSuite()
    for file in orders["files"] or orders["all_files"]:
        sys.path.append(os.path.abspath(os.path.dirname(file)))
        try:
            suite.addTest(unittest.defaultTestLoader.loadTestsFromName(_module_of(file)))
        except unittest.SkipTest:
            continue
        except Exception as error:
            journal.note(f"{type(error).__name__}: {error}", event="unloadable", id=file)
    sys.exit(not unittest.TextTestRunner().run(suite).wasSuccessful())


def _module_of(file: str) -> str:
    """From the top of its package, or else its own name, as discovery would import it."""
    folder, name = os.path.split(os.path.abspath(os.path.splitext(file)[0]))
    if not os.path.exists(os.path.join(folder, "__init__.py")):
        return os.path.splitext(file)[0].replace("/", ".") if "manage.py" in sys.argv else name
    return os.path.splitext(file)[0].replace("/", ".")


def _watch_unittest(journal: Journal) -> None:
    plain, folder = unittest.TestCase.run, os.getcwd()
    depth: list[unittest.TestCase] = []

    def run(test: unittest.TestCase, result: Any = None) -> Any:
        if depth or result is None:
            return plain(test, result)
        method = inspect.unwrap(getattr(test, test._testMethodName))
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or folder
        name = f"{os.path.relpath(file, folder)}::{test.id()}"
        if not journal.wants(name):
            return result
        lists = [result.failures, result.errors, result.skipped, result.expectedFailures]
        before = list(map(len, lists))
        journal.start(name)
        depth.append(test)
        try:
            plain(test, result)
        finally:
            depth.pop()
        failures, errors, *skips = (now[then:] for now, then in zip(lists, before))
        trace = "".join(text for _, text in (failures + errors)[:1])
        if type(test).__name__ == "_FailedTest":
            journal.note(trace, event="unloadable", id=test._testMethodName)
        ended = _ending(test, getattr(method, "__code__", None), trace, skipped=any(skips))
        journal.note(event="ended", id=name, executed=journal.executed(), **ended)
        return result

    unittest.TestCase.run = run  # type: ignore[assignment, method-assign]


def _ending(test: unittest.TestCase, code: Any, trace: str, *, skipped: bool) -> dict[str, Any]:
    name = test._testMethodName
    reached = re.search(rf'", line (\d+), in {re.escape(name)}$', trace, re.MULTILINE)
    fault = "failed" if reached else "broken"
    return {
        "name": f"{type(test).__name__} {name}",
        "path": code.co_filename if code else "",
        "line": code.co_firstlineno if code else 0,
        "status": fault if trace else "skipped" if skipped else "passed",
        "message": re.split(r'(?m)^  File ".*\n(?:    .*\n)*', trace)[-1],
        "failed_at": int(reached[1]) if reached else 0,
    }


if __name__ == "__main__":
    main(Journal())
