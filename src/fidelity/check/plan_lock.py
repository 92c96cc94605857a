"""Locks each brief's file when it is first seen, and says how it has changed since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, to_builtins

from fidelity.brief.load import TYPED
from fidelity.ledger.canonical import digest_of
from fidelity.ledger.pairing import pair
from fidelity.ledger.records import LockedTask, PlanRecord, StoredPolicy, hundredths
from fidelity.ledger.store import Store
from fidelity.model.brief import Brief, Mark, Task
from fidelity.model.errors import DamagedLedgerError
from fidelity.model.grading import Policy
from fidelity.model.plan import ChangeKind, Plan, PlanChange
from fidelity.system.redaction import redact, redact_all
from fidelity.system.settings import FILE


class Locks(Struct, frozen=True):
    plan: Plan | None = None
    in_force: tuple[str, ...] = ()
    """The ids of the locks that hold after this run."""
    new: tuple[PlanRecord, ...] = ()


class CurrentPlan:
    def __init__(self, brief: Brief, policy: Policy) -> None:
        self.policy = stored_policy(policy)
        self._files: dict[str, list[tuple[Task, LockedTask]]] = defaultdict(list)
        for task in brief.tasks:
            self._files[task.source.path].append((task, _locked(task)))
        self._supplied = brief.supplied
        self.hash = self._hash([locked for tasks in self._files.values() for _, locked in tasks])

    def against(self, store: Store, identities: Sequence[str], *, accept: bool) -> Locks:
        changes: list[PlanChange] = []
        in_force, new = [], []
        for path in filter(self._is_a_plan, self._files):
            lock = _lock_in_force(store, identities, redact(path))
            tasks = tuple(locked for _, locked in self._files[path])
            own_hash = self.hash if len(self._files) == 1 else self._hash(tasks)
            if lock and lock.hash != own_hash:
                changes += self._changes(path, lock)
            if lock is None or (accept and lock.hash != own_hash):
                lock = PlanRecord(
                    project_id=identities[0],
                    path=path,
                    hash=own_hash,
                    policy=self.policy,
                    tasks=tasks,
                    previous_plan=lock.id if lock else None,
                )
                new.append(lock)
            in_force.append(lock.id)
        listed = tuple(dict.fromkeys(changes))
        plan = Plan(hash=self.hash, changes=listed, accepted=accept and bool(listed))
        return Locks(plan, tuple(in_force), tuple(new))

    def _is_a_plan(self, path: str) -> bool:
        """Typed text has no earlier self, and a README taken as a guess is meant to change."""
        has_boxes = any(task.mark is not Mark.NONE for task, _ in self._files[path])
        return path != TYPED and (self._supplied or has_boxes)

    def _hash(self, tasks: Sequence[LockedTask]) -> str:
        in_order = sorted(tasks, key=lambda t: (t.key, t.description, t.details, t.checks or ""))
        return digest_of(to_builtins({"policy": self.policy, "tasks": in_order}))

    def _changes(self, path: str, lock: PlanRecord) -> Iterator[PlanChange]:
        tasks = self._files[path]
        pairs = pair(lock.tasks, [locked for _, locked in tasks])
        for at, was in enumerate(lock.tasks):
            if at not in pairs:
                yield PlanChange(
                    kind=ChangeKind.DROPPED, path=path, key=was.key, was=was.description
                )
                continue
            task, now = tasks[pairs[at]]
            if (was.description, was.details) != (now.description, now.details):
                yield _change(ChangeKind.REWORDED, task, _text(was, now), _text(now, was))
            if was.checks != now.checks:
                yield _change(ChangeKind.CHECKS_CHANGED, task, None, now.description)
        if lock.policy != self.policy:
            was_then, is_now = _in_words(lock.policy), _in_words(self.policy)
            yield PlanChange(kind=ChangeKind.POLICY_CHANGED, path=FILE, was=was_then, now=is_now)
        paired = set(pairs.values())
        for at, (task, now) in enumerate(tasks):
            if at not in paired:
                yield _change(ChangeKind.ADDED, task, None, now.description)


def stored_policy(policy: Policy) -> StoredPolicy:
    return StoredPolicy(hundredths(policy.ceiling), policy.ceiling_mode)


def _locked(task: Task) -> LockedTask:
    """Redacted, as the lock will be, so that the two compare equal."""
    terms = (task.checks, task.limitation, task.optional)
    return LockedTask(
        redact(task.key),
        _plain(task.description),
        tuple(map(_plain, task.details)),
        digest_of(redact_all(to_builtins(terms, str_keys=True))) if any(terms) else None,
    )


def _plain(text: str) -> str:
    return redact(" ".join(text.split()))


def _lock_in_force(store: Store, identities: Sequence[str], path: str) -> PlanRecord | None:
    for identity in identities:
        for entry in store.find(PlanRecord, {"project_id": identity, "path": path}, limit=1):
            if not entry.intact:
                problem = f"the lock on {path}, record {entry.record.seq:,}, has been altered"
                raise DamagedLedgerError(problem, "Run `fidelity verify`.")
            return entry.record
    return None


def _change(kind: ChangeKind, task: Task, was: str | None, now: str) -> PlanChange:
    source = task.source
    return PlanChange(kind=kind, path=source.path, line=source.line, key=task.key, was=was, now=now)


def _text(task: LockedTask, other: LockedTask) -> str:
    """Its title, with those of its sub-bullets that the other version lacks."""
    return "; ".join([task.description, *(d for d in task.details if d not in other.details)])


def _in_words(policy: StoredPolicy) -> str:
    return f"a ceiling of {policy.ceiling / 100:g} ({policy.ceiling_mode})"
