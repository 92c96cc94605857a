"""Runs `cargo test` in each Cargo workspace, with coverage where LLVM's tools are there."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from fidelity.code.index import CodeIndex
from fidelity.code.manifests import Manifest, table
from fidelity.code.roles import folders_above
from fidelity.evidence.causes import last_words
from fidelity.evidence.reports.failures import outside_tests
from fidelity.evidence.suites.base import OUT_OF_TIME, Case, Problem, Results, Suite, Workshop
from fidelity.evidence.suites.cargo_cases import Places
from fidelity.evidence.suites.cargo_command import Cargo, Message
from fidelity.evidence.suites.cargo_coverage import Instruments
from fidelity.evidence.suites.libtest import Harness, Transcript
from fidelity.model.errors import CannotRunError

_REMEDIES = (
    (
        r"toolchain .* is not installed|requires rustc",
        "Install the Rust that the project asks for.",
    ),
    (r"unexpected argument '--keep-going'|flag is unstable", "Install Rust 1.74 or later."),
    (r"offline", "Run `cargo fetch`, and run again."),
)
_FENCE = re.compile(r"^\s*//[/!] *```", re.MULTILINE)


class CargoSuite(Struct, frozen=True):
    folder: str
    runner: str = "cargo test"
    language: str = "rust"

    def run(self, workshop: Workshop, files: Sequence[str] = ()) -> Results:
        """Runs every test, whatever `files` names: a file does not say which program holds it."""
        cargo, instruments, covered = Cargo(workshop, self.folder), None, None
        unmeasured: list[Problem] = []
        try:
            instruments = Instruments(cargo, workshop.scratch)
        except CannotRunError as error:
            unmeasured.append(Problem(error.problem, error.remedy))
        built, problems = _build(cargo)
        tests = [message for message in built if message.profile.test]
        if instruments:
            instruments.record(counts=True)
        commands = _one_by_one(tests) if problems else _all_at_once(tests)
        cases, troubles = _test(cargo, workshop, commands, tests)
        if instruments and cases:
            try:
                covered = instruments.covered(workshop.index, [m.executable or "" for m in built])
            except CannotRunError as error:
                unmeasured.append(Problem(error.problem, error.remedy))
        problems += troubles + (unmeasured if cases else [])
        return Results(cases=tuple(cases), covered=covered, problems=tuple(problems))


def find(index: CodeIndex) -> list[Suite]:
    manifests = {m.folder: m for m in index.manifests if m.language == "rust"}
    tested = set()
    for path, facts in index.files.items():
        if facts.language == "rust" and (
            facts.test
            or any(symbol.test or symbol.test_only for symbol in facts.symbols)
            or _FENCE.search(index.listing.text(path))
        ):
            package = next((f for f in folders_above(path) if f in manifests), None)
            if package is not None:
                tested.add(_workspace_of(package, manifests))
    return [CargoSuite(folder) for folder in sorted(tested)]


def _workspace_of(package: str, manifests: Mapping[str, Manifest]) -> str:
    """As Cargo looks for it: the nearest that a manifest points to, or is without excluding it."""
    for folder in (package, *folders_above(package)):
        document = manifests[folder].document if folder in manifests else {}
        if isinstance(pointer := table(document, "package").get("workspace"), str):
            root = posixpath.normpath(posixpath.join(folder, pointer))
            root = "" if root == "." else root
            return root if root in manifests else package
        if "workspace" in document:
            workspace = table(document, "workspace")
            inside = posixpath.relpath(package or ".", folder or ".")
            is_member = _lists(workspace.get("members"), inside)
            if is_member or not _lists(workspace.get("exclude"), inside):
                return folder
    return package


def _lists(listed: object, package: str) -> bool:
    """Whether it names the package or a folder above it. Cargo expands no glob for this."""
    paths = [posixpath.normpath(str(path)) for path in listed] if isinstance(listed, list) else []
    return any(folder in paths for folder in (package, *folders_above(package), "."))


def _build(cargo: Cargo) -> tuple[list[Message], list[Problem]]:
    """The programs that were built, and why others were not."""
    done, messages = cargo.build_tests()
    if done.status is None:
        raise CannotRunError("the Rust tests were not built in time", OUT_OF_TIME)
    built = [message for message in messages if message.executable]
    errors: dict[str, str] = {}
    for message in messages:
        if message.message and message.message.level == "error":
            errors.setdefault(message.target.name, message.message.rendered or "")
    remedy = "Make `cargo test --no-run` pass, and run again."
    problems = [Problem(f"{n} does not build: {last_words(e)}", remedy) for n, e in errors.items()]
    if done.status and not problems:
        printed = "\n".join(line for line in done.output.split("\n") if not line.startswith('{"'))
        remedy = next((fix for sign, fix in _REMEDIES if re.search(sign, printed)), remedy)
        problems.append(Problem(f"cargo cannot build the tests: {last_words(printed)}", remedy))
    if problems and not any(message.profile.test for message in built):
        raise CannotRunError(problems[0].cause, problems[0].remedy)
    return built, problems


def _all_at_once(tests: Sequence[Message]) -> list[list[str]]:
    has_doctests = any(message.target.doctest for message in tests)
    return [["--workspace", "--tests"], *([["--workspace", "--doc"]] if has_doctests else [])]


def _one_by_one(tests: Sequence[Message]) -> list[list[str]]:
    """Cargo runs nothing unless all that it is asked for builds, so it is asked for what did."""
    targets = defaultdict(list)
    for message in tests:
        kind, name = message.target.kind[0], message.target.name
        is_named = kind in ("bin", "test", "example", "bench")
        targets[message.manifest_path].append(f"--{kind}={name}" if is_named else "--lib")
    return [[f"--manifest-path={manifest}", *flags] for manifest, flags in sorted(targets.items())]


def _test(
    cargo: Cargo, workshop: Workshop, commands: Sequence[Sequence[str]], tests: Sequence[Message]
) -> tuple[list[Case], list[Problem]]:
    transcript, problems = Transcript(), []

    def on_line(line: str) -> None:
        before = transcript.ended
        transcript.add(line)
        if transcript.ended != before:
            workshop.progress(transcript.ended)

    for arguments in commands:
        started = len(transcript.harnesses)
        done = cargo("test", "--no-fail-fast", *arguments, on_line=on_line)
        if done.status is None:
            problems.append(Problem(f"cargo was stopped after {workshop.seconds:g} s", OUT_OF_TIME))
            break
        if done.status and len(transcript.harnesses) == started:
            problems.append(outside_tests("cargo test did not start", done.output))
    roots = {Path(m.executable or "").name: cargo.relative(m.target.src_path) for m in tests}
    places, cases = Places(workshop.index, cargo.folder), list[Case]()
    for harness in transcript.harnesses:
        root = roots.get(Path(harness.program).name, "")
        if harness.summary is None or harness.adds_up:
            cases += places.cases(harness, root)
        problems += _doubts(harness, root or harness.program or "the documentation")
    return cases, problems


def _doubts(harness: Harness, name: str) -> Iterator[Problem]:
    if harness.planned is None:
        remedy = "Have it write JUnit XML or TAP, and give that report."
        yield Problem(f"{name} does not report as Rust's test harness does", remedy)
    elif harness.summary is None:
        ended = f"{len(harness.statuses)} of {harness.planned}"
        said = "\n".join(
            line for line in harness.last_lines if "(signal: " in line or "(exit " in line
        )
        how = said.rpartition(" (")[2].removesuffix(")")
        yield outside_tests(f"the tests of {name} were cut short after {ended}", how)
    elif not harness.adds_up:
        remedy = "Capture what the tests' child processes print."
        yield Problem(f"other output hides the results of the tests of {name}", remedy)
