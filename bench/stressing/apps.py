"""The commands whose input is an app, and the places that it is shipped to."""

import json
import shutil

import httpx
import pytest
from fixing.projects import commit_all
from made_project import express_shop, name_of, write

from fidelity.ship.local.logs import Log
from fidelity.ship.local.state import Place
from hosting import Hosting
from stressing.rig import Rig, plainly

_SHIPPED = '"shipped": true'


def app(rig: Rig, times: int) -> None:
    """An Express app of 60 routes and 15 variables, beside 30 other services"""
    check = {"type": "api_response", "url": "http://localhost:3000/api/order0"}
    task = {"key": "1", "description": "Add `GET /api/order0`", "checks": [check]}
    settings = 'spec = "brief.yaml"\n[gate]\napproval_over = 45\n[ship]\nname = "shop"\n'
    files = {"brief.yaml": json.dumps({"deliverables": [task]}), "fidelity.toml": settings}
    write(rig.project, express_shop(20 * times) | files)
    commit_all(rig.project)
    rig.run("audit, Express", "audit --format json", '"express"', status=1)
    rig.run("rehearse", "rehearse --format json", "/api/order0")
    rig.run("fix", "fix --format json", '"verified"')
    keys = [f"MOST_{name_of(number).upper()}" for number in range(15 * times)]
    others = [f"other-{number:04}" for number in range(30 * times)]
    write(rig.project, {".env.production": "".join(f"{key}=40\n" for key in keys)})
    try:
        rig.run("ship, to local", "ship --provider local --yes --format json", _SHIPPED)
        for shop in json.loads(plainly("local list --format json"))["services"]:
            targets = [f"{shop['url']}/api/{name_of(number)}" for number in range(5 * times)]
            write(rig.scratch, {"targets.toml": f"watch = {json.dumps(targets)}"})
            rig.run("watch, 5 targets", "watch --once --targets ../targets.toml", targets[-1])
            _manage(rig, shop["deploy"], targets[-1], others, 3_000 * times)
    finally:
        if Place("shop").folder.exists():
            plainly("local remove shop --yes")
    _to_render(rig, keys, others)


def _manage(rig: Rig, deploy: str, route: str, others: list[str], lines: int) -> None:
    place = Place("shop")
    rig.run("local stop", "local stop shop", "is stopped")
    rig.confirm("local stop", "the route is silent", not _answers(route))
    log = Log(place, deploy)
    for number in range(lines):
        log.write(f"GET /api/order0 200, request {number} of the afternoon")
    said = rig.run("local logs, 3,000 lines", f"local logs shop --lines {lines}", "request 0 ")
    rig.expect("local logs, 3,000 lines", f"request {lines - 1} ", said)
    bulk = shutil.ignore_patterns(place.releases.name, place.repository.name, "*.log")
    for name in others:
        shutil.copytree(place.folder, Place(name).folder, ignore=bulk)
    said = rig.run("local list", "local list --format json", others[-1])
    rig.confirm("local list", "all are stopped", said.count('"stopped"') == len(others) + 1)
    rig.run("local start", "local start shop", "is running")
    rig.confirm("local start", "the route answers", _answers(route))
    rig.run("local remove", "local remove shop --yes", "is removed")
    rig.confirm("local remove", "it is gone", not (place.folder.exists() or _answers(route)))


def _to_render(rig: Rig, keys: list[str], others: list[str]) -> None:
    """To the tests' simulators. The second time, the service is there and every value differs."""
    with pytest.MonkeyPatch.context() as patch, Hosting(rig.scratch, patch) as hosting:
        for name in others:
            hosting.render.add_service(name)
        for label, value in (("ship, to Render", "41"), ("ship, to Render again", "42")):
            variables = dict.fromkeys(keys, value)
            write(rig.project, {".env.production": "".join(f"{key}={value}\n" for key in keys)})
            said = rig.run(label, "ship --provider render --yes --format json", _SHIPPED)
            made = hosting.render.services[len(others) :]
            rig.confirm(label, "there is one new service", len(made) == 1)
            for live in (service.live for service in made):
                is_tested = live is not None and live.commit == json.loads(said).get("commit")
                is_whole = is_tested and variables.items() <= live.variables.items()
                rig.confirm(label, "its commit is live with every variable", is_whole)


def _answers(route: str) -> bool:
    try:
        return httpx.get(route, trust_env=False).is_success
    except httpx.TransportError:
        return False
