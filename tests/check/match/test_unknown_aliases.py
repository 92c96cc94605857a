import pytest

CHART = "Create the PriceChart component in src/charts/PriceChart.tsx"
SCALE = "Implement `scaleOf` in src/charts/scale.ts"


def shop(module, dependencies=""):
    return {
        "package.json": f'{{"main": "src/main.tsx", "dependencies": {{{dependencies}}}}}',
        "src/main.tsx": f"""
            import {{ PriceChart }} from "{module}";
            render(<PriceChart prices={{load()}} />);
        """,
        "src/charts/index.ts": 'export { PriceChart } from "./PriceChart";',
        "src/charts/PriceChart.tsx": """
            import { scaleOf } from "./scale";
            export function PriceChart({ prices }) { return <svg height={scaleOf(prices)} />; }
        """,
        "src/charts/scale.ts": """
            export function scaleOf(prices) { return Math.max(...prices) * 2; }
            export function medianOf(prices) { return prices.sort()[prices.length / 2]; }
        """,
    }


@pytest.mark.parametrize(
    "module", ["@shop/src/charts/PriceChart", "ui/charts/PriceChart.js", "@charts", "@shop/charts"]
)
def test_code_behind_an_unknown_alias_is_not_accused(judged, project, module):
    project.write(shop(module))
    assert [judged(task).finding for task in (CHART, SCALE)] == ["delivered", "delivered"]


def test_what_that_code_never_uses_is_still_unreachable(judged, project):
    project.write(shop("@shop/charts"))
    assert judged("Implement `medianOf` in src/charts/scale.ts").finding == "unreachable"


@pytest.mark.parametrize(
    ("module", "dependencies"),
    [
        ("@vendor/charts", '"@vendor/charts": "1"'),
        ("plots/charts", '"plots": "1"'),
        ("@shop/reports/PriceChart", ""),
        ("./lost/charts", ""),
    ],
)
def test_an_import_of_something_else_excuses_nothing(judged, project, module, dependencies):
    project.write(shop(module, dependencies))
    assert judged(CHART).finding == "unreachable"


@pytest.mark.parametrize(
    ("package", "finding"),
    [("shop", "delivered"), ("money_kit", "unreachable"), ("email", "unreachable")],
)
def test_a_stray_init_hides_no_package_unless_its_name_is_taken(judged, project, package, finding):
    project.write(
        {
            "requirements.txt": "Money-Kit\n",
            "main.py": f"""
                from {package}.tax import tax_on

                if __name__ == "__main__":
                    print(tax_on(3))
            """,
            "src/__init__.py": "",
            f"src/{package}/__init__.py": "",
            f"src/{package}/tax.py": "def tax_on(price):\n    return round(price * 0.2, 2)\n",
        }
    )
    assert judged("Implement `tax_on`").finding == finding
