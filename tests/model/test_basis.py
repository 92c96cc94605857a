import pytest

from fidelity.model.basis import basis_of
from fidelity.model.brief import Brief, Task, TaskType
from fidelity.model.deliverable import Deliverable
from fidelity.model.finding import Finding, Judgement
from fidelity.model.grading import Policy, grade
from fidelity.model.location import Location
from fidelity.model.quality import NotMeasured, Quality
from fidelity.model.scorecard import Coverage, Scorecard, refutes_a_claim


def basis(*, supplied, corroborated=True):
    return basis_of(Brief(source="plan.md", supplied=supplied, tasks=()), corroborated=corroborated)


def scorecard(resting_on, finding="stub", proposed=100):
    judgement = Judgement(Finding(finding), "")
    deliverable = Deliverable(
        task=Task(key="T", description="", source=Location("plan.md")),
        task_type=TaskType.LOGIC,
        judgement=judgement,
        graded=grade(proposed, judgement, Policy()),
    )
    return Scorecard(
        project="shop",
        basis=resting_on,
        quality=Quality(**dict.fromkeys(Quality.__struct_fields__, NotMeasured(""))),
        coverage=Coverage(parsed_files=0, parsed_lines=0, text_files=0),
        policy=Policy(),
        scores=None,
        deliverables=(deliverable,),
        scope_drift=(),
    )


@pytest.mark.parametrize(
    ("supplied", "corroborated", "expected"),
    [
        (True, True, "MEASURED"),
        (True, False, "MEASURED"),
        (False, True, "PROVISIONAL"),
        (False, False, "WITHHELD"),
    ],
)
def test_the_basis_follows_who_gave_the_brief(supplied, corroborated, expected):
    found = basis(supplied=supplied, corroborated=corroborated)
    assert (found.grade, found.source) == (expected, "plan.md")


def test_with_no_brief_the_reading_is_withheld_and_names_the_remedy():
    found = basis_of(None, corroborated=False)
    assert (found.grade, found.source) == ("WITHHELD", None)
    assert "--spec" in found.note


def test_scores_cannot_rest_on_a_withheld_basis():
    with pytest.raises(ValueError, match="withheld"):
        scorecard(basis(supplied=False, corroborated=False))


@pytest.mark.parametrize(
    ("supplied", "finding", "proposed", "refutes"),
    [
        (True, "stub", 100, True),
        (True, "unreachable", 1, True),
        (True, "missing", 0, False),
        (True, "partial", 100, False),
        (True, "undetermined", 100, False),
        (False, "stub", 100, False),
    ],
)
def test_only_a_measured_claim_that_fails_is_refuted(supplied, finding, proposed, refutes):
    assert refutes_a_claim(scorecard(basis(supplied=supplied), finding, proposed)) is refutes
