"""Docker and Podman, which take the same commands."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.ship.provider import Blueprint
from fidelity.ship.trial.environment import of_the_app, of_this_machine
from fidelity.system.ports import LOOPBACK
from fidelity.system.process import run

_ENGINES = ("docker", "podman")
# These say which engine the client talks to, so an app's variable may not set them.
_OF_THE_CLIENT = re.compile(
    r"DOCKER_(?:HOST|CONTEXT|CONFIG|TLS\w*|CERT_PATH|API_VERSION|BUILDKIT|DEFAULT_PLATFORM)"
    r"|CONTAINER_(?:HOST|CONNECTION|SSHKEY)|CONTAINERS_\w+|REGISTRY_AUTH_FILE|XDG_\w+"
    r"|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS"
)


def engine() -> str | None:
    """One whose engine answers, and not only its client. Raises CannotRunError."""
    chosen = os.environ.get("FIDELITY_CONTAINERS", "").strip().lower()
    if chosen == "none":
        return None
    if chosen and chosen not in _ENGINES:
        problem = f"FIDELITY_CONTAINERS is {chosen!r}"
        raise CannotRunError(problem, "Set it to docker, podman or none.")
    found = next(filter(_answers, [chosen] if chosen else _ENGINES), None)
    if chosen and not found:
        problem = f"FIDELITY_CONTAINERS asks for {chosen}, and `{chosen} info` does not succeed"
        raise CannotRunError(problem, "Start it, or set FIDELITY_CONTAINERS to none.")
    return found


def _answers(program: str) -> bool:
    return bool(shutil.which(program)) and ask([program, "info"], client_environment())


def ask(command: list[str], environment: Mapping[str, str]) -> bool:
    """Whether it succeeded."""
    with suppress(CannotRunError):
        return run(command, Path("/"), environment, limits.ENGINE_SECONDS).status == 0
    return False


def client_environment() -> dict[str, str]:
    own = {name: value for name, value in os.environ.items() if _OF_THE_CLIENT.fullmatch(name)}
    return of_this_machine(for_a_build=False) | own


def passed_on(blueprint: Blueprint, variables: Mapping[str, str]) -> dict[str, str]:
    own = {"PORT": "10000"} | of_the_app(blueprint, variables)
    return {
        name: value
        for name, value in own.items()
        if name.isidentifier() and not _OF_THE_CLIENT.fullmatch(name) and name[:3] != "LD_"
    }


def build_command(program: str, blueprint: Blueprint, image: str) -> list[str]:
    """For the repository's root. No variable goes to a build: an image keeps its arguments."""
    file, context = f"./{blueprint.dockerfile}", f"./{blueprint.context}"
    return [program, "build", "--force-rm", "--file", file, "--tag", image, context]


def run_command(
    program: str, image: str, name: str, ports: tuple[int, str], names: Iterable[str]
) -> list[str]:
    """In the foreground. `--env NAME` takes the value from the client's own environment."""
    settings = [word for one in names for word in ("--env", one)]
    published = f"{LOOPBACK}:{ports[0]}:{ports[1]}"
    return [program, "run", "--rm", "--name", name, "--publish", published, *settings, image]


def remove_container(program: str, name: str, environment: Mapping[str, str]) -> None:
    """Ending the client does not end it."""
    ask([program, "rm", "--force", name], environment)


def remove_image(program: str, image: str, environment: Mapping[str, str]) -> None:
    ask([program, "rmi", image], environment)
