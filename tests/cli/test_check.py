import json
import sys

import pytest

from fidelity import __version__

CHECK = ("check", "--spec", "tasks.md")
AS_JSON = ("--format", "json")


def findings(run):
    return {one["key"]: one["finding"] for one in json.loads(run.stdout)["deliverables"]}


def test_version(fidelity):
    run = fidelity("--version")
    assert (run.returncode, run.stdout) == (0, f"fidelity {__version__}\n")


def test_help_imports_no_library_but_click(fidelity):
    before = (
        "import atexit, sys; known = set(sys.modules)\n"
        "atexit.register(lambda: print(*set(sys.modules) - known, file=sys.stderr))"
    )
    run = fidelity("check", "--help", before=before)
    packages = {module.partition(".")[0] for module in run.stderr.split()}
    assert run.returncode == 0
    assert packages - sys.stdlib_module_names == {"click", "fidelity"}


def test_a_false_claim_exits_1_with_a_plain_report(shop, fidelity):
    run = fidelity(*CHECK)
    assert (run.returncode, run.stderr) == (1, "")
    assert "T002  stub  (tasks.md:2)" in run.stdout
    assert "\x1b" not in run.stdout


def test_true_claims_exit_0_and_are_listed_with_all(shop, fidelity):
    shop.write({"tasks.md": "- [x] T001 Implement `add_prices` in shop.py\n"})
    run = fidelity(*CHECK, "--all")
    assert run.returncode == 0
    assert "Delivered (1)" in run.stdout


def test_a_guessed_brief_never_fails_the_check(shop, fidelity):
    run = fidelity("check", *AS_JSON)
    assert (run.returncode, json.loads(run.stdout)["basis"]["grade"]) == (0, "PROVISIONAL")
    assert findings(run) == {"T001": "delivered", "T002": "stub"}


def test_no_brief_is_withheld_and_exits_0(fidelity):
    run = fidelity("check", *AS_JSON)
    assert (run.returncode, json.loads(run.stdout)["basis"]["grade"]) == (0, "WITHHELD")


def test_a_typed_brief_is_checked(shop, fidelity):
    run = fidelity("check", "--brief", "Implement `refund_order`", *AS_JSON)
    assert (run.returncode, list(findings(run).values())) == (1, ["stub"])


def test_a_spec_is_looked_for_here_and_then_in_the_project(shop, fidelity):
    outside = shop.root.parent
    arguments = ("check", shop.root.name, "--spec", "tasks.md", *AS_JSON)
    assert list(findings(fidelity(*arguments, cwd=outside))) == ["T001", "T002"]
    (outside / "tasks.md").write_text("- [x] T009 Implement `add_prices`\n")
    assert list(findings(fidelity(*arguments, cwd=outside))) == ["T009"]


@pytest.mark.parametrize(
    ("chosen", "start"), [("markdown", "## Fidelity"), ("html", "<!doctype html>")]
)
def test_output_goes_to_the_file_alone(shop, fidelity, tmp_path, chosen, start):
    run = fidelity(*CHECK, "--format", chosen, "--output", tmp_path / "report")
    assert (run.returncode, run.stdout, run.stderr) == (1, "", "")
    assert (tmp_path / "report").read_text(encoding="utf-8").startswith(start)


def test_sarif_paths_start_at_the_root_of_the_repository(shop, fidelity):
    shop.write({f"apps/shop/{file.name}": file.read_bytes() for file in shop.root.iterdir()})
    shop.commit()
    run = fidelity("check", "apps/shop", "--spec", "apps/shop/tasks.md", "--format", "sarif")
    location = json.loads(run.stdout)["runs"][0]["results"][0]["locations"][0]
    assert location["physicalLocation"]["artifactLocation"]["uri"] == "apps/shop/tasks.md"
