"""A place in the project."""

from msgspec import Struct


class Location(Struct, frozen=True, order=True):
    path: str
    """With forward slashes; relative to the project's root when it lies inside."""
    line: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"
