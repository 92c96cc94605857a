"""Per-project results kept between runs. Losing them costs time and nothing else."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from fidelity.system.home import home

T = TypeVar("T")


def place_in_the_cache(project: Path, purpose: str) -> Path:
    name = hashlib.sha256(os.fsencode(project.resolve())).hexdigest()[:16]
    return home() / "cache" / f"{name}.{purpose}"


class _Stored(msgspec.Struct, array_like=True):
    version: str
    entries: msgspec.Raw


class Cache(Generic[T]):
    """Values by key, in one file for each project and purpose.

    `version` names the code that made the values; what another version stored is ignored.
    """

    def __init__(self, project: Path, purpose: str, version: str, value_type: type[T]) -> None:
        self._file = place_in_the_cache(project, purpose)
        self._version = version
        self._decoder = msgspec.msgpack.Decoder(dict[str, value_type])  # type: ignore[valid-type]

    def load(self) -> dict[str, T]:
        try:
            stored = msgspec.msgpack.decode(self._file.read_bytes(), type=_Stored)
            return self._decoder.decode(stored.entries) if stored.version == self._version else {}
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return {}

    def save(self, entries: dict[str, T]) -> None:
        """Replace what is stored, all at once, so that concurrent checks never see half."""
        stored = _Stored(self._version, msgspec.Raw(msgspec.msgpack.encode(entries)))
        draft = self._file.with_name(f"{self._file.name}.{os.getpid()}")
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_bytes(msgspec.msgpack.encode(stored))
            draft.replace(self._file)
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()
