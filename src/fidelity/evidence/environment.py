"""The environment in which a project's own commands run."""

import os
from pathlib import Path

_VIRTUAL_ENVIRONMENTS = (".venv", "venv", "env", ".env")


def environment_for(root: Path, folder: str = "") -> dict[str, str]:
    """With the project's own tools first on PATH, and without the ledger's address and keys."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("FIDELITY_")}
    start = root.absolute() / folder
    places = [start, *start.parents][: len(Path(folder).parts) + 1]
    tools = [
        *(
            place / name / "bin"
            for place in places
            for name in _VIRTUAL_ENVIRONMENTS
            if os.path.lexists(place / name / "pyvenv.cfg")
        ),
        *(place / "node_modules/.bin" for place in places if (place / "node_modules").is_dir()),
    ]
    path = os.pathsep.join([*map(str, tools), os.environ.get("PATH", os.defpath)])
    # Through a pipe, Python would hold back the lines that say that an app is ready.
    return own | {"PATH": path, "PYTHONUNBUFFERED": "1"}
