import json
import re
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def test_the_demo_finds_what_was_planted(fidelity):
    demo = re.search(r"fidelity (check examples.*);", (REPOSITORY / "Makefile").read_text())[
        1
    ].split()
    assert f"fidelity {' '.join(demo)}\n" in (REPOSITORY / "README.md").read_text()
    run = fidelity(*demo, "--format", "json", cwd=REPOSITORY)
    report = json.loads(run.stdout)
    assert (run.returncode, report["ledger"]["recorded"]) == (1, False)
    assert {one["key"]: one["finding"] for one in report["deliverables"]} == {
        "T001": "delivered",
        "T002": "delivered",
        "T003": "delivered",
        "T004": "partial",
        "T005": "delivered",
        "T006": "unreachable",
        "T007": "stub",
        "T008": "missing",
        "T009": "delivered",
        "T010": "not_code",
    }
    assert [drift["name"] for drift in report["scope_drift"]] == ["GET /admin/diagnostics"]
