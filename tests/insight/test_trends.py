import csv
import random
import statistics
from datetime import date
from io import StringIO

import pytest
from msgspec.structs import replace

from fidelity.insight import daily_metrics, intervals, kpi
from fidelity.insight.tally import Dimension, tallies_of, total
from fidelity.insight.trends import Grades, Question, trends
from fidelity.ledger.records import new_id
from fidelity.report.trends.as_text import render
from fidelity.report.view import View
from histories import NEVER_TICKED, NOT_BEGUN, PROVED, REFUTED, UNPROVEN, session
from service import Service


def test_the_figures_of_a_history_that_was_worked_out_by_hand(ledger):
    for records in (
        session("a", "2025-03-03", REFUTED, UNPROVEN | {"task_type": "ui"}, model="small"),
        session("b", "2025-03-09", UNPROVEN, NOT_BEGUN, NEVER_TICKED, model="small"),
        session("c", "2025-03-10", PROVED, PROVED | {"plugin": "cart"}, model="large"),
        session("d", "2025-03-12", PROVED, UNPROVEN, model="large", project="blog"),
    ):
        ledger.store.append(records)
    found = trends(ledger.store, Question())
    overall = found.overall
    gaps = [72, 44, 0, 22]
    margin = 3.182 * statistics.stdev(gaps) / 2
    assert (overall.gap.value, overall.refuted, overall.unproven) == (34.5, 12.5, 22)
    assert (overall.gap.low, overall.gap.count) == (pytest.approx(34.5 - margin, abs=0.01), 4)
    assert (overall.overconfidence.value, overall.underconfidence.value) == (50, 12.5)
    assert [(week.name, week.gap.value) for week in found.weeks] == [
        ("2025-03-03", 58),
        ("2025-03-10", 11),
    ]
    assert found.week_on_week.value == -47
    assert [(one.low, one.deployed.count) for one in found.deciles] == [(0, 1), (90, 7)]
    assert found.ece.value == round((0.56 + 1 + 3 * 0.44) / 8, 3)
    assert [(one.name, one.gap.value) for one in found.models] == [("small", 58), ("large", 11)]
    assert [(one.name, one.gap.count) for one in found.task_types] == [("ui", 1), ("logic", 4)]
    assert [one.name for one in found.plugins] == ["", "cart"]
    assert trends(ledger.store, Question(project="blog")).overall.gap.value == 22
    days = Question(since=date(2025, 3, 9), until=date(2025, 3, 10))
    assert trends(ledger.store, days).overall.scorecards == 2
    assert trends(ledger.open("other"), Question()).overall.gap is None


def test_bases_are_never_mixed_unasked_and_statements_need_none(sqlite_ledger):
    store = sqlite_ledger.store
    lied = {"confirmed": 2, "refuted": 1, "standing": 1, "undetermined": 5}
    store.append(session("a", "2025-03-03", basis="WITHHELD", conduct=lied))
    store.append(session("b", "2025-03-03", REFUTED, basis="PROVISIONAL"))
    assert trends(store, Question()).basis is Grades.PROVISIONAL
    store.append(session("c", "2025-03-03", PROVED))
    found = trends(store, Question())
    assert (found.basis, found.overall.gap.value, found.left_out) == (
        "MEASURED",
        0,
        {"PROVISIONAL": 1},
    )
    assert (found.overall.sessions, found.overall.faulted_sessions.value) == (3, 33.33)
    assert (found.overall.statements, found.overall.false_statements) == (3, 1)
    assert trends(store, Question(basis=Grades.BOTH)).overall.gap.value == 50


def test_kept_up_step_by_step_it_equals_a_rebuild_and_each_sessions_last_word(ledger, monkeypatch):
    monkeypatch.setattr(daily_metrics, "_CARDS_AT_ONCE", 3)
    chance, last, store = random.Random(1), {}, ledger.store
    for _ in range(40):
        name, day = chance.choice("abcdef"), f"2025-03-{chance.randint(10, 25)}"
        tasks = chance.choices([UNPROVEN, REFUTED, PROVED, NEVER_TICKED], k=chance.randint(0, 4))
        last[name] = session(name, day, *tasks, model=chance.choice("xy"))
        store.append(last[name])
        if chance.random() < 0.3:
            daily_metrics.catch_up(store)
    kept = trends(store, Question())
    ledger.sql("UPDATE daily_metrics SET deployed = 0")
    assert trends(store, Question()) != kept
    assert daily_metrics.rebuild(store) == 40
    assert trends(store, Question()) == kept
    fresh = ledger.open("other")
    fresh.append([record for records in last.values() for record in records])
    assert trends(fresh, Question()) == kept
    assert ledger.fault() is None


def test_a_plan_counts_once_a_day_however_often_it_is_checked(sqlite_ledger, monkeypatch):
    for day, task in (("03", REFUTED), ("03", UNPROVEN), ("04", REFUTED), ("04", PROVED)):
        monkeypatch.setattr(
            "fidelity.ledger.sql.appending.now", lambda d=day: f"2025-03-{d}T10:00:00Z"
        )
        card, *tasks = session("a", "", task)
        sqlite_ledger.store.append([replace(card, session=None, conduct=None), *tasks])
    assert [day.gap.value for day in trends(sqlite_ledger.store, Question()).days] == [44, 0]


def test_intervals_cover_the_truth_though_a_scorecards_tasks_fail_together():
    chance, covered = random.Random(2), {"gap": 0, "rate": 0}
    for _ in range(200):
        tallies = []
        for _ in range(25):
            failing = chance.betavariate(1, 2)
            tasks = [
                REFUTED if chance.random() < failing else PROVED
                for _ in range(chance.randint(1, 12))
            ]
            card, *made = session("a", "2025-03-03", *tasks)
            tallies += [t for cell, t in tallies_of(card, made) if cell.dimension is Dimension.ALL]
        found = kpi.figures(total(tallies))
        covered["gap"] += found.gap.low <= 100 / 3 <= found.gap.high
        covered["rate"] += found.overconfidence.low <= 100 / 3 <= found.overconfidence.high
    assert all(182 <= count <= 198 for count in covered.values()), covered


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (6, 2.447), (10, 2.228), (120, 1.98)])
def test_students_t_agrees_with_its_table(freedom, tabled):
    assert intervals.t_value(freedom) == pytest.approx(tabled, abs=0.003)


def test_no_cell_becomes_a_formula_and_no_name_steers_a_terminal(sqlite_ledger, fidelity):
    names = ["=1+1", "+1", "-1", "@a", "\t=a", " =a", 'a;=b,"c"\n=d', "\x1b[2J"]
    for number, name in enumerate(names):
        sqlite_ledger.store.append(session(f"s{number}", "2025-03-03", NEVER_TICKED, model=name))
    rows = list(csv.DictReader(StringIO(fidelity("trends", "--format", "csv").stdout)))
    models = [row for row in rows if row["slice"] == "model"]
    assert len(models) == len(names) and {row["gap"] for row in models} == {"-56.0"}
    cells = [cell for row in models for cell in row["name"].split(";")]
    assert not any(cell.lstrip()[0] in "=+-@" for cell in cells)
    assert "\x1b" not in fidelity("trends").stdout


@pytest.mark.parametrize("width", [44, 56, 74, 100])
def test_the_text_fits_its_terminal_and_tells_long_names_apart(sqlite_ledger, width):
    for number, task in enumerate([PROVED, REFUTED] * 2):
        model = f"claude-sonnet-4-5-20250929-v{number // 2}"
        sqlite_ledger.store.append(session(f"s{number}", "2025-03-03", task, model=model))
    text = render(trends(sqlite_ledger.store, Question()), View(width=width, colour=False))
    assert max(map(len, text.splitlines())) <= width
    assert "-v0 " in text and "-v1 " in text


def test_the_command_gives_the_same_from_a_file_and_from_a_service(fidelity, tmp_path):
    assert "Nothing is recorded yet" in fidelity("trends").stdout
    with Service(fidelity, tmp_path / "service") as service:
        for name, day, task in (("a", "03", REFUTED), ("b", "11", UNPROVEN)):
            service.store().append(session(name, f"2025-03-{day}", task, series=new_id()))
        remote = service.client_environment("admin")
        for options in ((), ("--format", "csv"), ("--format", "json", "--since", "2025-03-04")):
            there = fidelity("trends", "--rebuild", *options, env=remote)
            assert (
                there.stdout
                == fidelity("trends", "--org", "acme", *options, env=service.own).stdout
            )
        text = fidelity("trends", env=remote).stdout
        table = service.client().get("/metrics?format=csv")
    assert table.headers["content-type"] == "text/csv; header=present; charset=utf-8"
    header, *records, end = table.text.split("\r\n")
    assert header.startswith("slice,name,basis") and end == ""
    assert {record.count(",") for record in records} == {header.count(",")}
    assert "Mean gap 72.0: 50.0 refuted, 22.0 unproven." in text
    assert "2025-03-10   44.0 =====|===========" in text
