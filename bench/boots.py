"""Measures which public projects boot, and trains the estimate: see docs/estimate.md."""

import csv
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
from booting import rehearsing, reporting, table, unseen
from fixing.commands import CommandError
from measuring import report

from fidelity.readiness.rehearsing.shell import Shell
from fidelity.ship.estimate import training
from fidelity.ship.estimate.model import shipped_model

REPOSITORIES = table.FILE.with_name("repositories.csv")
MODEL = Path(training.__file__).with_name("model.json")
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
clones_option = click.option(
    "--repos",
    "clones",
    type=_FOLDER,
    envvar="PUBLIC_REPOS",
    required=True,
    help="A folder with a clone named owner+name for each; by default PUBLIC_REPOS.",
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@clones_option
@click.option("--scratch", type=_FOLDER, required=True, help="Keeps each result, to resume from.")
@click.option("--cap", default=240.0, help="Seconds after which a rehearsal is stopped.")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Rehearsals side by side.")
def measure(clones: Path, scratch: Path, cap: float, jobs: int) -> None:
    """Rehearse each repository's apps, and then broken copies of them."""
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        if not Shell(scratch, Path(folder)).is_isolated:
            sys.exit("Strangers' apps are run only in a network namespace, and there is none here.")
    with REPOSITORIES.open(encoding="utf-8") as file:
        listed = [rehearsing.Repository(clones, **row) for row in csv.DictReader(file)]
    for with_copies in (False, True):
        work = partial(rehearsing.measure, scratch=scratch, cap=cap, with_copies=with_copies)
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(work, listed))


@main.command()
@clones_option
@click.option(
    "--scratch", type=_FOLDER, help="Take the outcomes from here, and not from the table."
)
def tabulate(clones: Path, scratch: Path | None) -> None:
    """Write the table, with the features read afresh. Nothing is rehearsed."""
    lines = [*map(table.line_of, rehearsing.trials_in(scratch))] if scratch else table.read()
    if not lines:
        sys.exit(f"{scratch} holds no result. Run `measure` first.")
    table.write([table.with_features(line, clones) for line in lines])


@main.command()
def train() -> None:
    """Write the model from the table, and print how it fares on held-out repositories."""
    lines = table.read()
    MODEL.write_bytes(training.train(table.rows_of(lines), training.UNTAUGHT).as_json())
    print(reporting.report(lines))


@main.command("report")
def only_report() -> None:
    """Print what `train` prints, and write nothing. Exits 1 if it would give another model."""
    lines = table.read()
    print(reporting.report(lines))
    model = training.train(table.rows_of(lines), training.UNTAUGHT)
    print(f"\nThe operating point is {model.operating_point:.2f}.")
    is_same = model == shipped_model()
    target = (
        "the table's model, beside the shipped",
        "same" if is_same else "other",
        "same",
        is_same,
    )
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as folder:
        cleared, of = unseen.samples_cleared(Path(folder))
    samples = ("samples that clear it", f"{cleared} of {of}", "> 80%", cleared > 0.8 * of)
    sys.exit(0 if report(target, samples) else 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="fidelity-bench-") as home:
        os.environ["FIDELITY_HOME"] = home
        try:
            main()
        except CommandError as error:
            sys.exit(str(error))
