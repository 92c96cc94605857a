"""Where the benchmarks find public repositories. None of them fetches one."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from measuring import not_measured

from fidelity.model.counting import counted

HELP = "a folder with a clone named owner+name for each; PUBLIC_REPOS if not given"


def public_repos() -> Path | None:
    named = os.environ.get("PUBLIC_REPOS")
    return Path(named).expanduser().absolute() if named else None


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repos", type=lambda text: Path(text).absolute(), default=public_repos(), help=HELP
    )


def clone_of(clones: Path, name: str) -> Path:
    folder = clones / name.replace("/", "+")
    return folder / "repo" if (folder / "repo").is_dir() else folder


def at_hand(clones: Path | None, names: Iterable[str], what: str) -> set[str]:
    """Those that have a clone. Says that `what` is not measured if any has none."""
    wanted = sorted(set(names))
    found = {name for name in wanted if clones and clone_of(clones, name).is_dir()}
    if absent := [name for name in wanted if name not in found]:
        cause = f"{clones} lacks" if clones else "PUBLIC_REPOS is not set, to a folder with"
        count = counted(len(absent), "clone")
        not_measured(what, f"{cause} {count}, named owner+name: {', '.join(absent)}")
    return found
