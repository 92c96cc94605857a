"""Turns what a Rust test program reported into cases, placed at the index's test symbols."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from fidelity.code.index import CodeIndex
from fidelity.evidence.reports.failures import line_reached, message_of
from fidelity.evidence.suites.base import Case, Status
from fidelity.evidence.suites.libtest import Harness

_DOCTEST = re.compile(r"(.+?) - (?:.* )?\(line (\d+)\)")
_NOT_COMPILED = "Couldn't compile the test."


class Places:
    def __init__(self, index: CodeIndex, folder: str) -> None:
        self._index, self._folder = index, folder
        self._tests: dict[str, list[tuple[str, int, list[str]]]] = defaultdict(list)
        for path, facts in index.files.items():
            for symbol in facts.symbols if facts.language == "rust" else ():
                if symbol.test:
                    holder = facts.symbols[symbol.parent].name
                    self._tests[symbol.name].append((path, symbol.line, [holder] if holder else []))

    def cases(self, harness: Harness, crate_root: str) -> Iterator[Case]:
        for name, status in harness.statuses.items():
            said = "\n".join(harness.output.get(name, ()))
            path, line = self._place(name, crate_root) if harness.program else self._doctest(name)
            if status is Status.FAILED and not harness.program and _NOT_COMPILED in said:
                status = Status.BROKEN
            elif status is Status.PASSED and name in harness.only_compiled:
                status = Status.SKIPPED
            yield Case(
                name=name.replace("::", " "),
                status=status,
                id=name,
                path=path,
                line=line,
                message=message_of(said),
                failed_at=line_reached(said, path) if harness.program else 0,
            )

    def _doctest(self, name: str) -> tuple[str, int]:
        found = _DOCTEST.fullmatch(name)
        path = posixpath.normpath(posixpath.join(self._folder, found[1])) if found else ""
        return (path, int(found[2])) if found and path in self._index.files else ("", 0)

    def _place(self, name: str, crate_root: str) -> tuple[str, int]:
        """Follows the test's modules to its file, by the rule that `mod` uses."""
        parts, path, inline = name.split("::"), crate_root, 0
        folder = posixpath.dirname(crate_root)
        for depth, module in enumerate(parts[:-1], 1):
            folder = posixpath.join(folder, module.removeprefix("r#"))
            files = (f"{folder}.rs", f"{folder}/mod.rs")
            if file := next((file for file in files if file in self._index.files), None):
                path, inline = file, depth
        # rstest and test-case make a module of the function, with a test for each case.
        for end in range(len(parts), inline, -1):
            namesakes = self._tests.get(parts[end - 1].removeprefix("r#"), ())
            here = [(line, holder) for file, line, holder in namesakes if file == path]
            if len(here) > 1:
                here = [
                    (line, holder) for line, holder in here if holder == parts[inline : end - 1]
                ]
            if len(here) == 1:
                return path, here[0][0]
        return (path if path in self._index.files else ""), 0
