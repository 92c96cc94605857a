"""What a coverage report says, in terms shared by every format. Lines and columns start at 1."""

from msgspec import Struct


class FunctionRecord(Struct, frozen=True):
    name: str
    line: int
    ran: bool


class FileCoverage(Struct, frozen=True, kw_only=True):
    path: str
    """As given."""
    lines: frozenset[int] = frozenset()
    """Those that ran."""
    functions: tuple[FunctionRecord, ...] = ()
    blocks: frozenset[tuple[int, int]] = frozenset()
    """The line and byte column at which each block that ran starts."""


class Coverage(Struct, frozen=True, kw_only=True):
    files: tuple[FileCoverage, ...] = ()
    """A file may be there more than once."""
    sources: tuple[str, ...] = ()
    """The folders that the files' paths may be relative to."""
