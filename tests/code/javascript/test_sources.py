import pytest

APP = {
    "boot.js": """
        #!/usr/bin/env node
        import express from "express"
        import { total } from "./prices"
        const app = express()
        app.use(cors())
        function show(req, res) {
          res.json(total(req.body))
        }
        function refund(order) {
          // TODO: implement refunds
          console.log(order)
          return
        }
        app.get("/total", show)
    """,
    "prices.ts": "import { TAX } from './rates'\nexport const total = (cart) => cart.sum * TAX\n",
    "rates.ts": "export const TAX = 1.2\n",
    "other.ts": "export function other() {\n}\n",
    "Cart.vue": "<template>\n<todo-item />\n</template>\n<script setup>\nload()\n</script>\n",
    "prices.test.ts": "it('sums', () => {\n  expect(total(1)).toBe(1)\n})\n",
}


def test_crlf_and_a_bom_change_nothing(read):
    assert read(APP, windows=True).without_offsets() == read(APP).without_offsets()


@pytest.mark.parametrize(("edited", "changes"), [("rates.ts", True), ("other.ts", False)])
def test_a_fingerprint_follows_what_a_symbol_depends_on(read, edited, changes):
    before = read(APP).fingerprint("show")
    assert (read({edited: APP[edited] + "go()\n"}).fingerprint("show") != before) is changes


def test_a_syntax_error_is_reported_and_the_rest_is_read(read):
    reading = read(APP | {"prices.ts": APP["prices.ts"] + "function broken( {\n"})
    assert reading.index.coverage().syntax_errors == ("prices.ts",)
    assert reading.dead.isdisjoint({"total", "TAX"})


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.tsx", "const a = <a href='?a=1&b=2'>Q & A</a>"),
        ("a.ts", "export type * from './b'"),
        ("a.ts", "const b = await load<typeof import('./b')>()"),
        ("a.ts", "interface Box<in out T> { value: T }"),
        ("a.ts", "const rows = sql<{ id: number }[]>`select 1`"),
        ("a.js", "function flow(n: number): string { return show(n) }"),
    ],
)
def test_valid_code_is_no_syntax_error(read, name, source):
    assert read({name: source}).index.coverage().syntax_errors == ()


def test_a_generated_sum_of_many_strings_is_read(read):
    source = "const raw = " + '"ab" +\n' * 2000 + '""\n'
    assert read({"a.js": source}).symbol("raw").end_line == 2001
