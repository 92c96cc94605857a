"""The address that a web check names, apart from the login that it may hold."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fidelity.evidence.collectors.credentials import note_url
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.errors import CannotRunError


class Address(NamedTuple):
    url: str
    login: tuple[str, str] | None


def address_of(written: str, scene: Scene) -> Address:
    url = scene.expand(written).strip()
    try:
        note_url(url, scene)
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\x00-\x1f]", url):
        # It is not quoted: in a garbled address, nothing says which part is the password.
        remedy = "Write http://host:port/path, with any password URL-encoded."
        raise CannotRunError("`url` is not an http:// or https:// address", remedy)
    login = unquote(parts.username or ""), unquote(parts.password or "")
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    return Address(bare.geturl(), login if any(login) else None)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    # Servers print 0.0.0.0 as their address, and people copy it.
    return address.is_loopback or address.is_unspecified
