import os

import pytest

from fidelity.model.errors import FidelityError

TESTS = """
    from post import shipping
    from prices import discount

    def test_a():
        assert shipping(1) == 7

    def test_b():
        assert discount(120, 10) == 1
    """
JUNIT = """<testsuite>
    <testcase classname="test_shop" name="test_a"/>
    <testcase classname="test_shop" name="test_b"><failure message="assert 90 == 1"/></testcase>
    </testsuite>"""
LCOV = "SF:/ci/post.py\nDA:1,1\nDA:2,{}\nend_of_record\n"
LCOV += "SF:/ci/prices.py\nDA:5,1\nDA:9,1\nend_of_record\n"


@pytest.fixture
def reports(prices, monkeypatch):
    monkeypatch.setenv("CI", "true")
    prices.write({"test_shop.py": TESTS}).write({"junit.xml": JUNIT, "lcov.info": LCOV.format(1)})
    return prices.root / "junit.xml", prices.root / "lcov.info"


def test_reports_prove_only_what_was_covered(checked, reports):
    card = checked({"lcov.info": LCOV.format(0)}, run=False, reports=reports)
    assert card.grades == "NOT_TESTED FAIL NOT_TESTED"
    card = checked({"lcov.info": LCOV.format(1)}, run=False, reports=reports)
    assert card.grades == "NOT_TESTED FAIL PASS"


def test_results_without_coverage_prove_nothing(checked, reports):
    card = checked(run=False, reports=reports[:1])
    assert card.grades == "NOT_TESTED FAIL NOT_TESTED"
    assert "coverage report" in card.needs("T3")
    with pytest.raises(FidelityError, match="only a coverage report"):
        checked(run=False, reports=reports[1:])


def test_a_report_that_is_older_than_the_code_is_stale(checked, reports):
    os.utime(reports[0], (0, 0))
    assert "stale" in checked(run=False, reports=reports).needs("T3")
    assert "stale" in checked(run=False).needs("T3")


def test_a_committed_report_is_only_a_claim(prices, checked, reports):
    prices.commit()
    assert checked(run=False, reports=reports).grades == "NOT_TESTED NOT_TESTED NOT_TESTED"


def test_what_an_expected_failure_covered_is_not_credited_to_others(checked, reports):
    junit = JUNIT.replace('<failure message="assert 90 == 1"/>', '<skipped type="pytest.xfail"/>')
    card = checked({"junit.xml": junit}, run=False, reports=reports)
    assert card.grades == "NOT_TESTED NOT_TESTED PASS"


def test_a_report_outside_ci_is_only_a_claim(checked, reports, monkeypatch):
    monkeypatch.delenv("CI")
    card = checked(run=False, reports=reports)
    assert card.grades == "NOT_TESTED NOT_TESTED NOT_TESTED"
    assert "must be run by Fidelity or CI" in card.needs("T3")
