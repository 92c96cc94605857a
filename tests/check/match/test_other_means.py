"""What a task names may be absent or idle, and its work done all the same."""

import pytest

ORM = "from sqlalchemy import MetaData\nimport models\nprint(models.Parcel)\n{}\n"


@pytest.mark.parametrize(
    ("start", "file", "finding"),
    [
        ("MetaData().create_all(input())", "001_create_parcels.up.sql", "undetermined"),
        ("MetaData().create_all(input())", "001_create_parcels.down.sql", "missing"),
        ("MetaData().create_all(input())", "002_create_drivers.up.sql", "missing"),
        ("", "001_create_parcels.up.sql", "missing"),
        ("def seed_depots():\n    open('db')\nseed_depots()", "3_seed_depots.sql", "undetermined"),
    ],
)
def test_sql_whose_work_is_done_in_code(judged, project, start, file, finding):
    project.write({"main.py": ORM.format(start), "models.py": "class Parcel:\n    weight = 0\n"})
    assert judged(f"Create migrations/{file}").finding == finding


@pytest.mark.parametrize(
    ("asked", "there", "text", "finding"),
    [
        ("public/manifest.json", "site.webmanifest", "{}", "undetermined"),
        ("tailwind.config.ts", "src/app.css", '@import "tailwindcss";', "undetermined"),
        ("tailwind.config.ts", "src/app.css", "p { color: red }", "missing"),
        ("src/typography.scss", "src/main.scss", "// Typography\np { top: 0 }", "undetermined"),
        ("src/typography.scss", "src/main.scss", "// Colours\np { top: 0 }", "missing"),
    ],
)
def test_settings_and_styles_in_another_file(judged, screen, asked, there, text, finding):
    screen.write({there: text})
    assert judged(f"Create {asked}").finding == finding


def test_a_tool_whose_settings_never_name_it(judged, screen):
    assert judged("Configure Prettier").finding == "missing"
    screen.write({".prettierrc": '{"semi": false}'})
    assert judged("Configure Prettier").finding in ("delivered", "undetermined")


def test_a_component_takes_its_dark_colours_from_the_theme(judged, screen):
    task = "Add dark mode in src/components/RecipeList.tsx"
    assert judged(task).finding == "missing"
    screen.write({"src/theme.css": ".dark { --ink: white }\n"})
    assert judged(task).finding == "undetermined"


def shown(screen, name, body):
    """Has the running app render one more component."""
    screen.write(
        {
            f"src/components/{name}.tsx": f"export function {name}(p) {{ return {body}; }}\n",
            "src/components/Settings.tsx": f"""
                import {{ {name} }} from "./{name}";
                export const Settings = () => <{name} />;
            """,
        }
    )


@pytest.mark.parametrize(
    ("name", "finding"), [("StockChartView", "undetermined"), ("StockChartHint", "unreachable")]
)
def test_an_idle_component_with_a_successor(judged, screen, name, finding):
    screen.write({"src/old/StockChart.tsx": "export function StockChart(p) { return p.bars; }\n"})
    shown(screen, name, "<svg>{p.bars}</svg>")
    assert judged("Create StockChart component in src/old/StockChart.tsx").finding == finding


@pytest.mark.parametrize(
    ("body", "finding"),
    [("<b onClick={p.go}>Import</b>", "undetermined"), ("<b onClick={p.go}>Send</b>", "missing")],
)
def test_a_name_with_one_word_swapped(judged, screen, body, finding):
    shown(screen, "MenuUploadDialog", body)
    assert judged("Create src/dialogs/MenuImportDialog.tsx").finding == finding


@pytest.mark.parametrize(
    ("body", "finding"),
    [("<ul>{p.wines.map(String)}</ul>", "undetermined"), ("<p>{p.wines}</p>", "missing")],
)
def test_a_row_that_its_view_draws_itself(judged, screen, body, finding):
    shown(screen, "WinesView", body)
    assert judged("Create WineCard component").finding == finding


def test_an_unused_table_beside_the_constant_that_is_asked_for(judged, project):
    prompts = 'SYSTEM_PROMPT = "Be brief"\nKEYWORDS = {"add": ["new"]}\n'
    project.write(
        {"prompts.py": prompts, "main.py": "import prompts\nprint(prompts.SYSTEM_PROMPT)\n"}
    )
    assert judged("Create system prompt in prompts.py").finding != "unreachable"


def test_a_name_with_one_word_more_or_among_the_tests(judged, service):
    tariffs = "def quote_postage(n):\n    return sum_fees_by_zone(n)\n"
    service.write(
        {
            "depot/services/tariffs.py": tariffs + "def sum_fees_by_zone(n):\n    return n * 2\n",
            "tests/support.py": "def signed_request(n):\n    return {'n': n}\n",
        }
    )
    assert judged("Implement `sum_by_zone`").finding in ("delivered", "undetermined")
    assert judged("Implement `signed_request`").finding == "undetermined"
    assert judged("Implement `sum_by_month`").finding == "missing"


@pytest.mark.parametrize(
    "task",
    [
        "عرض الفئات والمجموعات",
        "Create App shell with a recipe list",
        "Ensure untouched fields stay blank in src/toast.ts",
        "Verify the drawer closes in src/components/Drawer.tsx",
        "Establish baseline: run `cargo bench` for the figures",
        "Generate AUTH_SECRET using openssl",
        "Apply the guard in src/pages/chat.tsx (or equivalent)",
        "Format the recipe list as `menu-{week}.md`",
        "Register the recipe routes (`/recipes/{id}/...`) in src/main.tsx",
        "从 src/cli.ts 移除 --model 参数",
        "Create OpenSpec proposal documentation",
        "Add cross-platform tests in CI",
        "Create src/components/Notes.tsx - INTEGRATED IN MAIN.TSX",
        "Lighthouse score >90",
    ],
)
def test_wording_that_accuses_nobody(judged, screen, task):
    screen.write({"README.md": "# Recipes\n\nA list of what to cook tonight.\n"})
    assert judged(task).finding not in ("missing", "stub", "unreachable")


def test_a_document_that_cannot_be_read_is_not_empty(judged, screen):
    screen.write({"NOTES.md": "# Notes\n\nAll about the recipes and their pantry.\0\n"})
    judgement = judged("Update NOTES.md")
    assert (judgement.finding, judgement.reason) == (
        "undetermined",
        "`NOTES.md` was not read (binary)",
    )


def test_a_document_that_became_sections_of_another(judged, screen):
    screen.write({"docs/api.md": "# API\n\n## Recipes\n\nList them.\n\n## Tokens\n\nSend one.\n"})
    assert judged("编写 `docs/api-tokens.md` 使用文档").finding == "undetermined"
    assert judged("编写 `docs/api-quotas.md` 使用文档").finding == "missing"


@pytest.mark.parametrize(("flags", "finding"), [("--ignored", "delivered"), ("", "stub")])
def test_ignored_rust_tests_that_a_script_runs(judged, project, flags, finding):
    project.write(
        {
            "Cargo.toml": '[package]\nname = "tally"\n',
            "src/lib.rs": "pub fn count(s: &str) -> usize { s.len() }\n",
            "tests/slow.rs": '#[test]\n#[ignore]\nfn all() { assert_eq!(tally::count("a"), 1); }\n',
            "scripts/slow.sh": f"cargo test -- {flags}\n",
        }
    )
    assert judged("Write tests in tests/slow.rs").finding == finding


@pytest.mark.parametrize(
    ("module", "finding"),
    [("goa.design/goa/v3/dsl", "delivered"), ("other.org/dsl", "unreachable")],
)
def test_a_design_that_goa_generates_code_from(judged, project, module, finding):
    project.write(
        {
            "go.mod": "module depot\n",
            "cmd/depot/main.go": "package main\nfunc main() { println(1) }\n",
            "design/types.go": f'package design\nimport . "{module}"\nvar BoxSize = Type("S")\n',
        }
    )
    assert judged("Define `BoxSize` in design/types.go").finding == finding


@pytest.mark.parametrize(
    ("name", "body", "task"),
    [
        ("Home", "<nav onClick={p.go}>Quick links</nav>", "Build QuickLinks component"),
        ("WineManagement", "<Table rows={p.wines} />", "Create WineTable component"),
        ("ShareAnyDialog", "p.warning", "Create src/components/ShareMenuDialog.tsx"),
        ("StepEditor", "<Monaco value={p.text} />", "Create src/ui/CodeEditor.tsx: Monaco wrapper"),
        ("Output", "[p.stdout, p.stderr]", "`src/ui/Terminal.tsx`：区分 stdout/stderr 颜色"),
    ],
)
def test_a_component_that_another_has_taken_over(judged, screen, name, body, task):
    assert judged(task).finding == "missing"
    shown(screen, name, body)
    assert judged(task).finding == "undetermined"


def test_a_class_that_became_a_module(judged, project):
    saves = "class SlotId:\n    number = 1\n\ndef write(n):\n    return SlotId.number + n\n"
    project.write({"saves.py": saves, "main.py": "import saves\nprint(saves.write(1))\n"})
    assert judged("Implement `SaveVault` with `SlotId`").finding == "undetermined"
    assert judged("Implement `CloudVault` with `SlotId`").finding == "missing"


def test_a_text_that_the_program_writes(judged, project):
    project.write({"main.py": 'open("mods/README.txt", "w").write(input())\n'})
    assert judged("Ensure a first start makes `mods/README.txt`").finding == "undetermined"
    assert judged("Ensure a first start makes `mods/HELP.txt`").finding == "missing"


def test_a_document_that_a_step_names_must_be_there(judged, screen):
    screen.write({"docs/build.md": "# User guide to builds\n\nHow a user builds the recipes.\n"})
    assert judged("Create user guide\nCreate: `docs/USER_GUIDE.md`").finding != "delivered"
