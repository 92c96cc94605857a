"""Runtime checks that a brief can attach to a deliverable."""

from msgspec import Struct


class Check(Struct, frozen=True, kw_only=True):
    optional: bool = False


class Limitation(Struct, frozen=True, kw_only=True):
    note: str
    proof: Check | None = None
