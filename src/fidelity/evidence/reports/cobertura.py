"""Cobertura XML, which coverage.py, Istanbul, gcovr and Coverlet also write."""

from xml.etree.ElementTree import Element

from fidelity.evidence.reports.coverage import Coverage, FileCoverage, FunctionRecord
from fidelity.evidence.reports.refusal import malformed


def read(root: Element) -> Coverage:
    sources = ((source.text or "").strip() for source in root.iterfind("sources/source"))
    try:
        files = tuple(map(_file, root.iter("class")))
    except KeyError as error:
        raise malformed(f"an element of the Cobertura report lacks {error}") from error
    except ValueError as error:
        raise malformed("a line or count of the Cobertura report is not a number") from error
    return Coverage(files=files, sources=tuple(filter(None, sources)))


def _file(element: Element) -> FileCoverage:
    functions = []
    for method in element.iterfind("methods/method"):
        if lines := _lines(method):
            ran = any(hit for _, hit in lines)
            functions.append(FunctionRecord(method.get("name", ""), min(lines)[0], ran))
    return FileCoverage(
        path=element.attrib["filename"],
        lines=frozenset(number for number, hit in _lines(element) if hit),
        functions=tuple(functions),
    )


def _lines(holder: Element) -> list[tuple[int, bool]]:
    lines = holder.iterfind("lines/line")
    return [(int(line.attrib["number"]), float(line.attrib["hits"]) > 0) for line in lines]
