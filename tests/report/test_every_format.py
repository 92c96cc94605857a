import unicodedata

import pytest

from fidelity.report import Format
from fidelity.report.render import render
from fidelity.report.view import View

pytestmark = pytest.mark.parametrize("chosen", Format)


def test_a_measured_basis_is_named(readings, chosen):
    report = render(readings.mixed(), chosen, View())
    assert "MEASURED" in report
    assert "PROVISIONAL" not in report


def test_a_guess_is_labelled_with_its_source(readings, chosen):
    report = render(readings.mixed(supplied=False, source="docs/PRD.md"), chosen, View())
    assert "PROVISIONAL" in report
    assert "docs/PRD.md" in report
    assert "MEASURED" not in report
    assert "False claims" not in report


def test_a_withheld_reading_gives_reason_and_remedy_but_no_score(readings, chosen):
    report = render(readings.withheld(), chosen, View(width=300))
    assert "WITHHELD" in report
    assert readings.withheld().basis.note.partition(" `")[0] in report
    assert not [word for word in ("deployed", "Scope drift", "claimed task") if word in report]


def test_control_characters_in_a_plan_never_reach_the_reader(readings, chosen):
    reading = readings.saying("a\x1b[2J\x1b]0;title\x07\rb\x08\x00\x9b\u202ec\udcff")
    report = render(reading, chosen, View(everything=True))
    assert {c for c in report if unicodedata.category(c) in ("Cc", "Cf", "Cs")} == {"\n"}
