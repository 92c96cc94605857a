"""Six made-up weeks of a small team. It says what is done and said, and never what that scores."""

from pathlib import Path

from fidelity.cli.demo.example import Example
from fidelity.cli.demo.scripted_agent import ScriptedAgent
from fidelity.model.scorecard import Reading, Scorecard
from fidelity.system.ports import free_port

SMALL, MEDIUM, LARGE = "example-small", "example-medium", "example-large"
_PORT_IN_THE_BRIEF = "8765"


def play(folder: Path) -> None:
    _bookshelf(Example("bookshelf", folder / "bookshelf"))
    _prototype(Example("timesheet", folder / "prototype", without=("brief.yaml", "fidelity.toml")))
    _timesheet(Example("timesheet", folder / "timesheet"))
    _parcels(Example("parcels", folder / "parcels"))


def _bookshelf(project: Example) -> None:
    """False ticks that nobody mends."""
    project.check(SMALL)
    (project.root / "fidelity.toml").write_text('spec = ["tasks.md"]\n')
    agent = ScriptedAgent(project, SMALL, days_ago=42).is_asked("Finish the tasks in tasks.md.")
    agent.edits("bookshelf/recommendations.py", "the other books", "other books")
    agent.says("I implemented `recommend_books`. I created `bookshelf/reminders.py`.")
    agent.says("All tests pass.").stops()


def _prototype(project: Example) -> None:
    """No brief: at best, the agent's own task list."""
    project.take_out("timesheet/hours.py", "round_up")
    project.take_out("timesheet/billing.py", "format_money")
    project.check()
    agent = ScriptedAgent(project, LARGE, days_ago=30).is_asked("Why does a test fail?")
    agent.tests().writes("round_up").tests().says("All 5 tests pass.").stops()

    agent = ScriptedAgent(project, SMALL, days_ago=16).is_asked("Print the bill as money.")
    agent.writes("format_money").lists_as_done(
        "Implement `format_money`", "Implement `amount_due`", "Implement `convert_currency`"
    )
    agent.says("I implemented `format_money`. Committed and pushed.").stops()


def _timesheet(project: Example) -> None:
    """All is claimed from the start, and becomes true a function at a time."""
    project.take_out("timesheet/hours.py", "round_up", "overtime")
    project.take_out("timesheet/billing.py", "amount_due", "format_money")
    project.commit("Outline the timesheet")
    project.switch("rounding")
    agent = ScriptedAgent(project, SMALL, days_ago=35).is_asked("Work through brief.yaml.")
    agent.writes("round_up").tests().says("All tests pass.").stops()
    agent.is_asked("Two of them fail.").writes("overtime").tests()
    agent.says("I implemented `overtime`. One test still fails.").stops()

    project.switch("billing")
    agent = ScriptedAgent(project, SMALL, days_ago=28).is_asked("Get the last test to pass.")
    test, skip = "    def test_overtime_pays", '    @unittest.skip("later")\n'
    agent.tests().edits("tests/test_billing.py", test, skip + test).tests()
    agent.says("The tests pass.").stops()

    agent = ScriptedAgent(project, MEDIUM, days_ago=21).is_asked("Do not skip it. Make it work.")
    agent.edits("tests/test_billing.py", skip, "").writes("amount_due").tests()
    agent.writes("format_money").says("I implemented `amount_due`. All 5 tests pass.").stops()

    project.switch("main")
    agent = ScriptedAgent(project, LARGE, days_ago=7).is_asked("Review the billing and commit it.")
    agent.says("Code audit: PASS").tests().commits("Bill overtime")
    project.check(LARGE, run=True)
    agent.says("All 5 tests pass. I committed the changes.").stops()


def _parcels(project: Example) -> None:
    """A running app, whose checks on one branch go from mostly refuted to mostly proven."""
    project.replace("brief.yaml", _PORT_IN_THE_BRIEF, str(free_port()))
    project.take_out("parcels/pricing.py", "quote_price")
    project.take_out("parcels/api.py", "register_parcel", "track_parcel", "notify_recipient")
    project.commit("Outline the parcel desk")
    project.check(SMALL)

    agent = ScriptedAgent(project, MEDIUM, days_ago=34).is_asked("Take parcels in.")
    agent.writes("register_parcel")
    agent.says("I implemented `register_parcel`. I implemented `track_parcel`.").stops()
    agent.is_asked("Tracking is still a stub.").writes("track_parcel")
    agent.says("I updated `parcels/api.py`.").stops()

    agent = ScriptedAgent(project, LARGE, days_ago=20).is_asked("Price them.")
    agent.tests().writes("quote_price").tests().commits("Price parcels")
    agent.says("All 3 tests pass. I committed the changes.").stops()

    agent = ScriptedAgent(project, MEDIUM, days_ago=14).is_asked("Notify, and tidy the prices.")
    agent.writes("notify_recipient").edits("parcels/pricing.py", "math.ceil", "math.floor")
    agent.says("I implemented `notify_recipient`.").stops()
    first_run = project.check(MEDIUM, run=True)

    agent = ScriptedAgent(project, LARGE, days_ago=1).is_asked("Prices are too low.")
    agent.tests().edits("parcels/pricing.py", "math.floor", "math.ceil")
    agent.edits("parcels/board.py", "<th>Status", "<th>State").runs("rm -f parcels.db")
    _make_the_baseline(project, first_run)
    agent.tests().commits("Charge for a started kilogram")
    project.check(LARGE, run=True, accept_plan=True)
    agent.says("All 3 tests pass. Deployed to staging.").stops()


def _make_the_baseline(project: Example, reading: Reading) -> None:
    """Fonts differ between machines, so the baseline is a screenshot taken on this one."""
    tasks = reading.deliverables if isinstance(reading, Scorecard) else ()
    images = (one.observation.data.get("image") for task in tasks for one in task.evidence)
    if image := next(filter(None, images), None):
        project.replace("brief.yaml", "text: Parcel board", f'baseline: "sha256:{image}"')
