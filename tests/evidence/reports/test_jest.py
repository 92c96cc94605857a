import json

from fidelity.evidence.reports import parse_report
from fidelity.evidence.suites.base import Case, Status


def read(*tests, status="passed", message="", **report):
    file = {"name": "/ci/a.test.js", "status": status, "message": message}
    tests = [{"title": "adds"} | test for test in tests]
    document = {"testResults": [file | {"assertionResults": tests}]} | report
    return parse_report(json.dumps(document).encode(), "jest.json")


def test_a_failure_has_its_place_and_message():
    said = "\x1b[31mTypeError\x1b[0m: \ud83d\n at help (/ci/a.test.js:2:3)\n at /ci/a.test.js:9:5"
    test = {"status": "failed", "ancestorTitles": ["", "cart"], "failureMessages": [said]}
    results = read(test | {"location": {"line": 8}, "numPassingAsserts": 2}, status="failed")
    assert results.problems == ()
    assert results.cases == (
        Case(
            name="cart adds",
            status=Status.FAILED,
            path="/ci/a.test.js",
            line=8,
            message="TypeError: ?\n at help (/ci/a.test.js:2:3)\n at /ci/a.test.js:9:5",
            failed_at=9,
            assertions=2,
        ),
    )


def test_only_a_test_that_ran_and_was_meant_to_pass_passes():
    results = read(
        {"status": "passed", "location": None, "numPassingAsserts": 0},
        {"status": "passed", "failing": True},
        {"status": "todo"},
        {"status": "pending"},
        {"status": "failed", "failureMessages": ["Error: x\n    at _callCircusHook (run.js:1:1)"]},
    )
    assert [case.status for case in results.cases] == ["passed", *["skipped"] * 3, "broken"]
    assert results.cases[0].assertions is None


def test_a_file_that_does_not_load_and_an_interruption_are_problems():
    said = "  ● Test suite failed to run\n\n    Cannot find module 'left-out' from 'a.test.js'\n"
    loading, interruption = read(status="failed", message=said, wasInterrupted=True).problems
    assert loading.cause.endswith("Cannot find module 'left-out'")
    assert "interrupted" in interruption.cause
