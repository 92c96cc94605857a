"""The commands of a database's owner, and what the ledger's commands cost on PostgreSQL."""

import json
import os
from contextlib import closing, suppress
from functools import partial
from unittest import mock

import psutil
import psycopg
from made_history import TASKS
from made_project import write
from searching import fill

from fidelity.ledger.opening import open_database
from fidelity.ledger.sql import migrations, postgres_schema, service_keys
from fidelity.ledger.sql.service_keys import Scope
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.errors import LedgerError
from postgres_server import PostgresServer
from stressing import records
from stressing.rig import Rig, plainly

# A real partition holds more than all this input. Small ones give `archive` ten times as many.
_PARTITION_RECORDS = 1_024


def sqlite(rig: Rig, times: int) -> None:
    """A ledger of 250 sessions with 5,000 tasks and 100 keys, and a plan of 50"""
    _migrate(rig, 250 * times)
    _keys(rig, 100 * times)
    records.read_and_serve(rig, times)


def postgres(rig: Rig, times: int) -> None:
    """The same on PostgreSQL, with the server's processor time"""
    with (
        PostgresServer() as server,
        mock.patch.dict(os.environ, FIDELITY_DATABASE_URL=server.url(server.new_database())),
    ):
        with psycopg.connect(server.url("postgres")) as connection:
            postmaster = psutil.Process(connection.info.backend_pid).parent()
        rig.servers_seconds = partial(_seconds_of, postmaster)
        sqlite(rig, times)
        _archive(rig, 5 * times)


def _migrate(rig: Rig, sessions: int) -> None:
    as_the_first_release = mock.patch.object(migrations, "FORMATS", migrations.FORMATS[:1])
    # Today's grants name tables that the first format lacks.
    with (
        as_the_first_release,
        mock.patch.object(postgres_schema, "_grant"),
        closing(open_database("default", Access.CREATE)) as store,
    ):
        fill(store, sessions * TASKS)
    label, newest = "migrate, from format 1", f"has format {len(migrations.FORMATS)}"
    rig.run(label, "migrate", newest)
    try:
        with as_the_first_release, closing(open_database("default", Access.READ)) as store:
            refusal = f"The first release still reads its {store.size()} records."
    except LedgerError as error:
        refusal = str(error)
    rig.expect(label, newest, refusal)


def _keys(rig: Rig, count: int) -> None:
    with closing(open_database("default", Access.WRITE)) as store:
        ids = [service_keys.create(store, [Scope.READ], "")[0].id for _ in range(count)]
    rig.run("keys revoke", f"keys revoke {ids[-1]}", "is revoked")
    lines = rig.run("keys list", "keys list", ids[0]).splitlines()
    revoked = [line.split()[0] for line in lines if "revoked" in line]
    rig.confirm("keys list", "one of all is revoked", (len(lines), revoked) == (count, ids[-1:]))


def _archive(rig: Rig, partitions: int) -> None:
    through = partitions * _PARTITION_RECORDS
    with (
        mock.patch.object(limits, "PARTITION_RECORDS", _PARTITION_RECORDS),
        closing(open_database("old", Access.WRITE)) as store,
    ):
        fill(store, through)
    write(rig.project, {"old.seal": plainly("seal --org old")})
    label, line = "archive, 5 partitions", "archive --org old --before 9999-01-01 --format json"
    said = rig.run(label, line, f'"through": {through}')
    ends = [table["through"] for table in json.loads(said or "{}").get("archived", ())]
    rig.confirm(label, "each full partition is listed", len(ends) >= partitions)
    label, line = "verify, after archiving", "verify --org old --seal old.seal --format json"
    rig.expect(
        label, f'"archived": {max(ends, default=0)}', rig.run(label, line, '"verified": true')
    )


def _seconds_of(postmaster: psutil.Process) -> float:
    """With its processes that run, and those that have ended."""
    ended, running = sum(postmaster.cpu_times()[:4]), 0.0
    for process in postmaster.children():
        with suppress(psutil.NoSuchProcess):
            running += sum(process.cpu_times()[:2])
    # One that ended meanwhile may be in neither sum, or in both.
    is_settled = ended == sum(postmaster.cpu_times()[:4])
    return ended + running if is_settled else _seconds_of(postmaster)
