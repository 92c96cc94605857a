"""Sorts a script's arguments into the options to keep and the test files that it names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.evidence.suites.javascript.scripts import JEST, NODE, VITEST


class Arguments(NamedTuple):
    options: list[str]
    targets: list[str]


class _Grammar(NamedTuple):
    """Patterns for the names of options, without their dashes."""

    valued: str
    dropped: str
    """Those that watch, report, measure, rewrite snapshots, or stop before all tests have run."""
    listed: str = ""
    """Those that take every word up to the next option."""


_GRAMMARS = {
    JEST: _Grammar(
        valued=r"[cwt]|config|env|maxworkers|maxconcurrency|rootdir|preset|runner|resolver|seed"
        r"|shard|filter|global\w+|transform|modulenamemapper|outputfile|cachedirectory|changedsince"
        r"|coverage(?:directory|provider|threshold)|collectcoveragefrom|workeridlememorylimit"
        r"|test(?:environment\w*|namepattern|timeout|runner|sequencer|resultsprocessor)",
        listed=r"\w*projects|roots|\w*reporters|setupfiles\w*|test(?:match|regex)|\w+patterns"
        r"|testpathpattern|module(?:directories|fileextensions|paths)",
        dropped=r"[ubof]|(?:no)?(?:watch\w*|coverage\w*|cache\w*|colors?)|collectcoverage\w*|json"
        r"|reporters|outputfile|testresultsprocessor|testrunner|updatesnapshot|bail|forceexit"
        r"|only\w+|lastcommit|changed\w+|detectopenhandles|notify|runtestsbypath",
    ),
    VITEST: _Grammar(
        valued=r"[crt]|config|root|dir|mode|environment|pool|project|workspace|exclude|shard|retry"
        r"|reporters?|outputfile.*|bail|testnamepattern|\w+timeout|m(?:ax|in)workers|maxconcurrency"
        r"|configloader|coverage\.(?:provider|reporter|include|exclude|reportsdirectory)",
        dropped=r"[uw]|run|(?:no)?(?:watch|coverage.*|color)|ui|open|api.*|reporters?|outputfile.*"
        r"|update|bail|changed|typecheck.*|inspect.*|standalone",
    ),
    NODE: _Grammar(
        valued=r"[rC]|require|import|(?:experimental)?loader|conditions|envfile\w*|tsconfig"
        r"|disablewarning|test(?:reporter\w*|\w+pattern|concurrency|timeout|shard|isolation)"
        r"|test(?:coverage\w+|globalsetup)",
        dropped=r"test|watch\w*|testreporter\w*|\w*testcoverage\w*|\w*testisolation|inspect\w*"
        r"|testupdatesnapshots",
    ),
}
_VERBS_OF_VITEST = ("run", "watch", "dev")


def sort_arguments(runner: str, words: Sequence[str]) -> Arguments:
    grammar, found = _GRAMMARS[runner], Arguments([], [])
    values: list[str] = []
    wanted = 0
    for word in words:
        if word == "--":
            wanted = 0
        elif word.startswith("-"):
            name = word.partition("=")[0].replace("-", "")
            values = [] if _is(grammar.dropped, name) else found.options
            values.append(word)
            wanted = len(words) if _is(grammar.listed, name) else _is(grammar.valued, name)
            wanted = 0 if "=" in word else wanted
        elif wanted or word in ("true", "false") or word.isdigit():
            values.append(word)
            wanted = max(wanted - 1, 0)
        elif runner != VITEST or word not in _VERBS_OF_VITEST:
            found.targets.append(word)
    return found


def _is(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name, re.IGNORECASE) is not None
