import json
import shutil

import pytest

from ledgers import record_a_check

CHECK = ("check", "--spec", "tasks.md")


@pytest.fixture
def checked(shop, fidelity):
    """Twice: the false tick was mended in between."""
    fidelity(*CHECK)
    code = (shop.root / "shop.py").read_text()
    mended = code.replace("raise NotImplementedError", "return -add_prices(order.split(','))")
    shop.write({"shop.py": mended}).commit()
    fidelity(*CHECK)
    return shop


def test_log_and_show(ledger, checked, fidelity):
    new, old = fidelity.json("log")["scorecards"]
    assert (new["previous_scorecard"], old["false_claims"]) == (None, 1), "another branch"
    assert fidelity.json("log", "-n", "1")["more"]
    assert fidelity.json("log", "--branch", "main")["scorecards"] == [new]
    assert old["id"][:8] in fidelity("log").stdout
    assert "Check --org" in fidelity("log", "--org", "typo").stdout
    assert "MEASURED" in fidelity("show", old["id"][:8]).stdout
    assert "def refund_order" in fidelity("show", old["id"], "--task", "t002").stdout
    (change,) = fidelity.json("show", old["id"], "latest")["deliverables"]
    assert (change["before"]["finding"], change["after"]["finding"]) == ("stub", "delivered")
    assert "T002" in fidelity("show", old["id"], "latest").stdout


def test_verify_names_the_first_bad_record_and_exits_1(ledger, checked, fidelity):
    assert fidelity("verify").stdout.startswith("Verified")
    ledger.force("UPDATE records SET hash = body WHERE seq >= 4")
    assert fidelity.json("verify", status=1)["fault"]["seq"] == 4
    assert "record 4 " in fidelity("verify").stdout
    assert fidelity("show").returncode == fidelity("log").returncode == 1
    assert fidelity("seal").returncode == 2


def test_a_seal_survives_the_mail_and_shows_a_cut(ledger, checked, fidelity, tmp_path):
    seal = tmp_path / "seal"
    mail = f"Keep this:\n{fidelity('seal').stdout}Thanks".replace("\n", " \r\n> ")
    seal.write_bytes(mail.encode("utf-8-sig"))
    size = fidelity.json("verify", "--seal", seal)["sealed"]
    ledger.cut(7)
    assert f"had {size}" in fidelity.json("verify", "--seal", seal, status=1)["fault"]["problem"]


def test_a_ledger_that_was_deleted_does_not_verify(checked, fidelity, scratch_home, tmp_path):
    fidelity("seal", "--output", tmp_path / "seal")
    (scratch_home / "ledger.db").unlink()
    assert fidelity("verify").returncode == 2
    assert fidelity("verify", "--seal", tmp_path / "seal").returncode == 1
    fidelity(*CHECK)
    assert "replaced" in fidelity.json("verify")["warnings"][0]


def test_erasing_tells_of_copies_and_can_take_them_too(shop, fidelity, scratch_home):
    code = (shop.root / "shop.py").read_text().replace("(order)", "(order, k='Zq9LEAKED')")
    for lines in range(3):
        shop.write({"shop.py": "#\n" * lines + code})
        fidelity(*CHECK)
    proof = fidelity.json("show", "--task", "T002")["evidence"][0]["id"]
    advice = fidelity("erase", proof).stdout
    assert "still in 2 other records" in advice
    assert fidelity(*advice.partition("fidelity ")[2].split()).returncode == 0
    assert b"Zq9LEAKED" not in b"".join(f.read_bytes() for f in scratch_home.glob("ledger*"))
    assert fidelity.json("verify")["erased"] == 3


def test_a_newer_seal_in_the_git_ref_does_not_hide_an_older(sqlite_ledger, checked, fidelity):
    assert fidelity("seal", "--git-ref").returncode == 0
    assert fidelity.json("verify", "--git-ref")["sealed"]
    assert checked.git("status", "--short") == ""
    sqlite_ledger.seal()
    sqlite_ledger.cut(7)
    assert fidelity("seal", "--git-ref").returncode == 0
    assert not fidelity.json("verify", "--git-ref", status=1)["verified"]
    fidelity(*CHECK, "--org", "b")
    assert "another log" in fidelity("seal", "--git-ref", "--org", "b").stderr
    assert "other than seals" in fidelity("seal", "--git-ref", "refs/heads/main").stderr


def test_an_export_verifies_elsewhere_with_only_the_key(ledger, checked, fidelity, tmp_path):
    proof = fidelity.json("show", "--task", "T001")["evidence"][0]["id"]
    assert "is erased" in fidelity("erase", proof[:8], "--reason", "private").stdout
    assert "private" in fidelity("show", "--task", "T001").stdout
    key = fidelity.json("export", "--output", "bundle.json")["public_key"]
    elsewhere = {"FIDELITY_HOME": str(tmp_path / "other"), "FIDELITY_DATABASE_URL": ""}
    verdict = fidelity.json("verify", "bundle.json", "--key", key, env=elsewhere)
    assert (verdict["erased"], verdict["scorecard"]["false_claims"]) == (1, 0)
    assert fidelity("verify", "bundle.json", env=elsewhere).returncode == 2
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("show", "zzzz"), "is not an id"),
        (("show", "--task", "T9"), "no task"),
        (("erase", "0000"), "there is no evidence"),
        (("verify", "tasks.md"), "not a bundle"),
        (("verify", "--seal", "tasks.md"), "not a seal"),
        (("verify", "--git-ref"), "git repository"),
        (("seal", "--org", "typo"), "has no record"),
        (("verify", "--org", "typo"), "has no record"),
        (("log", "--org", "a b"), "cannot name an organisation"),
        (("archive", "--before", "2020-01-01"), "PostgreSQL"),
    ],
)
def test_mistakes_are_explained(shop, fidelity, arguments, cause):
    fidelity(*CHECK)
    done = fidelity(*arguments, "--format", "json")
    assert done.returncode == 2
    assert cause in done.stderr
    assert json.loads(done.stdout)["error"]["remedy"]


def test_latest_is_this_projects(shop, in_process, tmp_path):
    shop.write({"docs/notes.md": "Notes"}).commit()
    shutil.copytree(shop.root, tmp_path / "other")
    in_process(*CHECK)
    in_process(*CHECK)
    in_process("check", str(tmp_path / "other"), "--brief", "Implement `add_prices`")
    for folder in (shop.root, shop.root / "docs"):
        in_process.folder = folder
        assert in_process.json("show")["scorecard"]["project"] == "project"
    assert in_process.json("show", "--diff")["before"]["project"] == "project"
    assert " of project to " in in_process("export", "--output", str(tmp_path / "b")).stdout
    in_process.folder = tmp_path
    elsewhere = in_process("show")
    assert " of other, " in elsewhere.stdout
    assert elsewhere.stderr == "Nothing is recorded for this folder, so `latest` is of other.\n"


def test_show_takes_evidence_whose_tests_are_in_no_known_shape(sqlite_ledger, in_process):
    seen = {"outcome": "failed", "summary": "2 fail", "data": {"tests": ["test_pay", {"n": 2}]}}
    data = {"type": "test_result", "purpose": "tests", "check": "", "observation": seen}
    record_a_check(sqlite_ledger.store, data)
    (task,) = in_process.json("show")["deliverables"]
    shown = in_process("show", "--task", task["key"]).stdout
    assert "test_pay" in shown and '{"n": 2}' in shown


def test_a_gate_that_judged_a_later_scorecard_names_it(shop, in_process):
    in_process(*CHECK)
    shop.write({"tasks.md": (shop.root / "tasks.md").read_text().replace("[x] T002", "[ ] T002")})
    in_process(*CHECK)
    in_process("gate", "--claims-only")
    new, old = (
        card["id"]
        for card in json.loads(in_process("log", "--format", "json").stdout)["scorecards"]
    )
    assert f"on scorecard {new[:8]}" in in_process("show", old).stdout
    assert "on scorecard" not in in_process("show", new).stdout


def test_one_who_has_no_key_is_told_how_to_make_one(in_process):
    assert "fidelity keys create" in in_process("keys", "list").stdout
