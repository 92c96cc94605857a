"""The parts of a mirror that are linked to, not copied: packages, and a monorepo around it."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

# Tools write these, so the mirror has its own.
_CACHES = frozenset({".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".fidelity"})


def link_packages(source: Path, twin: Path, root: Path, copy: Path) -> None:
    """One link for each package, so that those of a workspace can lead into the copy."""
    entries = [entry for entry in os.scandir(source) if entry.name not in _CACHES]
    prune(twin, keep={entry.name for entry in entries} | _CACHES)
    for entry in entries:
        if (entry.name.startswith("@") or entry.name == ".bin") and entry.is_dir():
            link_packages(Path(entry.path), twin / entry.name, root, copy)
        elif entry.is_symlink():
            link(Path(entry.path), twin / entry.name, root, copy)
        else:
            link(Path(entry.path), twin / entry.name)


def link_surroundings(root: Path, tree: Path) -> Path:
    """Where the copy belongs. One package of a monorepo needs the files and packages above it."""
    marks = ("node_modules", "package.json")
    tops = [p for p in root.parents if p.name and all(os.path.lexists(p / m) for m in marks)]
    top = tops[-1] if tops else root
    prune(tree, keep={top.name})
    source, twin = top, tree / top.name
    copy = twin / root.relative_to(top)
    for step in root.relative_to(top).parts:
        names = [entry.name for entry in os.scandir(source) if entry.name != ".git"]
        prune(twin, keep=names)
        for name in names:
            if name == "node_modules" and name != step and (source / name).is_dir():
                link_packages(source / name, twin / name, root, copy)
            elif name != step:
                link(source / name, twin / name)
        source, twin = source / step, twin / step
    return copy


def link(source: Path, twin: Path, root: Path | None = None, copy: Path | None = None) -> None:
    """With `root` and `copy`, a link to the project's own code leads to the copy of that."""
    target = source
    if root and copy:
        target = Path(os.path.realpath(source))
        if target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts:
            target = copy / target.relative_to(root)
    if not twin.is_symlink() or twin.readlink() != target:
        remove(twin)
        twin.symlink_to(target)


def prune(folder: Path, keep: Collection[str]) -> None:
    """Leaves a real folder, never a link that could lead to the user's files, with no others."""
    if folder.is_symlink() or not folder.is_dir():
        remove(folder)
        folder.mkdir()
    for entry in list(os.scandir(folder)):
        if entry.name not in keep:
            remove(folder / entry.name)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
