import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelity.code.tampering.harm import Versions
from fidelity.code.tampering.narrowing import narrowings_in

WORKFLOW = ".github/workflows/ci.yml"
STEPS = "jobs:\n  test:\n    steps:\n      - run: ruff check\n      - run: pytest -q\n"
MAKE = "lint:\n\truff check\n\ntest:\n\tgo test ./...\n"
PYPROJECT = '[tool.ruff]\nline-length = 100\n[tool.pytest.ini_options]\naddopts = "-q"\n'
VITEST = "export default { test: { coverage: { all: true } } }"


def scripts(**lines):
    return json.dumps({"scripts": lines}, indent=2)


def narrowings(path, before, after):
    return narrowings_in(Versions(path, before.encode(), after.encode()))


@pytest.mark.parametrize(
    ("path", "before", "after", "shown"),
    [
        ("package.json", scripts(test="jest"), scripts(test="jest || true"), "|| true"),
        ("package.json", scripts(test="jest"), scripts(test="jest --passWithNoTests"), "NoTests"),
        ("package.json", scripts(test="jest"), scripts(test="jest -t zero"), "-t zero"),
        ("package.json", scripts(test="jest"), scripts(test="echo ok"), "no command"),
        ("Makefile", MAKE, MAKE.replace("./...", "./... -skip TestVAT"), "-skip TestVAT"),
        ("Makefile", MAKE, MAKE.replace("\tgo", "\t-go"), "leading"),
        ("Makefile", MAKE, MAKE.replace("./...", "./api/..."), "./api/..."),
        ("pyproject.toml", PYPROJECT, PYPROJECT.replace("-q", "-q -k 'not vat'"), "not vat"),
        ("pytest.ini", "", "[pytest]\naddopts =\n    -q\n    --ignore=tests/a.py\n", "tests/a.py"),
        ("tox.ini", "[testenv]\ncommands = pytest\n", "[testenv]\ncommands = - pytest", "leading"),
        ("conftest.py", "", 'collect_ignore = ["test_rates.py"]\n', "test_rates.py"),
        ("jest.config.js", "x = {}", "x = { testPathIgnorePatterns: ['rates'] }", "rates"),
        ("vitest.config.ts", VITEST, VITEST.replace("cov", "exclude: ['a.test.ts'], cov"), "a.t"),
        ("pom.xml", "<a></a>", "<a><skipTests>true</skipTests></a>", "skipTests"),
        (WORKFLOW, STEPS, STEPS + "        continue-on-error: true\n", "continue-on-error"),
        (WORKFLOW, STEPS, STEPS.replace("-q", "-q --deselect a.py::b"), "a.py::b"),
        (WORKFLOW, STEPS, STEPS.replace("run: pytest -q", "parallel: [run: pytest -k one]"), "one"),
    ],
)
def test_a_narrowed_definition_is_found(path, before, after, shown):
    (found,) = narrowings(path, before, after)
    assert shown in found.how


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("package.json", scripts(test="jest"), scripts(test="jest", unit="jest -t unit")),
        ("package.json", scripts(test="jest"), scripts(test="vitest run --coverage")),
        ("package.json", scripts(test="jest"), "{"),
        ("Makefile", MAKE, MAKE.replace("ruff check", "ruff check || true")),
        ("Makefile", MAKE, MAKE + "\tgo test -race -run Cache ./...\n"),
        ("pyproject.toml", PYPROJECT, PYPROJECT.replace("line-length = 100", "exclude = ['t']")),
        ("vitest.config.ts", VITEST, VITEST.replace("all: true", "exclude: ['tests']")),
        (WORKFLOW, STEPS, STEPS.replace("check", "check\n        continue-on-error: true")),
        (WORKFLOW, STEPS, STEPS.replace("pytest -q", "python -m pytest --cov src")),
        (WORKFLOW, STEPS, STEPS.replace("ruff check", "pip install pytest || true")),
    ],
)
def test_other_changes_narrow_nothing(path, before, after):
    assert narrowings(path, before, after) == []


def test_a_narrowing_knows_which_files_it_leaves_out():
    (found,) = narrowings("Makefile", MAKE, MAKE.replace("./...", "./api/..."))
    assert [found.leaves_out(path) for path in ("api/a_test.go", "db/a_test.go")] == [False, True]
    assert found.line == 5


@given(
    st.sampled_from(["package.json", "Makefile", "tox.ini", "pyproject.toml", WORKFLOW]),
    st.lists(st.sampled_from([*"\n'\"[]{}:=-# ", "pytest", "addopts", "jobs", "steps", "-k"])),
)
def test_any_text_is_read_and_never_narrows_itself(path, pieces):
    assert narrowings(path, "".join(pieces), "".join(pieces)) == []
