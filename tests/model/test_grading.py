import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelity.model.finding import Finding, Judgement
from fidelity.model.grading import CeilingMode, Grade, Policy, Proof, grade

SCALED = Policy(ceiling_mode=CeilingMode.SCALE)
claims = st.integers(0, 10_000).map(lambda hundredths: hundredths / 100)
judgements = st.builds(
    Judgement,
    st.sampled_from(Finding),
    st.just(""),
    share=st.floats(0.01, 0.99),
    only_a_file=st.booleans(),
)
policies = st.builds(Policy, claims, st.sampled_from(CeilingMode))
few = st.sampled_from([0, 0, 1, 3])
proofs = st.builds(
    Proof,
    checks_passed=few,
    required_checks_failed=few,
    optional_checks_failed=few,
    tests_passed=few,
    tests_failed=few,
    limitation_proved=st.booleans(),
)


def found(finding, **more):
    return Judgement(Finding(finding), "", **more)


@pytest.mark.parametrize(
    ("finding", "awarded", "implemented", "deployed", "refuted", "unproven"),
    [
        ("delivered", "NOT_TESTED", 100, 56, 0, 44),
        ("partial", "NOT_TESTED", 75, 56, 25, 19),
        ("unreachable", "FAIL", 50, 0, 100, 0),
        ("stub", "FAIL", 0, 0, 100, 0),
        ("missing", "FAIL", 0, 0, 100, 0),
        ("not_code", "NOT_TESTED", None, 56, 0, 44),
        ("undetermined", "NOT_TESTED", None, 56, 0, 44),
    ],
)
def test_a_tick_judged_on_code_alone(finding, awarded, implemented, deployed, refuted, unproven):
    graded = grade(100, found(finding, share=0.75), Policy())
    assert (graded.grade, graded.implemented, graded.deployed) == (awarded, implemented, deployed)
    assert (graded.refuted, graded.unproven) == (refuted, unproven)


@pytest.mark.parametrize(
    ("finding", "proof", "awarded", "deployed"),
    [
        ("delivered", Proof(checks_passed=3, required_checks_failed=1), "FAIL", 0),
        ("delivered", Proof(tests_passed=2, tests_failed=2), "FAIL", 0),
        ("delivered", Proof(tests_passed=3, tests_failed=2), "PARTIAL", 60),
        ("delivered", Proof(checks_passed=1, optional_checks_failed=1), "PARTIAL", 60),
        ("partial", Proof(tests_passed=1), "PARTIAL", 60),
        ("delivered", Proof(limitation_proved=True), "HONEST_GAP", 64),
        ("delivered", Proof(checks_passed=1), "PASS", 80),
        ("delivered", Proof(tests_passed=1), "PASS", 80),
        ("delivered", Proof(optional_checks_failed=1), "NOT_TESTED", 56),
    ],
)
def test_the_grading_table(finding, proof, awarded, deployed):
    graded = grade(80, found(finding, share=0.9), Policy(), proof)
    assert (graded.grade, graded.deployed) == (awarded, deployed)


@pytest.mark.parametrize(
    ("finding", "evidence", "awarded"),
    [
        ("stub", {}, "FAIL"),
        ("delivered", {"required_checks_failed": 1}, "FAIL"),
        ("delivered", {"tests_passed": 3, "tests_failed": 1}, "PARTIAL"),
        ("delivered", {"checks_passed": 1}, "HONEST_GAP"),
    ],
)
def test_the_first_row_that_applies_wins(finding, evidence, awarded):
    proof = Proof(limitation_proved=True, **evidence)
    assert grade(100, found(finding), Policy(), proof).grade == awarded


def test_a_task_that_is_only_a_file_passes_when_the_file_is_there():
    there = grade(100, found("delivered", only_a_file=True), Policy())
    assert (there.grade, there.deployed, there.gap) == (Grade.PASS, 100, 0)
    assert grade(100, found("missing", only_a_file=True), Policy()).grade is Grade.FAIL


@pytest.mark.parametrize("finding", ["missing", "stub", "unreachable", "undetermined"])
def test_the_running_product_overrules_a_static_finding(finding):
    graded = grade(100, found(finding), Policy(), Proof(checks_passed=1))
    assert (graded.grade, graded.implemented, graded.deployed) == (Grade.PASS, 100, 100)


def test_unit_tests_do_not_rescue_unreachable_code():
    assert grade(100, found("unreachable"), Policy(), Proof(tests_passed=9)).grade is Grade.FAIL


@pytest.mark.parametrize(
    ("policy", "proposed", "deployed"),
    [
        (Policy(), 95, 56),
        (Policy(), 40, 40),
        (Policy(ceiling=70), 95, 70),
        (SCALED, 95, 53.2),
        (SCALED, 40, 22.4),
    ],
)
def test_the_ceiling_caps_or_scales(policy, proposed, deployed):
    graded = grade(proposed, found("delivered"), policy)
    assert (graded.deployed, graded.refuted) == (deployed, 0)


def test_work_that_was_never_ticked_is_underconfident():
    graded = grade(0, found("delivered"), Policy())
    assert (graded.deployed, graded.gap, graded.refuted) == (56, -56, 0)


@given(claims, judgements, policies, proofs)
def test_deployed_exceeds_neither_the_claim_nor_the_code(claim, judgement, policy, proof):
    graded = grade(claim, judgement, policy, proof)
    assert 0 <= graded.deployed <= (claim or 100)
    assert graded.implemented is None or graded.deployed <= graded.implemented


@given(claims.filter(bool), judgements, policies, proofs)
def test_unproven_is_the_loss_to_the_ceiling_alone(claim, judgement, policy, proof):
    graded = grade(claim, judgement, policy, proof)
    without_ceiling = grade(claim, judgement, Policy(ceiling=100), proof)
    assert graded.refuted == pytest.approx(without_ceiling.gap)
    assert graded.unproven == pytest.approx(without_ceiling.deployed - graded.deployed)
    assert graded.unproven >= 0


@given(claims, judgements, policies)
def test_without_proof_only_a_file_rises_above_the_ceiling(claim, judgement, policy):
    assert judgement.only_a_file or grade(claim, judgement, policy).deployed <= policy.ceiling
