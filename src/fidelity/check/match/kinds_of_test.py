"""The kinds of test that a task can ask for, and the files that could hold each."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fidelity.check.match.corpus import Corpus

_REQUESTS = (
    r"client\b|supertest|request\(|fetch\(|httptest|mockmvc|resttemplate|httpx|requests\."
    r"|axios|oneshot|reqwest|\.inject\(|next_?request|new request|page\.|\bcy\.|render\(|mount\("
)


class _Kind(NamedTuple):
    name: str
    asked_by: str
    marks: str
    """What the path or the code of such a test holds."""
    any_case: bool = True
    """Then `marks` is in lower case."""


_KINDS = (
    _Kind(
        "property",
        r"property[ -](?:based )?test|proptest|属性测试|屬性測試|プロパティ",
        r"hypothesis|\bfc\.(?:assert|check)\(|\.prop\(|\b(?:asyncP|p)roperty\(|proptest!|proptest::|quickcheck|jqwik|testing/quick|gopter|rapid\."
        r"|\bProperty \d|[pP]ropert(?:y|ies)[._-]?[tT]est|[_.]propert(?:y|ies)\b",
        any_case=False,
    ),
    _Kind(
        "end-to-end",
        r"\be2e\b|end-to-end|端到端",
        r"e2e|end.to.end|playwright|cypress|selenium|puppeteer|detox|^[^\n]*(?:integration|flow|journey)",
    ),
    _Kind(
        "performance",
        r"(?:performance|load|stress) test|benchmark|性能测试",
        r"\bperf|[_a-z]perf(?:ormance|\b)|bench|load.?test|stress|locust|k6|latency|elapsed",
    ),
    _Kind(
        "integration",
        r"(?<!unit and )(?<!unit, )\bintegration test|集成测试|整合測試|[統結]合テスト",
        rf"{_REQUESTS}|integration|e2e|end.to.end|springboottest|datajpatest|testcontainers|\bdb\b"
        r"|db_?session|database|django|clirunner|subprocess|spawn|集成|^(?:.*/)?tests/.*\.rs|it\.java",
    ),
    _Kind(
        "request-level",
        r"\b(?:api|endpoints?|views?|routes?) (?:integration|contract) test"
        r"|(?:integration|contract) tests? (?:for|of) [\w ]*\b(?:api|endpoints?|views|routes)\b",
        _REQUESTS,
    ),
)
_LEVELS = {
    "unit": r"\bunit\b|单元|單元|単体",
    "integration": r"\bintegration\b|集成|整合|統合|結合",
    "contract": r"\bcontracts?\b|合约|契约",
    "property": r"\bpropert(?:y|ies)\b",
    "performance": r"\bperformance\b",
}


def of_the_kind(corpus: Corpus, task: str, files: Sequence[str]) -> tuple[list[str], str]:
    """The files that could hold what the task asks for, and the kind that narrowed them last."""
    narrowed, name = list(files), ""
    for kind in _KINDS:
        if narrowed and re.search(kind.asked_by, task, re.IGNORECASE):
            narrowed = [p for p in narrowed if corpus.shows(p, kind.marks, lowered=kind.any_case)]
            name = kind.name
    return narrowed, name


@lru_cache(maxsize=4096)
def levels_in(text: str) -> frozenset[str]:
    """The levels of testing that a task or a path speaks of."""
    spaced = re.sub(r"[_/.-]|(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return frozenset(level for level, pattern in _LEVELS.items() if re.search(pattern, spaced))
