"""The store on any SQL database. A subclass brings the connection, the lock and the errors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from fidelity.ledger import canonical, merkle
from fidelity.ledger.records import Record
from fidelity.ledger.sql import appending
from fidelity.ledger.sql.database import GIVEN, GIVEN_NUMBER, Row
from fidelity.ledger.sql.tables import TABLES
from fidelity.ledger.sql.tree import BLOCK, Tree
from fidelity.ledger.store import BlobName, Entry, Fault, Inspection, R
from fidelity.model.errors import DamagedLedgerError, LedgerError

if TYPE_CHECKING:
    from fidelity.ledger.sql.inspection import Tally

_RECORDS_WORTH_A_CORE = 25_000
_MOST_CORES = 8
_AFTER_ANY_DIGIT = "g"
# An indexed column is asked for as a range, and in its order, so that only its own index will do.
_TESTS = {True: (">=", "<="), False: ("=",)}


class SqlStore(ABC):
    organisation: str
    place: str
    may_fork = True
    """False in a process with threads, where a forked child could inherit a held lock."""

    @abstractmethod
    def query(self, sql: str, *values: object) -> list[Row]: ...

    @abstractmethod
    def for_each(self, sql: str, rows: Sequence[Row]) -> None: ...

    @abstractmethod
    def inserting(
        self, table: str, columns: Sequence[str], rows: Sequence[Row]
    ) -> AbstractContextManager[None]: ...

    @abstractmethod
    def joined(self, table: str, alias: str, organisation: str, key: str, value: str) -> str:
        """A join that looks up each `value` by the unique `key`, whatever the planner thinks."""

    @abstractmethod
    def next_in_series(self, table: str) -> str:
        """From FROM on, a query for the row `n` after the row `t`, in one step of the index."""

    @abstractmethod
    def exclusively(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def scrub(self) -> str | None: ...

    @abstractmethod
    def unguarded(self) -> list[str]:
        """The tables whose triggers have been dropped or switched off."""

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        with self.inserting(table, columns, rows):
            pass

    def migrate(self) -> Sequence[str]:
        """Brings the database to the newest format. Gives what its owner should know."""
        self.size()
        return ()

    def has_pgvector(self) -> bool:
        return False

    def make_room(self, size: int) -> None:  # noqa: B027 (only a partitioned log has to)
        """Called under the lock, before the log grows to `size`."""

    def archived(self) -> tuple[int, bytes]:
        """How many of the first records have been moved away, and the hash of the last."""
        return 0, canonical.GENESIS

    def origin(self) -> str:
        rows = self.query("SELECT id FROM fidelity.identity")
        if len(rows) != 1:
            raise DamagedLedgerError("the ledger has lost its identity", path=self.place)
        return f"fidelity/{rows[0][0]}/{self.organisation}"

    def size(self) -> int:
        return appending.head(self)[0]

    def append(
        self, records: Sequence[Record], data: Mapping[str, Any] | None = None
    ) -> list[Entry[Record]]:
        drafts = appending.drafts_of(records, data or {})
        with self.exclusively():
            return self.append_under_lock(drafts)

    def append_under_lock(self, drafts: Sequence[appending.Draft]) -> list[Entry[Record]]:
        end = appending.head(self)
        self.make_room(end[0] + len(drafts))
        return appending.append(self, drafts, end)

    def find(
        self,
        kind: type[R],
        equal: Mapping[str, str] = {},
        *,
        limit: int | None = None,
        before: int | None = None,
        id_prefix: str = "",
    ) -> list[Entry[R]]:
        table = TABLES[kind]
        if unknown := equal.keys() - table.columns:
            raise LedgerError(f"{table.name} cannot be found by `{min(unknown)}`")
        if any("\0" in text or not _is_whole(text) for text in (id_prefix, *equal.values())):
            return []
        tests: dict[str, object] = {"t.organisation =": self.organisation}
        index = next((column for column in table.indexed if column in equal), None)
        for column, value in equal.items():
            tests |= {f't."{column}" {sign}': value for sign in _TESTS[column == index]}
        if before is not None:
            tests["t.seq <"] = before
        if id_prefix:
            tests |= {"t.id >=": id_prefix, "t.id <": id_prefix + _AFTER_ANY_DIGIT}
        # With "+ 0", a planner does not walk the whole table just to have it in order.
        order = "t.seq + 0" if id_prefix else "t.seq"
        if index:
            order = "t.id" if index == "id" else f"t.{index} DESC, t.seq"
        rest = f"{' AND '.join(f'{test} ?' for test in tests)} ORDER BY {order} DESC "
        rest += "" if limit is None else f"LIMIT {int(limit)}"
        return self.select(kind, rest, *tests.values())

    def named(self, kind: type[R], ids: Iterable[str]) -> dict[str, Entry[R]]:
        """Those of these ids that are stored."""
        if not (wanted := [*{*ids}]):
            return {}
        rows = self.joined(TABLES[kind].name, "t", "?", "id", "given.value")
        found = self._entries(kind, f"{GIVEN} {rows}", "", wanted, self.organisation)
        return {entry.record.id: entry for entry in found}

    def at(self, kind: type[R], seqs: Iterable[int]) -> dict[int, Entry[R]]:
        """Those of these places in the log that are still in it."""
        if not (wanted := [str(seq) for seq in {*seqs}]):
            return {}
        rows = self.joined(TABLES[kind].name, "t", "?", "seq", GIVEN_NUMBER)
        found = self._entries(kind, f"{GIVEN} {rows}", "", wanted, self.organisation)
        return {entry.record.seq: entry for entry in found}

    def between(self, kind: type[R], after: int, through: int, limit: int) -> list[Entry[R]]:
        """Oldest first."""
        rest = f"t.organisation = ? AND t.seq > ? AND t.seq <= ? ORDER BY t.seq LIMIT {int(limit)}"
        return self.select(kind, rest, self.organisation, after, through)

    def select(self, kind: type[R], rest: str, *values: object) -> list[Entry[R]]:
        """`rest` follows WHERE, and calls the kind's query table `t`."""
        return self._entries(kind, f"fidelity.{TABLES[kind].name} t", f"WHERE {rest}", *values)

    def _entries(self, kind: type[R], source: str, rest: str, *values: object) -> list[Entry[R]]:
        records = self.joined("records", "r", "t.organisation", "seq", "t.seq")
        sql = f"SELECT r.seq, r.body::bytea, r.hash::bytea FROM {source} {records} {rest}"
        return [_entry(kind, *row) for row in self.query(sql, *values)]

    def organisations(self) -> Iterator[str]:
        """Those that have a scorecard, each found by one step in the index."""
        sql, name = "SELECT min(organisation) FROM fidelity.scorecards WHERE organisation > ?", ""
        while name := self.query(sql, name)[0][0]:
            yield name

    def blob_names(
        self, id_prefix: str = "", *, limit: int, before: int | None = None
    ) -> list[BlobName]:
        span = id_prefix, id_prefix + _AFTER_ANY_DIGIT
        test, values = (
            ("id >= ? AND id < ?", span) if id_prefix else ("seq < ?", (before or 2**53,))
        )
        rows = self.query(
            "SELECT seq, id, scorecard, type FROM fidelity.evidence "
            f"WHERE organisation = ? AND {test} ORDER BY seq {'+ 0' if id_prefix else ''} DESC "
            f"LIMIT {int(limit)}",
            self.organisation,
            *values,
        )
        return [BlobName(*row) for row in rows]

    def blob(self, seq: int) -> bytes | None:
        sql = "SELECT content::bytea FROM fidelity.blobs WHERE organisation = ? AND seq = ?"
        return next((content for (content,) in self.query(sql, self.organisation, seq)), None)

    def root(self, size: int) -> bytes:
        return Tree(self).hash_of(0, size)

    def inclusion_proofs(self, seqs: Sequence[int], size: int) -> list[list[bytes]]:
        tree = Tree(self)
        return [tree.proof(merkle.inclusion_spans(seq - 1, size)) for seq in seqs]

    def consistency_proof(self, old_size: int, size: int) -> list[bytes]:
        return Tree(self).proof(merkle.consistency_spans(old_size, size))

    def inspect(self) -> Inspection:
        from fidelity.ledger.sql.inspection import earliest, loose_ends

        size = 0
        try:
            size, (archived, last_archived) = self.size(), self.archived()
            tallies = self._inspect_stretches(archived, last_archived, size)
            fault = earliest([*(tally.fault for tally in tallies), *loose_ends(self)])
            unguarded = ", ".join(self.unguarded())
        except DamagedLedgerError as error:
            return Inspection(size=size, fault=Fault(error.problem))
        return Inspection(
            size=size,
            fault=fault,
            archived=archived,
            blobs=sum(tally.blobs for tally in tallies),
            erased=sum(tally.erased for tally in tallies),
            warnings=(f"The triggers that guard {unguarded} were removed.",) if unguarded else (),
        )

    def _inspect_stretches(self, start: int, previous: bytes, end: int) -> list["Tally"]:
        """Each stretch starts from a stored hash, which the stretch before it checks."""
        from fidelity.ledger.sql.inspection import Inspector, Tally
        from fidelity.system.aside import Aside
        from fidelity.system.relay import cores

        most = min(cores(), _MOST_CORES) if self.may_fork else 1
        parts = max(1, min(most, (end - start) // _RECORDS_WORTH_A_CORE))
        cuts = [start + (end - start) * part // parts // BLOCK * BLOCK for part in range(parts)]
        hashes = {cut: self._hash_of(cut) for cut in cuts[1:]} | {start: previous}

        def work(first: int, last: int) -> Tally:
            try:
                return Inspector(self).stretch(first, last, hashes[first])
            finally:
                self.close()

        self.close()  # A connection must not be shared with a forked process.
        own, *others = pairwise([*cuts, end])
        asides = [Aside(partial(work, *stretch)) for stretch in others]
        return [work(*own), *(aside.result() for aside in asides)]

    def _hash_of(self, seq: int) -> bytes:
        sql = "SELECT hash::bytea FROM fidelity.records WHERE organisation = ? AND seq = ?"
        return next((stored for (stored,) in self.query(sql, self.organisation, seq)), b"")


def _entry(kind: type[R], seq: int, body: bytes, stored_hash: bytes) -> Entry[R]:
    record = canonical.decode(body, seq, kind)
    if not isinstance(record, kind) or record.seq != seq:
        problem = f"record {seq:,} is not what its query table says"
        raise DamagedLedgerError(problem, "Run `fidelity verify`.")
    try:
        intact = canonical.chain_hash(body, bytes.fromhex(record.previous)) == stored_hash
    except ValueError:
        intact = False
    return Entry(record, body, stored_hash, intact)


def _is_whole(text: str) -> bool:
    return text.encode(errors="replace").decode() == text
