"""Where the match is weak, the finding neither vouches nor accuses."""

import pytest


def script(*modules):
    """A `main.py` that calls the given `module.function`s."""
    imports = "".join(f"import {name.partition('.')[0]}\n" for name in modules)
    return {"main.py": imports + "".join(f"{name}(input())\n" for name in modules)}


def test_a_class_that_rests_on_an_unfinished_method_is_partial(judged, project):
    kiln = """
        class Kiln:
            def fire_pots(self, pots):
                # In a real implementation this would switch the burner on.
                return [pot.name for pot in pots]

            def load(self, pots):
                self.shelf.extend(pots)

            def unload(self):
                return self.shelf.pop()
    """
    project.write({"kiln.py": kiln, "main.py": "import kiln\nkiln.Kiln().fire_pots([]).load()\n"})
    assert judged("Create `Kiln` to fire pots").finding == "partial"
    assert judged("Create `Kiln`").finding == "delivered"


def test_a_named_function_answers_only_for_the_placeholders_that_it_calls(judged, project):
    pots = """
        def weigh_pot(pot):
            return sum(part.grams for part in pot.parts)

        def price_pot(pot):
            return weigh_pot(pot) * 2 + glaze_pot(pot)

        def glaze_pot(pot):
            raise NotImplementedError
    """
    project.write({"pots.py": pots, **script("pots.price_pot")})
    assert judged("Implement `weigh_pot` to weigh a pot").finding == "delivered"
    assert judged("Implement `price_pot` to price a pot").finding == "partial"


def test_a_file_that_mostly_never_runs_vouches_only_for_what_is_named_in_it(judged, project):
    names = ("mix", "brush", "spray", "pour")
    methods = "".join(f"    def {name}(self, pot):\n        pot.dip()\n" for name in names)
    project.write({"glazes.py": f"class Glaze:\n{methods}", **script("glazes.Glaze().mix")})
    judgement = judged("Create `Glaze`")
    assert judgement.finding == "undetermined"
    assert "most of its file never runs" in judgement.reason
    assert judged("Create `Glaze` in glazes.py").finding == "delivered"
    assert judged("Add `mix` in glazes.py").finding == "delivered"


def test_words_in_a_large_file_that_is_named_for_other_things_are_not_enough(judged, project):
    words = "apple bread candle dish eagle fern grape harp iris jade kite lemon mango nest olive"
    words += " pearl quill rose sage tulip urn vine wheat yarn zinc"
    body = f"def start(shop):\n    shop.show('{words}')\n    shop.wholesale.discount()\n"
    project.write({"studio.py": body, **script("studio.start")})
    assert judged("Add a wholesale discount").finding == "undetermined"
    project.write(
        {"studio.py": body.replace("start", "wholesale_discount")}
        | script("studio.wholesale_discount")
    )
    assert judged("Add a wholesale discount").finding == "delivered"


def test_unused_code_that_is_named_for_the_task_makes_it_partial(judged, project):
    project.write(
        {
            "studio.py": "def start(shop):\n    shop.show('clay', 'stock', 'reorder')\n",
            "clay.py": "def reorder_clay_stock(shop):\n    shop.buy()\n",
            **script("studio.start"),
        }
    )
    judgement = judged("Reorder clay stock each quarter for the shop")
    assert judgement.finding == "partial"
    assert judgement.citations[0].location.path == "clay.py"


@pytest.mark.parametrize(
    ("task", "lacking"),
    [
        ("Add recipe search by bluetooth beacons and radio tags", "bluetooth"),
        ("Add recipe search reports\nBuild ChartPanel and TrendBoard\nSearch recipes", "Panel"),
    ],
)
def test_related_code_without_what_is_named_is_caught(judged, screen, task, lacking):
    judgement = judged(task)
    assert judgement.finding in ("partial", "missing")
    assert lacking in judgement.reason


def test_abstract_words_accuse_nobody(judged, screen):
    assert judged("Add visual feedback").finding == "undetermined"


def test_an_empty_state_is_no_placeholder(judged, screen):
    assert judged("Create the settings page with an empty state").finding == "stub"


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("depot/models/invoice.py", "class Invoice:\n    total = 0\n"),
        ("depot/invoice.py", "def invoice(parcel):\n    return parcel.total\n"),
    ],
)
def test_sharing_a_key_word_does_not_make_a_service(judged, service, file, source):
    module = file.removesuffix(".py").replace("/", ".")
    service.write({file: source, "run.py": f"from {module} import *\n{source.split()[1][:7]}()\n"})
    service.write({"Procfile": "web: python run.py\n"})
    wanted = "partial" if "models" in file else "undetermined"
    assert judged("Create InvoiceService").finding == wanted


def test_a_function_is_not_taken_for_a_component(judged, screen):
    screen.write(
        {
            "src/toast.ts": "import { listCooks } from './api';\n"
            "export const showToast = () => alert(listCooks());\n",
            "src/api.ts": "export function listCooks() { return fetch('/cooks'); }\n",
        }
    )
    assert judged("Create CookList component in src/CookList.tsx").finding == "missing"


def test_sub_bullets_that_other_tests_echo_do_not_deliver_a_suite(judged, service):
    suite = """
        from depot.services.tariffs import quote_postage

        def test_courier_surcharge_applies():
            assert quote_postage(11) == 35

        def test_rejects_negative_weight():
            assert quote_postage(-1) < 0
    """
    service.write({"tests/test_tariffs.py": suite})
    task = "Write unit tests for {}\nTest that a surcharge applies\nTest negative weight"
    assert judged(task.format("courier booking")).finding == "missing"
    assert judged(task.format("tariffs")).finding == "delivered"


def test_a_function_named_in_another_language_is_looked_for_in_the_tests(judged, service):
    suite = "from depot.services.tariffs import quote_postage\n\ndef test_quote_postage():\n"
    service.write({"tests/test_tariffs.py": suite + "    assert quote_postage(1) == 3\n"})
    assert judged("实现 `quote_postage()` 基本测试").finding == "delivered"
    assert judged("实现 `weight_of()` 基本测试").finding != "delivered"


def test_an_ordinary_word_accuses_only_where_a_new_thing_is_asked_for(judged, service):
    assert judged("Implement vouchers for parcels").finding == "missing"
    assert judged("Render vouchers for parcels").finding != "missing"
