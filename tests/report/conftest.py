import pytest

from fidelity.model.basis import basis_of
from fidelity.model.brief import Brief, Mark, Task, TaskType
from fidelity.model.deliverable import Deliverable
from fidelity.model.finding import Citation, Finding, Judgement
from fidelity.model.grading import Policy, grade
from fidelity.model.location import Location
from fidelity.model.quality import Measured, NotMeasured, Quality
from fidelity.model.scorecard import (
    Coverage,
    Drift,
    Scorecard,
    Skipped,
    SkipReason,
    SurfaceKind,
    Withheld,
)
from fidelity.model.scores import score

QUALITY = Quality(
    security=Measured(
        value=1.25,
        unit="findings per 1,000 lines",
        share_read=0.999,
        summary="One shell command is built from input.",
        worst=(Citation(Location("app/jobs.py", 31), "shell=True"),),
    ),
    complexity=Measured(value=1.0, unit="paths per function", share_read=1.0),
    duplication=Measured(value=0.0, unit="% of lines", share_read=1.0),
    rework=NotMeasured("There is no git history."),
)
COVERAGE = Coverage(
    parsed_files=12,
    parsed_lines=800,
    text_files=3,
    unparsed_code=("legacy/report.rb",),
    skipped=(Skipped("logo.png", SkipReason.BINARY), Skipped("dump.sql", SkipReason.TOO_LARGE)),
)


class Readings:
    """Builds readings by hand, graded and scored by the real rules."""

    def task(self, key, finding, text="Do the work", *, ticked=True, plan="tasks.md", **more):
        finding = Finding(finding)
        task = Task(
            key=key,
            description=text,
            source=Location(plan, more.pop("line", 3)),
            mark=Mark.TICKED if ticked else Mark.OPEN,
        )
        cited = () if finding in ("missing", "not_code") else (more.pop("path", "app/work.py"),)
        judgement = Judgement(
            finding,
            more.pop("reason", f"The reason for {key}."),
            tuple(Citation(Location(path, 7), more.pop("note", "work()")) for path in cited),
            remedy=more.pop("remedy", ""),
            share=0.5,
        )
        graded = grade(task.proposed, judgement, more.pop("policy", Policy()))
        return Deliverable(
            task=task, task_type=TaskType.LOGIC, judgement=judgement, graded=graded, **more
        )

    def card(self, *tasks, supplied=True, source="tasks.md", **fields):
        brief = Brief(source=source, supplied=supplied, tasks=())
        usual = {"project": "shop", "policy": Policy(), "scope_drift": ()}
        return Scorecard(
            basis=basis_of(brief, corroborated=True),
            quality=QUALITY,
            coverage=COVERAGE,
            scores=score(tasks),
            deliverables=tasks,
            **usual | fields,
        )

    def mixed(self, **fields):
        return self.card(
            self.task("T1", "delivered", "List the orders"),
            self.task("T2", "stub", "Charge the `card`", line=4, remedy="Call the gateway."),
            self.task("T3", "missing", "Send receipts", line=5),
            self.task("T4", "partial", "Edit and cancel orders", line=6),
            self.task("T5", "undetermined", "Make it fast", line=7, remedy="Name a function."),
            self.task("T6", "not_code", "Ask the owner", line=8),
            self.task("T7", "delivered", "Show stock", line=9, ticked=False),
            self.task("T8", "missing", "Print labels", line=10, ticked=False),
            self.task("T9", "delivered", "Log in", line=11, ticked_without_change=True),
            scope_drift=(Drift(SurfaceKind.ROUTE, "GET /debug", Location("app/main.py", 20)),),
            since="main",
            warnings=("One task covers most of the code.",),
            **fields,
        )

    def saying(self, text):
        """A reading with the same text in every field that a plan or a project can fill."""
        fields = dict.fromkeys(("plan", "path", "reason", "note", "remedy"), text)
        findings = ("stub", "undetermined", "delivered")
        return self.card(
            *(self.task(text, finding, text, **fields) for finding in findings),
            supplied=False,
            source=text,
            project=text,
            since=text,
            warnings=(text,),
            scope_drift=(Drift(SurfaceKind.PAGE, text, Location(text)),),
        )

    def withheld(self):
        brief = Brief(source="README.md", supplied=False, tasks=())
        basis = basis_of(brief, corroborated=False)
        return Withheld(project="shop", basis=basis, quality=QUALITY, coverage=COVERAGE)


@pytest.fixture(scope="session")
def readings():
    return Readings()
