"""Runs one folder's Python tests in the project's own interpreter."""

import codecs
import json
import marshal
import os
import posixpath
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from fidelity.code.facts import CALLABLE, Kind
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence import scratch
from fidelity.evidence.causes import last_words, outside_cause
from fidelity.evidence.environment import environment_for
from fidelity.evidence.suites.base import Case, Problem, Results, Workshop
from fidelity.evidence.suites.python.blanking import blanked as without_bodies
from fidelity.evidence.suites.python.journal import Journal
from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.system.process import Finished, Process

_PROBE = Path(__file__).with_name("probe")
_POLL_SECONDS = 0.1
_RESTARTS = 3
_OLDEST_MARSHAL = 2
_NO_TEST_COLLECTED = 5
_RUN_THEM = "Run the tests yourself to see why."


class PythonSuite:
    runner = "Python tests"
    language = "python"

    def __init__(self, folder: str, files: Sequence[str], every_folder: Sequence[str]) -> None:
        self.folder = folder
        self._files = files
        inside = f"{folder}/" if folder else ""
        self._nested = [one for one in every_folder if one != folder and one.startswith(inside)]

    def run(self, workshop: Workshop, files: Sequence[str] = ()) -> Results:
        chosen = [self._from_folder(path) for path in files if path in self._files]
        return self._run(workshop, workshop.index.root.resolve(), chosen, [], ["--maxfail=0"])

    def rerun(
        self,
        workshop: Workshop,
        copy: Callable[[], Path],
        cases: Sequence[Case],
        blanked: Collection[Ref],
    ) -> Results:
        index, root = workshop.index, copy()
        contents = {
            path: without_bodies(
                (root / path).read_bytes().removeprefix(codecs.BOM_UTF8),
                [index.symbol(ref) for ref in blanked if ref.path == path],
            )
            for path in {ref.path for ref in blanked}
        }
        only = [case.id for case in cases]
        files = sorted({name.partition("::")[0] for name in only})
        with scratch.changed(root, contents):
            return self._run(
                workshop, root.resolve(), files, only, [f"--maxfail={bool(blanked):d}"]
            )

    def _run(
        self, workshop: Workshop, root: Path, files: list[str], only: list[str], options: list[str]
    ) -> Results:
        """A test that hangs or kills its process is left out, and the rest are started again."""
        folder = Path(tempfile.mkdtemp(dir=workshop.scratch))
        functions = _write_plan(workshop, root, folder)
        journal, lost = Journal(folder / "journal"), dict[str, Problem]()
        options += ["--continue-on-collection-errors", "--tb=short", "-q"]
        options += ["-o", f"cache_dir={folder / 'cache'}"]
        options += [f"--ignore={self._from_folder(nested)}" for nested in self._nested]
        orders = {"files": [f"./{file}" if file[0] in "-@" else file for file in files]}
        orders |= {"all_files": list(map(self._from_folder, self._files))}
        deadline = time.monotonic() + workshop.seconds
        for _ in range(_RESTARTS + 1):
            orders |= {"only": only, "options": options, "skip": [*journal.ended, *lost]}
            (folder / "orders.json").write_text(json.dumps(orders))
            finished = self._launch(workshop, root, folder, journal, deadline)
            how = "did not end in time" if finished.status is None else "ended its process"
            stuck, journal.running = journal.running, {}
            lost |= {name: Problem(f"the test {name} {how}", "Mend or skip it.") for name in stuck}
            if not stuck or only or time.monotonic() > deadline:
                break
        problems = (*lost.values(), *self._problems(workshop.index, journal, finished))
        names = set(os.fsdecode((folder / "loaded").read_bytes()).split("\0")[:-1])
        loaded = frozenset(os.path.relpath(name, root) for name in names)
        return Results(cases=journal.cases(root, functions), loaded=loaded, problems=problems)

    def _launch(
        self, workshop: Workshop, root: Path, folder: Path, journal: Journal, deadline: float
    ) -> Finished:
        environment = environment_for(workshop.index.root, self.folder)
        found = (shutil.which(name, path=environment["PATH"]) for name in ("python", "python3"))
        if not (python := next(filter(None, found), None)):
            raise CannotRunError("there is no Python", "Make a .venv, or put python on PATH.")
        inherited = environment.get("PYTHONPATH", "")
        environment |= {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(_PROBE), inherited])),
            "_FIDELITY_PLAN": str(folder / "plan"),
            "_FIDELITY_FLAGS": str(folder / "flags"),
        }
        with Process([python, "-m", "fidelity_launch"], root / self.folder, environment) as process:
            stalled = time.monotonic() + limits.ONE_TEST_SECONDS
            while (status := process.wait(_POLL_SECONDS)) is None:
                if journal.catch_up() or not journal.running:
                    stalled = time.monotonic() + limits.ONE_TEST_SECONDS
                    workshop.progress(len(journal.ended))
                if time.monotonic() > min(stalled, deadline):
                    break
            journal.catch_up()
        return Finished(status, process.output)

    def _problems(self, index: CodeIndex, journal: Journal, end: Finished) -> Iterator[Problem]:
        for name, event in journal.unloadable.items():
            yield _explained(f"{name} could not be loaded", event.message)
        symbols = (symbol for path in self._files for symbol in index.files[path].symbols)
        if journal.runner == "unittest" and any(
            s.test and s.kind is Kind.FUNCTION for s in symbols
        ):
            remedy = "Install it in the project's environment; for Django, pytest-django too."
            yield Problem("pytest is not installed, and some tests need it", remedy)
        if end.status is None:
            yield Problem("the tests were stopped before they ended", "Raise `tests.timeout`.")
        elif end.status not in (0, _NO_TEST_COLLECTED) and not journal.ended | journal.unloadable:
            yield _explained("the tests could not be started", end.output)

    def _from_folder(self, path: str) -> str:
        return posixpath.relpath(path, self.folder or ".")


def _explained(what: str, output: str) -> Problem:
    if cause := outside_cause(output):
        return Problem(f"{what}: {cause.problem}", cause.remedy)
    unmarked = re.sub(r"(?m)^E +", "", output)  # pytest's margin beside an exception.
    return Problem(f"{what}: {last_words(unmarked)}", _RUN_THEM)


def _write_plan(workshop: Workshop, root: Path, folder: Path) -> list[Ref]:
    """Gives each of the product's functions a slot, and returns them in that order."""
    index = workshop.index
    functions: list[Ref] = []
    files, original = {}, index.root.resolve()
    for path, facts in index.files.items():
        if facts.language != "python" or facts.test:
            continue
        slots = {}
        source = index.listing.source(path) if any(s.decorators for s in facts.symbols) else None
        for ref, symbol in index.symbols(path):
            if symbol.kind in CALLABLE and symbol.name:
                first = symbol.line
                if source and symbol.decorators:
                    first = source.count(b"\n", 0, symbol.start_byte) + 1
                slots[first] = slots[symbol.line] = len(functions)
                functions.append(ref)
        # An editable install leads from a copy back to the original, which must not be run.
        files[str(original / path)] = files[str(root / path)] = (str(root / path), slots)
    cache = workshop.cache / "python" if root == original else workshop.scratch / "python"
    cache.mkdir(parents=True, exist_ok=True)
    (folder / "plan").write_bytes(marshal.dumps((files, str(cache)), _OLDEST_MARSHAL))
    (folder / "loaded").touch()
    (folder / "flags").write_bytes(bytes(len(functions) + 1))
    return functions
