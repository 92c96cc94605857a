import pytest

APP = {
    "go.mod": "module example.com/shop\n\ngo 1.22\n",
    "main.go": """
        package main
        import "example.com/shop/prices"
        func main() {
            r := chi.NewRouter()
            r.Use(timing)
            r.Get("/total", show)
        }
        func show(w W, r *R) {
            send(w, prices.
                Total(r))
        }
        func refund(order Order) {
            // TODO: implement refunds
            log.Println(order)
            return
        }
    """,
    "prices/total.go": "package prices\nfunc Total(r *R) int {\n\treturn r.Sum * tax\n}\n",
    "prices/rates.go": "package prices\nconst tax = 2\n",
    "other/other.go": "package other\nfunc Other() {\n}\n",
    "main_test.go": "package main\nfunc TestShow(t *testing.T) {\n\tassert.Nil(t, show())\n}\n",
}


def test_crlf_and_a_bom_change_nothing(read):
    assert read(APP, windows=True).without_offsets() == read(APP).without_offsets()


@pytest.mark.parametrize(
    ("edited", "changes"), [("prices/rates.go", True), ("other/other.go", False)]
)
def test_a_fingerprint_follows_what_a_symbol_depends_on(read, edited, changes):
    before = read(APP).fingerprint("show")
    assert (read({edited: APP[edited] + "var x = 1\n"}).fingerprint("show") != before) is changes


def test_a_syntax_error_is_reported_and_the_rest_is_read(read):
    reading = read(APP | {"prices/total.go": APP["prices/total.go"] + "func broken( {\n"})
    assert reading.index.coverage().syntax_errors == ("prices/total.go",)
    assert reading.dead.isdisjoint({"Total", "tax"})


def test_a_file_may_end_without_a_line_break(read):
    assert read({"a.go": "package a\ntype T struct{}"}).index.coverage().syntax_errors == ()


def test_a_generated_sum_of_many_strings_is_read(read):
    source = "package a\nconst raw = " + '"ab" +\n' * 2000 + '""\n'
    assert read({"a.go": source}).symbol("raw").end_line == 2002
