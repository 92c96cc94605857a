"""pytest and unittest. `probe/` is what runs inside the project's own Python."""

import posixpath
from collections import defaultdict

from fidelity.code.index import CodeIndex
from fidelity.code.roles import folders_above, is_test_path
from fidelity.evidence.suites.base import Suite
from fidelity.evidence.suites.python.suite import PythonSuite

_MARKS_A_PROJECT = frozenset(
    "pyproject.toml setup.py setup.cfg requirements.txt Pipfile pytest.ini manage.py".split()
)


def find(index: CodeIndex) -> list[Suite]:
    marks = [path for path in index.listing.roles if posixpath.basename(path) in _MARKS_A_PROJECT]
    folders = {posixpath.dirname(path) for path in marks if not is_test_path(path)}
    files: dict[str, list[str]] = defaultdict(list)
    for path, facts in index.files.items():
        if facts.language == "python" and any(symbol.test for symbol in facts.symbols):
            above = (folder for folder in folders_above(path) if folder in folders)
            files[next(above, "")].append(path)
    return [PythonSuite(folder, own, list(files)) for folder, own in sorted(files.items())]
