import pytest
import yaml

from fidelity.model.readiness.audit import Stack
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.packing.path_filters import selects
from fidelity.readiness.packing.workflows import FOLDER
from packing import manifest
from readiness import BARE, app_in, app_of, check, fixed, lay


def workflow(step, on="push"):
    return f"on: {on}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - {step}\n"


def under(folder, stack):
    return {f"{folder}/{name}": text for name, text in BARE[stack].items()}


def commands(app, name="ci.yml"):
    steps = yaml.safe_load(app.workspace.text(f"{FOLDER}/{name}"))["jobs"]["check"]["steps"]
    return [step["run"] for step in steps if "run" in step]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("", "fail"),
        ("on: [push\n", "fail"),
        ("- a list\n", "fail"),
        ("on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n", "fail"),
        (workflow("run: echo npm test"), "fail"),
        (workflow("uses: actions/stale@v9"), "fail"),
        (workflow("run: npm test", on="schedule"), "fail"),
        (workflow("run: npm test", on="{pull_request: {branches: [main]}}"), "pass"),
        (workflow("uses: docker/build-push-action@v7"), "pass"),
        (workflow("uses: $/.github/actions/verify"), "pass"),
        (workflow("parallel: [{run: npm test}, {run: npm run lint}]"), "pass"),
        (workflow("{run: npm test, if: False}"), "fail"),
        (workflow("run: npm test", on="{push: {paths: ['**.js']}}"), "pass"),
        (workflow("run: npm test", on="{push: {paths-ignore: ['**.md']}}"), "pass"),
        (workflow("run: npm test", on="{push: {paths: ['docs/**']}}"), "fail"),
        (workflow("run: npm test", on="{push: {paths-ignore: ['**/*.js']}}"), "fail"),
        (workflow("run: npm test", on="{push: {paths: ['docs/**']}, pull_request: }"), "pass"),
    ],
)
def test_a_workflow_must_do_something_when_the_code_changes(project, text, status):
    app = app_of(project, Stack.EXPRESS, {f"{FOLDER}/ci.yml": text})
    assert check(app, "BLD-003").status == status
    if status == "fail" and text:
        assert f"{FOLDER}/ci.yml" not in fixed(app, "BLD-003").workspace.changes


@pytest.mark.parametrize(
    ("scripts", "run"),
    [
        ({"test": 'echo "Error: no test specified" && exit 1'}, []),
        ({"test": "jest --watchAll"}, []),
        ({"test": "node --test", "lint": "eslint ."}, ["npm run lint", "npm test"]),
    ],
)
def test_it_runs_only_what_the_project_has(project, scripts, run):
    files = {"package.json": manifest(scripts=scripts), "package-lock.json": "{}"}
    app = fixed(app_of(project, Stack.EXPRESS, files), "BLD-003")
    assert commands(app) == ["npm ci", *run, "docker build ."]


@pytest.mark.parametrize(
    ("patterns", "selected", "left"),
    [
        (["*.jsx?"], "a.js a.jsx", "src/a.js a.jsxx"),
        (["src/**/*.py"], "src/a.py src/b/c/a.py", "a.py srca.py"),
        (["v[0-9a]+/**"], "v12/a va/b/c", "v/a vb/a"),
        (["**", "!api/**", "api/main.py"], "a api/main.py", "api/a.py"),
        ([r"pages/\[id\].js", "[9-0]"], "pages/[id].js", "pages/i.js"),
        (["*a" * 30 + "b"], "a" * 30 + "b", "a" * 60),
    ],
)
def test_a_path_filter_is_read_as_github_reads_it(patterns, selected, left):
    paths = f"{selected} {left}".split()
    assert [path for path in paths if selects(patterns, path)] == selected.split()


def test_each_app_gets_its_own_at_the_root(project):
    lay(project, under("api", Stack.FASTAPI) | under("web", Stack.EXPRESS))
    web = fixed(app_in(project, "web"), "BLD-003")
    api = app_in(project, "api").within(web.workspace)

    assert check(api, "BLD-003").status == "fail"
    assert commands(fixed(api, "BLD-003"), "ci-api.yml")[0] == "pip install -r requirements.txt"


def test_below_the_repositorys_root_only_the_roots_workflows_count(project):
    own = {f"api/{FOLDER}/ci.yml": workflow("run: npm test")}
    lay(project, under("api", Stack.EXPRESS) | own).commit()
    inner = type(project)(project.root / "api")
    with pytest.raises(Refusal, match="repository's root"):
        fixed(app_in(inner), "BLD-003")

    project.write({f"{FOLDER}/ci.yml": workflow("run: cd api && npm test")}).commit()
    assert check(app_in(inner), "BLD-003").status == "pass"


def test_a_folders_name_is_never_an_expression(project):
    lay(project, under("$HOME", Stack.EXPRESS))
    with pytest.raises(Refusal, match="cannot be written"):
        fixed(app_in(project, "$HOME"), "BLD-003")


@pytest.mark.parametrize(
    ("lock", "caching"),
    [({}, {"package-manager-cache": False}), ({"package-lock.json": "{}"}, {"cache": "npm"})],
)
def test_npm_is_cached_only_with_a_lockfile(project, lock, caching):
    files = {"package.json": manifest(packageManager="npm@11.0.0"), **lock}
    app = fixed(app_of(project, Stack.EXPRESS, files), "BLD-003")
    steps = yaml.safe_load(app.workspace.text(f"{FOLDER}/ci.yml"))["jobs"]["check"]["steps"]
    assert {key: value for key, value in steps[1]["with"].items() if "cache" in key} == caching
