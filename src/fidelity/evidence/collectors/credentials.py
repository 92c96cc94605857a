"""Notes the credentials in a request, so that they are known again wherever they are echoed."""

import base64
import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from fidelity.evidence.collectors.scene import Scene
from fidelity.system.redaction import is_a_secrets_name

_SECRET_HEADER = r"(?i)authorization|cookie|(?:^|[-_])auth$|key|token|secret|password|signature"
# `theme=1` is a cookie too, and to take every 1 out of a report would ruin it.
_SHORTEST_COOKIE = 8


def spellings(secret: str) -> set[str]:
    """As it is, and as JSON and URLs write it."""
    raw = secret.encode(errors="replace")
    in_json = {json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    return {secret, quote(raw, safe=""), quote_plus(raw), *in_json} - {""}


def is_secret_header(name: str) -> bool:
    return re.search(_SECRET_HEADER, name) is not None


def basic_encoding(user: str, password: str) -> str:
    return base64.b64encode(f"{user}:{password}".encode(errors="replace")).decode()


def note_url(url: str, scene: Scene) -> None:
    """Raises ValueError if it is no URL."""
    parts = urlsplit(url)
    if parts.username or parts.password:
        user, password = parts.username or "", parts.password or ""
        # A name with no password is a token.
        scene.secrets |= {password or user, *spellings(unquote(password or user))}
        scene.secrets.add(basic_encoding(unquote(user), unquote(password)))
    for name, value in parse_qsl(parts.query):
        note_fields({"api_key" if name == "key" else name: value}, scene)


def note_headers(headers: Iterable[tuple[str, str]], scene: Scene) -> None:
    for name, value in headers:
        if not is_secret_header(name):
            continue
        parts = [value]
        if "cookie" in name.lower():
            pairs = value.split(";")[: 1 if name.lower() == "set-cookie" else None]
            values = (pair.partition("=")[2].strip(' "') for pair in pairs)
            parts += [part for part in values if len(part) >= _SHORTEST_COOKIE]
        elif found := re.fullmatch(r"(\w+) +(\S+)", value):
            parts.append(found[2])
            if found[1].lower() == "basic":
                with contextlib.suppress(ValueError):
                    parts.append(base64.b64decode(found[2]).decode().partition(":")[2])
        scene.secrets.update(*map(spellings, parts))


def note_fields(value: Any, scene: Scene) -> None:
    """The values of JSON fields with such names as `password`."""
    if isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, str) and is_a_secrets_name(name):
                scene.secrets |= spellings(item)
            note_fields(item, scene)
    elif isinstance(value, list):
        for item in value:
            note_fields(item, scene)
