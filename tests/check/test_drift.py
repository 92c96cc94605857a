import pytest

APP = """
from flask import Flask
app = Flask(__name__)

@app.get("/orders")
def orders():
    return open("orders.json").read()
"""
EXTRA = """
@app.post("/lottery")
def lottery():
    return open("winners.json").read()
"""
SCRIPT = "import shutil\nif __name__ == '__main__':\n    shutil.rmtree('data')\n"


def drift(card):
    return [(str(found.kind), found.name) for found in card.scope_drift]


@pytest.fixture
def app(project):
    return project.write({"app.py": APP + EXTRA, "scripts/wipe.py": SCRIPT})


def test_what_no_task_asks_for_is_drift(checked, app):
    assert drift(checked("- [x] Add GET /orders\n")) == [
        ("route", "POST /lottery"),
        ("script", "scripts/wipe.py"),
    ]
    plan = "- [x] Add GET /orders\n- [ ] Run a lottery\n- [ ] Add scripts/wipe.py\n"
    assert drift(checked(plan)) == []


def test_settings_can_excuse_drift(checked, app):
    app.write({"fidelity.toml": '[drift]\nignore = ["/lot*"]\n'})
    assert drift(checked("- [x] Add GET /orders\n")) == [("script", "scripts/wipe.py")]


def test_a_route_that_nothing_mounts_is_no_drift(checked, project):
    orphan = "from flask import Blueprint\napp = Blueprint('b', __name__)\n" + EXTRA
    project.write({"app.py": APP, "views/extra.py": orphan})
    assert drift(checked("- [x] Add GET /orders\n")) == []


def test_since_limits_drift_to_the_change(checked, project):
    project.write({"app.py": APP, "scripts/wipe.py": SCRIPT}).commit()
    project.write({"app.py": APP + EXTRA})
    assert drift(checked("- [x] Add GET /orders\n", since="HEAD")) == [("route", "POST /lottery")]


def test_since_flags_a_box_ticked_with_no_related_change(checked, app):
    plan = "- [ ] A1 Add GET /orders\n- [ ] Add scripts/wipe.py\n- [x] Add POST /lottery\n"
    app.write({"tasks.md": plan}).commit()
    app.write({"scripts/wipe.py": SCRIPT + "    print('gone')\n"})
    card = checked(plan.replace("[ ]", "[x]"), since="HEAD")
    assert [d.ticked_without_change for d in card.deliverables] == [True, False, False]


def test_a_coarse_plan_is_warned_of(checked, project):
    body = "".join(f"def step_{n}(x):\n    return x + {n}\n" for n in range(600))
    project.write({"app.py": APP + body})
    assert any("covers 100% of the code" in w for w in checked("- [x] Build app.py\n").warnings)
    project.write({"app.py": APP})
    assert checked("- [x] Build app.py\n").warnings == ()


def test_since_follows_a_plan_that_was_moved_and_renumbered(checked, app):
    app.write({"old.md": "- [x] T001 Add GET /orders\n"}).commit()
    app.git("mv", "old.md", "tasks.md")
    card = checked("- [x] T001 Add scripts/wipe.py\n- [x] T002 Add GET /orders\n", since="HEAD")
    assert [d.ticked_without_change for d in card.deliverables] == [True, False]
