"""Real runs of pytest and unittest."""

import subprocess
import sys
import textwrap

import pytest

from fidelity.model import limits
from fidelity.report.wording import tally

IMPORTS = "import pytest, subprocess, sys\nfrom prices import *\nfrom post import *\n"


def module(body):
    return {"test_shop.py": IMPORTS + textwrap.dedent(body)}


@pytest.mark.parametrize(
    ("body", "grades"),
    [
        ("def test_a(): assert net_price(120) == 100", "PASS NOT_TESTED NOT_TESTED"),
        ("def test_a(): assert discount(120, 10) == 90", "PASS PASS NOT_TESTED"),
        ("def test_a(): assert discount(120, 10) == 1", "NOT_TESTED FAIL NOT_TESTED"),
        ("def test_a(): assert shipping(net_price(12)) == 1", "NOT_TESTED NOT_TESTED FAIL"),
        (
            "def test_a():\n  net = net_price(12)\n  assert shipping(net) == 1\n  discount(1, 1)",
            "NOT_TESTED NOT_TESTED FAIL",
        ),
        (
            "def test_net_price():\n  net = net_price(12)\n  assert shipping(net) == 1",
            "FAIL NOT_TESTED NOT_TESTED",
        ),
        (
            "@pytest.mark.parametrize('n', [7, 7, 8])\ndef test_a(n): assert shipping(1) == n",
            "NOT_TESTED NOT_TESTED PARTIAL",
        ),
        (
            "@pytest.mark.parametrize('n', [1, 2, 3])\ndef test_a(n): assert discount(n, 0)\n"
            "def test_b(): assert net_price(0) == 1",
            "FAIL PASS NOT_TESTED",
        ),
        (
            "def test_a(): assert shipping(1) == 7\n"
            "def test_b():\n  net = net_price(12)\n  assert shipping(net) == 1",
            "NOT_TESTED NOT_TESTED PASS",
        ),
        (
            "def test_a():\n  try: assert shipping(1) == 7\n  except Exception: raise",
            "NOT_TESTED NOT_TESTED PASS",
        ),
        (
            "def test_a():\n  out = subprocess.check_output([sys.executable, 'main.py', '120'])\n"
            "  assert float(out) == 97",
            "PASS PASS PASS",
        ),
    ],
)
def test_a_test_counts_for_what_it_runs_and_against_what_it_is_aimed_at(
    prices, checked, body, grades
):
    assert checked(module(body)).grades == grades


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("def test_a(): shipping(1)", "asserts nothing"),
        ("def test_a():\n  shipping(1)\n  assert True", "asserts nothing"),
        (
            "def test_a():\n  try: assert shipping(1) == 1\n  except Exception: pass",
            "asserts nothing",
        ),
        ("COST = shipping(1)\ndef test_a(): assert COST == 7", "no test executes"),
        ("@pytest.mark.skip\ndef test_a(): assert shipping(1) == 7", "no test executes"),
        ("@pytest.mark.xfail\ndef test_a(): assert shipping(1) == 8", "no test executes"),
        ("import absent\ndef test_a(): assert shipping(1)", "No module named 'absent'. Install"),
        ("def test_a():\n  shipping(1)\n  import absent\n  assert absent", "Install"),
        ("def test_a(absent): assert shipping(1) == absent", "fixture 'absent' not found"),
        ("@pytest.fixture\ndef db(): shipping(1) / 0\ndef test_a(db): assert db", "set-up failed"),
    ],
)
def test_what_proves_nothing_says_why(prices, checked, body, why):
    card = checked(module(body))
    assert card.grades == "NOT_TESTED NOT_TESTED NOT_TESTED"
    assert why in card.needs("T3")


@pytest.mark.parametrize("fault", ["import time; time.sleep(600)", "import os; os._exit(3)"])
def test_a_test_that_hangs_or_dies_costs_only_itself(prices, checked, monkeypatch, fault):
    monkeypatch.setattr(limits, "ONE_TEST_SECONDS", 1.5)
    card = checked(module(f"def test_a(): {fault}\ndef test_b(): assert shipping(1) == 7"))
    assert card.grades == "NOT_TESTED NOT_TESTED PASS"
    assert "test_shop.py::test_a" in card.warnings


def test_the_probe_does_not_break_a_process_that_may_write_nothing(prices, checked):
    test = """
        import subprocess, sys

        CODE = '''
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        import post
        print(post.shipping(1))
        '''

        def test_shipping():
            assert subprocess.check_output([sys.executable, "-c", CODE]) == b"7\\n"
        """
    assert checked({"tests/test_shop.py": test}).grades == "NOT_TESTED NOT_TESTED PASS"


def test_unittest_runs_in_a_python_with_nothing_installed(prices, checked):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", prices.root / ".venv"], check=True
    )
    before = set((prices.root / ".venv").rglob("*"))
    cases = """
        import unittest
        from prices import discount
        from post import shipping

        class Shop(unittest.TestCase):
            def test_a(self):
                self.assertEqual(shipping(1), 7)

            def test_b(self):
                with self.subTest():
                    self.assertEqual(discount(1, 1), 7)
        """
    card = checked({"tests/test_shop.py": cases, "tests/test_b.py": "def test_c(): assert 0"})
    assert card.grades == "NOT_TESTED FAIL PASS"
    assert "pytest is not installed" in card.warnings
    assert set((prices.root / ".venv").rglob("*")) == before


def test_tests_are_not_told_to_leave_out_colours(prices, checked, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    body = "import os\ndef test_a(): assert shipping(1) and 'NO_COLOR' not in os.environ"
    assert checked(module(body)).grades == "NOT_TESTED NOT_TESTED PASS"


def test_half_of_a_class_must_be_run_and_unreachable_code_is_not_rescued(project, checked):
    methods = "".join(f"    def {name}(self, n):\n        return n + 1\n" for name in "abc")
    files = {
        "tasks.md": "- [x] T1 Create the `Cart` class\n- [x] T2 Implement `spare` in cart.py",
        "cart.py": f"class Cart:\n{methods}\ndef spare(n):\n    return n * 2\n"
        "if __name__ == '__main__':\n    cart = Cart()\n    print(cart.a(1), cart.b(1), cart.c(1))",
        "test_cart.py": "from cart import *\ndef test_it():\n    assert Cart().a(1) == spare(1)\n",
    }
    assert checked(files).grades == "NOT_TESTED FAIL"
    more = files["test_cart.py"] + "    assert Cart().b(1) == 2"
    assert checked({"test_cart.py": more}).grades == "PASS FAIL"


@pytest.mark.parametrize(("cost", "grade"), [(7, "PASS"), (8, "FAIL")])
def test_a_task_for_tests_is_judged_by_them(prices, checked, cost, grade):
    task = {"tasks.md": "- [x] T1 Write tests for shipping in test_shop.py"}
    assert (
        checked(task | module(f"def test_shipping(): assert shipping(1) == {cost}")).grades == grade
    )


def test_knocking_out_finds_a_test_that_cannot_notice(prices, checked):
    body = "def test_a(): assert net_price(120) == 100\ndef test_b(): assert shipping(1) != 0"
    source = (prices.root / "post.py").read_text()
    assert checked(module(body)).grades == "PASS NOT_TESTED PASS"
    card = checked(knock_out=True)
    assert card.grades == "PASS NOT_TESTED NOT_TESTED"
    assert "still passes with its code blanked" in card.needs("T3")
    said = "Knock-out: 1 task whose tests notice, 1 task whose tests do not notice."
    assert tally(card.reading)[-1] == said
    assert (prices.root / "post.py").read_text() == source
    assert checked().grades == card.grades, "a plain run does not forget it"
    assert checked(fresh=True).grades == card.grades
    assert checked(module(body.replace("!= 0", "!= 1"))).grades == card.grades
    assert checked(module(body.replace("!= 0", "== 7"))).grades == "PASS NOT_TESTED PASS"


def test_knocking_out_is_not_fooled_by_an_editable_install(prices, checked, monkeypatch):
    (prices.root / "src").mkdir()
    (prices.root / "post.py").rename(prices.root / "src/post.py")
    monkeypatch.setenv("PYTHONPATH", str(prices.root / "src"))
    card = checked(module("def test_a(): assert shipping(1) == 7"), knock_out=True)
    assert card["T3"].evidence[0].observation.data["knock_out"] == "noticed"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (module("import os\ndef test_a(): assert shipping(1) and os.listdir('.git')"), "in a copy"),
        (
            module("def test_a(): assert shipping(1)")
            | {"fidelity.toml": "tests.knock_out_budget = 0.001"},
            "ran out",
        ),
    ],
)
def test_a_knock_out_that_cannot_be_made_is_said_not_to_be(prices, checked, files, why):
    prices.commit()
    card = checked(files, knock_out=True)
    assert card["T3"].graded.grade == "PASS"
    assert "1 of 1 task was not knocked out" in card.warnings
    assert tally(card.reading)[-1] == "Knock-out: 1 task not knocked out."
    assert why in card.warnings


@pytest.mark.parametrize(
    ("name", "grade"),
    [("shop.rates", "FAIL"), ("shop._built", "NOT_TESTED"), ("a.b", "NOT_TESTED")],
)
def test_a_module_that_was_never_written_is_no_fault_of_the_machine(prices, checked, name, grade):
    code = f"def shipping(weight):\n    from {name} import RATE\n    return RATE * weight\n"
    files = {"post.py": code, "shop/__init__.py": ""} | module("def test_a(): assert shipping(1)")
    assert checked(files)["T3"].graded.grade == grade


def test_a_failure_that_is_reused_is_not_called_a_stray(prices, checked):
    checked(module("def test_a(): assert net_price(0) == 1\ndef test_b(): assert shipping(1) == 7"))
    assert checked(knock_out=True).warnings == ""


def test_a_file_that_cannot_be_loaded_is_told_by_its_exception_alone(prices, checked):
    card = checked(module("{}['KEY']\ndef test_a(): assert shipping(1)"))
    assert "test_shop.py could not be loaded: KeyError: 'KEY'." in card.warnings
