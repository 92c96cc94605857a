"""An accented letter may be saved as one character, or as a letter and its accent."""

import re
import unicodedata
from itertools import pairwise

# Normalising sorts a run of accents in quadratic time. No language has over 30 (UAX #15).
_IN_A_LONG_RUN = re.compile(r"[^\w\x00-\x7f]{30}")


def composed(text: str) -> str:
    if text.isascii():
        return text
    cuts = [0, *(run.end() for run in _IN_A_LONG_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize("NFC", text[start:end]) for start, end in pairwise(cuts))
