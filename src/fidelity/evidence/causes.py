"""Tells a fault of the machine from a fault of the code, by what was printed."""

import re

from fidelity.model.errors import CannotRunError
from fidelity.system.redaction import redact

_INSTALL = "Install the project's dependencies, and run again."
_START = "Start the service that it needs, and run again."
_CAUSES = (
    (r"ModuleNotFoundError: No module named \S+|: No module named \S+", _INSTALL),
    (r"Cannot find (?:module|package) ['\"][^./'\"][^'\"]*['\"]", _INSTALL),
    (r"Failed to (?:resolve import|load url) \"?[^./\"\s][^\"\s]*", _INSTALL),
    (r"[\w./-]{1,80}: (?:command )?not found$|spawn \S+ ENOENT", _INSTALL),
    (r"executable file not found|cannot open shared object file", _INSTALL),
    (r"Executable doesn't exist|fixture '\w+' not found", _INSTALL),
    (r"async def functions are not natively supported", _INSTALL),
    (r"ECONNREFUSED|[Cc]onnection refused|connection to the server \S+ was refused", _START),
    (r"Cannot connect to the Docker daemon|Unable to connect to the server", _START),
    (
        r"ENOTFOUND|EAI_AGAIN|Name or service not known|Temporary failure in name resolution"
        r"|Network is unreachable|no such host",
        "Run it where it can reach the network.",
    ),
    (r"EADDRINUSE|[Aa]ddress already in use", "Stop the program that holds the port."),
    (r"No space left on device", "Free some space."),
)
_ESCAPE_CODE = r"\x1b\[[0-9;?]*[ -/]*[@-~]"
_CHARACTERS_OF_A_LINE = 200


def outside_cause(output: str) -> CannotRunError | None:
    """Something that the machine lacks, if the output names any."""
    text = plain(output)
    for pattern, remedy in _CAUSES:
        if found := re.search(pattern, text, re.MULTILINE):
            return CannotRunError(found[0].removeprefix(": "), remedy)
    return None


def plain(output: str) -> str:
    return re.sub(_ESCAPE_CODE, "", output)


def last_words(output: str) -> str:
    """The line of a failed command's output that is most likely to say why."""
    lines = [line.strip() for line in plain(output[-10_000:]).splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"(?i)^\S{0,60}(?:error|exception)\b", line)]
    return redact((errors or lines or ["it printed nothing"])[-1])[:_CHARACTERS_OF_A_LINE]
