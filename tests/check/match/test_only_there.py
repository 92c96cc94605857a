"""That something is there does not vouch for what a task wants of it."""

import pytest

STARTER = (
    "# Web\n\nThis template provides a minimal setup for React.\n\n## Usage\n\n```\nnpm i\n```\n"
)
FEATURES = "# Depot\n\nParcels are weighed, priced, tracked and refunded.\n"


@pytest.mark.parametrize(
    ("readme", "finding"),
    [
        (STARTER, "undetermined"),
        (FEATURES, "undetermined"),
        (FEATURES + "\n## Running\n\n```\npip install depot\n```\n", "delivered"),
    ],
)
def test_a_readme_that_does_not_say_how_to_start(judged, service, readme, finding):
    service.write({"README.md": readme})
    assert judged("Update README.md with installation and usage instructions").finding == finding


def test_a_folder_in_which_nothing_runs(judged, service):
    service.write({"depot/helpers/text.py": "def shout(text):\n    return text.upper()\n"})
    assert judged("Set up error helpers in depot/helpers/").finding == "undetermined"
    assert judged("Set up the folder structure in depot/helpers/").finding == "delivered"
    assert judged("Set up the routes in depot/routes/").finding == "delivered"


@pytest.mark.parametrize(
    ("table", "finding"), [("parcels", "delivered"), ("users", "undetermined")]
)
def test_a_migration_must_name_its_tables(judged, service, table, finding):
    step = f"from alembic import op\ndef upgrade():\n    op.create_table('{table}')\n"
    runner = "from depot.routes import parcels\ndef run_migrations():\n    print(parcels)\n"
    service.write({"migrations/env.py": runner, "migrations/versions/001_first.py": step})
    assert judged("Create a migration for parcels at migrations/").finding == finding


def test_a_method_of_a_service_is_no_handler(judged, service):
    assert judged("Implement the `find_parcels` handler").finding == "undetermined"
    assert judged("Implement the `list_parcels` handler").finding == "delivered"


def test_a_health_check_with_a_fixed_answer_checks_nothing(judged, project):
    app = """
        from fastapi import FastAPI
        app = FastAPI()

        @app.get("/health")
        def health():
            return {"status": "ok"}
    """
    project.write({"main.py": app})
    assert judged("Implement GET /health").finding == "delivered"
    assert judged("Implement GET /health with database and queue checks").finding == "partial"


@pytest.mark.parametrize(
    ("ending", "finding"),
    [
        ('    assert False, "write me"\n', "stub"),
        ('    if not weigh(2):\n        assert False, "no weight"\n', "delivered"),
        ('    if weigh(2):\n        return\n    assert False, "no weight"\n', "delivered"),
    ],
)
def test_a_test_that_always_fails(judged, project, ending, finding):
    tests = "from depot import weigh\ndef test_weigh():\n    weigh(1)\n" + ending
    project.write({"depot.py": "def weigh(n):\n    return n * 2\n", "tests/test_depot.py": tests})
    assert judged("Write tests in tests/test_depot.py").finding == finding


def test_a_test_of_its_own_stand_in(judged, screen):
    tests = """
        import { describe, expect, it } from "vitest";
        describe("pantry", () => {
          const mockPantry = { async count(items) { return items.length; } };
          it("counts", async () => expect(await mockPantry.count([1])).toBe(1));
        });
    """
    screen.write({"tests/pantry.test.ts": tests})
    assert judged("Write tests in tests/pantry.test.ts").finding == "stub"


@pytest.mark.parametrize(("folder", "finding"), [("_backup", "missing"), ("web", "delivered")])
def test_shelved_code_delivers_nothing(judged, screen, folder, finding):
    screen.write(
        {
            f"{folder}/index.html": '<script type="module" src="./old.js"></script>',
            f"{folder}/old.js": 'import { convertUnits } from "./units.js";\nconvertUnits(1);\n',
            f"{folder}/units.js": "export function convertUnits(n) { return n * 28.3; }\n",
        }
    )
    assert judged("Implement `convertUnits`").finding == finding


def test_a_test_in_a_file_called_config_is_still_a_test(judged, service):
    service.write({"depot/config.py": "LIMIT = 3\n"})
    task = "Write integration test: limits are saved in tests/integration/config.py"
    assert judged(task).finding == "missing"
