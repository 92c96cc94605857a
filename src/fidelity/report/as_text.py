"""The report of a check, for a terminal."""

from fidelity.model.scorecard import Reading
from fidelity.report.outline import Outline, outline_of
from fidelity.report.page import HEADING, Page, basis_label, span, write_section
from fidelity.report.view import View


def render(reading: Reading, view: View) -> str:
    outline = outline_of(reading, everything=view.everything)
    page = Page(view)
    _opening(page, outline)
    for section in (*outline.pressing, *outline.background):
        write_section(page, section)
    if outline.scores:
        write_section(page, outline.scores)
        # A long report scrolls its opening away, so the last line says it again.
        page.gap()
        page.write(basis_label(outline.basis_grade), span(outline.headline, HEADING[outline.tone]))
    return page.finish()


def _opening(page: Page, outline: Outline) -> None:
    page.write("", "Fidelity check of ", span(outline.project, "bold"))
    page.write(basis_label(outline.basis_grade), span(outline.basis))
    page.gap()
    page.write("", span(outline.headline, HEADING[outline.tone]))
    for sentence in outline.tally:
        page.write("", sentence)
