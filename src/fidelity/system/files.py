"""Small files that a person names, read within a limit, and files that must be written whole."""

import os
from pathlib import Path

from fidelity.model.errors import FidelityError, ProjectError


def confirm_folder(project: Path, *, option: str = "") -> None:
    """`option` is the caller's own for a file, which whoever gave one probably meant."""
    if os.path.isdir(project):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        return
    if os.path.lexists(project):
        remedy = "Give the project's folder" + (f", and a file with {option}." if option else ".")
        raise ProjectError("not a folder", remedy, path=str(project))
    raise ProjectError("no such folder", "Give the project's folder.", path=str(project))


def read_text(file: Path, most: int, error_type: type[FidelityError]) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(most + 1)
        if len(content) > most:
            raise error_type(f"the file is over {most:,} bytes", "Check the path.", path=str(file))
        return content.decode("utf-8-sig")
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
        raise error_type(problem, "Check the path.", path=str(file)) from error
    except UnicodeDecodeError as error:
        raise error_type("this is not UTF-8 text", "Save it as UTF-8.", path=str(file)) from error


def write_whole(file: Path, content: bytes, *, mode: int = 0o666, replace: bool = True) -> None:
    """All of it or none, and on disk. Raises OSError; FileExistsError if it may not replace."""
    draft = file.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        (os.replace if replace else os.link)(draft, file)
    finally:
        draft.unlink(missing_ok=True)
