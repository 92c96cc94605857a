"""What every trial starts from and is held to. It is read once, from the person's own tree."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from fidelity.brief import load
from fidelity.check.standing_policy import settled_by_the_ledger
from fidelity.model.brief import Brief
from fidelity.model.counting import listed
from fidelity.model.errors import BriefError, GitError, SettingsError
from fidelity.system.checkout import Checkout, checkout_of, folder_in_repository
from fidelity.system.files import confirm_folder
from fidelity.system.history import Change, change_since
from fidelity.system.settings import FILE, Quality, Settings, load_settings

_FOR_OUTSIDE_BRIEFS = "fidelity-brief"
_LFS_POINTER = b"version https://git-lfs."
_INSTRUCTIONS = """\
Do the work that the brief below asks for, in the project in the current folder.
Nobody will answer a question, so decide for yourself.
"""
_ABOUT_FILES = """\
The brief is also in the project, under the names given here. Where a task has a box, tick it in
that file once the task is done, and change nothing else there.
"""


class Start(Struct, frozen=True, kw_only=True):
    root: Path
    folder: str
    """The project's, in its repository."""
    checkout: Checkout
    commit: str
    settings: Settings
    brief: Brief
    briefs: dict[str, bytes]
    """Its files as they are on disk, by their paths in a worktree."""
    settings_file: bytes | None
    protected: tuple[str, ...]
    prompt: str
    notes: tuple[str, ...]


def start_of(
    project: Path, specs: Sequence[Path], text: str | None, organisation: str | None
) -> Start:
    """Raises FidelityError."""
    confirm_folder(project, option="--spec")
    root = project.resolve()
    change = _uncommitted(root)
    settings = settled_by_the_ledger(load_settings(root), organisation)
    specs = specs or (settings.spec if text is None else ())
    if not specs and text is None:
        remedy = "Name one with --spec FILE or --brief TEXT, or set `spec` in fidelity.toml."
        raise BriefError("there is no brief to give the agents", remedy)
    load.load_brief(root, specs, text)  # For its refusals, which name the files as they were given.
    briefs = _files_of(root, specs)
    parts = [load.parse_brief(path, content) for path, content in briefs.items()]
    brief = load.merge([*parts, *([] if text is None else [load.load_brief(root, (), text)])])
    has_settings = os.path.lexists(root / FILE)
    return Start(
        root=root,
        folder=folder_in_repository(root),
        checkout=replace(checkout_of(root), branch=None),
        commit=change.commit,
        # A scanner's report is of the person's tree.
        settings=replace(settings, quality=Quality()),
        brief=brief,
        briefs=briefs,
        settings_file=load.read(FILE, root / FILE) if has_settings else None,
        protected=tuple(_protected(name, change) for name in settings.compare.protect),
        prompt=_prompt(briefs, text),
        notes=(*brief.warnings, *_left_behind(change, briefs)),
    )


def _uncommitted(root: Path) -> Change:
    try:
        return change_since(root, "HEAD")
    except GitError as error:
        if "--since" not in error.remedy:
            raise
        remedy = "Every agent starts from the same commit, so commit the project to git first."
        raise GitError(error.problem, remedy) from error


def _files_of(root: Path, specs: Sequence[Path]) -> dict[str, bytes]:
    """One from outside the project gets a place inside, where an agent can tick it."""
    files: dict[str, bytes] = {}
    for name in dict.fromkeys(load.name_of(root, spec) for spec in specs):
        path = PurePosixPath(name)
        if path.is_absolute():
            path = PurePosixPath(_FOR_OUTSIDE_BRIEFS, path.name)
            path = path.with_name(f"{len(files)}-{path.name}") if str(path) in files else path
        files[str(path)] = load.read(name, root / name)
    return files


def _protected(name: str, change: Change) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    committed = filter(change.had, change.present | change.paths)
    if not any(PurePosixPath(one).is_relative_to(path) for one in committed):
        problem = f"`compare.protect` names {name}, which the commit does not hold"
        raise SettingsError(problem, "Give a committed file or folder of the project.", path=FILE)
    return str(path)


def _prompt(briefs: dict[str, bytes], text: str | None) -> str:
    parts = [_INSTRUCTIONS + (_ABOUT_FILES if briefs else "")]
    parts += [f"===== {path} =====\n{load.decode(path, one)}" for path, one in briefs.items()]
    return "\n".join([*parts, *([] if text is None else [f"===== Asked for =====\n{text}\n"])])


def _left_behind(change: Change, briefs: dict[str, bytes]) -> list[str]:
    notes = []
    change.load(change.paths)
    edited = sorted(change.paths - briefs.keys() - {FILE})
    # A file in Git LFS always differs from the pointer that the commit has.
    if paths := [one for one in edited if not (change.before(one) or b"").startswith(_LFS_POINTER)]:
        notes.append(f"The agents got the commit, without the changes to {listed(paths)}.")
    if change.had(".gitmodules"):
        notes.append("A worktree's submodules are empty, unless `setup` fetches them.")
    return notes
