"""Readings as text, JSON, Markdown, HTML and SARIF. Rendering does no I/O but read its template."""

from enum import StrEnum


class Format(StrEnum):
    """Each is a module of this package, named `as_<format>`, with a `render` function."""

    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    SARIF = "sarif"
