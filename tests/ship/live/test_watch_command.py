import json

import pytest

from fidelity.ledger.records import IncidentRecord, ScorecardRecord
from service import Service, eventually
from web_server import WebServer

QUICKLY = "--every", "0.05"


def test_with_no_target_it_gives_the_line_for_what_was_shipped(shop, fidelity):
    settings = shop.project.root / "fidelity.toml"
    settings.write_text('spec = "brief.yaml"\n')
    assert "https://your.service/health" in fidelity("watch").stderr
    shop.ship()
    line = f'watch = "{shop.health}"'
    assert line in fidelity("watch").stderr
    settings.unlink()
    refused = fidelity("watch", "--once")
    assert (refused.returncode, line in refused.stderr) == (2, True)
    settings.write_text(line)
    assert fidelity.json("watch", "--once")["targets"][0]["health"] == "up"


def test_one_line_watches_what_was_shipped_and_every_view_says_where(shop, fidelity):
    shop.ship()
    shop.answer(503)
    seen = fidelity.json("watch", "--once", *QUICKLY, status=1)
    assert seen["targets"][0]["health"] == "down"
    assert (seen["scorecards"][0]["scores"]["deployed"], seen["incidents"][0]["fall"]) == (25, 64)
    assert "live at shop, outage" in fidelity("log").stdout
    shown = " ".join(fidelity("show").stdout.split())
    assert (
        f"Measured at the service shop, {shop.live.url}, and revised by the health watch" in shown
    )
    assert "answered 503" in shown
    running = fidelity.start("watch", *QUICKLY, "--format", "json")
    assert json.loads(running.stdout.readline())["recorded"] == []
    shop.answer(200)
    assert json.loads(running.stdout.readline())["incidents"][0]["state"] == "resolved"
    running.terminate()
    assert "".join(running.communicate()).strip() == ""
    shown = fidelity.json("show")
    assert (
        shown["scorecard"]["deployment"]["when_up"]
        == shown["scorecard"]["scores"]["deployed"]
        == 89
    )
    assert shown["sightings"][0]["data"]["observation"]["outcome"] == "passed"


def test_through_a_service_only_an_observer_revises_and_the_webhook_hears(
    shop, fidelity, tmp_path, monkeypatch
):
    with (
        WebServer() as hook,
        Service(fidelity, tmp_path / "service", webhook_url=hook.serve()) as service,
    ):
        for name, value in service.client_environment("observe", "read").items():
            monkeypatch.setenv(name, value)
        shipped = shop.ship().scorecard
        shop.answer(503)
        agents = service.client_environment("report", "read")
        assert (
            "observe"
            in fidelity.json("watch", "--once", *QUICKLY, env=agents, status=1)["problems"][0]
        )
        assert fidelity.json("watch", "--once", *QUICKLY, status=1)["incidents"][0]["fall"] == 64
        proof = {"evidence": [{"type": "log_line", "outcome": "passed", "deliverable": "items"}]}
        api, browser = service.client(), service.visitor()
        assert api.post(f"/scorecards/{shipped.id}/evidence", json=proof).status_code == 409
        assert "Deployed score fell by 64" in browser.get("/incidents").text
        assert "live at shop, outage" in browser.get("/").text
        page = browser.get(f"/series/{shipped.series}", follow_redirects=True).text
        assert "Incident open" in page
        assert "answered 503" in page
        shop.answer(200)
        assert fidelity.json("watch", "--once")["scorecards"][0]["scores"]["deployed"] == 89
        eventually(lambda: len(hook.requests) > 1)
        assert len(api.every("/incidents")) == 2
    assert [json.loads(request.body)["text"] for request in hook.requests] == [
        "Deployed score fell by 64 in project, service shop: "
        "gap 75, of which 75 refuted (MEASURED).",
        "Drift resolved in project, service shop: gap 11, of which 0 refuted (MEASURED).",
    ]


@pytest.mark.peers
def test_replicas_take_turns_and_record_an_outage_once(
    shop, fidelity, tmp_path, postgres_ledger, kubectl
):
    store, database = postgres_ledger.store, postgres_ledger.url
    shop.ship()
    (file := tmp_path / "targets.toml").write_text(
        f'watch = ["{shop.health}", {{selector = "a=b", service = "shop", tasks = ["offers"]}}]'
    )
    replicas = [Service(fidelity, tmp_path / name, database) for name in ("one", "two")]
    first, second = (one.start("--targets", str(file), "--every", "1") for one in replicas)
    kubectl.pods(False)
    eventually(lambda: store.find(IncidentRecord))
    assert "Health watch: DOWN" in eventually(lambda: "DOWN" in first.log and first.log)
    assert "Health watch" not in second.log
    first.kill()
    kubectl.pods(True)
    eventually(lambda: store.find(IncidentRecord, {"state": "resolved"}))
    second.kill()
    assert [e.record.deployed for e in store.find(ScorecardRecord)] == [8_900, 7_500, 8_900]
    assert len(store.find(IncidentRecord)) == 2
    assert "Traceback" not in first.log + second.log


def test_the_service_watches_the_operators_file(shop, fidelity, scratch_home, sqlite_ledger):
    shop.ship()
    shop.answer(503)
    service = Service(fidelity, scratch_home).start("--targets", "fidelity.toml", *QUICKLY)
    assert eventually(lambda: sqlite_ledger.store.find(IncidentRecord))[0].record.fall == 6_400
    eventually(lambda: "The deployed score of shop is now 25" in service.log)
    service.kill()
