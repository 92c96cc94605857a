"""Runs one package's tests under one runner."""

import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.causes import last_words, outside_cause
from fidelity.evidence.suites.base import Case, Problem, Results, Status, Workshop
from fidelity.evidence.suites.javascript.journal import Ended, Journal
from fidelity.evidence.suites.javascript.launch import SUPPORTED, Launch
from fidelity.evidence.suites.javascript.mirror import mirrored
from fidelity.evidence.suites.javascript.results import SEE_FOR_YOURSELF, Reader, file_and_titles
from fidelity.evidence.suites.javascript.scripts import NODE, Command
from fidelity.model.counting import agreeing
from fidelity.model.errors import CannotRunError
from fidelity.system.process import Finished, Process

_POLL_SECONDS = 0.1
_REPORT = "Run them in CI with coverage, and pass `--report FILE --report COVERAGE`."


@dataclass(frozen=True)
class JavaScriptSuite:
    index: CodeIndex
    folder: str
    command: Command
    files: tuple[str, ...]
    foreign: frozenset[str]
    """The test files of other suites, which this one's runner may come upon."""

    @property
    def runner(self) -> str:
        return self.command.runner

    @property
    def language(self) -> str:
        return "javascript"

    def run(self, workshop: Workshop, files: Sequence[str] = ()) -> Results:
        own = set(files) - self.foreign
        # Whether any other file holds tests is for the runner to say.
        return self._run(workshop, sorted(own) if own <= set(self.files) else (), (), ())

    def rerun(
        self,
        workshop: Workshop,
        copy: Callable[[], Path],
        cases: Sequence[Case],
        blanked: Collection[Ref],
    ) -> Results:
        """The mirror stands in for `copy`: runners' caches know its path, and it has the probes."""
        files = sorted({file_and_titles(case)[0] for case in cases})
        return self._run(workshop, files, cases, blanked) if cases else Results()

    def _run(
        self,
        workshop: Workshop,
        files: Sequence[str],
        only: Sequence[Case],
        blanked: Collection[Ref],
    ) -> Results:
        self._check_runnable()
        deadline, wanted = time.monotonic() + workshop.seconds, {case.id for case in only}
        with (
            mirrored(self.index, workshop.cache, blanked) as mirror,
            tempfile.TemporaryDirectory(dir=workshop.scratch.absolute()) as scratch,
        ):
            journal = Journal(Path(scratch, "journal.jsonl"))
            reader = Reader(self.index, mirror, self.foreign)

            def cases() -> list[Case]:
                return [case for case in reader.cases(journal) if not only or case.id in wanted]

            def is_settled() -> bool:
                if not blanked or not any(map(_has_failed, journal.ended.values())):
                    return False
                return any(map(_has_failed, cases()))

            launch = Launch(
                command=self.command,
                mirror=mirror,
                folder=self.folder,
                journal=journal.path,
                cache=workshop.cache.resolve(),
                own_files=self.files,
                files=files,
                titles=[file_and_titles(case)[1] for case in only],
            )
            status, output = _follow(launch, journal, deadline, workshop.progress, is_settled)
            problems = list(dict.fromkeys(reader.problems(journal)))
            if status is None and not is_settled():
                seconds = agreeing(workshop.seconds, "second", "seconds")
                cause = f"{self._name} had not finished after {workshop.seconds:g} {seconds}"
                problems.append(Problem(cause, "Allow more time, or fix the test that hangs."))
            elif status is not None and journal.ended and not journal.is_finished:
                cause = f"{self._name} stopped early: {last_words(reader.shown(output))}"
                problems.append(Problem(cause, SEE_FOR_YOURSELF))
            elif not journal.ended or (status and not _any_went_wrong(journal)):
                self._explain(journal, reader.shown(output), problems)
            return Results(cases=tuple(cases()), problems=tuple(problems))

    def _explain(self, journal: Journal, output: str, problems: list[Problem]) -> None:
        """For a run that had no test, or that failed though no test did."""
        if not journal.mishaps:
            outside = outside_cause(output)
            cause = f"{self._name} {'failed' if journal.ended else 'ran no test'}"
            said = last_words(outside.problem if outside else output)
            remedy = outside.remedy if outside else SEE_FOR_YOURSELF
            problems.append(Problem(f"{cause}: {said}", remedy))
        lacks = all(outside_cause(mishap.message) for mishap in journal.mishaps)
        if not journal.ended and problems and lacks:
            raise CannotRunError(problems[0].cause, problems[0].remedy)

    def _check_runnable(self) -> None:
        if self.runner not in SUPPORTED:
            raise CannotRunError(f"tests under {self._name} cannot be run by Fidelity", _REPORT)
        program, start = self.command.program, self.index.root.resolve() / self.folder
        places = [start, *start.parents]
        if self.runner == NODE or any((p / "node_modules" / program).is_dir() for p in places):
            return
        if any((place / ".pnp.cjs").exists() for place in places):
            raise CannotRunError(f"{self._name} is installed by Yarn Plug'n'Play", _REPORT)
        remedy = f"Install the dependencies of {Path(self.folder, 'package.json')}, and run again."
        raise CannotRunError(f"{program} is not installed", remedy)

    @property
    def _name(self) -> str:
        return f"{self.runner} in {self.folder}" if self.folder else self.runner


def _follow(
    launch: Launch,
    journal: Journal,
    deadline: float,
    progress: Callable[[int], None],
    is_settled: Callable[[], bool],
) -> Finished:
    command, environment = launch.prepare()
    status = None
    with Process(command, launch.mirror / launch.folder, environment) as process:
        while status is None and time.monotonic() < deadline and not is_settled():
            status = process.wait(_POLL_SECONDS)
            # Not read again once it is stopped: the tests that this cancels did not fail.
            journal.catch_up()
            progress(len(journal.ended))
    return Finished(status, process.output)


def _has_failed(test: Case | Ended) -> bool:
    return test.status is Status.FAILED


def _any_went_wrong(journal: Journal) -> bool:
    return any(test.status in (Status.FAILED, Status.BROKEN) for test in journal.ended.values())
