"""A neighbour that only looks like what was asked for does not excuse its absence."""

import pytest

from fidelity.check.asks.named import take_paths


def shown(screen, name, path=""):
    path = path or f"components/{name}"
    body = f"export function {name}(p) {{ return <b onClick={{p.go}}>{{p.text}}</b>; }}\n"
    screen.write(
        {
            f"src/{path}.tsx": f"{body}export default {name};\n",
            "src/main.tsx": f'import {{ {name} }} from "./{path}";\nalert(<{name} />);\n',
        }
    )


@pytest.mark.parametrize(
    ("there", "asked"),
    [("ArchiveMenuDialog", "ArchiveWineDialog"), ("CsvImportDialog", "CsvExportDialog")],
)
def test_a_dialog_for_something_else(judged, screen, there, asked):
    shown(screen, there)
    assert judged(f"Create src/components/{asked}.tsx").finding == "missing"


def test_a_double_among_the_tests_is_not_the_class(judged, service):
    double = "class PaymentGateway:\n    def charge(self, amount):\n        return amount\n"
    service.write({"tests/test_parcels.py": double})
    assert judged("Implement `PaymentGateway` class").finding == "missing"


def test_an_orm_makes_no_table_without_a_model(judged, project):
    main = "from db import base\ndef invoices():\n    return input()\nbase.create_all(invoices())\n"
    project.write({"main.py": main})
    assert judged("Create migrations/003_create_invoices.sql").finding == "missing"


@pytest.mark.parametrize("name", ["Кнопка", "Añadir", "用户列表"])
def test_a_file_whose_name_is_not_ascii(judged, screen, name):
    task = f"Create src/components/{name}.tsx"
    assert judged(task).finding not in ("delivered", "partial")
    shown(screen, "Knob", f"components/{name}")
    assert judged(task).finding == "delivered"


def test_a_sentence_without_spaces_is_no_part_of_a_path():
    assert take_paths("在src/components/下创建Knob.tsx")[0] == ["src/components/", "Knob.tsx"]
