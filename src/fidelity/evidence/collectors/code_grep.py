"""A pattern in the project's files. It can refute a claim, and proves nothing about running."""

from fidelity.code.roles import Role
from fidelity.evidence.collectors.places import within
from fidelity.evidence.collectors.scene import Scene
from fidelity.evidence.collectors.searching import line_matching
from fidelity.model.checks import CodeGrep
from fidelity.model.evidence import Observation, Outcome


def collect(check: CodeGrep, scene: Scene) -> Observation:
    # The brief holds the pattern itself, and prose may only promise what it looks for.
    roles = {path: role for path, role in scene.listing.roles.items() if path not in scene.briefs}
    usual = [path for path, role in roles.items() if role is not Role.DOC]
    paths = within(roles, check.paths) if check.paths else usual
    for path in paths:
        if found := line_matching(check.pattern, scene.listing.text(path).replace("\r\n", "\n")):
            data = {"path": path, "line": found[0]}
            return Observation(
                Outcome.PASSED, f"`{check.pattern}` is at {path}:{found[0]}", "", data
            )
    if unread := within(scene.listing.skipped, check.paths):
        summary = f"`{check.pattern}` was not found, and {unread[0]} was not read"
        return Observation(Outcome.INCONCLUSIVE, summary, "Name files that a check reads.")
    summary = f"`{check.pattern}` is not in {', '.join(check.paths) or 'the code'}"
    return Observation(Outcome.FAILED, summary, data={"searched": len(paths)})
