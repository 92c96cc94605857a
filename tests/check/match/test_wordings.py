"""Tasks whose words point one way and whose meaning another."""

import pytest

pytestmark = pytest.mark.usefixtures("service")


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("Rename `BoxService` to `ParcelService`", "delivered"),
        ("Replace `price_box` with `quote_postage`", "delivered"),
        ("Remove `price_box`, keeping `quote_postage`", "delivered"),
        ("Remove `quote_postage`, keeping `ParcelService`", "missing"),
        ("Add a `--fragile` flag to GET /api/parcels", "partial"),
        ("Add lockout to GET /api/parcels", "partial"),
        ("Add ledger to GET /api/parcels", "delivered"),
        ("Tag the release", "not_code"),
        ("Merge the branch", "not_code"),
        ("The type checker passes", "not_code"),
    ],
)
def test_the_verb_decides_what_is_looked_for(judged, task, finding):
    judgement = judged(task)
    assert judgement.finding == finding, judgement.reason


@pytest.mark.parametrize(
    "task",
    [
        "Push notifications for late parcels",
        "Publish a parcel event on delivery",
        "Audit log of refunds",
        "Tag parcels by weight",
        "Merge duplicate addresses",
    ],
)
def test_a_feature_that_sounds_like_a_manual_step_is_code(judged, task):
    assert judged(task).finding != "not_code"


def test_one_model_in_a_file_does_not_deliver_another(judged, service):
    service.write(
        {
            "depot/models.py": "class Parcel(Base):\n    weight = Column()\n",
            "depot/__main__.py": "from depot.models import Parcel\nprint(Parcel())\n",
        }
    )
    assert judged("Create the Parcel model in depot/models.py").finding == "delivered"
    assert judged("Create the Invoice model in depot/models.py").finding == "missing"


def test_an_error_handler_may_give_a_fixed_answer(judged, service):
    source = """
        from fastapi import FastAPI
        app = FastAPI()

        @app.exception_handler(404)
        def not_found(request, error):
            return {"detail": "No such page"}
    """
    service.write({"depot/main.py": source})
    assert judged("Add `not_found`").finding == "delivered"


@pytest.mark.parametrize(
    ("route", "finding"), [("/auth/{rest:path}", "undetermined"), ("/auth/logout", "missing")]
)
def test_a_catch_all_may_serve_a_route(judged, service, route, finding):
    source = f"import fastapi\napp = fastapi.FastAPI()\n@app.post('{route}')\ndef a(r): relay(r)"
    service.write({"depot/main.py": source})
    assert judged("Add POST /auth/session/renew").finding == finding


def test_the_file_that_matters_is_found_in_a_large_folder(judged, service):
    crowd = {f"depot/jobs/a{n:02}.py": f"def job{n}():\n    work({n})\n" for n in range(60)}
    wanted = {"depot/jobs/zone_sorting.py": "def sort_by_zone(p):\n    return sorted(p)\n"}
    main = "from depot.jobs.zone_sorting import sort_by_zone\nsort_by_zone(input())\n"
    service.write(crowd | wanted | {"depot/__main__.py": main})
    assert judged("Add zone sorting in depot/jobs/").finding == "delivered"


def test_a_manifest_that_cannot_be_parsed_does_not_show_a_removal(judged, service):
    assert judged("Remove the lodash dependency").finding == "delivered"
    service.write({"package.json": '{"dependencies": {"lodash": '})
    assert judged("Remove the lodash dependency").finding == "undetermined"


@pytest.mark.parametrize("task", ["Add `__`", "实现" + "库存" * 1500, f"Create {'a' * 300}.py"])
def test_a_strange_name_is_not_delivered(judged, task):
    assert judged(task).finding in {"missing", "undetermined"}


def test_a_word_in_a_comment_is_no_trace_of_the_work(judged, service):
    service.write({"db/init.sql": "-- CREATE TABLE drivers_rota (id int);\nSELECT 1;\n"})
    assert judged("Create db/002_drivers_rota.sql").finding == "missing"


def test_a_clap_command_is_judged_by_its_arm(judged, project):
    source = """
        use clap::{Parser, Subcommand};
        #[derive(Parser)]
        struct Cli { #[command(subcommand)] command: Commands }
        #[derive(Subcommand)]
        enum Commands { Weigh, Reroute }
        fn main() {
            match Cli::parse().command {
                Commands::Weigh => std::fs::write("w", "1").unwrap(),
                Commands::Reroute => todo!(),
            }
        }
    """
    project.write({"Cargo.toml": '[package]\nname = "post"\n', "src/main.rs": source})
    assert judged("Add the `weigh` command").finding == "delivered"
    assert judged("Add the `reroute` command").finding == "stub"


def test_a_table_of_routes_may_serve_one_and_a_prefix_does_not(judged, service):
    assert judged("Add DELETE /parcels/{id}").finding == "missing"
    source = """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/vans")
        def vans(): return fleet()

        TABLE = [
            ("POST", "/depots", open_depot),
        ]
        for method, path, handler in TABLE:
            app.add_api_route(path, handler, methods=[method])
    """
    service.write({"depot/main.py": source})
    assert judged("Add POST /depots").finding == "undetermined"


def test_a_file_of_local_secrets_is_not_expected_in_the_repository(judged):
    assert judged("Create the .env file").finding == "undetermined"
    assert judged("Create the .env.example file").finding == "missing"


def test_testing_may_be_a_feature_where_there_are_no_tests(judged):
    assert judged("Implement scale calibration testing").finding == "undetermined"
    assert judged("Implement unit testing").finding == "missing"


def test_an_idle_namesake_does_not_accuse_a_handler_that_runs(judged, service):
    idle = "class SealCommand:\n    def go(self, parcel):\n        parcel.close()\n"
    service.write({"depot/commands.py": idle})
    task = "Seal command handler in depot/cli/seal.py"
    assert judged(task).finding == "unreachable"
    service.write({"depot/__main__.py": "def execute_seal(p):\n    p.close()\nexecute_seal(1)\n"})
    assert judged(task).finding == "undetermined"


def test_unit_tests_may_stand_in_the_file_that_they_test(judged, project):
    source = "pub fn seal() -> u8 { key() }\n#[test]\nfn seals() { assert_eq!(seal(), 1); }\n"
    project.write({"Cargo.toml": '[package]\nname = "post"\n', "src/crypto.rs": source})
    task = "Unit tests for cryptographic functions in tests/unit/test_crypto.rs"
    assert judged(task).finding == "delivered"


def test_a_library_that_offers_a_router_is_still_a_library(judged, service):
    assert judged("Create CustomsDeclarer").finding == "unreachable"
    classifier = "Topic :: Software Development :: Libraries"
    service.write({"pyproject.toml": f'[project]\nname = "depot"\nclassifiers = ["{classifier}"]'})
    assert judged("Create CustomsDeclarer").finding == "delivered"


def test_an_interfaces_method_runs_when_its_implementation_does(judged, project):
    project.write(
        {
            "src/App.java": "@SpringBootApplication class App {}",
            "src/Sweeper.java": "public interface Sweeper { void sweepDepot(); }",
            "src/Nightly.java": """
                @Service class Nightly implements Sweeper {
                    @Scheduled(cron = "0 0 0 * * *") public void sweepDepot() { bins.clear(); }
                }
            """,
        }
    )
    assert judged("Create Sweeper\nImplement sweepDepot()").finding == "delivered"
