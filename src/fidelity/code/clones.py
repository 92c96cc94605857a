"""Fingerprints of runs of lines, for finding code that stands twice."""


def shingles(code: bytes) -> bytes:
    """`code` has its comments and imports blanked."""
    return b""
