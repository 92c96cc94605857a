import os
import sys

import psutil
import pytest

from fidelity.evidence.collectors.browser import chromium_for
from observations import Collector


@pytest.fixture
def console(scene, web):
    return Collector("console", scene, url=web.serve("<p>Shelf"))


def command_of(process):
    """Empty once it has ended."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def test_one_browser_from_path_serves_a_run_and_ends_with_it(
    console, offline_chromium, monkeypatch
):
    monkeypatch.setenv("PATH", str(offline_chromium.parent), prepend=os.pathsep)
    before = set(psutil.Process().children(recursive=True))
    console.passes()
    assert chromium_for(console.scene) is chromium_for(console.scene)
    started = set(psutil.Process().children(recursive=True)) - before
    assert any("--disable-background-networking" in command_of(one) for one in started)
    console.scene.cleanup.close()
    _, left = psutil.wait_procs(started, timeout=2)
    assert not list(filter(None, map(command_of, left)))


def test_with_no_browser_none_is_downloaded(console, monkeypatch, tmp_path):
    (empty := tmp_path / "browsers").mkdir()
    monkeypatch.setenv("PATH", str(empty))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(empty))
    console.cannot_run("no Chromium was found")
    assert not list(empty.glob("chrom*"))


@pytest.mark.parametrize(
    ("program", "problem"), [("no-such-browser", "names no program"), ("false", "did not start")]
)
def test_a_chosen_browser_that_does_not_work_is_not_replaced(
    console, monkeypatch, program, problem
):
    monkeypatch.setenv("FIDELITY_CHROMIUM", program)
    console.cannot_run(problem)


@pytest.mark.parametrize("module", ["playwright", "PIL"])
def test_without_the_extra_the_remedy_names_it(console, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert "`browser` extra" in console.cannot_run("is not installed").remedy
