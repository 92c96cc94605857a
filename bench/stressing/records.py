"""The commands whose input is a ledger."""

import json
import random
import signal
import time
from contextlib import closing, suppress

import httpx
import msgspec
from made_history import session
from made_project import plan, write
from serving import CHECKPOINT, free_port, key_for

from fidelity.ledger.opening import open_database
from fidelity.ledger.records import new_id
from fidelity.ledger.store import Access
from fidelity.model.shipping.estimate import BootOutcome
from fidelity.model.shipping.shipment import Step
from fidelity.readiness.recording import record_run
from fix_runs import fix_run
from ledgers import checkpoint, record_a_check, scorecard
from stressing.rig import Rig

_BATCH = "/api/v1/checkpoints/batch"
_PAGES = ("/api/v1/metrics", "/api/v1/scorecards", "/api/v1/verification", "/api/v1/compliance")


def read_and_serve(rig: Rig, times: int) -> None:
    """Of a ledger that has been filled."""
    tasks = 50 * times
    with closing(open_database("default", Access.WRITE)) as store:
        *_, proof, _ = record_a_check(store)
        card, *deliverables = session(random.Random(2), tasks)
        store.append([card, *deliverables])
    write(rig.project, {"tasks.md": plan(tasks, 10)})
    rig.run("log", "log --all --format json", card.id)
    rig.run("show", f"show {card.id}", f"T{tasks - 1}")
    rig.run("trends", "trends", "claude-code")
    rig.run("search, which indexes", "search refund of an invoice --words-only", "refund")
    rig.run("graph, exported", "graph --format graphml", "</graphml>")
    rig.run("predict", "predict --spec tasks.md --project project-3 --format json", '"gap"')
    rig.run("lessons", "lessons --spec tasks.md --format json", '"lessons"')
    rig.run("ceilings", "ceilings", "endpoint")
    rig.run("rewards", "rewards", "codex")
    rig.run("seal", "seal", "— ")
    rig.run("export", f"export {card.id} --output bundle.json", "bundle.json")
    rig.run("verify, a bundle", "verify bundle.json --format json", '"verified": true')
    rig.run("compliance", "compliance --format json", '"items"', status=1)
    rig.run("erase", f"erase {proof.id} --copies", "is erased")
    rig.run("verify", "verify --format json", '"verified": true')
    _serve(rig, 1_000 * times)


def fixes(rig: Rig, times: int) -> None:
    """50 runs of fixes, and 100 deploys"""
    for _ in range(50 * times):
        record_run(rig.project, fix_run(new_id()), None)
    rig.run("reliability", "reliability", f"{50 * times} runs")
    card, records = scorecard(), []
    for number in range(100 * times):
        features = {"is_express": 1, "needed_services": 1, "old_pins": int(number % 3 == 0)}
        where = {"project_id": f"{number // 10:032x}", "app": ".", "tree": f"{number:064x}"}
        outcome = BootOutcome(**where, features=features, booted=number % 3 > 0)
        artifacts = msgspec.Raw(msgspec.json.encode({"outcome": outcome}))
        records.append(checkpoint(card, gate_name=Step.SMOKE.checkpoint, artifacts=artifacts))
    with closing(open_database("default", Access.WRITE)) as store:
        store.append([card, *records])
    rig.run("refit", "refit", f"{100 * times:,} deploys")


def _serve(rig: Rig, checkpoints: int) -> None:
    label, port, statuses = "serve, 1,000 checkpoints", free_port(), []
    headers = {"X-Service-Key": key_for("default")}
    batches = (
        [CHECKPOINT | {"session_id": f"session-{start}"}] * 100
        for start in range(0, checkpoints, 100)
    )
    line = f"serve --port {port} --live-port 0 --rate 100000"
    with (
        rig.started(label, line, status=-signal.SIGTERM) as service,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600) as api,
    ):
        while service.poll() is None and not _answers(api):
            time.sleep(0.1)
        with suppress(httpx.TransportError):  # A cap has ended it, which its exit status says.
            posts = (api.post(_BATCH, json={"checkpoints": batch}) for batch in batches)
            statuses = [answer.status_code for answer in (*posts, *map(api.get, _PAGES))]
        service.terminate()
    rig.expect(label, "[200, 201]", json.dumps(sorted(set(statuses))))


def _answers(api: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return api.get("/readyz").is_success
    return False
