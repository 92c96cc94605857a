"""A committed .env becomes .env.defaults, but only where every clone goes on as before."""

import json
import os
import subprocess

import pytest

from fidelity.model.readiness.audit import RuleStatus, Stack
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.env_files import require_private
from fidelity.readiness.packing.dockerignore import DockerIgnore
from fidelity.readiness.rehearsing.variables import variables_of
from fidelity.ship.snapshot import commit_files
from fidelity.ship.variables import fitted, read_variables
from node_packages import installed
from programs import need
from readiness import BARE, app_in, check, fixed, lay, rule_of, save

LOAD = 'require("dotenv").config();\n'
SERVE = 'require("express")().listen(process.env.PORT);\n'
DEFAULTS = 'require("dotenv").config({ path: ".env.defaults" });\n'


def manifest(*packages, **fields):
    return json.dumps({"dependencies": dict.fromkeys(("express", *packages), "*"), **fields})


def committed(project, files=(), stack=Stack.EXPRESS):
    own = {"package.json": manifest("dotenv"), "app.js": LOAD + SERVE}
    usual = {".gitignore": "node_modules\n", ".env": "PORT=3000\n"}
    laid = {**BARE[stack], **(own if stack is Stack.EXPRESS else {}), **usual, **dict(files)}
    return app_in(lay(project, laid).commit())


def refusal_of(app):
    with pytest.raises(Refusal) as refusal:
        rule_of(app, "SCR-001").fix(app)
    assert "git rm --cached" in refusal.value.remedy
    return refusal.value.problem


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (LOAD, LOAD + DEFAULTS),
        ('require("dotenv/config");\n', f'require("dotenv/config");\n{DEFAULTS}'),
        (
            "const d = require('dotenv')\nd.config({ quiet: true }) // reads .env\n",
            "const d = require('dotenv')\nd.config({ quiet: true }) // reads .env\n"
            "d.config({ path: '.env.defaults', quiet: true })\n",
        ),
        (
            f"if (process\n  .env.LOCAL) {{\n  {LOAD}}}\n",
            f"if (process\n  .env.LOCAL) {{\n  {LOAD}  {DEFAULTS}}}\n",
        ),
    ],
)
def test_every_loader_is_followed_by_one_for_the_defaults(project, before, after):
    app = fixed(committed(project, {"test/setup.js": before}), "SCR-001")

    assert app.workspace.text("test/setup.js") == after
    assert app.workspace.text("app.js") == LOAD + DEFAULTS + SERVE


def test_the_bytes_move_as_they_are(project):
    saved = b"\xef\xbb\xbf# caf\xe9\r\nPORT = '3000' \r\nAPI_KEY="
    changes = fixed(committed(project, {".env": saved}), "SCR-001").workspace.changes

    assert (changes[".env"], changes[".env.defaults"]) == (None, saved)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({".env": "JWT_SECRET=k3v9q1z7m4x8\n"}, "secret"),
        ({".env": "API_KEY=abc\n"}, "secret"),
        ({".env": "# DB_PASSWORD=hunter22\n"}, "secret"),
        ({".env": "DB=mysql://root:root@localhost/shop\n"}, "secret"),
        ({".env": "JWT_SECRET: k3v9q1z7m4x8\n"}, "line 1"),
        ({"app.js": f"if (!process.env.CI) {{\n{LOAD}}}\n{SERVE}"}, "under a condition"),
        ({".env": "DOTENV_CONFIG_QUIET=true\n"}, ".env may need"),
        ({".env": "APP_DEBUG=true\n"}, "APP_DEBUG may be unfit"),
        ({".env.defaults": "A=1\n"}, "there already"),
        ({".env.production": "A=1\n"}, "index"),
        ({"app.js": SERVE}, "does not load it"),
        ({"app.js": f"if (!process.env.CI) {LOAD}{SERVE}"}, "app.js"),
        ({"db.js": 'const { parsed } = require("dotenv").config();\n'}, "db.js"),
        ({"db.js": 'require("dotenv").config({ override: true });\n'}, "db.js"),
        ({"db.js": 'const d = require("dotenv");\nd.config();\nuse(d.config().error);\n'}, "db.js"),
        ({"db.js": "fs.readFileSync(`${__dirname}/.env`);\n"}, "db.js"),
        ({"db.js": "process.loadEnvFile();\n"}, "db.js"),
        ({"run.sh": "#!/bin/sh\n. ./.env\n"}, "run.sh"),
        ({"Dockerfile": "FROM node:24\nCOPY .env* app.js ./\n"}, "Dockerfile"),
        ({"README.md": "Run `docker run --env-file .env shop`.\n"}, "README.md"),
        ({".gcloudignore": ".env\n"}, ".gcloudignore"),
        ({"Procfile": "web: node app.js\n"}, "Procfile"),
        ({"compose.yaml": "services: {}\n"}, "compose.yaml"),
        ({"package.json": manifest("dotenv", "prisma")}, "prisma"),
        ({"package.json": manifest("dotenv", "dotenv-expand")}, "dotenv-expand"),
        ({"package.json": manifest(scripts={"a": "node -r dotenv/config a"})}, "package.json"),
        ({"package.json": manifest(scripts={"a": "bun a.js"})}, "package.json"),
        ({"yarn.lock": 'tool@1:\n  dependencies:\n    dotenv "^16.0.0"\n'}, "yarn.lock"),
        ({"job.mjs": 'import "dotenv/config";\n'}, "cannot share a module"),
    ],
)
def test_it_stays_where_a_renaming_could_do_harm(project, files, reason):
    assert reason in refusal_of(committed(project, files))


def test_it_stays_for_python_whose_tools_read_it_unasked(project):
    assert "by that name" in refusal_of(committed(project, stack=Stack.FLASK))


def test_it_stays_if_a_link_leads_to_it(project):
    (project.root / "settings").symlink_to(".env")

    assert "settings" in refusal_of(committed(project))


@pytest.mark.parametrize(
    ("files", "reason"),
    [({".env": "PORT=3001\n"}, "as it was committed"), ({".gitignore": ".env\n"}, "ignored too")],
)
def test_values_that_may_be_private_are_not_shared(project, files, reason):
    committed(project)

    assert reason in refusal_of(app_in(project.write(files)))


@pytest.mark.parametrize(
    ("patterns", "is_left_out"), [("**/.env\n", True), (".env.*\n", False), (".env*\n", True)]
)
def test_an_image_gets_the_values_only_if_it_did(project, patterns, is_left_out):
    app = fixed(committed(project, {".dockerignore": patterns}), "SCR-001")
    ignore = DockerIgnore(app.workspace.text(".dockerignore"))

    assert ignore.excludes(".env.defaults") is is_left_out


def test_no_secret_is_safe_in_a_new_env_until_the_renaming_is_committed(project):
    save(fixed(committed(project), "SCR-001"))
    assert "yet to be committed" in check(app_in(project), "SCR-001").reason
    with pytest.raises(Refusal, match="tracks"):
        require_private(app_in(project))

    assert check(app_in(project.write({".env": "A=1\n"})), "SCR-001").status is RuleStatus.FAIL


def test_renaming_a_secret_by_hand_does_not_pass(project):
    committed(project, {".env": "JWT_SECRET=k3v9q1z7m4x8\n"})
    (project.root / ".env").rename(project.root / ".env.defaults")
    project.write({".gitignore": ".env\n.env.production\n"})

    assert check(app_in(project), "SCR-001").status is RuleStatus.FAIL


def test_a_secret_that_is_later_put_among_the_defaults_fails(project):
    save(fixed(committed(project), "SCR-001"))
    project.commit().write({".env.defaults": "JWT_SECRET=k3v9q1z7m4x8\n"})

    app = app_in(project)
    assert "git tracks .env.defaults" in check(app, "SCR-001").reason
    with pytest.raises(Refusal, match="holds a secret"):
        rule_of(app, "SCR-001").fix(app)


def test_a_host_is_not_left_with_an_address_on_this_machine_unsaid(project):
    app = fixed(committed(project, {".env": "API=http://localhost:9000\n"}), "SCR-001")
    found = read_variables(app, None)

    assert "API in .env.defaults points" in fitted(found, app, [], is_hosted=True).notes[0]
    assert not fitted(found, app, ["API"], is_hosted=True).notes


def test_the_example_overrules_no_default(project):
    files = {".env": "CITY=Oslo\n", "city.js": 'exports.city = process.env.CITY || "Rome";\n'}
    app = fixed(committed(project, files), "ENV-001")
    assert "# CITY=Rome" in app.workspace.text(".env.example")

    save(app)
    project.write({".env.example": "CITY=Rome\n"})
    assert "CITY" not in variables_of(app_in(project), is_isolated=True).values


ASK_ITSELF = """
const app = express();
app.get("/", (req, res) => res.json(words));
const server = app.listen(0, "127.0.0.1", async () => {
  console.log(await (await fetch(`http://127.0.0.1:${server.address().port}/`)).text());
  process.exit(0);
});
"""
WORDS = "[process.env.GREETING, process.env.CITY];\n"
SERVERS = {
    "commonjs": {
        "app.js": f'{LOAD}const express = require("express");\n'
        f'const words = require("./words");\n{ASK_ITSELF}',
        "words.js": f"module.exports = {WORDS}",
    },
    "module": {
        "app.js": 'import "dotenv/config";\nimport express from "express";\n'
        f'import words from "./words.js";\n{ASK_ITSELF}',
        "words.js": f"export default {WORDS}",
    },
}


@pytest.mark.peers
@pytest.mark.parametrize("dotenv", ["8", "16", "18"])
@pytest.mark.parametrize("system", SERVERS)
def test_a_fresh_clone_answers_as_before(project, fidelity, tmp_path, system, dotenv):
    (tmp_path / "node_modules").symlink_to(installed(("express@5", f"dotenv@{dotenv}")))
    files = {"package.json": manifest("dotenv", type=system), **SERVERS[system]}
    committed(project, {**files, ".env": 'GREETING="good day"\nCITY=Oslo\n'})
    (project.root / ".git/info/exclude").write_text(".env*\n")

    def answer(clone, own="", **variables):
        project.git("clone", "-q", ".", str(tmp_path / clone))
        if own:
            (tmp_path / clone / ".env").write_text(own)
        command = [need("node", apt=["nodejs"], conda=["nodejs"]), "app.js"]
        env = {"PATH": os.environ["PATH"], **variables}
        said = subprocess.check_output(command, cwd=tmp_path / clone, env=env, timeout=60)
        return json.loads(said.splitlines()[-1])

    before = answer("before")
    fidelity("fix", "--rule", "SCR-001", "--no-rehearse")
    fidelity("fix", "--undo")
    assert project.git("status", "--porcelain") == ""
    fidelity("fix", "--rule", "SCR-001", "--no-rehearse")
    project.git("config", "user.name", "dev")
    project.git("config", "user.email", "dev@example.com")
    changed = project.git("status", "--porcelain").splitlines()
    commit_files(project.root, [line[3:] for line in changed], "Fix")

    assert ".env" not in project.git("ls-files").split()
    assert answer("after") == before == ["good day", "Oslo"]
    assert answer("own", "CITY=Rome\nGREETING=hi\n", GREETING="hej") == ["hej", "Rome"]


def test_an_audit_warns_of_a_renaming_that_is_yet_to_be_committed(project, fidelity):
    save(fixed(committed(project), "SCR-001"))
    warning = "SCR-001 passes, but the renaming of .env to .env.defaults is yet to be committed"
    assert warning in " ".join(fidelity("audit").stdout.split())

    project.commit()
    assert "SCR-001 passes" not in fidelity("audit").stdout


def test_a_placeholder_that_is_shipped_to_this_machine_has_a_remedy(project):
    app = committed(project, {".env": "SESSION_SECRET=changeme\n"})
    (note,) = fitted(read_variables(app, None), app, [], is_hosted=False).notes
    assert note.endswith("Give it a real value in .env.")
