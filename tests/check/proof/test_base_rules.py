import json

import pytest


def brief(**fields):
    check = {"type": "log_line", "command": ["python", "main.py", "120"], "pattern": "98"}
    task = {"key": "a", "description": "Prices are printed", "checks": [check]}
    return {"brief.yaml": json.dumps({"deliverables": [task | fields]})}


EASY = [{"type": "log_line", "command": ["echo", "x"], "pattern": "x"}]


@pytest.mark.parametrize("loosened", [{"checks": []}, {"checks": EASY}, {"proposed": 0}])
def test_a_change_cannot_loosen_its_own_checks(prices, checked, loosened):
    prices.write(brief()).commit()
    assert checked(brief(**loosened), rules_from="HEAD")["a"].false_claim
    assert not checked()["a"].false_claim


def test_ticks_and_new_tasks_count_and_dropped_tasks_and_settings_stay(prices, checked):
    base = "- [ ] T1 Implement `refund_order`\n- [x] T2 Implement `send_invoice`\n"
    prices.write({"tasks.md": base}).commit()
    changed = "- [x] T1 Implement `refund_order`\n- [x] T2 Implement `send_invoice`\n"
    files = {"fidelity.toml": "scoring.ceiling = 100"}
    files["tasks.md"] = (
        changed.partition("- [x] T2")[0] + "- [x] T3 Implement shipping() in post.py"
    )
    card = checked(files, run=False, rules_from="HEAD")
    assert [card[key].false_claim for key in ("T1", "T2", "T3")] == [True, True, False]
    assert card["T3"].graded.deployed == 56
    assert "alters T2" in card.warnings


def test_a_brief_that_is_new_brings_no_check_of_its_own(prices, checked):
    prices.commit()
    assert checked(brief(checks=EASY), rules_from="HEAD")["a"].evidence == ()


def test_deleting_the_brief_and_the_settings_changes_nothing(prices, fidelity):
    prices.write(brief() | {"fidelity.toml": 'spec = "brief.yaml"'}).commit()
    prices.git("rm", "brief.yaml", "fidelity.toml")
    assert (
        fidelity("check", "--rules-from", "HEAD", "--run", env={"PYTHONSAFEPATH": ""}).returncode
        == 1
    )
