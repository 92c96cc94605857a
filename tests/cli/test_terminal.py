import contextlib
import io
import os
from types import SimpleNamespace

import pytest

from fidelity.cli import progress


@pytest.mark.parametrize(
    ("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_a_terminal_gets_colour_unless_it_declines(shop, fidelity, env, coloured):
    screen, terminal = os.openpty()
    fidelity.start("check", "--spec", "tasks.md", stdout=terminal, env=env | {"COLUMNS": "60"})
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"False claims (1)" in shown
    assert (b"\x1b[" in shown) is coloured
    assert coloured or max(map(len, shown.splitlines())) <= 60


@pytest.mark.parametrize(
    ("terminal", "seconds", "expected"),
    [
        (True, 3, ["", "Reading files: 1 of 2", "Matching tasks to code", ""]),
        (True, 0.1, [""]),
        (False, 3, [""]),
    ],
)
def test_progress_needs_a_terminal_and_a_long_run(monkeypatch, terminal, seconds, expected):
    written = io.BytesIO()
    stderr = SimpleNamespace(buffer=written, encoding="ascii", isatty=lambda: terminal)
    clock = iter([0, seconds, seconds])
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with progress.ProgressLine() as line:
        line(1, 2)
        line(2, 2)
    assert written.getvalue().decode().split("\r\x1b[K") == expected
