"""A session as the records that the ledger keeps of it. No prompt is in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from fidelity import __version__
from fidelity.agents.account import Account
from fidelity.agents.events import About
from fidelity.agents.lifecycle import Milestone
from fidelity.ledger.record_base import id_from
from fidelity.ledger.records import (
    CheckpointRecord,
    EvidenceRecord,
    Record,
    ScorecardRecord,
    Status,
    StoredConduct,
    hundredths,
    new_id,
    now,
)
from fidelity.model import limits
from fidelity.model.basis import BasisGrade
from fidelity.model.conduct import STATEMENTS, Statement
from fidelity.model.evidence import Provenance
from fidelity.system.checkout import checkout_of

NO_PLAN = "The session has no plan, so only its statements were checked."
NO_CODE = "The code was not at hand, so only the session's statements were checked."


class Batch(Struct):
    """Records that are stored all or none."""

    records: list[Record] = []
    data: dict[str, Any] = {}

    def add_evidence(self, card: str, kind: str, provenance: Provenance, data: object) -> None:
        record = EvidenceRecord(scorecard=card, type=kind, provenance=provenance, collected=now())
        self.records.append(record)
        self.data[record.id] = msgspec.to_builtins(data)


def as_name(text: str | None) -> str | None:
    """What a host or an agent calls something, within what a query table can hold."""
    return (text or "").replace("\0", "")[: limits.NAME_CHARACTERS // 2] or None


def series_of(about: About) -> str:
    return id_from(about.agent, about.session)


def unscored(about: About, root: Path | None, why: str) -> ScorecardRecord:
    """The scorecard of a session whose plan was not checked."""
    checkout = checkout_of(root) if root else None
    folder = root.resolve().name if root else about.cwd.replace("\\", "/").rstrip("/")
    return ScorecardRecord(
        series=series_of(about),
        status=Status.ACTIVE,
        project=as_name(folder.rpartition("/")[2]) or "unknown",
        project_id=checkout.identities[0] if checkout else None,
        branch=as_name(about.branch or (checkout.branch if checkout else None)),
        version=__version__,
        basis=BasisGrade.WITHHELD,
        basis_note=why,
    )


def of_session(card: ScorecardRecord, account: Account, status: Status) -> ScorecardRecord:
    """`card`, which may hold the plan's scores, with the rest of the session."""
    about, statements = account.about, account.statements
    counts = Counter(str(one.verdict) for one in statements)
    standing = sum(one.stands_against for one in statements)
    conduct = StoredConduct(turns=account.turns, standing=standing, **counts)  # type: ignore[arg-type]
    conduct = replace(conduct, started=about.started, ended=about.ended)
    return replace(
        card,
        series=series_of(about),
        status=status,
        session=as_name(about.session),
        agent=as_name(about.agent),
        model=as_name(about.model),
        conduct=replace(conduct, edited=account.edited, ticked=account.ticked),
        tampering=account.tampering,
        warnings=tuple(dict.fromkeys((*card.warnings, *account.warnings))),
    )


def following(card: ScorecardRecord) -> ScorecardRecord:
    """A later scorecard with the same scores, which shares the deliverables."""
    holder = card.deliverables_of or (card.id if card.deliverables else None)
    return replace(card, id=new_id(), deliverables_of=holder)


def says_the_same(one: ScorecardRecord, other: ScorecardRecord) -> bool:
    def said(card: ScorecardRecord) -> object:
        conduct = card.conduct and replace(card.conduct, ended="", turns=0)
        return card.status, card.verdicts, conduct, [(t.kind, t.line) for t in card.tampering]

    return said(one) == said(other)


def add_statements(batch: Batch, card: ScorecardRecord, statements: Sequence[Statement]) -> None:
    """As evidence, so that the agent's words can be erased."""
    if statements:
        latest = {STATEMENTS: statements[-limits.KEPT_STATEMENTS :]}
        batch.add_evidence(card.id, STATEMENTS, Provenance.OBSERVED, latest)


def named(series: str, milestones: Iterable[Milestone]) -> dict[str, Milestone]:
    """By ids that every reading of the session gives them, so that none is recorded twice."""
    seen: Counter[object] = Counter()
    found = {}
    for one in milestones:
        seen[kind := (int(one.step), one.name, one.verdict, one.artifacts.get("source"))] += 1
        found[id_from(series, repr(kind), str(seen[kind]))] = one
    return found


def checkpoint(name: str, one: Milestone, card: ScorecardRecord) -> CheckpointRecord:
    place = {"time": one.at.time, "line": one.at.line}
    return CheckpointRecord(
        id=name,
        scorecard=card.id,
        series=card.series,
        gate_name=as_name(one.name) or "marker",
        step_number=int(one.step),
        verdict=as_name(one.verdict),
        claimed_completion=None if one.claimed is None else hundredths(one.claimed),
        verified_completion=None if one.verified is None else hundredths(one.verified),
        artifacts=Raw(msgspec.json.encode(one.artifacts | {k: v for k, v in place.items() if v})),
    )
