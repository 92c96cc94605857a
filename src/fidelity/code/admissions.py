"""Finds the comments and messages that own up to a placeholder."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fidelity.code.spans import Span

_CJK_ADMISSIONS = """
返回模拟数据 使用模拟数据 返回假数据 暂未实现 尚未实现 待实现 待實作 尚未實作 功能开发中 敬请期待
实际应该 实际项目中 实际应用中 仮実装 未実装 ダミーデータを返
""".split()
_ADMISSION = re.compile(
    rb"(?:todo|fixme)\b\W{0,3}(?:\(\w+\)\W{0,3})?"
    rb"(?:implement|replace|add (?:actual|real)|integrate|call|fetch|connect|actual)"
    rb"|in (?:a )?(?:real|production|full|actual)\b[^\n]{0,40}\bwould"
    rb"|in a real (?:impl|app|system|scen)"
    rb"|placeholder (?:impl|for|logic|until|resp)|(?:mock|stub|dummy|fake) impl"
    rb"|for now,? (?:just |we.ll |we )?(?:return|simulat|mock)|simulate (?:an? )?(?:api|network)"
    rb"|not (?:yet )?(?:fully )?implemented|(?:will|to) be implemented|coming soon"
    rb"|under construction|(?:this is|using) (?:just )?a? ?placeholder"
    rb"|(?:full|real|actual|proper|complete) implementation (?:would|will)"
    rb"|(?:return|returns|returning) (?:a )?(?:mock|dummy|fake|hard-?coded|synthetic|simulated) "
    rb"|simulat(?:e|ing) (?:\w+ )?(?:sending|processing|success)"
    rb"|will (?:go|be added) here|\(placeholder\)"
    rb"|(?://|#) *(?:mock|dummy|fake|hard-?coded) (?:\w+ ){0,2}(?:data|response|result)"
    + "|".join(["", *_CJK_ADMISSIONS]).encode()
)
# One of these is in every admission, and they are far quicker to look for.
_HINTS = (
    *b"todo fixme implement would simulat placeholder".split(),
    *(b"for now", b"in a real", b"mock ", b"dummy ", b"fake ", b"stub impl", b"synthetic "),
    *(b"hardcoded ", b"hard-coded ", b" here", b"coming soon", b"under construction"),
)
_CJK_HINTS = tuple(map(str.encode, _CJK_ADMISSIONS))


def admissions(source: bytes, *prose: Sequence[Span]) -> Iterator[int]:
    """Offsets where a comment or message says that the code around it is not the real thing."""
    spans = [span for spans in prose for span in spans if span[1] - span[0] > 10]
    texts = [source[start:end] for start, end in spans]
    said = b"\0".join(texts).lower()
    hints = _HINTS + (() if said.isascii() else _CJK_HINTS)
    offsets = [offset for hint in hints if hint in said for offset in _offsets_of(hint, said)]
    starts = [0, *accumulate(len(text) + 1 for text in texts)] if offsets else []
    for n in sorted({bisect_right(starts, offset) - 1 for offset in offsets}):
        if match := _ADMISSION.search(said, starts[n], starts[n + 1] - 1):
            yield spans[n][0] + match.start() - starts[n]


def _offsets_of(part: bytes, whole: bytes) -> Iterator[int]:
    offset = -1
    while (offset := whole.find(part, offset + 1)) >= 0:
        yield offset
