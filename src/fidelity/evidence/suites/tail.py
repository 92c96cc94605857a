"""Follows a file that a run is still writing."""

from pathlib import Path


class Tail:
    def __init__(self, file: Path) -> None:
        file.touch()
        self._file, self._offset = file, 0

    def new_lines(self) -> list[bytes]:
        """A line that is not whole yet is left for the next time."""
        with self._file.open("rb") as stream:
            stream.seek(self._offset)
            whole, newline, _ = stream.read().rpartition(b"\n")
        self._offset += len(whole) + len(newline)
        return whole.splitlines()
