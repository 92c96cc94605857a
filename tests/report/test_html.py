from collections import Counter
from html.parser import HTMLParser

from fidelity.report.as_html import render
from fidelity.report.view import View


class Page(HTMLParser):
    def __init__(self, reading):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(render(reading, View()))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


def test_every_task_is_listed_once_under_a_filter_for_its_finding(readings):
    card = readings.mixed()
    page = Page(card)
    findings = Counter(one.judgement.finding for one in card.deliverables)
    assert Counter(page.values("data-finding")) == findings
    assert set(page.values("id")) == {"all", *findings}


def test_the_page_loads_nothing_and_runs_nothing(readings):
    page = Page(readings.mixed())
    assert page.values("src") + page.values("href") == []
    assert "script" not in [tag for tag, _ in page.tags]
    assert "url(" not in page.text
    assert "@import" not in page.text


def test_markup_in_a_plan_shows_as_written(readings):
    words = '"></title></style><script>alert(1)</script> &amp; {{ 7 * 7 }}'
    page = Page(readings.saying(words))
    assert page.tags == Page(readings.saying("plain")).tags
    assert words in page.text


def test_a_code_span_is_escaped_too(readings):
    report = render(readings.saying("Add `<Cart/>`"), View())
    assert "Add <code>&lt;Cart/&gt;</code>" in report
