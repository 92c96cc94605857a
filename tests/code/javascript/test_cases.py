import pytest


@pytest.mark.parametrize(
    ("body", "assertions"),
    [
        ("expect(sum(1)).toBe(1); expect(sum()).not.toBe(1)", 2),
        ("await expect(sum()).rejects.toThrow()", 1),
        ("assert.strictEqual(sum(1), 1)", 1),
        ("await request(app).get('/').expect(200)", 1),
        ("screen.getByText('Total')", 1),
        ("if (sum() !== 3) throw new Error('wrong')", 1),
        ("sum() // expect(sum()).toBe(1)", 0),
        ("expect(sum())", 0),
        ("expect(true).toBe(true)", 0),
        ("expect(1 + 1).toEqual(2)", 0),
        ("const works = true; expect(works).toBeTruthy()", 0),
        ("assert.ok(true)", 0),
        ("expect.assertions(0)", 0),
    ],
)
def test_only_assertions_that_can_fail_count(read, body, assertions):
    source = f"test('sums', async () => {{\n{body}\n}})"
    assert read({"sum.test.js": source}).cases == {"sums": assertions}


def test_cases_are_named_after_their_suites(read):
    tests = """
        describe("cart", () => {
          beforeEach(() => expect(reset()).toBe(true))
          it("adds", () => expect(add()).toBe(1))
          it.each([1, 2])("holds %i", (n) => { expect(add(n)).toBe(n) })
          it.todo("removes")
          describe.skip("tax", () => { test("rounds", () => expect(tax()).toBe(1)) })
        })
        test("stands alone", { skip: true }, () => expect(add()).toBe(1))
    """
    assert read({"__tests__/cart.ts": tests}).cases == {
        "cart adds": 1,
        "cart holds %i": 1,
        "cart removes": "skipped",
        "cart tax rounds": "skipped",
        "stands alone": "skipped",
    }
