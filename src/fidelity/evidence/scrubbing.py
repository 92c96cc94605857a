"""Makes an observation fit to show and to store."""

import math
import os
import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from fidelity.evidence.causes import plain
from fidelity.model import limits
from fidelity.model.evidence import Observation
from fidelity.system.redaction import MARK, is_a_secrets_name, redact_all

SHORTEST_SECRET = 4
_SHORTEST_IN_THE_ENVIRONMENT = 8
_CHARACTERS_OF_A_SUMMARY = 400
# Cut before it is redacted, a text could end in a part of a secret that nothing recognises.
_MARGIN = 5_000
# Elsewhere a session's id is a label. In what an app says, it is a way in.
_SESSION = re.compile(
    r"""(?i)((?:sess(?:ion)?[_-]?(?:id|key)?|\bsid)\\?["']? ?[:=] ?\\?["']?)[\w%.+/=-]{8,}"""
)


def secrets_in_the_environment() -> set[str]:
    """An app that prints its settings prints these, in whatever form."""
    named = (v for name, v in os.environ.items() if is_a_secrets_name(name) and "PWD" not in name)
    in_urls = re.findall(r"://[^\s:/@]*:([^\s/]+)@", "\n".join(os.environ.values()))
    return {value for value in (*named, *in_urls) if len(value) >= _SHORTEST_IN_THE_ENVIRONMENT}


def without(secrets: Iterable[str], text: str) -> str:
    """The longest go first, since one may hold another."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MARK)
    return text


def scrubbed(seen: Observation, secrets: Iterable[str]) -> Observation:
    known = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]

    def without_secrets(text: str) -> str:
        start = without(known, text)[: limits.KEPT_CHARACTERS + _MARGIN]
        return _SESSION.sub(rf"\1{MARK}", plain(start))

    parts = redact_all(_each_text([seen.summary, seen.remedy, seen.data], without_secrets))
    summary, remedy, data = _each_text(parts, lambda text: _cut(text, limits.KEPT_CHARACTERS))
    summary = _cut(" ".join(summary.split()), _CHARACTERS_OF_A_SUMMARY)
    return replace(seen, summary=summary, remedy=remedy, data=data)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}..."


def _each_text(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {change(str(name)): _each_text(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(item, change) for item in value]
    is_number = isinstance(value, int | float) and abs(value) < 2**53 and math.isfinite(value)
    return value if value is None or is_number else change(str(value))
