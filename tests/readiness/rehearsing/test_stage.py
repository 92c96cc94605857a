"""Real rehearsals. Express is a few lines in the project, so that nothing is downloaded."""

import json
import signal
import time

import psutil
import pytest

import samples
from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.model.readiness.audit import Stack
from fidelity.model.readiness.rehearsal import Kind
from fidelity.model.readiness.rehearsal import Stage as Step
from fidelity.readiness.applying import apply
from fidelity.readiness.contracts import Content, EnvKey, Package
from fidelity.readiness.rehearsing.comparing import lost_tests, regressions
from fidelity.readiness.rehearsing.stage import Stage
from programs import need
from readiness import app_in, app_of

SERVER = """\
const express = require("express");
const app = express();
app.get("/", (req, res) => res.json({ hello: 1 }));
app.get("/a-crash", () => process.exit(3));
app.get("/items", (req, res) => res.json([]));
app.get("/old", (req, res) => res.writeHead(301, { location: "/old/" }).end());
app.get("/items/:id", (req, res) => res.json({}));
app.listen(process.env.PORT);
"""
FILES = {
    "package.json": json.dumps(
        {"dependencies": {"express": "file:small"}, "scripts": {"test": "node --test a.test.js"}}
    ),
    "app.js": SERVER,
    "a.test.js": 'require("node:test")("adds", () => require("./sum"));\n',
    "sum.js": "",
    "small/package.json": '{"name": "express", "version": "1.0.0"}',
    "small/index.js": """
        const routes = {};
        const server = require("http").createServer((req, res) => {
          res.json = (body) =>
            res.setHeader("content-type", "application/json").end(JSON.stringify(body));
          if (req.headers.host.startsWith("localhost")) return res.writeHead(400).end();
          routes[req.url] ? routes[req.url](req, res) : res.writeHead(404).end();
        });
        server.get = (path, handler) => (routes[path] = handler);
        module.exports = () => server;
        """,
}


@pytest.fixture(autouse=True)
def _npm():
    need("npm", apt=["npm"], conda=["nodejs"])


def changed(app, files):
    return app.within(app.workspace.with_changes({p: t.encode() for p, t in files.items()}))


def test_a_change_is_run_beside_the_original_and_the_project_is_untouched(project):
    app = app_of(project, Stack.EXPRESS, FILES)
    saved = sorted(project.root.rglob("*"))
    said = []
    with Stage(project.root, said.append) as stage:
        before, tests = stage.rehearse(app), stage.run_tests(app)
        assert {p.path: p.status for p in before.probes} == {
            "/": 200,
            "/a-crash": None,
            "/items": 200,
            "/old": 301,
            "/old/": 404,
        }
        assert (before.failure.stage, before.failure.kind) == (Step.PROBE, Kind.CRASH)
        assert tests.passed == ("adds",)
        assert any(line.startswith("Probing the app: ") for line in said)

        needy = SERVER.replace('"/items",', '"/v1/items",').replace("/a-crash", "/:crash")
        needy = needy.replace("{ hello: 1 }", "process.env.NEW ? { hello: 1 } : {}")
        later = changed(app, {"app.js": needy, "sum.js": "throw 1;"})
        later = apply(later, Content(summary="", env=(EnvKey("NEW", "1"),)))
        after = stage.rehearse(later, also=[one.path for one in before.probes])
        assert regressions(before, after) == ["GET /items answered 200, and now answers 404"]
        assert "no longer has hello" in regressions(before, after.without_new_keys)[0]
        assert lost_tests(tests, stage.run_tests(later)) == [
            "the test `adds` passed, and now fails"
        ]
    assert sum(line.startswith("Installing") for line in said) == 1
    assert sorted(project.root.rglob("*")) == saved


def test_a_failure_is_reported_without_the_secrets_of_env(project, fidelity):
    said = "'ECONNREFUSED ' + process.env.DB_PASSWORD + require('fs').readFileSync('.env')"
    server = f"throw new Error({said});\n{SERVER}"
    app_of(project, Stack.EXPRESS, FILES | {"app.js": server, ".env": "DB_PASSWORD=plumtree\n"})
    report = fidelity.json("rehearse", status=1)
    assert report["rehearsals"][0]["failure"]["kind"] == "needs_service"
    assert "plumtree" not in json.dumps(report)
    assert "PORT=" not in report["rehearsals"][0]["failure"]["output"]
    assert report["warnings"] == []


def test_without_isolation_the_real_settings_stay_behind(project, monkeypatch):
    monkeypatch.setattr("fidelity.readiness.rehearsing.shell.Shell.is_isolated", False)
    told = "{ [process.env.DB]: 1, [require('fs').readFileSync('.env').includes('real')]: 1 }"
    server = SERVER.replace("{ hello: 1 }", told).replace("/a-crash", "/:crash")
    files = {"app.js": server, ".env": "DB=real\n", ".env.example": "DB=example\n"}
    with Stage(project.root) as stage:
        result = stage.rehearse(app_of(project, Stack.EXPRESS, FILES | files))
    assert (result.is_isolated, result.probes[0].fields) == (False, ("example", "false"))
    assert "could reach the network" in result.notes[0]


def test_a_signal_leaves_nothing_behind(project, fidelity, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    server = "require('express'); require('fs').writeFileSync('up', ''); setInterval(() => 0, 99);"
    manifest = {"dependencies": {"express": "file:small"}, "scripts": {"start": "node app.js"}}
    app_of(project, Stack.EXPRESS, FILES | {"app.js": server, "package.json": json.dumps(manifest)})
    command = fidelity.start("rehearse", env={"TMPDIR": str(scratch)})
    while not any(scratch.glob("*/app/up")):
        assert command.poll() is None, command.communicate()
        time.sleep(0.1)
    family = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(signal.SIGTERM)
    command.communicate()
    assert command.returncode == 130
    assert [one for one in family if one.is_running() and one.status() != "zombie"] == []
    assert not any(scratch.glob("fidelity-*"))


def test_a_missing_toolchain_is_named(project, monkeypatch):
    app = app_of(project, Stack.EXPRESS)
    monkeypatch.setenv("PATH", str(project.root))
    with Stage(project.root) as stage, pytest.raises(CannotRunError, match="`node` is not"):
        stage.rehearse(app)


def test_an_app_that_is_not_there_cannot_be_rehearsed(project, fidelity):
    app_of(project, Stack.EXPRESS)
    done = fidelity("rehearse", "--app", "web")
    assert (done.returncode, "there is no app in web" in done.stderr) == (2, True)


@pytest.mark.parametrize("has_nginx", [True, False])
def test_a_policy_that_breaks_the_page_shows(project, monkeypatch, has_nginx):
    need("chromium", apt=["chromium"])
    need("nginx", apt=["nginx"], also_in="/usr/sbin")
    if not has_nginx:
        monkeypatch.setattr("fidelity.readiness.rehearsing.site.find_nginx", lambda: None)
    manifest = {
        "scripts": {"build": "mkdir dist && cp index.html dist"},
        "dependencies": {"react": "file:small", "vite": "file:small"},
    }
    files = {
        "package.json": json.dumps(manifest),
        "small/package.json": '{"name": "small", "version": "1.0.0"}',
        "index.html": '<div id="root"></div><script>root.textContent = "Shop"</script>',
        "nginx.conf": """
            server {
              listen 80;
              root /usr/share/nginx/html;
              access_log /var/log/nginx/access.log;
              add_header Content-Security-Policy "default-src 'self'" always;
              location /api/ { proxy_pass http://backend:3000; }
            }
            """,
    }
    with Stage(project.root) as stage:
        result = stage.rehearse(app_of(project, Stack.REACT, files))
    assert result.failure.kind == Kind.BROKEN_PAGE
    assert result.probes[0].page.is_empty
    assert result.probes[0].page.blocked == ("inline (script-src-elem)",)


@pytest.mark.peers
def test_a_new_package_needs_the_lockfile_to_follow(project):
    lock = {"name": "shop", "lockfileVersion": 2, "requires": True, "packages": {}}
    app = app_of(project, Stack.EXPRESS, {"package-lock.json": json.dumps(lock)})
    app = apply(app, Content(summary="", packages=(Package("helmet", "^8"),)))
    with Stage(project.root) as stage:
        stale = stage.rehearse(app)
        assert (stale.failure.kind, stale.probes[0].status) == (Kind.LOCKFILE, 200)
        locked = stage.relock(app)
        assert json.loads(locked["package-lock.json"])["lockfileVersion"] == 2
        assert stage.rehearse(app.within(app.workspace.with_changes(locked))).failure is None


@pytest.mark.peers
@pytest.mark.parametrize(
    "name",
    ["react-nginx-base", "next-app-router", "flask-factory", "fastapi-uv", "django-startproject"],
)
def test_a_sample_passes(project, name):
    samples.load(name).write(project.root)
    with Stage(project.root) as stage:
        assert stage.rehearse(app_in(project)).failure is None


def with_scripts(project, **scripts):
    manifest = json.dumps({"dependencies": {"express": "file:small"}, "scripts": scripts})
    return app_of(project, Stack.EXPRESS, FILES | {"package.json": manifest})


@pytest.mark.parametrize(
    ("limit", "step"), [("INSTALL_SECONDS", Step.INSTALL), ("BUILD_SECONDS", Step.BUILD)]
)
def test_a_step_that_outlasts_its_limit_fails_as_a_timeout(project, monkeypatch, limit, step):
    monkeypatch.setattr(limits, limit, 0.01)
    with Stage(project.root) as stage:
        failure = stage.rehearse(with_scripts(project, build="sleep 60")).failure
    assert (failure.stage, failure.kind) == (step, Kind.TIMEOUT)


def test_tests_that_outlast_their_limit_have_failed(project, monkeypatch):
    monkeypatch.setattr(limits, "REHEARSED_TESTS_SECONDS", 0.01)
    with Stage(project.root) as stage:
        run = stage.run_tests(app_of(project, Stack.EXPRESS, FILES))
    assert (run.succeeded, "did not end in 0.01 s" in run.summary) == (False, True)


def test_routes_past_the_limit_are_counted_and_not_probed(project):
    route = 'app.get("/r{}", (req, res) => res.json([]));\n'
    routes = "".join(map(route.format, range(limits.PROBED_PATHS)))
    server = f'const app = require("express")();\n{routes}app.listen(process.env.PORT);'
    with Stage(project.root) as stage:
        result = stage.rehearse(app_of(project, Stack.EXPRESS, FILES | {"app.js": server}))
    assert len(result.probes) == limits.PROBED_PATHS
    assert "1 more route went without a probe." in result.notes


@pytest.mark.peers
def test_pages_and_restarts_up_to_their_limits(project, monkeypatch, offline_chromium):
    monkeypatch.setenv("FIDELITY_CHROMIUM", str(offline_chromium))
    page = 'app.get("/a{}", (q, s) => s.setHeader("content-type", "text/html").end("<p>Hi"));\n'
    crash = 'app.get("/b{}", () => process.exit(3));\n'

    def rehearsed(route, count):
        routes = "".join(map(route.format, range(count))) + page.replace("a{}", "z")
        server = f'const app = require("express")();\n{routes}app.listen(process.env.PORT);'
        with Stage(project.root) as stage:
            return stage.rehearse(app_of(project, Stack.EXPRESS, FILES | {"app.js": server}))

    browsed = rehearsed(page, limits.BROWSED_PAGES)
    assert sum(one.page is not None for one in browsed.probes) == limits.BROWSED_PAGES
    assert "1 more page answered, and no browser opened it." in browsed.notes
    for past in (0, 1):
        # A path that brings it down is tried twice.
        probes = rehearsed(crash, limits.REHEARSAL_RESTARTS // 2 + past).probes
        assert any(one.status == 200 for one in probes) != past


def test_an_error_after_a_late_drawing_is_seen(project):
    need("chromium", apt=["chromium"])
    script = (
        "setTimeout(() => { root.textContent = 'Shop';"
        " fetch('/slow').then(() => { throw new Error('no stock') }) }, 900)"
    )
    page = json.dumps(f"<div id=root></div><script>{script}</script>")
    server = f"""
        const app = require("express")();
        app.get("/", (req, res) => res.setHeader("content-type", "text/html").end({page}));
        app.get("/slow", (req, res) => setTimeout(() => res.end(), 400));
        app.listen(process.env.PORT);
    """
    with Stage(project.root) as stage:
        result = stage.rehearse(app_of(project, Stack.EXPRESS, FILES | {"app.js": server}))
    home = next(probe for probe in result.probes if probe.path == "/")
    assert home.page.errors == ("Error: no stock",)
