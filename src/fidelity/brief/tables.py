"""Reads a table row as a task, by what its columns are called."""

import re

from fidelity.brief.entries import Entry
from fidelity.brief.outline import Node
from fidelity.brief.task_line import read_line, status_in
from fidelity.model.brief import Mark

_ID = re.compile(r"(?:task |req\w* )?(?:id|#|no\.?|key)|编号|序号|番号")
_STATUS = re.compile(r"status|state|done\??|completed?\??|estado|[✓✔✅]|状[态態]|完成|상태|статус")
_SUBJECT = re.compile(
    r"(?:task|feature|deliverable|requirement|item|story|title|name|description|summary)"
    r"(?: name| title| description)?|tarea|aufgabe|задача|任[务務](?:名称|描述)?|功能|需求|描述"
    r"|タスク|内容|機能|작업"
)
_DETAIL = re.compile(r"(?:file|path|location|detail|acceptance).*|文件|ファイル")


def row_entry(row: Node, context: tuple[str, ...]) -> Entry | None:
    """None for a row that states no task. The mark is NONE where the table has no status."""
    subjects = [read_line(cell) for cell in _cells(row, _SUBJECT) if cell]
    # A column of counts, as in a summary of progress, describes nothing.
    described = [part for part in subjects if re.search(r"[^\W\d]", part.description)]
    if not described:
        return None
    ids = [cell.strip("`") for cell in _cells(row, _ID) if re.fullmatch(r"`?[\w.-]+`?", cell)]
    marks = [status_in(cell) or Mark.OPEN for cell in _cells(row, _STATUS)]
    boxes = [read_line(cell).box for cell in row.cells.values()]
    return Entry(
        description=described[0].description,
        line=row.line,
        key=next(filter(None, (*ids, *(part.key for part in subjects))), ""),
        mark=next(filter(None, (*marks, *boxes)), Mark.NONE),
        details=(
            *(part.description for part in described[1:]),
            *filter(None, _cells(row, _DETAIL)),
        ),
        context=context,
    )


def _cells(row: Node, heading: re.Pattern[str]) -> list[str]:
    return [cell for column, cell in row.cells.items() if heading.fullmatch(column)]
