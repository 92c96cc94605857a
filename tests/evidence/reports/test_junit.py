import subprocess
import sys

import pytest

from fidelity.evidence.reports import parse_report, project_path, read_report


def read(cases, suite=""):
    return parse_report(f"<testsuite {suite}>{cases}</testsuite>".encode(), "junit.xml")


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_pytests_own_report(project, family):
    source = """
        import pytest

        @pytest.fixture
        def database():
            raise OSError("no database")

        @pytest.fixture
        def untidy():
            yield
            raise OSError("still open")

        class TestCart:
            def test_adds(self):
                assert 1

        def test_fails(untidy):
            assert {}["price"]

        def test_needs(database): ...

        @pytest.mark.xfail
        def test_expected():
            assert 0
    """
    project.write({"tests/test_cart.py": source, "tests/test_needy.py": "import left_out"})
    options = ["--junit-xml=out.xml", f"-ojunit_family={family}", "--continue-on-collection-errors"]
    subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=project.root, capture_output=True
    )
    results = read_report(project.root / "out.xml")
    assert [(case.name, case.status) for case in results.cases] == [
        ("TestCart test_adds", "passed"),
        ("test_fails", "failed"),
        ("test_needs", "broken"),
        ("test_expected", "skipped"),
    ]
    index, failed = project.index(), results.cases[1]
    assert {project_path(index, case.path) for case in results.cases} == {"tests/test_cart.py"}
    assert (failed.line, failed.failed_at) == (16 if family == "xunit1" else 0, 17)
    assert failed.message.startswith("KeyError: 'price'")
    (problem,) = results.problems
    assert "No module named 'left_out'" in problem.cause
    assert problem.remedy.startswith("Install")


def test_surefires_retries_errors_and_set_up():
    results = read("""
        <testcase name="flaky" classname="com.shop.CartTest"><flakyFailure/><flakyError/></testcase>
        <testcase name="throws" classname="com.shop.CartTest">
          <error message="none" type="java.lang.IllegalStateException">
            at com.shop.Cart.total(Cart.java:8)
            at com.shop.CartTest.throws(CartTest.java:21)</error><rerunError/></testcase>
        <testcase name="unready" classname="com.shop.CartTest"><error>
            at org.junit.internal.runners.statements.RunBefores.invokeMethod(RunBefores.java:33)
        </error></testcase>
        <testcase name="" classname="com.shop.StockTest"><error message="no stock"/></testcase>
    """)
    assert [(case.name, case.status, case.failed_at) for case in results.cases] == [
        ("CartTest flaky", "passed", 0),
        ("CartTest throws", "failed", 21),
        ("CartTest unready", "broken", 0),
    ]
    assert results.cases[1].message.startswith("java.lang.IllegalStateException: none")
    assert "StockTest failed outside any test: no stock" in results.problems[0].cause


@pytest.mark.parametrize(
    ("suite", "case", "name", "path"),
    [
        ('name="cart"', 'classname="cart adds" name="cart adds"', "cart adds", ""),
        ('file="/ci/a.js"', 'classname="adds" name="cart adds"', "cart adds", "/ci/a.js"),
        ("", 'classname="cart" name="adds"', "cart adds", "cart"),
        ("", 'classname="src/a.test.ts" name="cart &gt; adds"', "cart adds", "src/a.test.ts"),
        ('name="cart"', 'classname="test" name="adds"', "cart adds", ""),
        ("", 'classname="example.com/shop" name="TestA/b"', "TestA b", "example.com/shop"),
    ],
    ids=["jest-junit", "mocha-junit-reporter", "mocha", "vitest", "node:test", "gotestsum"],
)
def test_each_tools_names_and_places(suite, case, name, path):
    (found,) = read(f"<testcase {case}/>", suite).cases
    assert (found.name, found.path) == (name, path)


@pytest.mark.parametrize(
    "case",
    [
        'classname="" name="TestMain"',
        'classname="cart" name="&quot;before all&quot; hook for &quot;adds&quot;"',
        'classname="src/a.test.ts" name="src/a.test.ts"',
        'classname="unittest.loader._FailedTest" name="test_cart"',
        'classname="Test suite failed to run" name="cart"',
    ],
)
def test_a_failure_that_is_no_tests_is_a_problem(case):
    results = read(f"<testcase {case}><failure>it broke</failure></testcase>")
    assert results.cases == ()
    assert results.problems[0].cause.endswith("outside any test: it broke")


def test_nested_suites_hand_down_their_file():
    inner = '<testsuite><testcase name="a" line="4" assertions="0" status="notrun"/></testsuite>'
    (case,) = read(inner, 'file="CartTest.php" xmlns="urn:example"').cases
    assert (case.path, case.line, case.assertions, case.status) == ("CartTest.php", 4, 0, "skipped")


def test_pytests_retries_are_not_passes():
    retried = '<testcase name="a"/>' * 2 + '<testcase name="a"><failure/></testcase>'
    assert [case.status for case in read(retried, 'name="pytest"').cases] == ["failed"]


def test_colour_codes_do_not_spoil_the_xml():
    (case,) = read("<testcase><failure>\x1b[31mred\x1b[0m</failure></testcase>").cases
    assert case.message == "red"


def test_counts_without_cases_prove_nothing():
    assert "lists none" in read("", 'tests="6"').problems[0].cause
    assert read("", 'tests="0"').problems == ()
