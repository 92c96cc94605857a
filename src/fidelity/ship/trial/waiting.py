"""Waits for an app that has been started to answer."""

import time
from collections.abc import Callable
from http import HTTPStatus

from fidelity.model import limits
from fidelity.model.readiness.rehearsal import Probe
from fidelity.readiness.rehearsing.probing import probe
from fidelity.system.ports import LOOPBACK
from fidelity.system.process import Process

_POLL_SECONDS = 0.1
_ANSWER_SECONDS = 5
"""What Render gives a health check."""


def is_healthy(answer: Probe) -> bool:
    return answer.status is not None and HTTPStatus.OK <= answer.status < HTTPStatus.BAD_REQUEST


def await_answer(app: Process, port: int, path: str, will_do: Callable[[Probe], bool]) -> Probe:
    """The last answer, once it will do, or the app has ended, or the time is up.

    An open port shows nothing: an engine accepts connections before its container does.
    """
    deadline = time.monotonic() + limits.BOOT_SECONDS
    while True:
        answer = probe(f"http://{LOOPBACK}:{port}", path, _ANSWER_SECONDS)
        if answer.status is None:  # Node.js may take `localhost` for ::1 alone.
            answer = probe(f"http://localhost:{port}", path, _ANSWER_SECONDS)
        pause = 1 if answer.status else _POLL_SECONDS
        if will_do(answer) or app.wait(pause) is not None or time.monotonic() > deadline:
            return answer
