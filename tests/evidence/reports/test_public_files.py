"""The readers on other projects' files, against the counts that those state themselves."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from fidelity.evidence.reports import parse_report
from fidelity.model.errors import FidelityError
from public_files import public_files

pytestmark = pytest.mark.peers


def read_all(repository, folder, suffixes, refused=""):
    """Each file's name, text and reading. Exactly those named in `refused` must be refused."""
    read, refusals = [], set()
    for path, content in public_files(repository, folder).items():
        name = path.rpartition("/")[2]
        if name.endswith(suffixes):
            try:
                read.append((name, content.decode("utf-8-sig"), parse_report(content, path)))
            except FidelityError:
                refusals.add(name.rpartition(".")[0])
    assert read
    assert refusals == set(refused.split())
    return read


def tally(results):
    return Counter(str(case.status) for case in results.cases)


def test_junit_dialects():
    repository, folder = "EnricoMi/publish-unit-test-result-action", "python/test/files/junit-xml/"
    for name, text, results in read_all(repository, folder, ".xml", "non-junit corrupt-xml"):
        root = ElementTree.fromstring(text)
        assert len(results.cases) == len(list(root.iter("testcase"))), name
        suites = [root] if root.tag == "testsuite" else root.findall("testsuite")
        if name == "no-cases-but-tests.xml":
            assert results.problems
        elif all(suite.get("tests") for suite in suites):

            def stated(*keys, suites=suites):
                return sum(int(suite.get(key, 0)) for suite in suites for key in keys)

            found = tally(results)
            assert found.total() == stated("tests"), name
            assert found["failed"] + found["broken"] == stated("failures", "errors"), name
            assert found["skipped"] == stated("skipped", "disabled"), name


def test_junit_examples():
    read = {
        name: results for name, _, results in read_all("testmoapp/junitxml", "examples/", ".xml")
    }
    assert tally(read["junit-basic.xml"]) == {"passed": 8, "failed": 1}
    assert tally(read["junit-complete.xml"]) == {"passed": 5, "failed": 2, "skipped": 1}


def test_tap_against_the_verdicts_of_node_taps_parser():
    unplanned = """die empty out_err_mix combined_compat die_head_end no-plan with_comments
        fail-right-before-indented-child fail-right-before-indented-child-diag"""
    snapshots = public_files("tapjs/tapjs", "src/parser/tap-snapshots/test/parser/")
    differ = set()
    for name, _, results in read_all("tapjs/tapjs", "src/parser/test/fixtures/", ".tap", unplanned):
        snapshot = snapshots[f"src/parser/tap-snapshots/test/parser/{name}.test.cjs"].decode()
        theirs = (
            re.findall(r'^      "ok": (\w+),\n      "pass"', snapshot, re.MULTILINE)[0] == "true"
        )
        if theirs != (not results.problems and not tally(results)["failed"]):
            differ.add(name.removesuffix(".tap"))
    # It also fails a stream for its form: `pragma +strict`, a number twice, a stray plan.
    stricter = """strict plan-invalid-strict pragma-mid-child-strict version_old-strict
        repeat-test-point-id wrong-last out_of_order space_after_plan"""
    # It passes over a second plan, a point after `1..0`, and a subtest that never ends.
    laxer = "plan-in-bad-places-pre skip-all-with-assert subtest-unfinished"
    assert differ == {*stricter.split(), *laxer.split()}


def test_jest():
    repository = "ArtiomTr/jest-coverage-report-action"
    for name, text, results in read_all(repository, "tests/mock-data/", ".json"):
        stated = json.loads(text)
        if name == "jsonReport3.json":
            # Its tests were edited to fail, and its totals were not.
            stated |= {"numPassedTests": 86, "numFailedTests": 4}
        expected = Counter(passed=stated["numPassedTests"], failed=stated["numFailedTests"])
        assert (tally(results), len(results.cases)) == (expected, stated["numTotalTests"]), name


def test_playwright():
    repository, folder = "daun/playwright-report-summary", "__tests__/__fixtures__/"
    for name, text, results in read_all(repository, folder, ".json", "report-invalid"):
        assert len(results.cases) == text.count('"expectedStatus"'), name
        assert tally(results)["failed"] == text.count('"status": "unexpected"'), name


def test_go_events():
    folder = "testjson/testdata/input/"
    for name, text, results in read_all("gotestyourself/gotestsum", folder, ".out"):
        printed = set(re.findall(r"--- (PASS|FAIL|SKIP): (\S+) \(", text))
        suites = {test.rpartition("/")[0] for _, test in printed}
        leaves = {(verdict, test) for verdict, test in printed if test not in suites}
        ours = {(case.status[:4].upper(), case.id) for case in results.cases}
        panicked = {("FAIL", "TestWaitOn_WithCompare")} if "missing-test-fail" in name else set()
        assert leaves <= ours <= printed | panicked, name


def test_cobertura():
    for name, text, coverage in read_all("aconrad/pycobertura", "tests/", ".xml"):
        classes = list(ElementTree.fromstring(text).iter("class"))
        assert [file.path for file in coverage.files] == [c.get("filename") for c in classes]
        for file, element in zip(coverage.files, classes, strict=True):
            if lines := len(element.findall("lines/line")):
                stated = pytest.approx(float(element.get("line-rate")), abs=0.01)
                assert len(file.lines) / lines == stated, name


@pytest.mark.parametrize(
    "name",
    "1494603973-2977-7 empty_line prova prova_fn_with_commas relative_path/relative_path".split(),
)
def test_lcov(name):
    ((_, text, coverage),) = read_all("mozilla/grcov", f"test/{name}.info", ".info")
    for file, record in zip(coverage.files, text.split("end_of_record")[:-1], strict=True):
        # Their LH counts a line as often as it is listed.
        assert file.lines == set(map(int, re.findall(r"^DA:(\d+),[1-9]", record, re.MULTILINE)))
        assert len(file.functions) <= len(re.findall(r"^FN:", record, re.MULTILINE))
        counted = set(re.findall(r"^FNDA:[1-9]\d*,(.*)", record, re.MULTILINE))
        assert {function.name for function in file.functions if function.ran} <= counted
    assert any(file.functions for file in coverage.files)


def test_a_go_profile():
    ((_, text, coverage),) = read_all("mozilla/grcov", "test/go/", ".out")
    ran = {line.partition(",")[0] for line in text.splitlines() if re.search(r" [1-9]\d*$", line)}
    assert sum(len(file.blocks) for file in coverage.files) == len(ran)


@pytest.mark.parametrize(
    "name", ["invalid_DA_record.info", "not_info_file.info", "jacoco/basic-report.xml"]
)
def test_grcovs_broken_and_foreign_files(name):
    (content,) = public_files("mozilla/grcov", f"test/{name}").values()
    with pytest.raises(FidelityError):
        parse_report(content, name)
