import pytest

pytestmark = pytest.mark.usefixtures("service")
USES_TARIFFS = "from depot.services.tariffs import quote_postage\n"
SOUND = USES_TARIFFS + "def test_heavy_surcharge():\n    assert quote_postage(11) == 35\n"


@pytest.mark.parametrize(
    ("source", "finding"),
    [
        (SOUND, "delivered"),
        (USES_TARIFFS + "def test_a():\n    quote_postage(1)\n", "stub"),
        (USES_TARIFFS + "def test_a():\n    quote_postage(1)\n    assert True\n", "stub"),
        ("import pytest\n" + SOUND.replace("def ", "@pytest.mark.skip\ndef "), "stub"),
        ("def quote(w):\n    return w * 3\ndef test_a():\n    assert quote(1) == 3\n", "stub"),
        (USES_TARIFFS + "def test_a():\n    assert 1 + 2 == 3\n", "stub"),
        ("def test_a(browser):\n    assert browser.title == 'Depot'\n", "delivered"),
        ("import httpx\ndef test_a():\n    assert httpx.get('/').is_success\n", "delivered"),
        ("", "stub"),
    ],
    ids="sound silent trivial skipped own-copy unused-import fixture client empty".split(),
)
def test_a_test_counts_only_if_the_product_can_fail_it(judged, service, source, finding):
    service.write({"tests/test_tariffs.py": source})
    assert judged("Write tests in tests/test_tariffs.py").finding == finding


def test_each_case_of_a_script_is_weighed_alone(judged, project):
    project.write(
        {
            "web/basket.js": "export const total = (items) => items.length;\n",
            "web/basket.test.js": """
                import { it, expect, beforeEach } from "vitest";
                import { total } from "./basket";
                let sum;
                beforeEach(() => { sum = total([]); });
                it("sums an empty basket", () => { expect(sum).toBe(0); });
                it("rounds foreign currency", () => { expect(Math.round(1.4)).toBe(1); });
            """,
        }
    )
    assert judged("Write tests for the empty basket").finding == "delivered"
    assert judged("Write tests for foreign currency rounding").finding == "stub"


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("Write unit tests for tariffs", "delivered"),
        ("Unit tests for tariffs in tests/unit/test_config_tariffs.py", "delivered"),
        ("Write tests for the heavy surcharge", "delivered"),
        ("Add `test_heavy_surcharge` to the tests", "delivered"),
        ("Write tests for customs declarations", "missing"),
        ("Write integration tests for tariffs", "missing"),
        ("Write end-to-end tests", "missing"),
        ("Write property tests for tariffs", "missing"),
        ("Contract test GET /api/parcels in tests/contract/test_parcels.py", "missing"),
        ("Test the layout on a phone", "not_code"),
        ("添加 XSS 防护测试", "missing"),
    ],
)
def test_tests_are_found_by_topic_and_level(judged, service, task, finding):
    service.write({"tests/unit/test_tariffs.py": SOUND})
    assert judged(task).finding == finding


def test_a_numbered_property_is_found_by_its_citation(judged, service):
    for number, title in enumerate(("Postage grows", "Surcharge applies"), 1):
        source = f"import hypothesis\n# Property {number}: {title}\n{SOUND}"
        service.write({f"tests/test_rule_{number}.py": source})
    found = judged("Write property test for pricing\nProperty 2: Surcharge applies")
    assert found.citations[0].location.path == "tests/test_rule_2.py"
    assert (
        judged("Write property test for quotes\nProperty 3: Refunds balance").finding == "missing"
    )


def test_a_go_test_of_its_own_handler_is_a_stub(judged, project):
    test = """
        package contract
        import ("net/http"; "testing")
        func TestLogin(t *testing.T) {
            if got := %s; got != 200 { t.Fatal(got) }
        }
    """
    task = "Contract test in api/contract/login_test.go"
    project.write({"api/contract/login_test.go": test % "http.StatusOK"})
    assert judged(task).finding == "stub"
    project.write({"api/contract/login_test.go": test % 'http.Get("/login")'})
    assert judged(task).finding == "delivered"


def test_the_other_sides_tests_do_not_stand_in(judged, project):
    project.write({"frontend/tests/test_tariffs.py": SOUND})
    assert judged("Tests for tariffs in backend/tests/test_tariffs.py").finding == "missing"
