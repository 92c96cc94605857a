"""`fidelity init`: puts Fidelity into a project's settings, and takes it out."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from fidelity.agents.events import Host
from fidelity.agents.hosts import entries, launcher, originals
from fidelity.agents.hosts.agent import SHARED_SERVERS, Agent, Syntax
from fidelity.agents.hosts.catalogue import (
    AGENTS,
    COPILOTS_SERVERS,
    agents_at,
    would_hide_servers,
)
from fidelity.agents.hosts.documents import Undo
from fidelity.agents.hosts.entries import Flags
from fidelity.agents.hosts.plan import Plan, Touched
from fidelity.agents.hosts.settings_files import SettingsFile
from fidelity.agents.hosts.starter import is_starter, starter
from fidelity.agents.hosts.switches import claude_layers
from fidelity.model.errors import SettingsError
from fidelity.system import settings
from fidelity.system.extras import how_to_install

HOW_TO_CHOOSE = f"Run `fidelity init --agent HOST`, with any of: {', '.join(AGENTS)}."


class Outcome(Struct, frozen=True, kw_only=True):
    agents: list[str]
    enforce: bool = False
    run: bool = False
    files: list[Touched]
    notes: list[str] = []
    next: list[str] = []


def install(root: Path, named: Sequence[str], flags: Flags) -> Outcome:
    """Raises SettingsError, with nothing written."""
    plan = Plan(root)
    flags = flags._replace(enforce=_settle_enforcing(plan, flags.enforce))
    agents = [a for a in agents_at(root) if (a.name in named if named else _is_in_use(root, a))]
    notes = [note for agent in agents for note in _add(plan, agent, flags)]
    files = plan.carry_out(_install_launcher if agents else lambda: None)
    changed = {file.path for file in files if file.change != "unchanged"}
    steps = [it.next_step for it in agents if it.next_step and changed & {*_files_of(it)}]
    if not agents:
        notes, steps = ["There is no sign of a coding agent here."], [HOW_TO_CHOOSE]
    else:
        notes += _about_this_machine(plan.root, agents)
        if any(it.path == entries.STATUS_LINE_FILE and it.change == "created" for it in files):
            steps.append(f"Keep {entries.STATUS_LINE_FILE} out of git: it is yours alone.")
        steps += [] if find_spec("mcp") else [how_to_install("mcp")]
        steps.append("`fidelity doctor` checks all this; `fidelity log` lists the sessions.")
    names = [str(agent.name) for agent in agents]
    return Outcome(agents=names, **flags._asdict(), files=files, notes=notes, next=steps)


def remove(root: Path, named: Sequence[str]) -> Outcome:
    plan = Plan(root, removing=True)
    agents = [a for a in agents_at(root) if (a.name in named if named else a.is_per_project())]
    installed = [agent for agent in agents_at(root) if is_installed(root, agent)]
    staying = [agent for agent in installed if agent not in agents and agent.is_per_project()]
    still_needed = {agent.servers_file for agent in staying}
    for agent in agents:
        for name, holds, undo in _parts_of(agent):
            content = SettingsFile(root, name, agent.syntax).found or b""
            # A broken file is no obstacle, unless something of ours may be in it.
            if b"fidelity" in content and name not in still_needed:
                undo(plan.open(name, agent.syntax, holds))
    if not staying:
        _take_back_settings(plan)
    names = [str(agent.name) for agent in agents if agent in installed]
    return Outcome(agents=names, files=plan.carry_out())


def is_installed(root: Path, agent: Agent) -> bool:
    """Also when a file that names Fidelity can no longer be parsed."""
    for name in {agent.hooks_file, agent.servers_file} - {"", SHARED_SERVERS}:
        content = b""
        try:
            file = SettingsFile(root, name, agent.syntax)
            document = file.parse(content := file.found or b"")
        except SettingsError:
            if b"fidelity" in content:
                return True
        else:
            if entries.our_handlers(document) or entries.server_in(document, agent):
                return True
    return False


def _is_in_use(root: Path, agent: Agent) -> bool:
    places = [root / sign for sign in agent.signs] + ([agent.user_folder()] if agent.folder else [])
    return agent.is_per_project() and (
        any(map(os.path.exists, places))
        or any(map(shutil.which, agent.programs))
        or is_installed(root, agent)
    )


def _parts_of(agent: Agent) -> Iterator[tuple[str, str, Undo]]:
    if agent.hooks_file:
        yield agent.hooks_file, "hooks", entries.remove_hooks
    yield agent.servers_file, "MCP server", partial(entries.remove_server, agent=agent)
    if agent.name == Host.CLAUDE_CODE:
        yield entries.STATUS_LINE_FILE, "status line", entries.remove_status_line


def _files_of(agent: Agent) -> list[str]:
    return [name for name, _, _ in _parts_of(agent)]


def _add(plan: Plan, agent: Agent, flags: Flags) -> Iterator[str]:
    """Yields what the person should know."""
    for name, holds, undo in _parts_of(agent):
        if holds == "status line" and _has_a_status_line(plan.root, agent):
            yield "Claude Code has a status line, which stays. Ours is `fidelity statusline`."
            continue
        if name == SHARED_SERVERS and would_hide_servers(plan.root):
            yield f"Claude Code gets no server: {name} would hide {COPILOTS_SERVERS} from Copilot."
            yield f"To serve both, rename that file {name} and run this again."
            continue
        document = plan.open(name, agent.syntax, holds, undo)
        if holds == "status line":
            entries.add_status_line(document)
        elif holds == "hooks":
            if entries.flags_in(document).run and not flags.run:
                yield f"{agent.title}'s hooks no longer run tests. To keep that, give --run."
            entries.add_hooks(document, agent, flags)
        elif not entries.add_server(document, agent):
            yield f"{name} has another server named `fidelity`, so ours was not added."


def _has_a_status_line(root: Path, agent: Agent) -> bool:
    documents = claude_layers(root, agent)
    is_ours = entries.has_our_status_line(documents[0])
    return not is_ours and any(document.get("statusLine") for document in documents)


def _settle_enforcing(plan: Plan, asked: bool) -> bool:
    """What the settings say holds, so that a teammate's plain `init` changes nothing."""
    if not os.path.lexists(plan.root / settings.FILE):
        plan.replace(settings.FILE, Syntax.TOML, "settings", starter(enforce=asked))
        return asked
    settings.load_settings(plan.root)
    document = plan.open(settings.FILE, Syntax.TOML, "settings")
    if asked:
        document.update(("agents",), {"enforce": True})
    return document.get("agents", "enforce") is True


def _take_back_settings(plan: Plan) -> None:
    """A file that a person has written in is theirs."""
    file = SettingsFile(plan.root, settings.FILE, Syntax.TOML)
    original = originals.recall(file.target, file.found)
    if original is not None and is_starter(original) and not file.path.is_symlink():
        original = None
    if original != file.found:
        plan.replace(settings.FILE, Syntax.TOML, "settings", original)


def _install_launcher() -> None:
    try:
        launcher.install()
    except OSError as error:
        problem = f"cannot be written: {error.strerror}"
        remedy = "Set FIDELITY_HOME to a folder that you can write to."
        raise SettingsError(problem, remedy, path=str(launcher.place())) from error


def _about_this_machine(root: Path, agents: Sequence[Agent]) -> Iterator[str]:
    for agent in agents:
        if not agent.is_per_project():
            yield f"{agent.title} has no settings by project, so a file outside it is used."
    if root == Path(os.path.realpath(Path.home())):
        yield "This is your home folder, so these settings hold for all your projects."
    if not launcher.is_usable():
        yield "There is no sh here, so `fidelity` must be on each agent's PATH."
    elif os.environ.get("FIDELITY_HOME"):
        yield "FIDELITY_HOME is set. Start your agents with it too."
