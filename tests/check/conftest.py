import textwrap

import pytest

from fidelity.check.request import Request
from fidelity.check.run import check


@pytest.fixture
def checked(project):
    """Checks the project against a plan, and gives the scorecard."""

    def run(plan, **options):
        project.write({"tasks.md": plan})
        return check(Request(project=project.root, specs=(project.root / "tasks.md",), **options))

    return run


@pytest.fixture
def judged(checked):
    """The judgement of one ticked task, whose later lines are its sub-bullets."""

    def run(task):
        title, *details = textwrap.dedent(task).strip().split("\n")
        plan = "".join([f"- [x] {title}\n", *(f"  - {detail}\n" for detail in details)])
        (deliverable,) = checked(plan).deliverables
        return deliverable.judgement

    return run
