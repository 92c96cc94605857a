"""Work that is no parsed code: papers, examples, settings, scripts, and steps taken by hand."""

import pytest

GUIDE = """
    # Running it

    ## Proxy

    ```
    # in /etc
    cat > proxy.conf <<END
    nginx: upstream {gunicorn} keepalive
    END
    ```
"""


def under(checked, heading, task):
    (deliverable,) = checked(f"## {heading}\n\n- [x] {task}\n").deliverables
    return deliverable.judgement


@pytest.mark.parametrize(
    ("heading", "task", "finding"),
    [
        ("Operations", "nginx upstream example", "undetermined"),
        ("部署文档", "proxy.conf（nginx upstream keepalive）", "undetermined"),
        ("Operations", "proxy.conf (nginx upstream keepalive)", "missing"),
        ("Deployment docs", "Create proxy.conf with nginx upstream keepalive", "missing"),
        ("Guided tours", "proxy.conf (nginx upstream keepalive)", "missing"),
        ("Operations", "Traefik labels example", "missing"),
    ],
)
def test_an_example_inside_a_manual(checked, service, heading, task, finding):
    service.write({"docs/running.md": GUIDE})
    judgement = under(checked, heading, task)
    assert judgement.finding == finding
    if finding == "undetermined":
        assert str(judgement.citations[0].location) == "docs/running.md:3"


def test_a_paper_beside_the_plan(judged, service):
    assert judged("Create roadmap for the next quarter").finding == "missing"
    service.write({"specs/001-depot/roadmap.md": "# Next\n\nDrones.\n"})
    assert judged("Create roadmap for the next quarter").finding == "undetermined"
    assert judged("Create roadmap endpoint").finding != "undetermined"


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("Configure SonarCloud for the project's scans", "sonar-project.properties"),
        ("Add EditorConfig", ".editorconfig"),
    ],
)
def test_a_tool_that_only_a_file_is_named_for(judged, service, task, settings):
    assert judged(task).finding == "missing"
    service.write({settings: "root = true\n"})
    assert judged(task).finding in ("undetermined", "delivered")


@pytest.mark.parametrize("task", ["Create `Drone` model", "Set up `DroneTracker` class"])
def test_a_class_is_no_tool(judged, service, task):
    service.write({"drone.yaml": "root: true\n"})
    assert "may hold its settings" not in judged(task).reason


def test_k8s_is_kubernetes(judged, service):
    service.write({"k8s/queue.yaml": "apiVersion: apps/v1\nkind: Deployment\nname: queue\n"})
    assert judged("Create k8s manifests for the queue").finding == "delivered"
    assert judged("Create k8s manifests for the worker").finding == "undetermined"


@pytest.mark.parametrize(
    ("heading", "task", "finding"),
    [
        ("Testing", "Playwright: sign up → log out → log in → the parcel is kept", "undetermined"),
        ("Features", "Playwright: sign up → log out → log in → the parcel is kept", "missing"),
        ("Testimonials", "Playwright: sign up → log out → log in → it is kept", "missing"),
        ("Release", "Implement drones in drones.py or raise an error", "missing"),
        ("Data", "Generate drones.csv in the GET /drones endpoint", "missing"),
        ("Release", "Write a Dockerfile or a start script", "undetermined"),
        ("Release", "写 Dockerfile 或启动脚本", "undetermined"),
        ("Release", "Write a Dockerfile or update it", "missing"),
        ("Data", "Generate test-data/big.csv with a script", "undetermined"),
        ("Data", "Create test-data/small.csv", "missing"),
    ],
)
def test_what_the_task_itself_excuses(checked, service, heading, task, finding):
    assert under(checked, heading, task).finding == finding


def test_a_file_of_test_data_is_a_path(judged, service):
    service.write({"test-data/small.csv": "weight\n3\n"})
    assert judged("Create test-data/small.csv test fixture (one row)").finding == "delivered"


@pytest.mark.parametrize(
    ("step", "finding"),
    [
        ("Create a Netlify account", "undetermined"),
        ("Create a courier account", "missing"),
        ("Get the key in the Stripe dashboard\nImplement checkout", "missing"),
    ],
)
def test_steps_at_a_providers_site(judged, service, step, finding):
    assert judged(f"Set up hosting platform\n{step}").finding == finding


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("Accessibility testing\nTest: focus order\nTest: contrast", "not_code"),
        ("Accessibility testing\nWrite axe checks\nTest: contrast", "missing"),
        ("Backend testing\nTest `scan_label` with pytest", "missing"),
        ("Unit testing\nTest: focus order\nTest: contrast", "missing"),
    ],
)
def test_a_list_of_things_to_try(judged, service, task, finding):
    assert judged(task).finding == finding


@pytest.mark.parametrize(
    ("task", "script", "finding"),
    [
        ("Add load tests for the failover", "curl failover; curl drain", "undetermined"),
        ("Add load tests for the failover", "pytest -k failover", "missing"),
        ("Add load tests for the failover", "# TODO: failover\nexit 0", "missing"),
        ("Add unit tests for the failover", "curl failover; curl drain", "missing"),
        ("Add load tests for the archive", "curl failover; curl drain", "missing"),
    ],
)
def test_tests_that_are_scripts(judged, service, task, script, finding):
    service.write(
        {
            "tests/test_tariffs.py": """
                from depot.services.tariffs import quote_postage

                def test_quote():
                    assert quote_postage(1) == 3
            """,
            "ops/failover-test.sh": script,
        }
    )
    assert judged(task).finding == finding


@pytest.mark.parametrize(
    ("name", "finding"), [("mock_scales", "undetermined"), ("mock_printer", "missing")]
)
def test_a_mock_in_another_form(judged, service, name, finding):
    service.write({f"tests/testdata/{name}.sh": "echo 3\n"})
    assert judged("Add a mock in depot/scales_adapter_mock.py").finding == finding
