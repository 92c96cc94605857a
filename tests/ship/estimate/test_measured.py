"""The model that ships, against the table that it came from and the page that reports on it."""

import csv
from pathlib import Path

import pytest

from fidelity.model.readiness.audit import Stack
from fidelity.readiness.judging import judge
from fidelity.ship.estimate.features import SIGNS, features_of
from fidelity.ship.estimate.model import shipped_model
from fidelity.ship.estimate.training import UNTAUGHT, train
from readiness import app_of

ROOT = Path(__file__).resolve().parents[3]
PAGE = ROOT / "docs/estimate.md"
STAGES = ["install", "build", "boot", "probe"]


@pytest.fixture(autouse=True)
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")


def test_the_model_is_what_the_table_gives():
    from booting import table

    assert train(table.rows_of(table.read()), UNTAUGHT) == shipped_model()


def test_the_table_accounts_for_every_listed_repository():
    from booting import table

    with table.FILE.with_name("repositories.csv").open(encoding="utf-8") as file:
        listed = {(row["name"], row["commit"]) for row in csv.DictReader(file)}
    assert {(line["repository"], line["commit"]) for line in table.read()} == listed
    assert len({row.group for row in table.rows_of(table.read())}) >= 60


def test_the_page_has_the_figures_that_the_table_gives():
    from booting import reporting, table

    page = PAGE.read_text(encoding="utf-8")
    for printed in reporting.report(table.read()).split("\n\n"):
        assert printed in page


def test_the_samples_are_not_shut_out(tmp_path):
    """They all boot."""
    from booting.unseen import samples_cleared

    cleared, of = samples_cleared(tmp_path)
    assert cleared > 0.8 * of
    assert f"{cleared} of the {of} sample" in PAGE.read_text(encoding="utf-8")


def rehearsal(passed, *statuses, failure=None, production=()):
    return {
        "passed": passed,
        "probes": [{"status": one} for one in statuses],
        "failure": failure and dict(zip(("stage", "kind", "output"), failure, strict=True)),
        "production": [{"rehearsal": one} for one in production],
    }


@pytest.mark.parametrize(
    ("said", "left_out", "built", "booted"),
    [
        (rehearsal(STAGES, 404), "", True, True),
        (rehearsal(STAGES[:3], 200, 500, failure=("probe", "server_error", "")), "", True, True),
        (rehearsal(STAGES[:3], 500, 200, failure=("probe", "server_error", "")), "", True, False),
        (rehearsal(STAGES[:2], failure=("boot", "needs_service", "")), "", True, False),
        (rehearsal(STAGES[1:], 200, failure=("install", "lockfile", "")), "", False, False),
        (
            rehearsal(STAGES, 200, failure=("boot", "crash", ""), production=[rehearsal([])]),
            *("", True, False),
        ),
        (rehearsal(STAGES[:2], failure=("boot", "install_script", "")), "machine", None, None),
        (
            rehearsal([], failure=("install", "dependency", "pg_config executable not found")),
            *("machine", None, None),
        ),
    ],
)
def test_a_label(said, left_out, built, booted):
    from booting.labels import Trial, label_of

    trial = Trial(repository="a/b", commit="c", app=".", fault="", answer={"rehearsals": [said]})
    assert label_of(trial)[:3] == (left_out, built, booted)


@pytest.mark.parametrize("stack", [Stack.EXPRESS, Stack.FLASK])
def test_no_sign_sees_a_hidden_fault(project, stack):
    from booting import faults

    app = app_of(project, stack)
    for fault in faults.HIDDEN:
        broken = app.within(app.workspace.with_changes(fault(app)))
        assert broken.workspace.changes
        assert not any(features_of(broken, judge(broken))[name] for name in SIGNS)
