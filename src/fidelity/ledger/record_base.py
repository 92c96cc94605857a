"""What every record has, and the types of its fields."""

import hashlib
import os
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from fidelity.model import limits

Id = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
# Names go into query tables, and PostgreSQL's text cannot hold NUL.
Name = Annotated[str, Meta(pattern=r"^[^\x00]+\Z", max_length=limits.NAME_CHARACTERS)]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Score = Annotated[int, Meta(ge=0, le=10_000)]
Gap = Annotated[int, Meta(ge=-10_000, le=10_000)]


def id_from(*parts: str) -> str:
    """The same each time, so that the ledger refuses a second copy."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def new_id() -> str:
    return os.urandom(16).hex()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def hundredths(score: float) -> int:
    return round(score * 100)


class BaseRecord(Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: Id = field(default_factory=new_id)
    format: Count = 1
    # The store fills in these four as it appends.
    organisation: str = ""
    seq: Count = 0
    previous: str = ""
    time: str = ""
