import textwrap

import msgspec
import pytest

from fidelity.code.linking import Ref
from fidelity.code.loading import Loading


class Reading:
    """A project's index, in terms that a test can write out."""

    def __init__(self, index):
        self.index = index
        self.symbols = [pair for path in index.files for pair in index.symbols(path)]

    def ref(self, name) -> Ref:
        (found,) = [ref for ref, symbol in self.symbols if symbol.name == name]
        return found

    def symbol(self, name):
        return self.index.symbol(self.ref(name))

    @property
    def dead(self):
        """The named product symbols that cannot run."""
        return {
            symbol.name
            for ref, symbol in self.symbols
            if symbol.name and ref not in self.index.live
            if not symbol.test_only and not self.index.files[ref.path].test
        }

    @property
    def served(self):
        """Each live route, page and command, with its handler's name; empty for an inline one."""
        return {
            str(surface): " ".join(self.index.symbol(ref).name for ref in surface.handlers)
            for surface in self.index.surfaces
            if surface.live
        }

    @property
    def unserved(self):
        return {str(surface) for surface in self.index.surfaces if not surface.live}

    @property
    def cases(self):
        """Each test case, with how many of its assertions can fail, or "skipped"."""
        return {
            symbol.name: "skipped" if symbol.skipped else symbol.assertions
            for _, symbol in self.symbols
            if symbol.test
        }

    @property
    def middleware(self):
        return [used.name for facts in self.index.files.values() for used in facts.middleware]

    @property
    def broken_imports(self):
        return {entry.module for _, entry in self.index.broken_imports}

    def fingerprint(self, name):
        loaded = Loading(self.index).along_with([self.ref(name).path])
        return {path: self.index.digests[path] for path in loaded}

    def without_offsets(self):
        """All that was read, but for what depends on where in the file each byte lies."""
        symbols = [
            (ref, ref in self.index.live, _comparable(symbol)) for ref, symbol in self.symbols
        ]
        lines = {
            path: (facts.lines, facts.syntax_error) for path, facts in self.index.files.items()
        }
        return symbols, lines, self.index.surfaces, self.middleware, self.index.entry_files


def _comparable(symbol):
    fields = msgspec.structs.asdict(symbol)
    sets = {name: set(fields[name].split()) for name in ("references", "members", "words")}
    router = symbol.receiver.partition("@")[0]  # A local one is told apart by its offset.
    return fields | sets | {"start_byte": None, "end_byte": None, "receiver": router}


@pytest.fixture
def read(project):
    """Adds files to the scratch project and indexes it. `windows` saves them with BOM and CRLF."""

    def read(files, *, windows=False):
        if windows:
            texts = {name: textwrap.dedent(text).removeprefix("\n") for name, text in files.items()}
            files = {n: text.replace("\n", "\r\n").encode("utf-8-sig") for n, text in texts.items()}
        return Reading(project.write(files).index())

    return read
