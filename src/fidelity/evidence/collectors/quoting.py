"""Quotes what the product said. Secrets go first: once cut or escaped they cannot be recognised."""

import json
import re
from typing import Any

from fidelity.evidence.collectors.credentials import spellings
from fidelity.evidence.collectors.scene import Scene
from fidelity.evidence.scrubbing import SHORTEST_SECRET, without
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.system.redaction import MARK, is_a_secrets_name, redact

_VALUE_CHARACTERS = 80
_REDACTED_CHARACTERS = 50_000


def excerpt(text: str, scene: Scene, most: int = limits.KEPT_CHARACTERS) -> str:
    known = {
        form for one in scene.secrets if len(one) >= SHORTEST_SECRET for form in spellings(one)
    }
    text = without(known, text)
    is_long = len(text) > _REDACTED_CHARACTERS
    if is_long:
        # Redacting megabytes is slow. A credential is known by its start or is one whole word.
        text = text[: max(text.rfind(end, 0, _REDACTED_CHARACTERS) for end in " \n\"'") + 1]
    text = redact(text).encode(errors="replace").decode()
    return f"{text[: most - 1]}…" if is_long or len(text) > most else text


def one_line(text: str, scene: Scene, most: int = limits.EXCERPT_CHARACTERS) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", excerpt(text, scene, most)).strip()


def shown(value: Any, scene: Scene, name: str = "") -> str:
    """As JSON. `name` is its field or column, which may say that it is a secret."""
    if is_a_secrets_name(name):
        return MARK
    if isinstance(value, str):
        return json.dumps(excerpt(value, scene, _VALUE_CHARACTERS), ensure_ascii=False)
    if value and isinstance(value, dict):
        return f"an object with {counted(len(value), 'field')}"
    if value and isinstance(value, list):
        return f"a list of {counted(len(value), 'item')}"
    is_json = value is None or isinstance(value, bool | float | dict | list)
    return one_line(json.dumps(value) if is_json else str(value), scene, _VALUE_CHARACTERS)
