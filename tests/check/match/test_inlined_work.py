"""Work that was built inside other code is not called missing, and other work still is."""

import pytest

BAR = """
    export function RecipeList() {{
      return <div>{inside}</div>;
    }}
"""


@pytest.mark.parametrize(
    ("inside", "finding"),
    [
        ('<select aria-label="Serving size" onChange={alert} />', "undetermined"),
        ("{/* TODO: serving size */}<b onClick={alert}>size, for a serving</b>", "missing"),
    ],
)
def test_a_piece_of_a_screen_in_its_neighbour(judged, screen, inside, finding):
    screen.write({"src/components/RecipeList.tsx": BAR.format(inside=inside)})
    task = "Create ServingSizePicker component in src/components/ServingSizePicker.tsx"
    assert judged(task).finding == finding


def test_a_piece_of_a_screen_in_a_neighbour_that_never_runs(judged, screen):
    task = "Create QuantityPicker component in src/components/QuantityPicker.tsx"
    assert judged(task).finding == "missing"


def test_all_that_the_task_says_is_in_one_component(judged, screen):
    task = "Create Cooker in src/kitchen/Cooker.tsx (oven temperature, rack and minutes)"
    assert judged(task).finding == "missing"
    inside = "<p onClick={alert}>{oven.temperature} {rack} {minutes}</p>"
    screen.write({"src/components/RecipeList.tsx": BAR.format(inside=inside)})
    assert judged(task).finding == "undetermined"


@pytest.mark.parametrize(
    ("note", "hint", "finding"),
    [
        ("Uses volumetric parcel weighing.", "services/volumetric_weigher", "undetermined"),
        ("TODO: volumetric weighing.", "services/volumetric_weigher", "missing"),
        ("Uses volumetric weighing.", "services/volumetric_weigher_middleware", "missing"),
    ],
)
def test_a_service_that_a_neighbour_speaks_of(judged, service, note, hint, finding):
    tariffs = f"# {note}\ndef quote_postage(weight):\n    return weight * 3\n"
    service.write({"depot/services/tariffs.py": tariffs})
    assert judged(f"VolumetricWeigher in depot/{hint}.py").finding == finding


@pytest.mark.parametrize(("used", "finding"), [("Cart(), ", "undetermined"), ("", "missing")])
def test_the_things_that_a_file_was_to_gather(judged, project, used, finding):
    shapes = "".join(f"class {name}:\n    size = 1\n" for name in ("Crate", "Pallet", "Cart"))
    main = f"from shapes import *\nprint({used}Crate(), Pallet())\n"
    project.write({"shapes.py": shapes, "main.py": main})
    assert judged("Neutral Crate/Pallet/Cart model in core/freight.py").finding == finding


def test_handlers_of_nothing_in_particular_may_be_in_any_file(judged, service):
    task = "Implement the {}handlers in depot/web/handler.py for all endpoints in the OpenAPI spec"
    assert judged(task.format("")).finding == "undetermined"
    assert judged(task.format("invoice ")).finding == "missing"


def test_styles_in_the_markup_of_a_project_with_no_stylesheet(judged, project):
    project.write({"main.py": 'print("<style>td { overflow: auto }</style>" + input())\n'})
    task = "Implement wide tables in web/wide.css"
    assert judged(task).finding == "undetermined"
    assert judged(task.replace("css", "html")).finding == "missing"
    project.write({"web/base.css": "p { color: red }\n"})
    assert judged(task).finding == "missing"


def test_the_only_settings_of_a_folder_under_another_name(judged, service):
    task = "Provision the board in ops/boards/backend-overview.json"
    service.write({"ops/boards/parcel-desk-overview.json": '{"panels": []}'})
    assert judged(task).finding == "undetermined"
    service.write({"ops/boards/drivers.json": '{"panels": []}'})
    assert judged(task).finding == "missing"


def test_an_empty_file_whose_work_is_in_another(judged, service):
    service.write({"depot/pricing.py": ""})
    assert judged("Postage quotes in depot/pricing.py").finding == "undetermined"
    assert judged("Fuel discounts in depot/pricing.py").finding == "stub"


def test_a_command_that_became_a_subcommand(judged, project):
    program = """
        import typer
        app, sync = typer.Typer(), typer.Typer()
        app.add_typer(sync, name="sync")

        @sync.command("users")
        def sync_users(source: str):
            return sorted(open(source))

        if __name__ == "__main__":
            app()
    """
    project.write({"main.py": program})
    assert judged("Create CLI command `sync-users`").finding == "delivered"
    assert judged("Create CLI command `purge-users`").finding == "missing"


DEPOT = {
    "depot.py": "def weigh(n):\n    return n * 2\n",
    "main.py": "import depot\nprint(depot.weigh(int(input())))\n",
}
SUITE = "from depot import weigh\nclass Test{suite}:\n    def test_{case}(self):\n        {body}\n"


@pytest.mark.parametrize(
    ("suite", "case", "body", "finding"),
    [
        ("Overweight", "refused", "assert weigh(2)", "undetermined"),
        ("Scales", "overweight_parcel_refused", "assert weigh(2)", "undetermined"),
        ("Overweight", "refused", "weigh(2)", "missing"),
        ("Scales", "light", "assert weigh(2)", "missing"),
    ],
)
def test_tests_in_a_file_named_for_something_else(judged, project, suite, case, body, finding):
    others = "".join(f"def test_sum_{n}():\n    assert weigh({n})\n" for n in range(5))
    tests = SUITE.format(suite=suite, case=case, body=body) + others
    project.write(DEPOT | {"tests/test_depot.py": tests})
    task = "Write tests of overweight parcels in tests/test_overweight.py"
    assert judged(task).finding == finding


def test_a_benchmark_in_a_folder_of_its_own(judged, project):
    project.write(DEPOT)
    task = "Add benchmarks in tests/benchmarks/test_speed.py"
    assert judged(task).finding == "missing"
    project.write({"benches/weighing.py": "import timeit\nprint(timeit.timeit('1'))\n"})
    assert judged(task).finding == "undetermined"
    assert judged(task.replace("benchmarks in", "invoice benchmarks in")).finding == "missing"


@pytest.mark.parametrize(
    "task",
    ["Tablet responsiveness testing (44px targets)", "Validate it with real-world usage scenarios"],
)
def test_trying_the_product_out_is_no_code(judged, service, task):
    assert judged(task).finding == "not_code"


def test_a_development_server_is_a_script_of_the_manifest(judged, screen):
    screen.write({"package.json": '{"scripts": {"dev": "eleventy --serve"}}'})
    assert judged("Development server setup with live reload").finding in (
        "delivered",
        "undetermined",
    )


@pytest.mark.parametrize(("used", "finding"), [("Query", "delivered"), ("Mutation", "unreachable")])
def test_a_group_of_functions_that_is_handed_on_whole(judged, project, used, finding):
    project.write(
        {
            "package.json": '{"scripts": {"start": "node main.js"}}',
            "main.js": f"""
                import {{ serve }} from "graphql-yoga";
                import {{ fields }} from "./fields.js";
                serve({{ ...fields.{used} }});
            """,
            "fields.js": """
                export const fields = {
                  Query: { invoices: (db, id) => db.find(id) },
                  Mutation: { pay: (db, id) => db.save(id) },
                };
            """,
        }
    )
    assert judged("Implement the `invoices` resolver in fields.js").finding == finding


@pytest.mark.parametrize(
    ("manual", "finding"),
    [("//! ```\n//! use tally::count;\n//! ```\n", "delivered"), ("//! Counts.\n", "unreachable")],
)
def test_a_crate_whose_manual_shows_its_use_is_a_library(judged, project, manual, finding):
    project.write(
        {
            "Cargo.toml": '[package]\nname = "tally"\n',
            "src/main.rs": 'fn main() { println!("{:?}", std::env::args()); }\n',
            "src/lib.rs": manual
            + "pub fn count_words(s: &str) -> usize { s.split(' ').count() }\n",
        }
    )
    assert judged("Implement `count_words` in src/lib.rs").finding == finding


@pytest.mark.parametrize(("suite", "finding"), [("Errors", "undetermined"), ("Lists", "missing")])
def test_a_file_of_tests_that_became_a_describe_block(judged, screen, suite, finding):
    cases = "".join(f'it("case {n}", () => expect(showToast({n})).toBe(1));\n' for n in "123")
    lone = 'it("has no error", () => expect(showToast(0)).toBe(1));\n'
    imports = 'import { showToast } from "../src/toast";\n'
    screen.write({"tests/all.test.ts": f'{imports}describe("{suite}", () => {{{cases}}});\n{lone}'})
    assert judged("Test error handling in tests/error-handling.test.ts").finding == finding


@pytest.mark.parametrize(
    ("hint", "finding"), [("RecipeCollection", "undetermined"), ("RecipeSelection", "missing")]
)
def test_a_name_with_one_word_changed_and_one_in_another_form(judged, screen, hint, finding):
    screen.write(
        {
            "src/components/DishCollector.tsx": "export const Dishes = () => <p>{recipe}</p>;\n",
            "src/components/Settings.tsx": """
                import { Dishes } from "./DishCollector";
                export const Settings = () => <Dishes />;
            """,
        }
    )
    assert judged(f"Create src/components/{hint}.tsx").finding == finding


@pytest.mark.parametrize(
    ("name", "finding"), [("quote_postage", "undetermined"), ("fee", "unreachable")]
)
def test_a_file_that_other_code_has_replaced(judged, project, name, finding):
    main = f"def {name}(n):\n    return n * 3\nprint({name}(int(input())))\n"
    project.write(
        {
            "main.py": main,
            "shop/__init__.py": "",
            "shop/old.py": "def price(n):\n    return n * 2\n",
        }
    )
    assert judged("Postage quotes in shop/old.py").finding == finding


def test_idle_steps_do_not_accuse_a_task_that_running_code_is_named_for(judged, service):
    idle = """
        def audit_surcharge_bands(bands):
            return [band.surcharge for band in bands if band.audit]

        def round_currency_amount(amount):
            return round(amount.currency, 2)
    """
    service.write({"depot/services/spare.py": idle})
    steps = "\nAudit surcharge bands\nRound currency amounts"
    assert judged(f"Implement postage quotes{steps}").finding != "unreachable"
    assert judged(f"Implement levies{steps}").finding == "unreachable"
