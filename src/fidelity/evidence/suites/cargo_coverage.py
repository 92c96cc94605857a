"""Rust's source-based coverage: `-C instrument-coverage`, read with LLVM's own tools."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.causes import last_words
from fidelity.evidence.reports import Coverage, covered_functions, lcov
from fidelity.evidence.reports.refusal import ReportError
from fidelity.evidence.suites.cargo_command import Cargo
from fidelity.model.errors import CannotRunError

# Unlike RUSTFLAGS, a wrapper keeps the project's own flags and leaves dependencies as they are.
_WRAPPER = '#!/bin/sh\nexec "$@" -C instrument-coverage\n'
_SECONDS_TO_READ = 60


class Instruments:
    """Sets `cargo` up to record what runs. Raises CannotRunError if that could not be read."""

    def __init__(self, cargo: Cargo, scratch: Path) -> None:
        self._cargo = cargo
        rustc = cargo.environment.get("RUSTC", "rustc")
        version = re.search(r"LLVM version: (\d+)", cargo.run([rustc, "-vV"]).output)
        self._llvm = int(version[1]) if version else 0
        printed = cargo.run([rustc, "--print", "target-libdir"]).output.strip()
        libraries = Path(printed.rpartition("\n")[2])
        if not version or not any(libraries.glob("libprofiler_builtins*")):
            remedy = "Use a Rust from rustup, with `rustup component add llvm-tools`."
            raise CannotRunError("this Rust cannot record which code runs", remedy)
        self._profdata = self._tool("llvm-profdata", libraries.parent / "bin")
        self._cov = self._tool("llvm-cov", libraries.parent / "bin")
        self._folder = Path(tempfile.mkdtemp(dir=scratch.absolute()))
        wrapper = cargo.home / "instrumented-rustc"
        if not wrapper.exists():
            wrapper.write_text(_WRAPPER)
        wrapper.chmod(0o755)
        cargo.environment["RUSTC_WORKSPACE_WRAPPER"] = str(wrapper)
        self.record(counts=False)

    def record(self, *, counts: bool) -> None:
        """What build scripts and procedural macros run is no test's doing, and does not count."""
        folder = self._folder / ("tests" if counts else "build")
        self._cargo.environment["LLVM_PROFILE_FILE"] = str(folder / "%4m.profraw")

    def covered(self, index: CodeIndex, programs: Sequence[str]) -> frozenset[Ref]:
        """The product's functions that ran. Raises CannotRunError."""
        if not (raw := sorted(map(str, self._folder.glob("tests/*.profraw")))):
            raise CannotRunError("the tests recorded no coverage", "Let them end normally.")
        merged = self._folder / "merged.profdata"
        self._run([self._profdata, "merge", "--sparse", "--failure-mode=all", f"-o={merged}", *raw])
        objects = [programs[0], *(f"--object={program}" for program in programs[1:])]
        text = self._run(
            [self._cov, "export", "--format=lcov", f"--instr-profile={merged}", *objects]
        )
        try:
            reported = lcov.read(text).files
        except ReportError as error:
            raise CannotRunError(f"llvm-cov: {error.problem}", self._remedy) from error
        files = [replace(file, path=self._cargo.relative(file.path)) for file in reported]
        own = Coverage(files=tuple(file for file in files if file.path in index.files))
        return frozenset(
            ref
            for ref in covered_functions(index, [own])
            if not (index.files[ref.path].test or index.symbol(ref).test_only)
            and not index.symbol(ref).test
        )

    @property
    def _remedy(self) -> str:
        tools = f"llvm-profdata and llvm-cov of LLVM {self._llvm}"
        return f"Run `rustup component add llvm-tools`, or put {tools} on PATH."

    def _tool(self, name: str, toolchains_own: Path) -> str:
        """The raw format changes between releases of LLVM, so only rustc's own will do."""
        for candidate in (str(toolchains_own / name), f"{name}-{self._llvm}", name):
            if tool := shutil.which(candidate, path=self._cargo.environment["PATH"]):
                # llvm-profdata once took --version only after a command.
                asked = ["merge", "--version"] if name == "llvm-profdata" else ["--version"]
                if f"LLVM version {self._llvm}." in self._cargo.run([tool, *asked]).output:
                    return tool
        raise CannotRunError(f"no {name} fits this Rust, so what ran is not known", self._remedy)

    def _run(self, command: list[str]) -> str:
        lines: list[str] = []
        done = self._cargo.run(command, lines.append, at_least=_SECONDS_TO_READ)
        if done.status != 0:
            cause = f"{Path(command[0]).name} failed: {last_words(done.output)}"
            raise CannotRunError(cause, self._remedy)
        return "\n".join(lines)
