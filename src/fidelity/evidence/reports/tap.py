"""TAP as test cases, with what node:test, node-tap, tape and Vitest put in their YAML blocks."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import yaml

from fidelity.evidence.reports.failures import (
    MOCHA_HOOK,
    NODE_HOOK_FAILURES,
    SCRIPT_NAME,
    line_reached,
    message_of,
    outside_tests,
)
from fidelity.evidence.reports.refusal import WRITE_AGAIN, malformed, whole_number
from fidelity.evidence.reports.tap_stream import Level, Point, Stream
from fidelity.evidence.suites.base import Case, Problem, Results, Status
from fidelity.model.counting import counted

_LOCATION = re.compile(r"(?:[^(]*\()?(.+?):(\d{1,9}):\d+\)?")
_NODE_SUITE = re.compile(r"^type: '?suite\b", re.MULTILINE)
_YAML_CHARACTERS = 100_000


class _Above(NamedTuple):
    titles: tuple[str, ...] = ()
    path: str = ""
    excused: bool = False


def read(text: str) -> Results:
    stream = Stream(text)
    if not stream.top.plans and stream.bail_out is None:
        raise malformed("the TAP has no plan (1..N), so it may be cut short")
    found = list(_read_level(stream.top, _Above()))
    found += _read_level(Level(stream.unfinished), _Above())
    if stream.bail_out is not None:
        found.append(outside_tests("the tests bailed out", stream.bail_out))
    elif stream.unfinished:
        found.append(Problem("a subtest never ended", WRITE_AGAIN))
    return Results(
        cases=tuple(item for item in found if isinstance(item, Case)),
        problems=tuple(item for item in found if isinstance(item, Problem)),
    )


def _read_level(level: Level, above: _Above) -> Iterator[Case | Problem]:
    for place, point in enumerate(level.points, 1):
        yield from _read_point(point, point.description or f"test {point.number or place}", above)
    if not level.plans:
        return
    # node:test gives some numbers twice, so that alone is let by.
    numbers = {point.number for point in level.points if point.number is not None}
    planned, ran = sum(map(len, level.plans)), len(level.points)
    whose = " ".join(above.titles) or "the run"
    if planned != ran:
        yield Problem(f"{whose} planned {counted(planned, 'test')} and reported {ran}", WRITE_AGAIN)
    elif numbers.difference(*level.plans):
        yield Problem(f"{whose} reported a test that is outside its plan", WRITE_AGAIN)


def _read_point(point: Point, title: str, above: _Above) -> Iterator[Case | Problem]:
    # Vitest's flat form has the file and the suites in each description.
    file, flat, rest = title.partition(" > ")
    if flat and SCRIPT_NAME.fullmatch(file):
        title, above = rest.replace(" > ", " "), above._replace(path=file)
    is_file = SCRIPT_NAME.fullmatch(title) is not None
    own = _Above(
        above.titles if is_file and point.subtest else (*above.titles, title),
        title if is_file else above.path,
        above.excused or point.excused,
    )
    inside = list(_read_level(point.subtest, own)) if point.subtest else []
    yield from inside
    statuses = {item.status for item in inside if isinstance(item, Case)}
    is_suite = _NODE_SUITE.search(point.yaml) is not None
    if point.ok or own.excused:
        if not statuses and not is_suite:
            # A subtest with no points in it tested nothing.
            status = Status.SKIPPED if own.excused or point.subtest else Status.PASSED
            yield Case(name=" ".join(own.titles) or title, status=status, path=own.path)
        return
    notes = _notes(point)
    if Status.FAILED in statuses or notes.get("failureType") == "subtestsFailed":
        return
    if is_suite or is_file or MOCHA_HOOK.search(title):
        # node:test passes on what a file printed as comments, before the file's point.
        printed = point.comments_before if "exitCode" in notes else []
        said = "\n".join([*printed, _said(point, notes)])
        yield outside_tests(f"{title} failed outside any test", said)
    else:
        yield _failure(point, notes, own)


def _failure(point: Point, notes: Mapping[str, object], own: _Above) -> Case:
    path, line = _place(notes)
    path = path or own.path
    return Case(
        name=" ".join(own.titles),
        status=Status.BROKEN if notes.get("failureType") in NODE_HOOK_FAILURES else Status.FAILED,
        path=path,
        line=line,
        message=message_of(_said(point, notes)),
        failed_at=line_reached(_text(notes, "stack"), path),
    )


def _notes(point: Point) -> Mapping[str, object]:
    """BaseLoader builds only strings, lists and mappings. Many producers' YAML is not valid."""
    try:
        notes = yaml.load(point.yaml[:_YAML_CHARACTERS], yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return notes if isinstance(notes, dict) else {}


def _text(notes: object, key: str) -> str:
    value = notes.get(key) if isinstance(notes, dict) else None
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _said(point: Point, notes: Mapping[str, object]) -> str:
    for holder in (notes, notes.get("error")):
        if error := _text(holder, "error") or _text(holder, "message"):
            return ": ".join(filter(None, (_text(holder, "name"), error)))
    return point.yaml.removeprefix("---") or "\n".join(point.comments_after)


def _place(notes: Mapping[str, object]) -> tuple[str, int]:
    if found := _LOCATION.fullmatch(_text(notes, "location") or _text(notes, "at")):
        return found[1], int(found[2])
    at = notes.get("at")
    line = whole_number(_text(at, "lineNumber") or _text(at, "line"))
    return _text(at, "fileName") or _text(at, "file"), line or 0
