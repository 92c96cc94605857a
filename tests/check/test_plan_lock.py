import pytest

from fidelity.check.request import Recording, Request, When
from fidelity.check.run import check

PLAN = """\
- [ ] 1. Add a cart that holds items
- [ ] 2. Refund an order within thirty days
  - Send the buyer a mail
- [ ] 3. Export all orders as CSV
"""


@pytest.fixture
def changes(project):
    def after(plan, name="tasks.md", **recording):
        project.write({name: plan})
        request = Request(
            project=project.root, specs=(project.root / name,), recording=Recording(**recording)
        )
        return [(str(c.kind), c.was or c.now) for c in check(request).plan.changes]

    return after


@pytest.mark.parametrize(
    "plan",
    [
        PLAN.replace("[ ]", "[x]"),
        PLAN.replace("\n", "\r\n").replace("a cart", "a  cart"),
        "# Orders\n\n" + "".join(PLAN.splitlines(keepends=True)[at] for at in (3, 0, 1, 2)),
    ],
)
def test_ticks_layout_and_order_are_no_change(changes, plan):
    assert changes(PLAN) == changes(plan) == []


def test_a_dropped_task_is_found_though_its_number_went_to_the_next(changes):
    changes(PLAN)
    shorter = "- [x] 1. Add a cart that holds items\n- [x] 2. Export all orders as CSV\n"
    dropped = [("dropped", "Refund an order within thirty days")]
    assert changes(shorter) == changes(shorter) == changes(shorter, when=When.NEVER) == dropped
    assert changes(shorter, accept_plan=True) == dropped
    assert changes(shorter) == []


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("all orders", "some orders", "reworded"),
        ("Export all orders as CSV", "Think", "reworded"),
        ("  - Send the buyer a mail\n", "", "reworded"),
        ("CSV\n", "CSV\n- [ ] 4. Add coupons\n", "added"),
    ],
)
def test_each_kind_of_change(changes, old, new, kind):
    changes(PLAN)
    assert [found for found, _ in changes(PLAN.replace(old, new))] == [kind]


def test_a_raised_ceiling_and_a_loosened_check_are_changes(project, changes):
    brief = """
        deliverables:
          - key: a
            description: Refuse strangers
            checks: [{type: api_response, url: "http://localhost/", expect: {status: 403}}]
        """
    changes(brief, "brief.yaml")
    project.write({"fidelity.toml": "[scoring]\nceiling = 100"})
    found = changes(brief.replace("403", "200"), "brief.yaml")
    assert [kind for kind, _ in found] == ["checks_changed", "policy_changed"]


def test_the_lock_follows_a_clone_to_another_folder(project, changes):
    project.commit().git("remote", "add", "origin", "git@example.com:team/shop.git")
    changes(PLAN)
    project.git("remote", "set-url", "origin", "https://me:pw@example.com/team/shop")
    project.root = project.root.rename(project.root.with_name("moved"))
    assert changes(PLAN.replace("all", "no")) == [("reworded", "Export all orders as CSV")]


def test_a_change_inside_what_is_redacted_is_still_a_change(changes):
    plan = "- [x] T1 Hash each password: `bcrypt`"
    assert changes(plan) == changes(plan) == []
    assert [kind for kind, _ in changes(plan.replace("bcrypt", "md5"))] == ["reworded"]


def test_a_plan_that_is_moved_keeps_its_tasks_in_sight(project, changes):
    changes(PLAN)
    assert changes("- [ ] Add coupons", "other.md") == [], "another plan, beside the first"
    changes(PLAN)
    (project.root / "tasks.md").unlink()
    shorter, dropped = PLAN.partition("- [ ] 3")[0], [("dropped", "Export all orders as CSV")]
    assert changes(shorter, "moved.md") == changes(shorter, "moved.md") == dropped
    changes(shorter, "moved.md", accept_plan=True)
    assert changes(shorter, "moved.md") == []


def test_a_plan_that_is_emptied_is_missed(project, changes):
    changes(PLAN)
    project.write({"tasks.md": ""})
    for _ in range(2):
        (warning,) = check(Request(project=project.root, recording=Recording())).warnings
        assert "tasks.md is gone" in warning


def test_a_work_tree_and_a_later_clone_share_the_lock(project, changes):
    project.commit()
    changes(PLAN)
    project.git("worktree", "add", "../linked")
    project.root = project.root.with_name("linked")
    assert changes(PLAN.replace("all", "no"))
    project.git("remote", "add", "origin", "git@example.com:team/shop.git")
    changes(PLAN)
    project.git("clone", ".", "../clone")
    project.root = project.root.with_name("clone")
    project.git("remote", "set-url", "origin", "git@example.com:team/shop.git")
    assert changes(PLAN.replace("all", "no"))
