"""What every format needs in order to describe a failure."""

import re

from fidelity.evidence.causes import last_words, outside_cause, plain
from fidelity.evidence.suites.base import Problem
from fidelity.model import limits

SCRIPT_NAME = re.compile(r"\S+\.(?:[cm]?[jt]sx?|py|t|bats)")
MOCHA_HOOK = re.compile(r'"(?:before|after) (?:all|each)" hook')
NODE_HOOK_FAILURES = ("hookFailed", "cancelledByParent")
_FRAME = re.compile(r'(?<![\w.-])([\w.-]++)(?:", line |:)(\d{1,9})\b')
_CHARACTERS_SEARCHED = 50_000


def message_of(*parts: str) -> str:
    return plain("\n".join(filter(None, parts))).strip()[: limits.KEPT_CHARACTERS]


def line_reached(trace: str, path: str) -> int:
    """The line in the outermost frame of a file, or of a dotted module or class; else 0."""
    name = re.split(r"[/\\]", path)[-1]
    stems = set() if name != path or SCRIPT_NAME.fullmatch(name) else set(re.split(r"[.$]", name))
    frames = [
        (file, int(line))
        for file, line in _FRAME.findall(plain(trace[:_CHARACTERS_SEARCHED]))
        if file == name or (file.endswith((".py", ".java")) and file.partition(".")[0] in stems)
    ]
    if not frames:
        return 0
    # Python alone prints the outermost frame first.
    return frames[0 if frames[0][0].endswith(".py") else -1][1]


def outside_tests(what: str, output: str) -> Problem:
    """Something failed that is not a test: loading a file, or a hook that all its tests share."""
    if lacking := outside_cause(output[:_CHARACTERS_SEARCHED]):
        return Problem(f"{what}: {lacking.problem}", lacking.remedy)
    cause = f"{what}: {last_words(output)}" if output.strip() else what
    return Problem(cause, "Mend that, and run the tests again.")
