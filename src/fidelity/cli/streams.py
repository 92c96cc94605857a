"""Standard output and error, which may be closed, full or unable to encode a plan's text."""

import os
import sys
from typing import TextIO


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def takes_escape_codes(stream: TextIO | None) -> bool:
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def redirected_to(status: os.stat_result) -> bool:
    """Whether standard output or error is going into the file with this status."""
    streams = filter(None, (sys.stdout, sys.stderr))
    return any(os.path.samestat(status, os.fstat(stream.fileno())) for stream in streams)


def write_stdout(text: str, *, encoding: str | None = None) -> OSError | None:
    """Returns what went wrong, if anything."""
    return _write(sys.stdout, text, encoding)


def write_stderr(text: str) -> None:
    _write(sys.stderr, text, None)


def _write(stream: TextIO | None, text: str, encoding: str | None) -> OSError | None:
    if stream is None:
        return None
    try:
        stream.buffer.write(text.encode(encoding or stream.encoding, errors="replace"))
        stream.buffer.flush()
    except OSError as failure:
        # Python flushes again on exit, and would print a complaint and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return failure
    return None


def is_hosted_ci() -> bool:
    return "true" in (os.environ.get("GITHUB_ACTIONS"), os.environ.get("GITLAB_CI"))
