"""Stored values in words."""

from datetime import datetime

from fidelity.ledger.history import SHORT_ID
from fidelity.ledger.records import Record
from fidelity.report.wording import number

ALTERED = "ALTERED: what is shown does not match its hash. Run `fidelity verify`."


def short(record: Record) -> str:
    return record.id[:SHORT_ID]


def score(hundredths: int | None) -> str:
    return "-" if hundredths is None else number(hundredths / 100)


def local_time(stored: str) -> str:
    try:
        return datetime.fromisoformat(stored).astimezone().strftime("%Y-%m-%d %H:%M")
    except (ValueError, OverflowError):
        return stored  # An altered record is still shown.
