"""Fingerprints of runs of lines, for finding code that stands twice.

Spacing is ignored, and so are lines without a word, such as a closing brace. Names are not: a
copy with other names is as often a convention as a mistake.
"""

import re
from array import array
from collections.abc import Sequence
from itertools import accumulate, compress, count, repeat
from operator import sub
from zlib import crc32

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
    unspaced = code.translate(None, b" \t\r").split(b"\n")
    from_a_word = list(map(bytes.lstrip, unspaced, repeat(_NOT_IN_WORDS)))
    numbers = list(compress(count(1), from_a_word))
    lines = list(compress(unspaced, from_a_word))
    # Python hashes a tuple of integers the same way in every process.
    sums = list(map(crc32, lines))
    runs = map(hash, zip(*(sums[n:] for n in range(WINDOW)), strict=False))
    ends = [0, *accumulate(map(len, lines))]
    hashes = [
        run if size > _FEWEST_BYTES - WINDOW else TRIVIAL
        for run, size in zip(runs, map(sub, ends[WINDOW:], ends), strict=False)
    ]
    hashes += [TRIVIAL] * (len(lines) - len(hashes))
    return array("q", hashes).tobytes() + array("I", numbers).tobytes()


def _line_count(packed: bytes) -> int:
    return len(packed) // (_HASH_BYTES + _NUMBER_BYTES)


def fingerprints(packed: bytes) -> Sequence[int]:
    return memoryview(packed)[: _line_count(packed) * _HASH_BYTES].cast("q")


def line_numbers(packed: bytes) -> Sequence[int]:
    return memoryview(packed)[_line_count(packed) * _HASH_BYTES :].cast("I")
