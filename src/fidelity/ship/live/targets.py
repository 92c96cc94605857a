"""What the health watch asks. Only a file that the operator names can say."""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from fidelity.ledger.canonical import storable_text
from fidelity.ledger.opening import is_an_organisation
from fidelity.model import limits
from fidelity.model.checks import ExpectedResponse, Seconds, Text
from fidelity.model.errors import NoTargetsError, SettingsError
from fidelity.model.watching import Words
from fidelity.ship.live.origins import origin_of

_KEY = "watch"
_AtLeastOne = Annotated[int, Meta(ge=1)]


class Target(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: Text | None = None
    headers: dict[str, str] = {}
    expect: ExpectedResponse = ExpectedResponse()
    selector: Words | None = None
    """Of pods, as are the next three."""
    namespace: Words | None = None
    context: Words | None = None
    min_ready: _AtLeastOne = 1
    name: Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")] = ""
    service: Words | None = None
    """By default, the one that was deployed at the origin of `url`."""
    project: Words | None = None
    organisation: Words | None = None
    tasks: tuple[Words, ...] = ()
    failures: Annotated[int, Meta(ge=1, le=1_000)] = 3
    """In a row, that make an outage."""
    timeout: Seconds = 10.0

    def __post_init__(self) -> None:
        if bool(self.url) == bool(self.selector):
            raise ValueError("it needs exactly one of `url` and `selector`")
        if self.url and "${" not in self.url and not origin_of(self.url):
            raise ValueError("`url` must start with http:// or https:// and a host")
        if self.selector and not self.service:
            raise ValueError("pods need `service`, the name of the service that was shipped")
        if self.selector and (self.headers or self.expect != ExpectedResponse()):
            raise ValueError("`headers` and `expect` go with `url`")
        if self.url and (self.namespace or self.context or self.min_ready != 1):
            raise ValueError("`namespace`, `context` and `min_ready` go with `selector`")
        if self.organisation and not is_an_organisation(self.organisation):
            raise ValueError("`organisation` takes letters, digits, dots, dashes and underscores")


def how_to_watch(address: str = "https://your.service/health") -> str:
    return f"Write {_KEY} = {json.dumps(address)} at its top, above any [table]."


def read_targets(file: Path) -> list[Target]:
    """Raises SettingsError, which quotes no address: one may hold a password."""
    settings = _parsed(file)
    if not (given := settings.get(_KEY)):
        table = next(
            (n for n, one in settings.items() if isinstance(one, dict) and _KEY in one), ""
        )
        if table:
            raise SettingsError(f"`{_KEY}` stands under [{table}]", how_to_watch(), path=str(file))
        raise NoTargetsError("it names nothing to watch", how_to_watch(), path=str(file))
    entries = given if isinstance(given, list) else [given]
    if len(entries) > limits.WATCH_TARGETS:
        problem = f"it has over {limits.WATCH_TARGETS:,} targets"
        raise SettingsError(problem, "Share them among several watches.", path=str(file))
    targets = [_target(entry, number, file) for number, entry in enumerate(entries, 1)]
    known = [(one.name, one.service, one.project, one.organisation) for one in targets]
    if twin := next((one for one in known if known.count(one) > 1), None):
        raise SettingsError(f"two targets are {twin[0]}", "Give each a `name`.", path=str(file))
    return targets


def _parsed(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(limits.SETTINGS_BYTES + 1)
        if len(content) > limits.SETTINGS_BYTES:
            problem, remedy = f"it is over {limits.SETTINGS_BYTES:,} bytes", "Shorten it."
        else:
            return tomllib.loads(content.decode("utf-8-sig"))
    except FileNotFoundError as error:
        raise NoTargetsError("there is no such file", how_to_watch(), path=str(file)) from error
    except OSError as error:
        problem, remedy = f"cannot be read: {error.strerror}", how_to_watch()
    except UnicodeDecodeError:
        problem, remedy = "this is not UTF-8 text", "Save it as UTF-8."
    except (ValueError, RecursionError) as error:
        problem, remedy = f"this is not valid TOML: {error}", how_to_watch()
    raise SettingsError(problem, remedy, path=str(file))


def _target(entry: object, number: int, file: Path) -> Target:
    try:
        target = msgspec.convert({"url": entry} if isinstance(entry, str) else entry, Target)
    except msgspec.ValidationError as error:
        problem = f"target {number} cannot be used: {str(error).replace('`$.', '`')}"
        remedy = f"A target is an address, or a table of: {', '.join(Target.__struct_fields__)}."
        raise SettingsError(problem, remedy, path=str(file)) from error
    # As the ledger will have it, since an outage is known by it.
    name = storable_text(target.name or _name_of(target))[: limits.NAME_CHARACTERS]
    return replace(target, name=name)


def _name_of(target: Target) -> str:
    if target.url:
        return re.sub(r"(?<=://)[^/]*@|[?#].*|\x00", "", target.url.strip())
    place = "/".join(filter(None, (target.context, target.namespace)))
    return f"pods {target.selector}" + (f" in {place}" if place else "")
