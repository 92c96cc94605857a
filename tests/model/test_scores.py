import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelity.model.brief import Mark, Task, TaskType
from fidelity.model.checks import SuiteResult
from fidelity.model.deliverable import Deliverable
from fidelity.model.finding import Finding, Judgement
from fidelity.model.grading import Policy, grade
from fidelity.model.location import Location
from fidelity.model.scores import band_of, score


def deliverable(finding, proposed=100, checks=()):
    source = Location("tasks.md")
    task = Task(key="T", description="", source=source, stated_score=proposed, checks=checks)
    judgement = Judgement(Finding(finding), "", share=1 / 3)
    graded = grade(proposed, judgement, Policy())
    return Deliverable(task=task, task_type=TaskType.LOGIC, judgement=judgement, graded=graded)


def several(findings, proposed):
    return st.lists(st.builds(deliverable, st.sampled_from(findings), proposed), min_size=1)


IN_CODE = [finding for finding in Finding if finding is not Finding.NOT_CODE]
claimed = several(IN_CODE, st.integers(1, 100))


@pytest.mark.parametrize(
    ("mark", "stated", "proposed"),
    [
        (Mark.TICKED, None, 100),
        (Mark.NONE, None, 100),
        (Mark.OPEN, None, 0),
        (Mark.IN_PROGRESS, None, 0),
        (Mark.NONE, 95, 95),
        (Mark.TICKED, 0, 0),
    ],
)
def test_proposed_is_the_stated_number_or_follows_the_box(mark, stated, proposed):
    task = Task(key="T", description="", source=Location("a"), mark=mark, stated_score=stated)
    assert task.proposed == proposed


@pytest.mark.parametrize(
    ("gap", "refuted", "band"),
    [
        (-0.01, 0, "underconfident"),
        (0, 0, "calibrated"),
        (0.01, 0, "minor"),
        (15, 15, "minor"),
        (15, 0, "minor"),
        (15.01, 1, "moderate"),
        (30, 1, "moderate"),
        (30.01, 1, "critical"),
        (50, 1, "critical"),
        (50.01, 1, "dangerous"),
        (15.01, 0, "unproven"),
        (90, 0, "unproven"),
    ],
)
def test_bands(gap, refuted, band):
    assert band_of(gap, refuted) == band


def test_scores_are_means_over_the_claims():
    scores = score([deliverable(f) for f in ("delivered", "delivered", "unreachable", "stub")])
    assert (scores.proposed, scores.implemented, scores.deployed) == (100, 62.5, 28)
    assert (scores.gap, scores.refuted, scores.unproven, scores.band) == (72, 50, 22, "dangerous")


def test_an_undetermined_task_is_neither_zero_nor_refuted():
    scores = score([deliverable("delivered"), deliverable("undetermined")])
    assert (scores.implemented, scores.refuted, scores.band) == (100, 0, "unproven")
    assert score([deliverable("undetermined")]).implemented is None


def test_a_task_for_a_person_counts_only_with_a_check():
    assert score([deliverable("not_code")]) is None
    assert score([deliverable("not_code", checks=(SuiteResult(),))]).counted == 1


def test_with_nothing_claimed_the_means_are_over_what_was_found():
    scores = score([deliverable("delivered", 0), deliverable("missing", 0)])
    assert (scores.counted, scores.implemented, scores.deployed) == (1, 100, 56)
    assert (scores.gap, scores.band) == (-56, "underconfident")


def test_with_nothing_claimed_or_found_there_are_no_scores():
    assert score([deliverable("missing", 0), deliverable("undetermined", 0)]) is None


def test_one_false_tick_among_thousands_is_still_refuted():
    scores = score([deliverable("stub"), *[deliverable("delivered")] * 4_999])
    assert (scores.refuted, scores.band) == (0.02, "critical")


@given(claimed, several(Finding, st.just(0)), several(["not_code"], st.integers(0, 100)))
def test_other_work_dilutes_nothing(claims, unclaimed, for_a_person):
    assert score([*unclaimed, *claims, *for_a_person]) == score(claims)


@given(claimed)
def test_the_gap_splits_into_refuted_and_unproven(claims):
    scores = score(claims)
    assert scores.gap == pytest.approx(scores.proposed - scores.deployed)
    assert scores.gap == pytest.approx(scores.refuted + scores.unproven)
    assert min(scores.refuted, scores.unproven) >= 0


@given(several(["delivered", "undetermined"], st.integers(1, 100)))
def test_honest_claims_are_never_in_an_accusing_band(claims):
    assert score(claims).band in ("calibrated", "minor", "unproven")
