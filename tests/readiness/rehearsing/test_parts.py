import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from fidelity.model.errors import CannotRunError
from fidelity.model.readiness.audit import Stack
from fidelity.model.readiness.rehearsal import Kind, Stage
from fidelity.readiness.rehearsing import shell as shells
from fidelity.readiness.rehearsing.failures import classify
from fidelity.readiness.rehearsing.lockfiles import confirm_no_new_host, without_mirror
from fidelity.readiness.rehearsing.mirror import Mirror
from fidelity.readiness.rehearsing.variables import parse, variables_of
from readiness import app_of


@pytest.mark.parametrize(
    ("stage", "line", "kind"),
    [
        (Stage.INSTALL, "npm error notarget No matching version found for a@9", Kind.DEPENDENCY),
        (Stage.INSTALL, " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install", Kind.LOCKFILE),
        (Stage.BUILD, "src/a.ts(1,7): error TS2322: Type 'string'", Kind.TYPE_ERROR),
        (Stage.BUILD, "something else", Kind.BUILD_SCRIPT),
        (Stage.BOOT, "Error: Cannot find module '/app/index.js'", Kind.MISSING_FILE),
        (Stage.BOOT, "Error: Cannot find module 'helmet'", Kind.MISSING_MODULE),
        (Stage.BOOT, "Error: Cannot find module '/a/bcrypt_lib.node'", Kind.INSTALL_SCRIPT),
        (
            Stage.BOOT,
            "ReferenceError: require is not defined in ES module scope",
            Kind.SYNTAX_ERROR,
        ),
        (Stage.BOOT, "KeyError: 'SECRET_KEY'", Kind.MISSING_ENVIRONMENT),
        (Stage.BOOT, "Error: connect ECONNREFUSED 127.0.0.1:5432", Kind.NEEDS_SERVICE),
        (Stage.BOOT, "Error: listen EADDRINUSE: address already in use", Kind.PORT),
        (Stage.BOOT, "TypeError: a is not a function", Kind.CRASH),
    ],
)
def test_a_failure_is_told_by_its_output(stage, line, kind):
    found = classify(stage, "it failed", f"npm warn Cannot find module 'x'\n{line}\n")
    assert (found.kind, found.problem) == (kind, f"it failed: {line.strip()}")


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Your Pipfile.lock\n(3f) is out of\ndate.", Kind.LOCKFILE),
        ('Warning: Your Pipfile requires "python_version" 3.9', Kind.RUNTIME_VERSION),
    ],
)
def test_pipenv_aborts_a_deploy_for_two_reasons(said, kind):
    assert classify(Stage.INSTALL, "it failed", f"{said}\nAborting deploy\n").kind is kind


def test_a_mirror_is_kept_out_of_a_lockfile():
    old = b'"https://registry.yarnpkg.com/a/-/a-1.tgz"'
    new = old + b'"http://mirror.test:8081/npm/b/-/b-1.tgz"'
    mirrors = ["http://mirror.test:8081/npm"]
    assert without_mirror(old, new, mirrors) == old + old.replace(b"/a", b"/b")
    assert without_mirror(new, new, mirrors) == new
    with pytest.raises(CannotRunError, match="package index"):
        confirm_no_new_host("uv.lock", old, new)


def test_env_files_are_read_as_dotenv_reads_them():
    text = "export A=1 # one\r\nB='${A} #'\nC=\"x\\n${A}\"\n# D=4\nE=\nF=a#b\n"
    assert parse(text) == {"A": "1", "B": "${A} #", "C": "x\n1", "E": "", "F": "a"}
    assert parse(text, "python")["F"] == "a#b"


def test_real_settings_are_withheld_where_there_is_a_network(project):
    files = {".env": "DB=postgres://me:hunter22@db.test/a\n", ".env.example": "DB=x\nB=2\nPATH=/\n"}
    app = app_of(project, Stack.EXPRESS, files)
    assert variables_of(app, is_isolated=True).values["DB"].startswith("postgres:")
    exposed = variables_of(app, is_isolated=False)
    assert (exposed.values, exposed.secrets) == ({"DB": "x", "B": "2"}, {"hunter22"})
    assert "withheld" in exposed.notes[0]


def test_the_copy_goes_forward_and_back(project, tmp_path_factory):
    project.write({"a.js": "a", "b.js": "b", "node_modules/x/i.js": "", ".env": "A=1"})
    (project.root / "logs").mkdir()
    copy = tmp_path_factory.mktemp("scratch") / "app"
    mirror = Mirror(project.root, copy)

    def synced(changes):
        mirror.sync(changes, lambda path: path == ".env")
        return {str(f.relative_to(copy)): f.read_text() for f in copy.rglob("*") if f.is_file()}

    assert synced({"a.js": b"A", "b.js": None, "new/c.js": b"c"}) == {"a.js": "A", "new/c.js": "c"}
    (copy / "client.js").write_text("generated")
    mirror.keep_install("npm")
    (copy / "logs/today").write_text("written by a run")
    assert synced({}) == {"a.js": "a", "b.js": "b", "client.js": "generated"}
    assert sorted(os.listdir(copy)) == ["a.js", "b.js", "client.js", "logs"]  # noqa: PTH208
    (copy / "a.js").write_text("rewritten by a formatter")
    assert synced({})["a.js"] == "a"


def test_nothing_is_written_through_a_link(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (project.root / "shared").symlink_to(outside)
    mirror = Mirror(project.root, tmp_path_factory.mktemp("scratch") / "app")
    with pytest.raises(CannotRunError, match="linked to"):
        mirror.sync({"shared/a.js": b""}, lambda _: False)
    assert not any(outside.iterdir())


def test_an_isolated_command_reaches_no_service_and_cannot_write_to_the_project(
    project, tmp_path_factory, monkeypatch
):
    shell = shells.Shell(project.root, tmp_path_factory.mktemp("scratch"))
    if not shell.is_isolated:
        pytest.skip("NOT TESTED: this system gives no user namespace")
    monkeypatch.setenv("OUR_TOKEN", "x")
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(f"{folder}/s", family=socket.AF_UNIX),
    ):
        monkeypatch.setattr(shells, "SERVICE_SOCKETS", (folder,))
        script = Path(shell.scratch, "try.py")
        script.write_text(
            "import os, socket\n"
            f"print(socket.socket().connect_ex({server.getsockname()}) == 0)\n"
            f"print(socket.socket(socket.AF_UNIX).connect_ex('{folder}/s') == 0)\n"
            f"print(os.access('{project.root}', os.W_OK), 'OUR_TOKEN' in os.environ)\n"
        )
        done = shell.offline(f"{sys.executable} -I -S try.py", shell.scratch, {}, 60)
    assert done.output.split() == ["False"] * 4
