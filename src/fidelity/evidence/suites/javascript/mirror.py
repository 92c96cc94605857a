"""A copy of the project with probes in it, kept at one path so that runners' caches stay warm.

Whatever the tests write lands here, and is undone before the next run.
"""

import fcntl
import hashlib
import itertools
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from fidelity import __version__
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.scratch import is_installed, too_large_to_copy
from fidelity.evidence.suites.javascript import probes
from fidelity.evidence.suites.javascript.links import (
    link,
    link_packages,
    link_surroundings,
    prune,
    remove,
)
from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.system.home import home

_LEFT_OUT = frozenset(".git .hg .next .turbo __pycache__".split())
_Stamps = dict[str, tuple[str, int]]
"""By path: what the copy was made from, and the time of its last change."""


@contextmanager
def mirrored(index: CodeIndex, cache: Path, blanked: Collection[Ref] = ()) -> Iterator[Path]:
    """The mirror's root, which is this caller's alone until it leaves."""
    with _free_place(cache.resolve() / "javascript") as place:
        mirror = _Mirror(index, blanked, ours=(cache.resolve(), home().resolve()))
        try:
            yield mirror.update(place)
        finally:
            for file in mirror.secrets:
                file.unlink(missing_ok=True)


@contextmanager
def _free_place(folder: Path) -> Iterator[Path]:
    for number in itertools.count():
        place = folder / str(number)
        try:
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (place / "lock").open("w")
        except OSError as error:
            raise _not_copied(error) from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield place
            return


def _not_copied(error: OSError) -> CannotRunError:
    problem = f"the project could not be copied: {error.strerror}"
    return CannotRunError(problem, "Free some space, or set FIDELITY_HOME.")


class _Mirror:
    def __init__(self, index: CodeIndex, blanked: Collection[Ref], ours: Collection[Path]) -> None:
        self._index, self._blanked, self._ours = index, blanked, ours
        self._root = index.root.resolve()
        self._room = limits.COPY_BYTES
        self._before: _Stamps = {}
        self._after: _Stamps = {}
        self.secrets: list[Path] = []
        """Copies of `.env` files, which are not kept between runs."""

    def update(self, place: Path) -> Path:
        record = place / "stamps.json"
        try:
            self._before = msgspec.json.decode(record.read_bytes(), type=_Stamps)
        except (OSError, msgspec.DecodeError):
            self._before = {}
        try:
            copy = link_surroundings(self._root, place / "tree")
            pending = [""]
            while pending:
                pending += self._update_folder(pending.pop(), copy)
            record.write_bytes(msgspec.json.encode(self._after))
        except OSError as error:
            raise _not_copied(error) from error
        return copy

    def _update_folder(self, folder: str, copy: Path) -> Iterator[str]:
        """Yields the folders inside it that are to be copied too."""
        entries = [e for e in os.scandir(self._root / folder) if e.name not in _LEFT_OUT]
        prune(copy / folder, keep={entry.name for entry in entries})
        for entry in entries:
            source, path = Path(entry.path), folder + entry.name
            if entry.name == "node_modules" and entry.is_dir():
                link_packages(source, copy / path, self._root, copy)
            elif entry.is_symlink():
                link(source, copy / path, self._root, copy)
            elif not os.access(source, os.R_OK) or source in self._ours:
                continue
            elif entry.is_file():
                self._update_file(path, entry.stat(), copy / path)
            elif entry.is_dir() and is_installed(source):
                link(source, copy / path)
            elif entry.is_dir():
                yield f"{path}/"

    def _update_file(self, path: str, status: os.stat_result, twin: Path) -> None:
        self._room -= status.st_size
        if self._room < 0:
            raise too_large_to_copy()
        if twin.name.startswith(".env"):
            self.secrets.append(twin)
        facts = self._index.files.get(path)
        is_probed = facts is not None and probes.takes_probes(facts)
        blanked = sorted(ref.number for ref in self._blanked if ref.path == path)
        stamp = f"{status.st_size} {status.st_ctime_ns} {status.st_ino}"
        if facts and is_probed:
            stamp += f" {__version__} {facts.digest} {probes.product_functions(facts)} {blanked}"
        name = ascii(path)  # JSON cannot hold a name that is not UTF-8.
        if self._before.get(name) != (stamp, _changed_at(twin)):
            remove(twin)
            if is_probed:
                twin.write_bytes(self._probed(path, blanked))
                twin.chmod(stat.S_IMODE(status.st_mode))
            else:
                shutil.copy2(self._root / path, twin)
            if is_probed and not blanked:
                # ts-jest checks a file again when the time of one that it imports has changed.
                os.utime(twin, ns=(status.st_atime_ns, status.st_mtime_ns))
        self._after[name] = stamp, _changed_at(twin)

    def _probed(self, path: str, blanked: Collection[int]) -> bytes:
        facts, source = self._index.files[path], self._index.listing.source(path) or b""
        if hashlib.sha256(source).hexdigest() != facts.digest:
            raise CannotRunError(f"{path} changed during the check", "Run again.")
        return probes.probed(facts, source, blanked)


def _changed_at(file: Path) -> int:
    try:
        return file.lstat().st_ctime_ns
    except FileNotFoundError:
        return 0
