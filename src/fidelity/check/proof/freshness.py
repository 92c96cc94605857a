"""Hashes of what evidence depends on. Evidence is fresh while its hash is what it was."""

import hashlib
import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property

from fidelity.code.facts import MODULE, Kind
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.code.roles import Role, is_test_path
from fidelity.model import limits
from fidelity.model.app import App
from fidelity.model.evidence import NOT_RUNTIME, Evidence, Purpose

_LEFT_BY_A_RUN = re.compile(
    r"\.(?:log|out|pid|tmp|lcov|tap|tsbuildinfo)$|(?:^|/)(?:\.coverage[^/]*|lcov\.info)$"
    r"|(?:^|/)(?:coverage|htmlcov|test-results|playwright-report)/|(?:junit|coverage)[^/]*\.xml$"
)


def is_output(path: str) -> bool:
    return _LEFT_BY_A_RUN.search(path) is not None


class Freshness:
    """Make it before anything runs, since a run may change files."""

    def __init__(self, index: CodeIndex, briefs: Collection[str], app: App | None) -> None:
        self._index = index
        self._app = repr(app)
        self._all = {path: one for path, one in index.digests.items() if path not in briefs}
        roles = index.listing.roles
        self.inputs = {
            path: digest
            for path, digest in self._all.items()
            if roles[path] is not Role.DOC and (path in index.files or not is_output(path))
        }
        self._constants = cache(self._constants_behind)

    def holds(self, evidence: Evidence) -> bool:
        if evidence.purpose is Purpose.TESTS:
            return evidence.code == self.of_tests(evidence.files)
        age = datetime.now(UTC) - datetime.fromisoformat(evidence.collected)
        is_recent = age < timedelta(hours=limits.EVIDENCE_HOURS)
        return is_recent and evidence.code == self.of_check(evidence.type)

    def of_check(self, kind: str) -> str:
        """Which code a running product uses cannot be seen from outside, so all of it counts."""
        return self._everything if kind in NOT_RUNTIME else self._product

    def of_tests(self, files: Iterable[str]) -> str:
        """`files` hold the code that the tests ran."""
        own = {one for path in files for one in (path, *self._constants(path))}
        return _hash([self.setting, *(f"{self._all.get(path)} {path}" for path in sorted(own))])

    @cached_property
    def setting(self) -> str:
        """All that any test may depend on unseen: the tests themselves, settings and data."""
        files = self._index.files
        return _hash(
            f"{digest} {path}"
            for path, digest in self.inputs.items()
            if path not in files or files[path].test or is_test_path(path) or _is_set_up(path)
        )

    @cached_property
    def _product(self) -> str:
        return _hash([self._app, *(f"{digest} {path}" for path, digest in self.inputs.items())])

    @cached_property
    def _everything(self) -> str:
        return _hash(f"{digest} {path}" for path, digest in self._all.items())

    def _constants_behind(self, path: str) -> frozenset[str]:
        """Files that shaped this one's values and classes as it was loaded, before any test ran."""
        index = self._index
        if path not in index.files:
            return frozenset()
        links, files, pending = index.links, set(), list[Ref]()
        for ref, symbol in index.symbols(path):
            at_load = symbol.kind not in (Kind.FUNCTION, Kind.METHOD) or bool(symbol.decorators)
            for target in links.resolve_all(ref):
                if at_load or index.symbol(target).kind not in (Kind.FUNCTION, Kind.METHOD):
                    pending.append(target)
        seen = set()
        while pending:
            if (ref := pending.pop()) not in seen:
                seen.add(ref)
                files.add(ref.path)
                fields = [c for c in links.children(ref) if index.symbol(c).kind is Kind.VARIABLE]
                pending += links.resolve_all(ref) + ([] if ref.number == MODULE else fields)
        return frozenset(files)


def _is_set_up(path: str) -> bool:
    """Code that a runner loads by itself."""
    return (
        re.search(r"(?i)(?:config|settings|setup)[^/]*(?:/[^/]*)?$|migrations/", path) is not None
    )


def _hash(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()
