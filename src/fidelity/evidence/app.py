"""Starts the project's app, waits until it is ready, and stops it again."""

import re
import socket
import threading
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from fidelity.evidence.causes import last_words, outside_cause, plain
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.app import App
from fidelity.model.errors import CannotRunError
from fidelity.system.process import Process
from fidelity.system.redaction import secrets_in

_POLL_SECONDS = 0.05
_PROBE_SECONDS = 2
SECONDS_TO_FLUSH = 2
"""A server may write its log a moment after it has answered."""


def start(app: App, scene: Scene, first_url: str | None) -> None:
    """It runs until the scene's cleanup. With no `ready`, it is ready when `first_url` connects."""
    ready_url = app.ready and scene.expand(app.ready)
    url = ready_url or (first_url and scene.expand(first_url))
    if url and _takes_connections(url):
        problem = f"the app was not started, since something listens at {_place(url)} already"
        raise CannotRunError(problem, "Stop it: it may be running other code than this.")
    printed = threading.Event()

    def watch(line: str) -> None:
        if app.ready_line and not printed.is_set() and re.search(app.ready_line, plain(line)):
            printed.set()

    def is_ready() -> bool:
        if app.ready_line and not printed.is_set():
            return False
        if ready_url:
            return _answers(ready_url)
        return bool(app.ready_line) or not url or _takes_connections(url)

    environment = scene.environment | {name: scene.expand(text) for name, text in app.env.items()}
    settings = (f"{name}={environment[name]}" for name in app.env)
    scene.secrets |= secrets_in(" ".join([app.start, *settings]))
    process = Process(["/bin/sh", "-c", app.start], scene.root, environment, watch)
    scene.cleanup.enter_context(process)
    _await(process, is_ready, app.timeout)


def is_local(url: str) -> bool:
    return bool(re.match(r"https?://(?:[^/]*@)?(?:localhost|127\.|0\.0\.0\.0|\[::1\])", url))


def _await(process: Process, is_ready: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_ready():
        # Status 0 is no failure: the command may have left a daemon behind.
        if status := process.wait(0):
            time.sleep(_POLL_SECONDS)
            cause = outside_cause(process.output)
            said = cause.problem if cause else last_words(process.output)
            remedy = cause.remedy if cause else "Run `app.start` yourself to see why."
            raise CannotRunError(
                f"the app exited with {status} before it was ready: {said}", remedy
            )
        if time.monotonic() > deadline:
            problem = f"the app was not ready in {seconds:g} s: {last_words(process.output)}"
            raise CannotRunError(problem, "Check `app.ready`, or raise `app.timeout`.")
        time.sleep(_POLL_SECONDS)


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError as error:
        raise CannotRunError("the app's address is not a URL", "Correct it.") from error


def _place(url: str) -> str:
    return "{}:{}".format(*_address(url))


def _takes_connections(url: str) -> bool:
    try:
        socket.create_connection(_address(url), _PROBE_SECONDS).close()
    except (OSError, UnicodeError):
        return False
    return True


def _answers(url: str) -> bool:
    import httpx

    try:
        # Whether to trust its certificate is for the checks to say.
        with httpx.stream("GET", url, timeout=_PROBE_SECONDS, trust_env=False, verify=False) as got:
            return got.status_code < httpx.codes.INTERNAL_SERVER_ERROR
    except (httpx.HTTPError, httpx.InvalidURL):
        return False
