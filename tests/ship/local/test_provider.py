import json
import os
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from fidelity.model import limits
from fidelity.model.errors import ShipError
from fidelity.ship.local import services
from fidelity.ship.local.state import Place
from fidelity.ship.provider import DeployState, Runtime
from fidelity.system.ports import free_port
from fidelity.system.process import run
from local_services import DOCKERFILE, SERVER, Shipper, blueprint, image_blueprint, until
from stand_in_engine import Engine

KEY = "plum/orchard 42"


def refusal(work):
    with pytest.raises(ShipError) as raised:
        work()
    return raised.value


def test_a_survey_changes_nothing(shop, scratch_home):
    survey = shop.provider.survey(blueprint(), "main")
    assert (survey.is_destination_new, survey.service) == (True, None)
    assert not list(scratch_home.iterdir())


def test_the_commit_is_built_and_served_and_not_the_work_tree(shop, project):
    project.write({".gitattributes": "server.py export-ignore\n"}).commit()
    project.write({"server.py": "not committed"})
    begun = shop.begin(blueprint(build="sed s/one/built/ server.py > new && mv new server.py"))
    assert shop.provider.deploy(shop.service, shop.release, shop.earlier).id == begun.id
    deploy = shop.finish(begun)
    assert (shop.statuses[0], deploy.status) == ("created", "live")
    assert shop.get().json()["version"] == "built"
    body = bytes(range(256)) * 20_000
    assert httpx.post(shop.service.url, content=body, trust_env=False).content == body
    assert project.git("ls-remote", str(Place("shop").repository), "main").startswith(deploy.commit)
    assert shop.provider.survey(blueprint(), "main").service == shop.service


def test_a_new_release_takes_over_the_address_and_no_request_is_lost(shop):
    first, url = shop.ship(), shop.service.url
    old = psutil.Process(shop.get().json()["pid"])
    shop.change("two")
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(shop.get, "/slow")
        until(lambda: "slow request" in shop.provider.logs(shop.service, first))
        second = pool.submit(shop.finish, shop.begin())
        answers = []
        while not second.done():
            answers.append(shop.get().status_code)
    assert set(answers) == {200}
    assert slow.result().json()["version"] == "one"
    assert (shop.service.url, shop.get().json()["version"]) == (url, "two")
    assert not old.is_running()
    states = [one.state for one in shop.provider.deploys(shop.service)]
    assert states == [DeployState.LIVE, DeployState.REPLACED]


def test_a_failed_deploy_takes_nothing_down(shop):
    shop.ship()
    served = shop.get().json()["pid"]
    for build, status, said in (
        ("echo no compiler; exit 4", "build_failed", "no compiler"),
        ("touch poison", "update_failed", "it cannot start"),
    ):
        deploy = shop.ship(blueprint(build=build))
        assert (deploy.state, deploy.status) == (DeployState.FAILED, status)
        assert said in shop.provider.logs(shop.service, deploy)
        assert shop.get().json()["pid"] == served
    until(lambda: len(list(Place("shop").releases.iterdir())) == 1)


def test_a_rollback_has_the_old_code_and_variables_even_once_it_is_pruned(shop):
    deploys = []
    for number in range(limits.LOCAL_RELEASES + 1):
        shop.change(f"v{number}")
        deploys.append(shop.ship(variables={"ROUND": str(number)}))
    until(lambda: len(list(Place("shop").releases.iterdir())) == limits.LOCAL_RELEASES)
    for number, said in ((2, "Using the build"), (0, "Checking out")):
        earlier = shop.known()
        back = shop.provider.roll_back(shop.service, deploys[number], earlier)
        assert shop.provider.roll_back(shop.service, deploys[number], earlier).id == back.id
        assert shop.finish(back).commit == deploys[number].commit
        answer = shop.get().json()
        assert (answer["version"], answer["env"]["ROUND"]) == (f"v{number}", str(number))
        assert said in shop.provider.logs(shop.service, back)


def test_variables_are_merged_and_no_secret_is_stored_or_leaks_in(shop, scratch_home, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "the-callers-own")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:mirror-login@localhost/simple")
    shop.ship(variables={"API_KEY": KEY, "COLOUR": "red", "PORT": "1", "PATH": "/nowhere"})
    deploy = shop.ship(blueprint(build="env"), {"COLOUR": "blue"})
    answer = shop.get().json()
    assert (answer["env"]["API_KEY"], answer["env"]["COLOUR"]) == (KEY, "blue")
    assert not {"GITHUB_TOKEN", "PIP_INDEX_URL", "FIDELITY_HOME"} & answer["env"].keys()
    assert "The key is [REDACTED]" in shop.provider.logs(shop.service, deploy)
    app = psutil.Process(answer["pid"])
    shown = str([app.cmdline(), app.parent().cmdline(), app.parent().environ()]).encode()
    stored = b"".join(file.read_bytes() for file in scratch_home.rglob("*") if file.is_file())
    for secret in (KEY, "the-callers-own", "mirror-login"):
        assert secret.encode() not in stored + shown
    for path, mode in (("deployments/shop", 0o700), ("keys/deployments.key", 0o600)):
        assert stat.S_IMODE((scratch_home / path).stat().st_mode) == mode
    assert shop.provider.survey(blueprint(), "main").variables >= {"API_KEY", "COLOUR"}

    (scratch_home / "keys/deployments.key").unlink()
    assert "deployments.key" in refusal(shop.ship).problem


def test_it_outlives_a_ship_that_is_killed_with_all_that_it_started(shop, project):
    script = (
        "import os, subprocess, types, pathlib, local_services\n"
        "git = lambda *words: subprocess.check_output(['git', *words], text=True)\n"
        "shop = local_services.Shipper(types.SimpleNamespace(root=pathlib.Path.cwd(), git=git))\n"
        "shop.begin()\n"
        "os.kill(os.getpid(), 9)"
    )
    support = str(Path(__file__).parents[2] / "support")
    done = run(
        [sys.executable, "-c", script], project.root, os.environ | {"PYTHONPATH": support}, 60
    )
    assert done.status == -9, done.output
    until(Place("shop").live)
    shop.service = shop.provider.survey(blueprint(), "main").service
    assert shop.get().status_code == 200


def test_a_deploy_whose_supervisor_dies_is_canceled_and_the_old_release_comes_back(shop):
    shop.ship()
    supervisor = psutil.Process(shop.get().json()["pid"]).parent()
    deploy = shop.begin(blueprint(build="sleep 600"))
    until(lambda: "Building" in shop.provider.logs(shop.service, deploy))
    supervisor.kill()
    assert shop.finish(deploy).status == "canceled"
    until(lambda: shop.get().status_code == 200)
    assert shop.provider.deploy(shop.service, shop.release, shop.earlier).id != deploy.id


def crash(shop):
    with pytest.raises(httpx.TransportError):
        shop.get("/crash")


def test_a_crashed_app_is_started_again(shop):
    deploy = shop.ship()
    pid = shop.get().json()["pid"]
    crash(shop)
    until(lambda: "the app exited with 3" in shop.provider.logs(shop.service, deploy))
    until(lambda: shop.get().status_code == 200)
    assert shop.get().json()["pid"] != pid


@pytest.mark.peers
def test_an_app_that_keeps_crashing_is_left_down_until_it_is_started(shop):
    deploy, place = shop.ship(), Place("shop")
    (poison := place.releases / deploy.id / "files/poison").touch()
    crash(shop)
    until(lambda: services.summary_of(place).state == "crashed")
    assert shop.provider.logs(shop.service, deploy).count("cannot start") == limits.LOCAL_RESTARTS
    assert shop.get().status_code == 503
    poison.unlink()
    services.start(place)
    assert shop.get().status_code == 200


def test_a_process_that_has_come_by_the_supervisors_pid_is_left_alone(shop):
    shop.ship()
    place = Place("shop")
    file = place.folder / "supervisor.json"
    true = json.loads(file.read_text())
    earlier = {"started": true["started"] - 5, "since_boot": true["since_boot"] - 5}
    file.write_text(json.dumps(true | earlier))
    try:
        services.stop(place)
        assert shop.get().status_code == 200
    finally:
        file.write_text(json.dumps(true))


def test_a_static_site_gets_its_headers_and_its_fallback(shop, project):
    project.write({"web/page.html": "<h1>Shop</h1>", "web/app.js": "1"}).commit()
    site = {"publish": "dist", "fallback": "/index.html", "headers": (("X-Frame-Options", "DENY"),)}
    build = "mkdir dist && cp app.js dist && cp page.html dist/index.html && ln -s ../.. dist/up"
    shop.ship(blueprint(runtime=Runtime.STATIC, folder="web", build=build, start="", **site))
    assert shop.get("/app.js").headers["content-type"].startswith("text/javascript")
    for path in ("/", "/orders/7?a=1", "/up/server.py", "/%2e%2e/app.js", "/%00"):
        answer = shop.get(path)
        assert (answer.text, answer.headers["x-frame-options"]) == ("<h1>Shop</h1>", "DENY")


@pytest.mark.peers
def test_a_container_is_run_by_the_engine_and_removed(shop, project, tmp_path, monkeypatch):
    project.write({"Dockerfile": DOCKERFILE}).commit()
    assert refusal(lambda: shop.ship(image_blueprint())).kind == "toolchain"
    engine = Engine(tmp_path, monkeypatch, "podman")
    monkeypatch.setenv("FIDELITY_CONTAINERS", "podman")
    shop.ship(image_blueprint(), {"API_KEY": KEY})
    shop.change("two")
    shop.ship(image_blueprint())
    answer = shop.get().json()
    assert (answer["version"], answer["env"]["API_KEY"]) == ("two", KEY)
    assert (len(engine.held("images")), len(engine.held("containers"))) == (2, 1)
    services.remove(Place("shop"))
    assert engine.held("images") == engine.held("containers") == []
    assert KEY not in str(engine.calls)


def test_a_name_is_held_by_one_app_of_one_project(shop, project, tmp_path):
    shop.begin()
    other = type(project)(tmp_path / "other").write({"server.py": SERVER}).commit()
    assert str(project.root) in refusal(Shipper(other).ship).problem
    assert refusal(lambda: shop.ship(blueprint(app="api"))).kind == "name"
    assert refusal(lambda: Shipper(project, "../keys")).kind == "name"


def test_rewritten_history_is_not_forced(shop, project):
    shop.begin()
    project.git("commit", "--amend", "-qm", "other")
    assert "git push --force" in refusal(shop.ship).remedy


@pytest.mark.peers
def test_the_port_of_the_settings_is_taken_if_it_is_free(shop, project):
    shop.ship()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert refusal(Shipper(project, port=taken.getsockname()[1]).ship).kind == "port"
    moved = Shipper(project, port=(port := free_port()))
    moved.ship()
    assert (moved.service.url, moved.get().status_code) == (f"http://127.0.0.1:{port}", 200)
    with pytest.raises(httpx.ConnectError):
        shop.get()
