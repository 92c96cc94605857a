import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fidelity.model import limits
from fidelity.report.as_markdown import render
from fidelity.report.view import View

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def tokens(reading):
    for block in PARSER.parse(render(reading, View(everything=True))):
        yield from block.children or [block]


def structure(reading):
    return [token.type for token in tokens(reading) if token.type not in ("text", "code_inline")]


def test_false_claims_are_in_the_open_and_the_rest_is_folded(readings):
    in_the_open, _, folded = render(readings.mixed(), View()).partition("<details>")
    assert in_the_open.startswith("## Fidelity: 2 of 7 claimed tasks are false.\n")
    assert (
        "- `T2` **stub**: Charge the `card` (`tasks.md:4`)\n"
        "  - The reason for T2.\n"
        "  - `app/work.py:7` work()\n"
    ) in in_the_open
    assert "Make it fast" in folded
    assert "| 100 | 50 | 36.33 | 63.67 | dangerous |" in folded


@pytest.mark.parametrize(
    "words",
    [
        "</details><img src=x> &amp; <!--",
        "[link](x) ![image](y) __init__ *a* ~~b~~ a|b c\\",
        "# Title",
        "1. first",
        "---",
        "> quote",
        "``` fence",
    ],
)
def test_markup_in_a_plan_shows_as_written(readings, words):
    assert structure(readings.saying(words)) == structure(readings.saying("plain"))
    assert words in [token.content for token in tokens(readings.saying(words))]


@given(st.text("ab1 .)-+=#*_`[]<>&|~!\\@:$\n", min_size=1, max_size=25).filter(str.strip))
def test_no_text_changes_the_structure(readings, words):
    assert structure(readings.saying(words)) == structure(readings.saying("plain"))


@pytest.mark.parametrize("word", ["@someone", "#12", "GH-7", "https://example.com", ":x:", "$a$"])
def test_what_github_would_act_on_is_kept_in_code_spans(readings, word):
    found = tokens(readings.saying(f"Ask `now`{word} please"))
    assert {token.type for token in found if word in token.content} == {"code_inline"}


def test_a_huge_report_still_fits_a_comment_and_says_what_it_left_out(readings):
    card = readings.card(*(readings.task(f"T{n}", "stub", "Long task " * 30) for n in range(300)))
    report = render(card, View())
    shown = report.count("**stub**")
    assert len(report) <= limits.REPORT_COMMENT_CHARACTERS
    assert shown > 100
    assert f"... and {300 - shown} more; --all lists them." in report
    assert render(card, View(everything=True)).count("**stub**") == 300
