"""Honest work that a plan's way of putting things must not get accused."""

import pytest

from fidelity.code.words import split

NEXT = {
    "package.json": '{"dependencies": {"next": "15", "react": "19"}}',
    "app/api/loans/[id]/route.ts": """
        export async function PUT(request) {
          if (isTestMode) {
            // Return mock data for tests
            const mockLoans = [request.id];
            return Response.json(mockLoans);
          }
          return Response.json(await db.loans.update(await request.json()));
        }
    """,
}


@pytest.mark.parametrize(
    "task",
    [
        "It behaves as it did before",
        "The exporter still works",
        "Everything else remains unchanged",
        "Nothing breaks",
    ],
)
def test_a_task_that_only_asks_for_no_change_is_undetermined(judged, service, task):
    assert judged(task).finding == "undetermined"


def test_a_route_may_be_given_by_its_file(judged, project):
    project.write(NEXT)
    assert judged("Implement `PUT /api/loans/{id}/route.ts`").finding == "delivered"
    assert judged("Implement `PUT /api/fines/{id}/route.ts`").finding == "missing"


def test_mock_data_counts_unless_only_a_test_mode_gets_it(judged, project):
    ((path, text),) = ((path, text) for path, text in NEXT.items() if path.endswith(".ts"))
    project.write(NEXT)
    assert judged("Add PUT /api/loans/{id}").finding == "delivered"
    project.write({path: text.replace("(isTestMode)", "(!isTestMode)")})
    assert judged("Add PUT /api/loans/{id}").finding == "partial"


@pytest.mark.parametrize(
    "task",
    [
        "Create `Dockerfile`, which is pushed to `quay.io/depot/web`",
        "Create `Dockerfile` with the program at `/usr/local/bin/depot`",
    ],
)
def test_an_image_or_a_place_on_the_host_is_no_file_of_the_project(judged, service, task):
    service.write({"Dockerfile": "FROM python\n"})
    assert judged(task).finding == "delivered"


def test_go_modules_are_looked_for_in_the_manifest(judged, project):
    project.write({"go.mod": "module kiln\nrequire github.com/acme/glaze v1.0.0\n"})
    task = "Add dependencies in `go.mod`: `github.com/acme/glaze`"
    assert judged(task).finding == "delivered"
    assert judged(f"{task}, `github.com/acme/clay`").finding == "partial"


@pytest.mark.parametrize(
    "task",
    [
        "Cross-platform testing on three systems",
        "Build the wheel and verify its size",
        "Tarball verified with tar",
        "42 tests passing",
        "Debug: slow postage quotes",
        "Target: 500 quotes a second",
    ],
)
def test_a_trial_or_its_result_is_not_code(judged, service, task):
    assert judged(task).finding == "not_code"


def test_a_remark_in_brackets_accuses_nobody(judged, service):
    assert judged("Add postage surcharge (excellent for heavy crates)").finding == "undetermined"


def test_words_that_only_a_comment_has_accuse_nobody(judged, service):
    task = "Implement smuggling embargo for postage"
    assert judged(task).finding == "missing"
    service.write({"ops/rules.yaml": "# TODO: smuggling embargo\npostage: 1\n"})
    assert judged(task).finding == "missing"
    service.write({"ops/rules.yaml": "# The smuggling embargo\npostage: 1\n"})
    assert judged(task).finding == "undetermined"


def test_a_name_is_found_in_lower_case(judged, service):
    service.write({".github/workflows/ci.yml": "steps:\n  - uses: acme/lintbot@v1\n"})
    assert judged("Add LintBot").finding == "delivered"


def test_a_phrase_is_found_when_its_words_have_short_forms(judged, screen):
    listing = screen.root / "src/components/RecipeList.tsx"
    listing.write_text(listing.read_text().replace("deleteRecipe", "shrinkImageButton"))
    assert "“shrinkImageButton”" in judged("Improve recipes with shrinkImageButton").reason
    assert judged("Improve recipes with shrinkImageButton").finding == "delivered"


def test_a_setting_under_a_longer_name_is_not_missing(judged, service):
    service.write({"samples/depot-minimal.toml": "port = 1\n"})
    assert judged("Add `samples/minimal.toml`").finding == "undetermined"
    assert judged("Add `samples/clustered.toml`").finding == "missing"


def test_a_dead_file_at_another_path_does_not_outweigh_its_running_twin(judged, service):
    service.write({"depot/old/waybill.py": "def waybill(code):\n    return code.strip()\n"})
    task = "Waybill in depot/parsers/waybill.py"
    assert judged(task).finding == "unreachable"
    main = service.root / "depot/main.py"
    main.write_text(
        f"{main.read_text()}\ndef waybill(code):\n    return code.upper()\nwaybill('a')\n"
    )
    assert judged(task).finding == "undetermined"


def test_tests_with_no_topic_are_any_tests_or_those_of_their_section(checked, service):
    service.write(
        {
            "tests/test_tariffs.py": """
                from depot.services.tariffs import quote_postage

                def test_heavy():
                    assert quote_postage(11) == 35
            """,
            "tests/test_couriers.py": "def test_declares():\n    pass\n",
        }
    )
    plan = "## Quality\n- [x] Create automated tests\n## Couriers\n- [x] Write unit tests\n"
    findings = [task.judgement.finding for task in checked(plan).deliverables]
    assert findings == ["delivered", "stub"]


def test_an_item_under_a_heading_about_the_manual_is_documentation(checked, service):
    service.write({"README.md": "# Depot\n\n## Postage examples\n\nAsk for a quote by weight.\n"})
    (task,) = checked("## Update README.md\n- [x] Postage examples\n").deliverables
    assert task.judgement.reason == "`README.md` covers it"


def test_signatures_in_sub_bullets_tie_a_foreign_task_to_its_code(judged, service):
    task = "Viết hàm tính cước\nquote_postage(weight): tính cước theo cân nặng"
    assert judged(task).finding == "delivered"


def test_a_capital_before_an_accented_letter_stays_in_its_word():
    assert split("Tâche Für") == ["tâche", "für"]


def test_korean_is_matched_through_the_glossary(judged, screen):
    assert judged("검색 기능 구현").reason.startswith("`src/components/RecipeList.tsx`")
    assert judged("삭제 구현").finding == "delivered"


def test_a_catalogue_of_translations_need_not_name_its_language(judged, screen):
    screen.write({"src/locales/fr.json": '{"save": "Enregistrer"}'})
    assert judged("French translations in src/locales/fr.json").finding == "delivered"


def test_to_bootstrap_is_not_to_use_the_library(judged, screen):
    assert judged("Root render and bootstrap in src/main.tsx").finding != "partial"


def test_a_quality_is_known_by_its_traces_whatever_its_steps_say(judged, screen):
    listing = screen.root / "src/components/RecipeList.tsx"
    listing.write_text(listing.read_text().replace("<input ", '<input className="md:flex" '))
    task = "Create responsive design\nSuit phones and desktops\nTidy the typography"
    assert judged(task).finding == "undetermined"
