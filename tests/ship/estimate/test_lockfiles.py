"""A lockfile is held to what its own package manager asks of it."""

import json

import pytest

from fidelity.model.readiness.audit import Stack
from fidelity.ship.estimate.signs.lockfiles import unlocked_packages
from readiness import BARE, app_in, app_of, lay

NEW, OLD = {"version": "5.2.0"}, {"version": "4.0.0"}
CONFLICT = """{"packages": {
<<<<<<< HEAD
"node_modules/%s": {"version": "%s"}
||||||| base
"node_modules/express": {"version": "3.0.0"}
=======
"node_modules/express": {"version": "5.2.0"}
>>>>>>> other
}}"""
BUN = """{
  "workspaces": {"": {"dependencies": {"express": "%s",},}, "apps/api": {"name": "api",},},
  "packages": {
    "express": ["express@%s", "", {}, "sha512-"],
    %s
  }
}"""


def npm(**tables):
    return {"package-lock.json": json.dumps(tables)}


def needing(span, **fields):
    return {"package.json": json.dumps({"dependencies": {"express": span}} | fields)}


@pytest.mark.parametrize(
    ("files", "unlocked"),
    [
        (npm(dependencies={"express": NEW}), 0),
        (npm(dependencies={"express": OLD}), 1),
        (npm(packages={"": {}}, dependencies={"express": NEW}), 1),
        (npm(packages={"node_modules/express": {"link": True}}), 0),
        (npm(dependencies={"express": {"version": "0.0.4"}}) | needing("^0.0.3"), 1),
        (npm(dependencies={"express": {"version": "0.0.4"}}) | needing("^0.0"), 0),
        ({"package-lock.json": CONFLICT % ("cors", "2.0.0")}, 0),
        ({"package-lock.json": CONFLICT % ("express", "4.0.0")}, 1),
        ({"bun.lock": BUN % ("^5.0.0", "5.2.0", "")}, 0),
        ({"bun.lock": BUN % ("^4.0.0", "4.0.0", '"a": ["a@1.0.0", {"express": "^5.1.0"}],')}, 1),
    ],
)
def test_npm_and_bun_judge_by_the_locked_version(project, files, unlocked):
    assert unlocked_packages(app_of(project, Stack.EXPRESS, needing("^5.1.0") | files)) == unlocked


@pytest.mark.parametrize(
    ("lock", "root", "unlocked"),
    [
        (npm(packages={"node_modules/express": OLD}), {}, 1),
        (npm(packages={"node_modules/express": OLD, "apps/node_modules/express": NEW}), {}, 0),
        (npm(packages={"node_modules/express": OLD}), {"overrides": {"express": "4.0.0"}}, 0),
        ({"bun.lock": BUN % ("^4.0.0", "4.0.0", '"api/express": ["express@5.2.0"],')}, {}, 0),
    ],
)
def test_a_member_takes_the_nearest_release_and_the_roots_overrides(project, lock, root, unlocked):
    own = BARE[Stack.EXPRESS] | needing("^5.1.0", name="api")
    lay(project, {f"apps/api/{name}": text for name, text in own.items()})
    project.write(lock | {"package.json": json.dumps({"workspaces": ["apps/*"]} | root)})
    assert unlocked_packages(app_in(project, "apps/api")) == unlocked


PROJECT = '[project]\nname = "shop"\ndependencies = ["flask", %s]\n'
POETRY = '[tool.poetry.dependencies]\nflask = "*"\ntomli = { version = "*"%s }\n'
LOCK = '[[package]]\nname = "Flask"\n'
PIPENV = {
    "Pipfile": '[packages]\nflask = "*"\n',
    "Pipfile.lock": json.dumps({"default": {"flask": {"version": "==3.1.0"}}}, indent=4),
}


@pytest.mark.parametrize(
    ("files", "unlocked"),
    [
        ({"uv.lock": LOCK, "pyproject.toml": PROJECT % '"tomli>=2"'}, 1),
        ({"uv.lock": LOCK, "pyproject.toml": PROJECT % "\"tomli>=2; python_version<'3'\""}, 0),
        ({"poetry.lock": LOCK, "pyproject.toml": PROJECT % '"shop[web]"'}, 0),
        ({"poetry.lock": LOCK, "pyproject.toml": POETRY % ""}, 1),
        ({"poetry.lock": LOCK, "pyproject.toml": POETRY % ', python = "<3"'}, 0),
        (PIPENV | {"pyproject.toml": PROJECT % '"ruff"'}, 0),
        (PIPENV | {"Pipfile": '[packages]\nflask = "*"\nrequests = "*"\n'}, 1),
    ],
)
def test_a_python_lockfile_needs_only_what_its_manager_would_list(project, files, unlocked):
    app = app_of(project, Stack.FLASK, {"requirements.txt": None} | files)
    assert unlocked_packages(app) == unlocked
