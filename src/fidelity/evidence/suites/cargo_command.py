"""The cargo command, kept offline and from writing into the project."""

import hashlib
import os
import shutil
import time
from pathlib import Path

import msgspec

from fidelity.evidence.environment import environment_for
from fidelity.evidence.suites.base import Workshop
from fidelity.system import process

_SETTINGS = {
    "CARGO_NET_OFFLINE": "true",
    "CARGO_TERM_COLOR": "never",
    "CARGO_TERM_QUIET": "false",
    "CARGO_TERM_VERBOSE": "false",
    "RUST_TEST_NOCAPTURE": "0",
    "RUST_BACKTRACE": "0",
    "RUSTUP_AUTO_INSTALL": "0",
    # The snapshot library insta would write beside the tests.
    "INSTA_UPDATE": "no",
}


class Target(msgspec.Struct, frozen=True):
    name: str
    kind: tuple[str, ...]
    src_path: str
    doctest: bool = False
    test: bool = True


class _Profile(msgspec.Struct, frozen=True):
    test: bool = False


class _Diagnostic(msgspec.Struct, frozen=True):
    level: str
    rendered: str | None = None


class Message(msgspec.Struct, frozen=True):
    """A line of `--message-format=json`: a thing that was built, or a compiler's complaint."""

    manifest_path: str
    target: Target
    profile: _Profile = _Profile()
    executable: str | None = None
    message: _Diagnostic | None = None


class Cargo:
    """For one run in one workspace."""

    def __init__(self, workshop: Workshop, folder: str) -> None:
        self.root = workshop.index.root.resolve()
        """The project, or its mirror."""
        self.folder = folder
        self.home = workshop.cache.resolve() / "cargo" / _digest(folder)
        self.environment = environment_for(self.root, folder) | _SETTINGS
        self.environment |= {
            "CARGO_TARGET_DIR": str(self.home / "target"),
            "CARGO_BUILD_BUILD_DIR": str(self.home / "target"),
            # A rustup too old to know RUSTUP_AUTO_INSTALL finds no toolchain here.
            "RUSTUP_DIST_SERVER": self.home.as_uri(),
        }
        self._locked = ["--locked"]
        self._deadline = time.monotonic() + workshop.seconds
        self.home.mkdir(parents=True, exist_ok=True)

    def __call__(
        self, command: str, *arguments: str, on_line: process.OnLine | None = None
    ) -> process.Finished:
        return self.run(["cargo", command, "--offline", *self._locked, *arguments], on_line)

    def run(
        self, command: list[str], on_line: process.OnLine | None = None, at_least: float = 0
    ) -> process.Finished:
        seconds = max(at_least, self._deadline - time.monotonic())
        return process.run(command, self.root / self.folder, self.environment, seconds, on_line)

    def build_tests(self) -> tuple[process.Finished, list[Message]]:
        messages: list[Message] = []

        def on_line(line: str) -> None:
            if line.startswith('{"reason":"compiler-'):
                try:
                    messages.append(msgspec.json.decode(line, type=Message))
                except msgspec.DecodeError:
                    return  # Too long a line arrives in pieces.

        options = ("--workspace", "--tests", "--profile=test", "--keep-going")
        done = self("build", *options, "--message-format=json-diagnostic-short", on_line=on_line)
        if done.status and self._locked and "--locked was passed" in done.output:
            self._move_to_mirror()
            return self.build_tests()
        return done, messages

    def _move_to_mirror(self) -> None:
        """Cargo must write a missing or stale Cargo.lock, so it gets a folder of links."""
        source, mirror = self.root, self.home / "mirror"
        shutil.rmtree(mirror, ignore_errors=True)
        self.root, self._locked = mirror, []
        for below in (*Path(self.folder).parts, "Cargo.lock"):
            mirror.mkdir()
            for entry in source.iterdir():
                if entry.name != below:
                    (mirror / entry.name).symlink_to(entry)
            source, mirror = source / below, mirror / below
        if source.is_file():
            shutil.copyfile(source, mirror)

    def relative(self, path: str) -> str:
        """A path that cargo or rustc printed, relative to the project; empty if outside it."""
        full = Path(os.path.normpath(self.root / self.folder / path))
        return full.relative_to(self.root).as_posix() if full.is_relative_to(self.root) else ""


def _digest(folder: str) -> str:
    return hashlib.sha256(folder.encode()).hexdigest()[:16]
