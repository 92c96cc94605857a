"""Fingerprints of runs of lines, for finding code that stands twice.

Spacing is ignored, and so are lines without a word, such as a closing brace. Names are not: a
copy with other names is as often a convention as a mistake.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b
from itertools import compress, count
from struct import pack, unpack_from

WINDOW = 6
"""The lines in a run."""
TRIVIAL = 0
"""The fingerprint of a run that is too short to call a copy."""
_FEWEST_BYTES = 120
_NOT_IN_WORDS = re.sub(rb"[\w\n\x80-\xff]", b"", bytes(range(256)))
_HASH_BYTES, _NUMBER_BYTES = 8, 4


def shingles(code: bytes) -> bytes:
    """For each line that counts, the fingerprint of the run that it starts; then their numbers.

    `code` has its comments and imports blanked.
    """
    every = code.translate(None, b" \t\r").split(b"\n")
    words = code.translate(None, _NOT_IN_WORDS).split(b"\n")
    numbers = list(compress(count(1), words))
    lines = [every[number - 1] for number in numbers]
    runs = map(b"\n".join, zip(*(lines[n:] for n in range(WINDOW)), strict=False))
    trivial = pack("<Q", TRIVIAL)
    hashes = [
        blake2b(run, digest_size=_HASH_BYTES).digest() if len(run) >= _FEWEST_BYTES else trivial
        for run in runs
    ]
    hashes += [trivial] * (len(lines) - len(hashes))
    return b"".join(hashes) + pack(f"<{len(numbers)}I", *numbers)


def line_count(packed: bytes) -> int:
    return len(packed) // (_HASH_BYTES + _NUMBER_BYTES)


def fingerprints(packed: bytes) -> Sequence[int]:
    return unpack_from(f"<{line_count(packed)}Q", packed)


def line_numbers(packed: bytes) -> Sequence[int]:
    lines = line_count(packed)
    return unpack_from(f"<{lines}I", packed, lines * _HASH_BYTES)
