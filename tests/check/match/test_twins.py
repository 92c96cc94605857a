"""Idle code accuses nobody while running code does its work, and does when that code is unlike."""

import pytest

TABLES = """
    import sqlite3

    def {name}():
        with sqlite3.connect("depot.db") as connection:
            connection.execute("create table if not exists {table} (weight integer, route text)")
            connection.commit()
"""
TOTALS = """
    def {name}(invoices, customer):
        owed = sum(invoice.amount for invoice in invoices if invoice.customer == customer)
        overdue = sum(invoice.amount for invoice in invoices if invoice.due_date < today())
        return {{"owed": owed, "overdue": overdue, "currency": customer.currency}}
"""


@pytest.mark.parametrize(
    ("table", "finding"), [("parcels", "undetermined"), ("drivers", "unreachable")]
)
def test_a_copy_under_another_name(judged, project, table, finding):
    project.write(
        {
            "main.py": "from storage import prepare\nprepare()\n",
            "storage.py": TABLES.format(name="prepare", table=table),
            "db_init.py": TABLES.format(name="init_db", table="parcels"),
        }
    )
    judgement = judged("Create the script db_init.py")
    assert judgement.finding == finding
    assert ("`prepare` in `storage.py`" in judgement.reason) == (finding == "undetermined")


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("Implement summing of overdue amounts in ledger.py", "undetermined"),
        ("Implement rounding of overdue amounts in ledger.py", "unreachable"),
        ("Create the ledger of overdue amounts in ledger.py", "unreachable"),
    ],
)
def test_a_behaviour_that_other_code_took_over(judged, project, task, finding):
    running = TOTALS.format(name="statement").replace(
        "return", "print(customer.name)\n        return"
    )
    project.write(
        {
            "main.py": "from views import statement\nstatement(input(), input())\n",
            "views.py": running.replace('"currency"', '"money"').replace("today", "now"),
            "ledger.py": TOTALS.format(name="totals"),
        }
    )
    assert judged(task).finding == finding


@pytest.mark.parametrize(
    ("caption", "is_accused"),
    [
        ("Replay protection for signed courier receipts", False),
        ("TODO: replay protection for signed courier receipts", True),
        ("Signed courier receipts", True),
    ],
)
def test_a_behaviour_that_running_code_says_it_has(judged, project, caption, is_accused):
    project.write(
        {
            "main.py": "from receipts import accept\naccept(input())\n",
            "receipts.py": f"# {caption}\ndef accept(receipt):\n    open('seen').write(receipt)\n",
            "nonces.py": "def remember(nonce, seen):\n    seen.add(nonce)\n",
        }
    )
    judgement = judged("Replay protection for signed courier receipts in nonces.py")
    assert (judgement.finding == "unreachable") == is_accused


@pytest.mark.parametrize(
    ("methods", "finding"), [("refund", "undetermined"), ("ping", "unreachable")]
)
def test_a_service_that_was_made_specific(judged, project, methods, finding):
    body = "class {}:\n    def {}(self, order):\n        return self.api.send(order)\n"
    project.write(
        {
            "main.py": "import acme\nacme.AcmePaymentService().refund().ping()\n",
            "acme.py": body.format("AcmePaymentService", methods),
            "billing.py": body.format("PaymentService", "capture_or_refund"),
        }
    )
    assert judged("Create payment service (capture, refund) in billing.py").finding == finding


@pytest.mark.parametrize(
    ("returned", "finding"), [("Store", "undetermined"), ("any", "unreachable")]
)
def test_a_class_that_became_an_object_literal(judged, screen, returned, finding):
    screen.write(
        {
            "src/stores.ts": """
                export interface Store { load(key: string): string }
                export class DiskStore implements Store {
                  load(key: string) { return window.files.get(key); }
                }
            """,
            "src/toast.ts": f"""
                import type {{ Store }} from "./stores";
                function onDisk(files): {returned} {{
                  return {{ load: (key) => files.get("store", key) }};
                }}
                export const showToast = (text) => alert(onDisk(window.files).load(text));
            """,
        }
    )
    assert judged("Add `DiskStore`").finding == finding


@pytest.mark.parametrize(
    ("source", "finding"), [("tags", "undetermined"), ("shared", "unreachable")]
)
def test_a_file_that_passes_most_of_its_work_on(judged, screen, source, finding):
    screen.write(
        {
            "src/shared.ts": "export const strip = (text) => text.slice(1);",
            "src/tags.ts": """
                export { strip } from "./shared";
                export function copy(text) { return navigator.clipboard.writeText(text); }
            """,
            "src/toast.ts": f"""
                import {{ strip }} from "./{source}";
                export const showToast = (text) => alert(strip(text));
            """,
        }
    )
    assert judged("Create tag utilities in src/tags.ts").finding == finding


@pytest.mark.parametrize(
    ("note", "finding"),
    [
        ("The rows come with 001_start.sql", "undetermined"),
        ("TODO: take the rows from 001_start.sql", "stub"),
        ("Called from main.py", "stub"),
        ("The rows come with 002_absent.sql", "stub"),
    ],
)
def test_an_empty_function_that_says_where_the_work_is(judged, project, note, finding):
    project.write(
        {
            "main.py": "from seeding import seed_depots\nseed_depots()\n",
            "seeding.py": f"def seed_depots():\n    # {note}\n    pass\n",
            "migrations/001_start.sql": "insert into depots values (1);",
        }
    )
    assert judged("Implement `seed_depots` in seeding.py").finding == finding


@pytest.mark.parametrize(
    ("importer", "finding"), [("tests/pages.test.ts", "undetermined"), ("src/old.ts", "missing")]
)
def test_only_an_import_from_the_product_ends_the_search(judged, screen, importer, finding):
    up = "../src" if importer.startswith("tests") else "."
    screen.write(
        {importer: f'import {{ X }} from "{up}/lists/RecipeListView";\ntest("x", () => X());'}
    )
    assert judged("Create the list in src/lists/RecipeListView.tsx").finding == finding


@pytest.mark.parametrize(
    ("folder", "body", "finding"),
    [
        ("pages", "<form><input /></form>", "undetermined"),
        ("pages", "<Box onSubmit={cooks} />", "undetermined"),
        ("pages", "<ul />", "missing"),
        ("components", "<Box onSubmit={cooks} />", "delivered"),
        ("components", "<ul />", "missing"),
    ],
)
def test_a_form_inside_the_page_of_its_subject(judged, screen, folder, body, finding):
    screen.write(
        {
            "src/components/Settings.tsx": f"""
                import {{ CookManagement }} from "../{folder}/CookManagement";
                export const Settings = () => <CookManagement />;
            """,
            f"src/{folder}/CookManagement.tsx": (
                f"export function CookManagement({{ cooks }}) {{\n  return {body};\n}}"
            ),
        }
    )
    assert judged("Build CookForm component").finding == finding


def test_a_mock_is_no_successor(judged, project):
    body = "class {}:\n    def refund(self, order):\n        return self.api.capture(order)\n"
    project.write(
        {
            "main.py": "import acme\nacme.MockPaymentService().refund()\n",
            "acme.py": body.format("MockPaymentService"),
            "billing.py": body.format("PaymentService"),
        }
    )
    judgement = judged("Create payment service (capture, refund) in billing.py")
    assert judgement.finding == "unreachable"


@pytest.mark.parametrize(
    ("name", "finding"), [("make_parcel_tables", "undetermined"), ("handle", "unreachable")]
)
def test_a_near_copy_counts_only_under_a_name_of_its_own(judged, project, name, finding):
    project.write(
        {
            "main.py": f"from storage import {name}\n{name}()\n",
            "storage.py": TABLES.format(name=name, table="crates"),
            "db_init.py": TABLES.format(name=name, table="boxes"),
        }
    )
    assert judged("Create the script db_init.py").finding == finding


def test_a_cleanup_job_is_a_thing_to_build(judged, project):
    project.write(
        {
            "main.py": "from views import purge\npurge(input(), input())\n",
            "views.py": TOTALS.format(name="purge").replace("today", "now"),
            "invoice_cleanup.py": TOTALS.format(name="sweep"),
        }
    )
    task = "Invoice cleanup job (overdue amounts) in invoice_cleanup.py"
    assert judged(task).finding == "unreachable"
