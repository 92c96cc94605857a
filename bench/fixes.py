"""Runs `fidelity fix` on the sample projects and on public repositories, and runs each app
before and after. docs/fix-trials.md defines the figures. Exits 1 if a target is missed.
"""

import argparse
import csv
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clones
import msgspec
from fixing import figures
from fixing.commands import CommandError, provide_tools
from fixing.subjects import PublicRepository, Result, SampleProject, Subject, tried
from measuring import KEPT

import samples

REPOSITORIES = Path(__file__).resolve().with_name("repositories.csv")


def file_of(subject: Subject, scratch: Path) -> Path:
    return scratch / subject.name.replace("/", "+") / "result.json"


def kept(file: Path) -> Result | None:
    result = msgspec.json.decode(file.read_bytes(), type=Result) if file.exists() else None
    return result if result and not result.error else None


def result_of(subject: Subject, scratch: Path, again: bool) -> Result:
    file = file_of(subject, scratch)
    if not again and (result := kept(file)):
        # With its own line end, so that two threads' lines do not run together.
        print(f"{figures.line(result)}  (kept)\n", end="", flush=True)
        return result
    folder = file.parent
    folder.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)
    start = time.monotonic()
    result = tried(subject, folder)
    # Renamed into place, so that an interrupted run leaves no half of a result.
    file.with_suffix(".part").write_bytes(msgspec.json.format(msgspec.json.encode(result)))
    file.with_suffix(".part").replace(file)
    print(f"{figures.line(result)}  ({time.monotonic() - start:.0f} s)\n", end="", flush=True)
    return result


def chosen(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Subject]:
    subjects: list[Subject] = [SampleProject(samples.load(name)) for name in samples.NAMES]
    with REPOSITORIES.open(encoding="utf-8") as file:
        subjects += [PublicRepository(options.repos, **row) for row in csv.DictReader(file)]
    words = set(options.names) or {"samples", "public"}
    if unknown := words.difference(*((one.name, one.group, one.stack) for one in subjects)):
        parser.error(f"no project, group or stack is called {', '.join(sorted(unknown))}")
    subjects = [one for one in subjects if words & {one.name, one.group, one.stack}]
    public = [one.name for one in subjects if one.group == "public"]
    found = clones.at_hand(options.repos, public, "public repositories")
    if set(options.names) & {"public", *public} and not found:
        parser.error("public repositories need their clones, in --repos or PUBLIC_REPOS")
    return [one for one in subjects if one.group == "samples" or one.name in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="projects, stacks, `samples` or `public`; all if none is given")
    clones.add_option(parser)
    add("--scratch", type=Path, help="keep results and fixed projects here, and resume from them")
    add("--again", action="store_true", help="run projects that already have a result there")
    add("--jobs", type=int, default=1, help="projects to run side by side")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    subjects = chosen(parser, options)
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        scratch = (options.scratch or Path(folder)).absolute()
        try:
            provide_tools(scratch / "tools")
        except CommandError as error:
            sys.exit(str(error))
        if not options.again and (old := sum(bool(kept(file_of(it, scratch))) for it in subjects)):
            print(f"{KEPT}: {old} of {len(subjects)} results are an earlier run's, in {scratch}")
        with ThreadPoolExecutor(options.jobs) as pool:
            results = list(pool.map(lambda one: result_of(one, scratch, options.again), subjects))
    met = [
        figures.summarise(group, members)
        for group in ("samples", "public")
        if (members := [one for one in results if one.group == group])
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
