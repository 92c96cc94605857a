"""How a report is to be laid out. Nothing here changes what it says."""

from msgspec import Struct


class View(Struct, frozen=True, kw_only=True):
    everything: bool = False
    """Text and Markdown: list delivered tasks too, and cut nothing short."""
    width: int = 100
    colour: bool = False
    one_line: bool = False
    """JSON and SARIF: no line breaks, so that reports can follow one another."""
    folder_in_repository: str = ""
    """SARIF: the project's folder from the repository's root, ending in a slash."""
    plans_in_project: frozenset[str] = frozenset()
    """SARIF: those sources of tasks that are files in the project, and so can carry an alert."""
