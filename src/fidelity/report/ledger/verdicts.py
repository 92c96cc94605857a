"""The outcome of `verify`, which says what was proved and what was not."""

from msgspec import to_builtins

from fidelity.ledger.attestation import Subject
from fidelity.ledger.bundle_verification import BundleVerification
from fidelity.ledger.history import SHORT_ID
from fidelity.ledger.readiness_history import id_of
from fidelity.ledger.records import ScorecardRecord, kind_of
from fidelity.ledger.store import Fault
from fidelity.ledger.verification import Verification
from fidelity.model.counting import agreeing, counted
from fidelity.report.ledger.as_json import Json, base64, of_record, summary
from fidelity.report.ledger.wording import local_time, score
from fidelity.report.page import HEADING, Page, span
from fidelity.report.section import Tone
from fidelity.report.view import View


def as_json(checked: Verification | BundleVerification) -> Json:
    return ledger_as_json(checked) if isinstance(checked, Verification) else bundle_as_json(checked)


def as_text(checked: Verification | BundleVerification, view: View) -> str:
    if isinstance(checked, Verification):
        return ledger_as_text(checked, view)
    return bundle_as_text(checked, view)


def ledger_as_json(checked: Verification) -> Json:
    inspection = checked.inspection
    return {
        "verified": checked.fault is None,
        "fault": to_builtins(checked.fault),
        "ledger": checked.place,
        "origin": checked.origin,
        "records": inspection.size,
        "root": base64(checked.root),
        "sealed": checked.sealed,
        "archived": inspection.archived,
        "evidence": inspection.blobs,
        "erased": inspection.erased,
        "warnings": inspection.warnings,
    }


def ledger_as_text(checked: Verification, view: View) -> str:
    inspection = checked.inspection
    if checked.fault:
        lines = [f"Ledger: {checked.place}", *inspection.warnings]
        remedy = (
            "Check the seal, --key and --org. If they are right, the ledger or seal was replaced."
            if checked.foreign_seal
            else "Keep a copy as it is, then restore a backup."
        )
        return _failure(view, checked.fault, [*lines, remedy])
    erased = f", and {inspection.erased:,} erased" if inspection.erased else ""
    blobs = counted(inspection.blobs, "evidence blob")
    lines = [
        f"The chain, the query tables and {blobs} match{erased}.",
        _what_is_sealed(checked),
        *inspection.warnings,
    ]
    if inspection.archived:
        first = f"The first {inspection.archived:,} records are archived, and were not read."
        lone = "The first record is archived, and was not read."
        lines.append(agreeing(inspection.archived, lone, first))
    headline = f"Verified: {counted(inspection.size, 'record')} in {checked.place}"
    return _verdict(view, Tone.GOOD, headline, lines)


def _what_is_sealed(checked: Verification) -> str:
    if checked.sealed is not None:
        later = checked.inspection.size - checked.sealed
        them = agreeing(checked.sealed, "it", "them")
        rest = f" No seal covers the {later:,} after {them}." if later else ""
        stand = agreeing(checked.sealed, "stands as it was", "stand as they were")
        return f"The {counted(checked.sealed, 'sealed record')} {stand} signed.{rest}"
    own = "" if checked.last_sealed is None else "It extends the last seal made here. "
    return (
        f"{own}Only a seal that was kept elsewhere can show that the log was not cut short or "
        "rewritten whole: see `fidelity seal`."
    )


def bundle_as_json(checked: BundleVerification) -> Json:
    seal = checked.seal
    return {
        "verified": checked.fault is None,
        "fault": to_builtins(checked.fault),
        "origin": seal and seal.origin,
        "size": seal and seal.size,
        "root": seal and base64(seal.root),
        "records": checked.records,
        "erased": checked.erased,
        "sealed": checked.sealed,
        "scorecard": checked.scorecard and summary(checked.scorecard),
        "readiness": checked.readiness and of_record(checked.readiness),
    }


def bundle_as_text(checked: BundleVerification, view: View) -> str:
    card, seal = checked.scorecard or checked.readiness, checked.seal
    if card is None or seal is None:
        return _failure(view, checked.fault or Fault("no scorecard"), ["Trust nothing in it."])
    are = agreeing(checked.records, "is", "are")
    lines = [
        _gist(card),
        f"Its {counted(checked.records, 'record')} {are} among the {seal.size:,} of {seal.origin}.",
    ]
    if checked.erased:
        lines.append(f"The data of {counted(checked.erased, 'evidence record')} was erased.")
    if checked.sealed is not None:
        lines.append(f"That log extends the seal of {counted(checked.sealed, 'record')}.")
    name = f"{kind_of(card)} {id_of(card)[:SHORT_ID]}"
    headline = f"Verified: {name} of {card.project}, {local_time(card.time)}"
    return _verdict(view, Tone.GOOD, headline, lines)


def _gist(card: Subject) -> str:
    if not isinstance(card, ScorecardRecord):
        return f"It was {card.provenance}{f', at commit {card.commit}' if card.commit else ''}."
    scores = (
        f"{card.false_claims:,} of {counted(card.deliverables, 'task')} falsely claimed; "
        f"deployed {score(card.deployed)}, gap {score(card.gap)} ({card.band})."
    )
    return f"{card.basis}: {scores if card.band else 'no score.'}"


def _failure(view: View, fault: Fault, lines: list[str]) -> str:
    first = [f"First bad record: {fault.seq}"] if fault.seq else []
    return _verdict(view, Tone.BAD, f"NOT VERIFIED: {fault.problem}.", [*first, *lines])


def _verdict(view: View, tone: Tone, headline: str, lines: list[str]) -> str:
    page = Page(view)
    page.write("", span(headline, HEADING[tone]), wrap=False)
    for line in lines:
        page.write("  ", span(line))
    return page.finish()
