"""Loads `fidelity serve` on loopback, beside an empty FastAPI route and pgbench: `make bench`.

It starts a PostgreSQL of its own, with fsync on, and needs wrk. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from made_history import grow
from measuring import FIDELITY, report, run

from fidelity.ledger.opening import open_database, open_store
from fidelity.ledger.records import CheckpointRecord
from fidelity.ledger.store import Access

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from ledgers import record_a_check
from ports import free_port
from postgres_server import PostgresServer
from programs import need

CONNECTIONS, SESSIONS, BATCH = 64, 1_000, 100
CHECKPOINT = {
    "session_id": "session-%d",
    "project_name": "shop",
    "gate_name": "code review",
    "step_number": 8,
    "verdict": "PASS",
    "claimed_completion": 95,
    "verified_completion": 56,
    "checks_executed": ["types", "lint"],
    "artifacts": {"commit": "a3f8c2d"},
}
EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.post("/")
async def empty(): return {}
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False)
"""
# Every request has an idempotency key of its own, as a careful client's would.
REQUESTS = """
local count = 0
request = function()
  count = count + 1
  local headers = {["X-Service-Key"] = "KEY", ["Idempotency-Key"] = "RUN-" .. count}
  local body = string.gsub([==[BODY]==], "%%d", count % SESSIONS)
  return wrk.format("POST", nil, headers, body)
end
"""


@contextmanager
def serving(command: list[object], url: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*map(str, command)], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(url, timeout=60)
                    break
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


def requests_a_second(url: str, key: str, body: object, connections: int, seconds: int) -> float:
    script = REQUESTS.replace("BODY", json.dumps(body)).replace("SESSIONS", str(SESSIONS))
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        file.write(script.replace("KEY", key).replace("RUN", os.urandom(4).hex()))
        file.flush()
        wrk = need("wrk", apt=["wrk"])
        said = run([wrk, "-t1", f"-c{connections}", f"-d{seconds}", "-s", file.name, url])[1]
    if "Non-2xx" in said or "Socket errors" in said:
        sys.exit(f"Some requests failed:\n{said}")
    return float(re.findall(r"Requests/sec: +([\d.]+)", said)[0])


def pgbench_inserts(server: PostgresServer, clients: int, seconds: int) -> float:
    """Into a table with only a primary key."""
    name = server.new_database()
    server.execute("CREATE TABLE rows (seq bigserial PRIMARY KEY, body text)", name)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f"INSERT INTO rows (body) VALUES ('{json.dumps(CHECKPOINT)}')")
        file.flush()
        command = [server.programs / "pgbench", "-n", f"-c{clients}", f"-T{seconds}"]
        said = run([*command, "-f", file.name, server.url(name)])[1]
    return float(re.findall(r"tps = ([\d.]+)", said)[0])


def median(label: str, rates: list[float]) -> float:
    middle = statistics.median(rates)
    print(f"{label:<38}{middle:7,.0f} a second  ({min(rates):,.0f} to {max(rates):,.0f})")
    return middle


def trends_seconds(url: str, organisation: str, deliverables: int) -> float:
    with closing(open_database(organisation, Access.WRITE)) as store:
        grow(store, deliverables)
    with httpx.Client(headers={"X-Service-Key": key_for(organisation)}, timeout=3_600) as client:
        counted = client.get(f"{url}/metrics").json()["overall"]["deliverables"]
        assert counted == deliverables, counted
        time.sleep(3)
        seconds = statistics.median(
            client.get(f"{url}/metrics").raise_for_status().elapsed.total_seconds()
            for _ in range(15)
        )
    print(f"{f'trends, {deliverables:,} deliverables':<38}{seconds:7.3f} s", flush=True)
    return seconds


def cost_of_a_delivery(service: psutil.Process, address: str, key: str) -> None:
    """As a hook makes one: the seal and its proof, four records, and the seal again."""
    os.environ.update(FIDELITY_URL=address, FIDELITY_SERVICE_KEY=key)
    before, times = sum(service.cpu_times()[:2]), 100
    for _ in range(times):
        with closing(open_store()) as store:
            store.find(CheckpointRecord, {"series": "0" * 32})
            record_a_check(store)
    del os.environ["FIDELITY_URL"]
    spent = (sum(service.cpu_times()[:2]) - before) / times
    print(f"{'processor time for a delivery':<38}{spent * 1000:7.1f} ms")


def key_for(organisation: str) -> str:
    return run([FIDELITY, "keys", "create", "--org", organisation])[1].strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=5, help="of each load")
    parser.add_argument("--deliverables", type=int, default=1_000_000, help="0 leaves trends out")
    parser.add_argument("--rounds", type=int, default=3, help="of the loads, for a median")
    parser.add_argument("--appends", action="store_true", help="only the appends and their peers")
    options = parser.parse_args()
    seconds = options.seconds
    with ExitStack() as stack:
        server = stack.enter_context(PostgresServer(durable=True))
        os.environ["FIDELITY_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["FIDELITY_DATABASE_URL"] = server.url(server.new_database())
        ours, theirs, key = free_port(), free_port(), key_for("acme")
        address, empty = f"http://127.0.0.1:{ours}", f"http://127.0.0.1:{theirs}/"
        url = f"{address}/api/v1"
        stack.enter_context(serving([sys.executable, "-c", EMPTY, theirs], empty))
        command: list[object] = [FIDELITY, "serve", "--port", ours, "--rate", 0]
        service = psutil.Process(stack.enter_context(serving(command, address)).pid)
        batch = {"checkpoints": [CHECKPOINT] * BATCH}
        loads = [(empty, CHECKPOINT, CONNECTIONS), (f"{url}/checkpoints", CHECKPOINT, CONNECTIONS)]
        loads.append((f"{url}/checkpoints/batch", batch, 8))
        # They take turns, since a shared machine's speed can halve within a minute.
        rounds = [
            [requests_a_second(to, key, body, many, seconds) for to, body, many in loads]
            + [pgbench_inserts(server, clients, seconds) for clients in (8, 1)]
            for _ in range(options.rounds)
        ]
        bare, single, batches, together, alone = map(list, zip(*rounds, strict=True))
        bare_rate = median("an empty FastAPI route", bare)
        single_rate = median("single appends", single)
        batched_rate = median(f"appends in batches of {BATCH}", [n * BATCH for n in batches])
        inserts = max(median("pgbench, 8 at once", together), median("pgbench, alone", alone))
        if not options.appends:
            cost_of_a_delivery(service, address, key)
        checked = httpx.get(f"{url}/verification", headers={"X-Service-Key": key}, timeout=600)
        assert checked.json()["verified"], checked.text
        print(f"{'records stored and verified':<38}{checked.json()['records']:7,}")
        print(f"{'memory':<38}{service.memory_info().rss / 1e6:7.0f} MB")
        share, ahead = single_rate / bare_rate, batched_rate / inserts
        targets = [
            ("single appends, of the empty route", f"{share:.0%}", ">= 40%", share >= 0.4),
            ("batched appends, of pgbench", f"{ahead:.2f}x", "> 1x", ahead > 1),
        ]
        if (large := options.deliverables) and not options.appends:
            small = trends_seconds(url, "small", large // 10)
            growth = trends_seconds(url, "large", large) / small
            targets.append(("trends, ten times the data", f"{growth:.2f}x", "<= 2x", growth <= 2))
    return 0 if report(*targets) else 1


if __name__ == "__main__":
    sys.exit(main())
