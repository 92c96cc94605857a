"""Where Fidelity keeps its own files. Nothing is ever written into a checked project."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("FIDELITY_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("fidelity", appauthor=False)
