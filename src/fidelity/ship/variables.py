"""Sorts an app's variables, and says which of them a service is given."""

import re
from collections.abc import Collection, Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from fidelity.model import limits
from fidelity.model.counting import listed
from fidelity.model.errors import ShipError
from fidelity.readiness.app import App
from fidelity.readiness.env_files import example_file, loaded_values, shared_defaults
from fidelity.readiness.secrets import formats, names
from fidelity.readiness.secrets.dotenv_format import DEFAULTS, entries, first_unread_line, values_in
from fidelity.readiness.secrets.example_keys import keys_read
from fidelity.ship.api.access import DEPLOY_TOKENS
from fidelity.ship.trial.environment import secrets_among
from fidelity.system.redaction import is_a_secrets_name, secrets_in

_FOR_DEVELOPMENT, _FOR_PRODUCTION = ".env", ".env.production"
_OF_THE_HOST = r"PORT|PATH|HOME|VIRTUAL_ENV|FIDELITY_\w+"
_A_MODE = r"(?:\w+_)?(?:ENV|ENVIRONMENT|DEBUG|RELOAD)|HOST"
_THIS_MACHINE = r"(?i)(?:^|[/@,\s])(?:localhost|127(?:\.\d+){3}|\[::1\]|host\.docker\.internal)\b"
_FOR_BROWSERS = ("VITE_", "NEXT_PUBLIC_")


class Sort(StrEnum):
    SECRET = "secret"
    UNSURE = "unsure"
    """It looks like a key, and is kept like one."""
    PLAIN = "plain"
    PLACEHOLDER = "placeholder"


class Variables(Struct, frozen=True, kw_only=True):
    file: str = ""
    """In the app's folder; empty if there is none."""
    for_the_trial: dict[str, str] = {}
    for_the_service: dict[str, str] = {}
    """Without the unfit ones, of which the service keeps its own."""
    sorts: dict[str, Sort] = {}
    secrets: dict[str, str] = {}
    """From each text that must be neither shown nor pushed, to the name of its variable."""
    unsure: dict[str, str] = {}
    """The same, for what may as well be a public id."""
    notes: tuple[str, ...] = ()


def read_variables(app: App, named: str | None) -> Variables:
    """Raises ShipError."""
    file, values = _file_of(app, named)
    example = values_in(app.workspace.source(example_file(app)), app.language)
    unsent = [name for name in values if _is_not_the_apps(app, name, file)]
    kept = {name: value for name, value in values.items() if value and name not in unsent}
    sorts = {name: _sort(name, value, example.get(name)) for name, value in values.items()}
    private = {
        text: name
        for name, value in values.items()
        if sorts[name] in (Sort.SECRET, Sort.UNSURE) and not name.startswith(_FOR_BROWSERS)
        for text in secrets_among({name: value})
    }
    return Variables(
        file=file,
        for_the_trial=kept,
        for_the_service=kept,
        sorts={name: sorts[name] for name in kept},
        unsure={text: name for text, name in private.items() if sorts[name] is Sort.UNSURE},
        secrets={text: name for text, name in private.items() if sorts[name] is Sort.SECRET},
        notes=(
            *[f"Left out, as the host's or for development: {listed(unsent)}."] * bool(unsent),
            *_cut_short(app, file),
        ),
    )


def fitted(found: Variables, app: App, present: Collection[str], *, is_hosted: bool) -> Variables:
    """`present` are those that the service has already. Raises ShipError."""
    unfit = dict(_unfit(found, is_hosted=is_hosted))
    lacking = [f"{name} {fault}" for name, fault in unfit.items() if name not in present]
    if lacking and is_hosted:
        file = _production_file(found)
        remedy = f"Put all of production's values in {file}, and see that git ignores it."
        raise ShipError("unfit_variable", f"in {found.file}, {listed(lacking)}", remedy)
    # A key for development looks like any other, so none replaces what a host has.
    doubtful = found.for_the_service if found.file == _FOR_DEVELOPMENT else unfit
    own = [name for name in doubtful if name in present] if is_hosted else []
    sent = {name: value for name, value in found.for_the_service.items() if name not in own}
    notes = [*found.notes, *_doubts(found, app, {*sent, *present})]
    if is_hosted:
        notes += _local_defaults(app, {*sent, *present})
    if own:
        how = f"To replace one, give it a real value in {_production_file(found)}."
        notes.append(f"The service keeps its own {listed(own)}. {how}")
    if not is_hosted:
        how = f"Give it a real value in {found.file}."
        notes += [f"{name} {fault}. {how}" for name, fault in unfit.items()]
    sorts = {name: found.sorts[name] for name in sent}
    return replace(found, for_the_service=sent, sorts=sorts, notes=tuple(notes))


def _cut_short(app: App, file: str) -> Iterator[str]:
    source = app.source(file) if file and app.language == "javascript" else None
    for one in entries(source) if source else ():
        if one.is_set and one.read_by(app.language) != one.value:
            yield f"{one.key} ends at its #, as it does for dotenv. To keep all of it, quote it."


def _production_file(found: Variables) -> str:
    return _FOR_PRODUCTION if found.file == _FOR_DEVELOPMENT else found.file


def _file_of(app: App, named: str | None) -> tuple[str, dict[str, str]]:
    choices = [named.strip().replace("\\", "/")] if named else [_FOR_PRODUCTION, _FOR_DEVELOPMENT]
    for file in choices:
        if source := app.source(file):
            if len(source.raw) > limits.ENV_FILE_BYTES:
                problem = f"{file} is over {limits.ENV_FILE_BYTES:,} bytes"
                raise ShipError("env_file", problem, "Keep files out of it.")
            try:
                is_text = "\0" not in source.raw.decode("utf-8")
            except UnicodeDecodeError:
                is_text = False
            if not is_text:
                raise ShipError("env_file", f"{file} is not UTF-8 text", "Save it as UTF-8.")
            if re.search(rb"\r[^\r\n]", source.data):
                problem = f"lines of {file} end in a bare carriage return"
                raise ShipError("env_file", problem, "Save it with LF or CRLF.")
            if line := first_unread_line(source):
                remedy = (
                    "Write each as NAME=value, with its quotes closed. A comment begins with #."
                )
                raise ShipError("env_file", f"line {line} of {file} cannot be read", remedy)
            return file, loaded_values(app, source)
        # Or development's values would be sent in place of production's.
        if app.workspace.exists(app.path(file)) and not _is_a_virtualenv(app, file):
            remedy = "Make it a readable file in the project, and no link to one outside."
            raise ShipError("env_file", f"{file} is there, and cannot be read", remedy)
    if named:
        problem = f"`ship.env_file` names {named}, which is no file of the project"
        raise ShipError("env_file", problem, "Give its path from the app's folder.")
    return "", {}


def _is_a_virtualenv(app: App, file: str) -> bool:
    return file == _FOR_DEVELOPMENT and (app.workspace.root / app.path(file)).is_dir()


def _is_not_the_apps(app: App, name: str, file: str) -> bool:
    if name in DEPLOY_TOKENS:
        return name not in keys_read(app)
    is_a_mode = file == _FOR_DEVELOPMENT and re.fullmatch(_A_MODE, name)
    return bool(is_a_mode or re.fullmatch(_OF_THE_HOST, name))


def _sort(name: str, value: str, example: str | None) -> Sort:
    if names.kind_of(name) or is_a_secrets_name(name):
        is_known = value == example or names.is_stock(value)
        return Sort.PLACEHOLDER if is_known else Sort.SECRET
    if secrets_in(value):
        return Sort.SECRET
    return Sort.UNSURE if secrets_among({name: value}) and value != example else Sort.PLAIN


def _unfit(found: Variables, *, is_hosted: bool) -> Iterator[tuple[str, str]]:
    for name, value in found.for_the_service.items():
        if found.sorts[name] is Sort.PLACEHOLDER:
            yield name, "is a placeholder, or a value that anyone could guess"
        elif is_hosted and found.file == _FOR_DEVELOPMENT and re.search(_THIS_MACHINE, value):
            yield name, "points at this machine"


def _local_defaults(app: App, given: Collection[str]) -> Iterator[str]:
    for name, value in shared_defaults(app).items():
        if name not in given and re.search(_THIS_MACHINE, value):
            yield f"{name} in {DEFAULTS} points at this machine. Set it in {_FOR_PRODUCTION}."


def _doubts(found: Variables, app: App, given: Collection[str]) -> Iterator[str]:
    example = values_in(app.workspace.source(example_file(app)), app.language)
    needed = [
        name
        for name, reads in keys_read(app).items()
        if name not in {*given, *shared_defaults(app)}
        if not re.fullmatch(f"{_OF_THE_HOST}|{_A_MODE}", name)
        if all(one.default is None for one in reads)
        if example.get(name) or any(one.is_required for one in reads)
    ]
    if needed:
        yield f"The app reads {listed(needed)}, with no default, and is given no value."
    for name, value in found.for_the_service.items():
        if name.startswith(_FOR_BROWSERS) and any(formats.issued_in(value.encode())):
            yield f"{name} looks like a private key, and every visitor's browser is sent it."
