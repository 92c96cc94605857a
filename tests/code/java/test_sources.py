import pytest

APP = {
    "Shop.java": """
        package shop;
        @RestController
        class Shop {
            @GetMapping("/total")
            int show(Cart cart) {
                return Prices.total(cart);
            }
            void refund(Order order) {
                // TODO: implement refunds
                log.info(order);
            }
        }
    """,
    "Prices.java": "package shop;\nclass Prices {\n"
    "static int total(Cart cart) { return cart.sum * Rates.TAX; }\n}\n",
    "Rates.java": "package shop;\nclass Rates {\nstatic final int TAX = 2;\n}\n",
    "Other.java": "package shop;\nclass Other {\n}\n",
    "ShopTest.java": "class ShopTest {\n@Test\nvoid shows() {\nassertNull(show());\n}\n}\n",
}


def test_crlf_and_a_bom_change_nothing(read):
    assert read(APP, windows=True).without_offsets() == read(APP).without_offsets()


@pytest.mark.parametrize(("edited", "changes"), [("Rates.java", True), ("Other.java", False)])
def test_a_fingerprint_follows_what_a_symbol_depends_on(read, edited, changes):
    before = read(APP).fingerprint("show")
    assert (read({edited: APP[edited] + "class X {}\n"}).fingerprint("show") != before) is changes


def test_a_syntax_error_is_reported_and_the_rest_is_read(read):
    reading = read(APP | {"Prices.java": APP["Prices.java"] + "class Broken { void f( }\n"})
    assert reading.index.coverage().syntax_errors == ("Prices.java",)
    assert reading.dead.isdisjoint({"total", "TAX"})
