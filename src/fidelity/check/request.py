"""What a caller asks `check` to do."""

from pathlib import Path

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    project: Path
    specs: tuple[Path, ...] = ()
    brief_text: str | None = None
    since: str | None = None
