"""Respells what editors and input methods do to a list, so that Markdown sees the list.

Every line keeps its number.
"""

import math
import re

from fidelity.brief.task_line import BOX
from fidelity.system.accents import composed

_FULL_WIDTH_OFFSET = 0xFEE0
_FULL_WIDTH = re.compile(r"[０-９Ａ-Ｚａ-ｚ［］＃＊＿／｀＞｜－．]")
_WIDE_SPACE = "\u3000"
_OTHER_SPACE = re.compile(r"[\u00a0\u2000-\u200a\u202f]")
# With the colours of a plan that was piped from a terminal.
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff\ufe0e\ufe0f]|\x1b\[[\d;]*+m")
_FRONT_MATTER = re.compile(
    r"\A\s*?---[ \t]*\n(?:#.*\n)*[\w-]+:(?:.*\n)+?(?:---|\.\.\.)[ \t]*$", re.M
)
_TABS = re.compile(r"^\t+", re.M)
_MARGIN = r"^([ \t>]*+)"
_OTHER_BULLET = re.compile(rf"{_MARGIN}(?:[•◦▪‣・●○][ \t]*|[–—−][ \t]+(?=\[)|[-*+](?={BOX}))", re.M)
_OTHER_NUMBER = re.compile(rf"{_MARGIN}(\d{{1,3}})(?:[、）]|\.(?=[\[\u3040-\u9fff]))[ \t]*", re.M)
_WIDE_GAP = re.compile(rf"{_MARGIN}([-*+])[ \t]+(?={BOX})", re.M)
_BOX_WITHOUT_BULLET = re.compile(rf"{_MARGIN}(?=(?:\d+(?:\.\d+)+\.? +)?{BOX}\*?[ \t]+\S)", re.M)


def respell(text: str) -> str:
    text = composed(text).replace("\r\n", "\n").replace("\r", "\n")
    text = _OTHER_SPACE.sub(" ", _INVISIBLE.sub("", text)).replace(_WIDE_SPACE, "  ")
    text = _FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - _FULL_WIDTH_OFFSET), text)
    text = _FRONT_MATTER.sub(lambda matter: "\n" * matter[0].count("\n"), text)
    if (per_level := math.gcd(*map(len, _TABS.findall(text)))) > 1:
        text = _TABS.sub(lambda tabs: "\t" * (len(tabs[0]) // per_level), text)
    text = _OTHER_NUMBER.sub(r"\1\2. ", _OTHER_BULLET.sub(r"\1- ", text))
    return _BOX_WITHOUT_BULLET.sub(r"\1- ", _WIDE_GAP.sub(r"\1\2 ", text))
