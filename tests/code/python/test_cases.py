import pytest


@pytest.mark.parametrize(
    ("body", "assertions"),
    [
        ("assert total() == 3; assert total(1)", 2),
        ("with pytest.raises(ValueError): total()", 1),
        ("mock.assert_called_with(1)", 1),
        ("self.assertEqual(total(), 3)", 1),
        ("with self.assertNumQueries(1): total()", 1),
        ("if total(): assert False", 1),
        ("total()", 0),
        ("pass  # assert total()", 0),
        ("assert True", 0),
        ("assert 1 == 1", 0),
        ("assert 1 + 1 == 2", 0),
        ("assert total() or True", 0),
        ("self.assertTrue(True)", 0),
        ("self.assertTrue(True, 'works')", 0),
        ("pytest.skip('later'); assert total()", "skipped"),
        ("if windows: pytest.skip('posix')\n    assert total()", 1),
    ],
)
def test_only_assertions_that_can_fail_count(read, body, assertions):
    assert read({"test_it.py": f"def test_it():\n    {body}"}).cases == {"test_it": assertions}


def test_which_functions_are_cases(read):
    tests = """
        @pytest.fixture
        def test_client(): return connect()

        def helper(): assert total()

        @pytest.mark.parametrize("n", [1, 2])
        async def test_each(n): assert await total(n)

        @pytest.mark.skipif(windows, reason="posix")
        def test_mostly(): assert total()

        @unittest.skip("later")
        class TestCart(unittest.TestCase):
            def setUp(self): self.cart = make()
            def test_empty(self): self.assertFalse(self.cart)
    """
    reading = read({"tests/test_cart.py": tests, "net.py": "def test_connection(): assert up()"})
    assert reading.cases == {"test_each": 1, "test_mostly": 1, "test_empty": "skipped"}
