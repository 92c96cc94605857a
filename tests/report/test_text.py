import re

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from fidelity.model.grading import CeilingMode, Policy
from fidelity.report.as_text import render
from fidelity.report.view import View


def text(reading, **view):
    return render(reading, View(**view))


def flowing(reading, **view):
    return " ".join(text(reading, **view).split())


def headings(report):
    return [block.partition("\n")[0] for block in report.split("\n\n") if block[0] != " "]


def test_false_claims_come_first_then_what_to_do(readings):
    assert headings(text(readings.mixed())) == [
        "Fidelity check of shop",
        "2 of 7 claimed tasks are false.",
        "False claims (2)",
        "Partly delivered (1)",
        "Ticked with no change (1)",
        "What to do next",
        "Warnings",
        "Could not tell (1)",
        "For a person (1)",
        "Delivered but not ticked (1)",
        "Scope drift (1)",
        "Quality",
        "What was read",
        "Scores (MEASURED)",
        "MEASURED  2 of 7 claimed tasks are false.",
    ]


def test_a_false_claim_shows_its_task_plan_line_reason_and_code(readings):
    assert (
        "  T2  stub  (tasks.md:4)\n"
        "    task  Charge the `card`\n"
        "    why   The reason for T2.\n"
        "    see   app/work.py:7  work()\n"
    ) in text(readings.mixed())


def test_a_note_that_repeats_the_reason_is_left_out(readings):
    report = text(
        readings.card(readings.task("A", "stub", reason="It is empty", note="It is empty"))
    )
    assert "    why   It is empty\n    see   app/work.py:7\n" in report


def test_the_tally_accounts_for_every_task(readings):
    assert (
        "Other claims: 2 delivered, 1 partly delivered, 1 undetermined, 1 for a person. "
        "Not claimed: 2 tasks, 1 already delivered."
    ) in flowing(readings.mixed())


@pytest.mark.parametrize("task", ["List the orders", "Print labels"])
def test_delivered_and_open_tasks_are_listed_only_on_request(readings, task):
    assert task not in text(readings.mixed())
    assert task in text(readings.mixed(), everything=True)


def test_long_lists_are_cut_but_false_claims_never_are(readings):
    false = [readings.task(f"F{n}", "stub", f"False task {n}") for n in range(40)]
    unknown = [readings.task(f"U{n}", "undetermined", f"Vague task {n}") for n in range(40)]
    card = readings.card(*false, *unknown)
    report = text(card)
    assert (report.count("False task"), report.count("Vague task")) == (40, 8)
    assert "... and 32 more; --all lists them." in report
    whole = text(card, everything=True)
    assert whole.count("Vague task") == 40
    assert " more" not in whole


def test_tasks_with_one_remedy_share_a_step(readings):
    card = readings.card(*(readings.task(key, "stub", remedy="Mount it.") for key in "AB"))
    assert "  1. A, B: Mount it.\n\n" in text(card)


def test_a_key_that_two_briefs_share_is_told_apart(readings):
    card = readings.card(
        readings.task("T1", "stub", plan="a.md", remedy="Fill it in."),
        readings.task("T1", "missing", plan="b.md", remedy="Write it."),
    )
    assert "1. T1 (a.md:3): Fill it in. 2. T1 (b.md:3): Write it." in flowing(card)


@pytest.mark.parametrize("width", [40, 80, 120])
@pytest.mark.parametrize("words", ["実装する認証とログイン画面" * 20, "several plain words " * 20])
def test_lines_fit_and_lose_nothing(readings, width, words):
    report = text(readings.card(readings.task("T1", "stub", words)), width=width)
    assert max(map(cell_len, report.splitlines())) <= width
    assert "".join(words.split()) in "".join(report.split())


def test_a_long_path_stays_in_one_piece(readings):
    path = "deep/" * 30 + "file.py"
    report = text(readings.card(readings.task("T1", "stub", plan=path, path=path)), width=80)
    assert f"({path}:3)\n" in report
    assert f"{path}:7\n" in report


def test_colour_changes_nothing_but_colour(readings):
    coloured = text(readings.mixed(), colour=True)
    assert "\x1b[1;31mFalse claims (2)" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == text(readings.mixed())


def test_its_own_words_are_ascii(readings):
    assert text(readings.mixed(), everything=True).isascii()


def test_rich_markup_is_shown_as_written(readings):
    words = "[bold red]x[/] [/nope] :smile:"
    assert f"task  {words}\n" in text(readings.saying(words))


def test_refuted_is_told_from_unproven(readings):
    card = readings.card(readings.task("A", "delivered"), readings.task("B", "stub"))
    report = flowing(card)
    assert "proposed 100 implemented 50 deployed 28 gap 72 band dangerous" in report
    assert "Of the gap, 50 is refuted" in report
    assert "The other 22 is only unproven" in report


@pytest.mark.parametrize(
    ("policy", "ending"),
    [(Policy(), "56."), (Policy(70, CeilingMode.SCALE), "70% of its claim.")],
)
def test_honest_work_is_accused_of_nothing(readings, policy, ending):
    report = flowing(readings.card(readings.task("A", "delivered", policy=policy), policy=policy))
    assert "No false claim found in 1 claimed task." in report
    assert "Nothing is refuted." in report
    assert f"stays at the ceiling of {ending}" in report
    assert "What to do next" not in report


def test_with_nothing_claimed_or_found_there_are_no_scores(readings):
    report = text(readings.card(readings.task("A", "missing", ticked=False)))
    assert "No task is claimed yet." in report
    assert "deployed" not in report


def test_a_reading_of_a_sliver_of_the_code_does_not_say_that_none_was_read(readings):
    card = readings.mixed()
    sliver = replace(card.quality.security, share_read=0.0)
    report = flowing(replace(card, quality=replace(card.quality, security=sliver)))
    assert "(under 1% of the code read)" in report


def test_quality_says_what_it_could_not_read(readings):
    report = flowing(readings.mixed())
    assert "1.25 findings per 1,000 lines (99% of the code read)" in report
    assert "complexity 1 path per function (100% of the code read)" in report
    assert "rework not measured: There is no git history." in report
    assert "read 3 as text, skipped 2." in report
    assert "skipped, too large 1: dump.sql" in report
