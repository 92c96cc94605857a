"""The evidence that a deliverable still lacks, in sentences."""

from collections.abc import Iterator

from fidelity.check.proof.dossier import Dossier
from fidelity.model.evidence import NOT_RUNTIME, Evidence, Outcome, Provenance, Purpose, type_of
from fidelity.model.finding import ABSENT, Finding
from fidelity.model.grading import Grade

_A_CHECK = "a check in a YAML brief that shows it running"


def needs_of(dossier: Dossier, grade: Grade) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_needs(dossier, grade)))


def _needs(dossier: Dossier, grade: Grade) -> Iterator[str]:
    for slot, check in dossier.checks.items():
        evidence = dossier.evidence.get(slot)
        if evidence is None:
            yield f"Its {type_of(check)} check has not been run. Use --run."
        elif evidence.outcome is not Outcome.PASSED:
            yield _lack(evidence)
    if grade in (Grade.PASS, Grade.HONEST_GAP):
        return
    limitation = dossier.task.limitation
    proofs = [
        check for (purpose, _), check in dossier.checks.items() if purpose is Purpose.LIMITATION
    ]
    if limitation and all(type_of(proof) in NOT_RUNTIME for proof in proofs):
        yield "Its limitation needs a `proof` that runs, in a brief that a person supplied."
    finding = dossier.judgement.finding
    has_a_check = any(type_of(check) not in NOT_RUNTIME for check in dossier.task.checks)
    tests = next((one for one in dossier.in_order() if one.purpose is Purpose.TESTS), None)
    if finding is Finding.PARTIAL:
        yield "The part that is absent."
    if tests and tests.outcome is not Outcome.PASSED:
        if tests.outcome is Outcome.FAILED or not has_a_check:
            yield _lack(tests)
    elif not tests and not has_a_check:
        yield _without_any(dossier)


def _without_any(dossier: Dossier) -> str:
    finding = dossier.judgement.finding
    if finding in ABSENT:
        return f"Working code with a test of it, or {_A_CHECK}."
    if dossier.subject:
        return "A passing test that executes its code. Use --run."
    if finding is Finding.NOT_CODE:
        return f"A person's word, or {_A_CHECK}."
    return f"A task that names its function or route, so that tests can count, or {_A_CHECK}."


def _lack(evidence: Evidence) -> str:
    what = "Its tests" if evidence.purpose is Purpose.TESTS else f"Its {evidence.type} check"
    if evidence.stale:
        return f"{what} must be run again: the evidence is stale. Use --run."
    if evidence.provenance is Provenance.REPORTED:
        return f"{what} must be run by Fidelity or CI: any other report is a claim."
    seen = evidence.observation
    return f"{what}: {seen.summary.rstrip('.')}. {seen.remedy}".strip()
