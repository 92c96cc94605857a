"""Test and coverage reports that were made elsewhere, such as by an earlier step in CI."""

from collections.abc import Sequence
from pathlib import Path

from fidelity.check.match.corpus import Corpus
from fidelity.check.proof.attribution import Attribution
from fidelity.check.proof.trials import Trials
from fidelity.evidence.collectors.suite_result import provenance_of
from fidelity.evidence.reports import Coverage, covered_functions, place_go_case, read_report
from fidelity.evidence.suites.base import Results
from fidelity.model.errors import ProjectError
from fidelity.model.evidence import Provenance


class HandedIn:
    def __init__(self, corpus: Corpus, files: Sequence[Path]) -> None:
        """Raises FidelityError for a report that cannot be read."""
        index = corpus.index
        reports = [read_report(file) for file in files]
        results = [report for report in reports if isinstance(report, Results)]
        coverages = [report for report in reports if isinstance(report, Coverage)]
        if not results:
            remedy = "Give the report of the tests as well: coverage does not say that they passed."
            raise ProjectError("this is only a coverage report", remedy, path=str(files[0]))
        whole = Results(
            cases=tuple(place_go_case(index, case) for one in results for case in one.cases),
            covered=covered_functions(index, coverages) if coverages else None,
            problems=tuple(problem for one in results for problem in one.problems),
        )
        self.trials = Trials(corpus, [whole])
        self.attribution = Attribution(self.trials)
        is_the_agents = Provenance.REPORTED in map(provenance_of, files)
        self.provenance = Provenance.REPORTED if is_the_agents else Provenance.OBSERVED
        self._root = index.root
        self._written = min(file.stat().st_mtime_ns for file in files)

    def predates(self, paths: Sequence[str]) -> bool:
        """A report does not say which code it is of, so only the files' times can."""
        try:
            return any((self._root / path).stat().st_mtime_ns > self._written for path in paths)
        except OSError:
            return True
