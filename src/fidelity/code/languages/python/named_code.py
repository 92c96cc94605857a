"""Python code that a setting, a command line or a notebook names."""

import re
from collections.abc import Iterator

# As Hydra, logging, OpenAPI and workers write it.
_DOTTED = re.compile(
    r"(?:\b(?:_target_|class(?:_path)?|factory|callable|operationId|arq|huey_consumer(?:\.py)?)"
    r"|\(\))[\"']?[:= ][ \"']*([a-z_][\w.]*)\.(\w+)"
)
_ACTORS = re.compile(r"dramatiq[\"', ]+([\w.]+)")
_CLOUD_FUNCTION = re.compile(r"""entry[-_]point[ ="']+(\w+)""")
_LAMBDA_IMAGE = re.compile(r'CMD \[ *"([\w.]+)\.(\w+)" *\]')
_IMPORT = re.compile(r"from ([\w.]+) import \(?([\w, ]+)")


def named_code(text: str) -> Iterator[tuple[str, str]]:
    """Each module, with the name that is used of it, if any."""
    yield from _DOTTED.findall(text)
    yield from _LAMBDA_IMAGE.findall(text)
    yield from ((module, "") for module in _ACTORS.findall(text))
    yield from (("main", name) for name in _CLOUD_FUNCTION.findall(text))
    for module, names in _IMPORT.findall(text):  # In a notebook, or after `python -c`.
        yield from ((module, name) for name in re.findall(r"\w+", names))
