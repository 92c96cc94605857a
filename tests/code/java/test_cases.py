import pytest


@pytest.mark.parametrize(
    ("annotations", "body", "assertions"),
    [
        ("@Test", "assertEquals(3, sum()); assertThat(sum()).isPositive();", 2),
        ("@ParameterizedTest", "verify(mail).send();", 1),
        ("@Test", 'mvc.perform(get("/")).andExpect(status().isOk());', 1),
        ("@Test(expected = Overflow.class)", "sum();", 1),
        ("@Test", "same(sum());", 1),
        ("@Test", "sum();", 0),
        ("@Test", "assertTrue(true);", 0),
        ("@Test", "assertThat(1).isEqualTo(1);", 0),
        ("@Test", 'fail("not written");', 0),
        ("@Test @Disabled", "assertEquals(3, sum());", "skipped"),
    ],
)
def test_only_assertions_that_can_fail_count(read, annotations, body, assertions):
    source = f"""
        class SumTest {{
            @BeforeEach void reset() {{ clear(); }}
            void same(int n) {{ assertEquals(3, n); }}
            {annotations} void sums() {{ {body} }}
        }}
    """
    assert read({"src/test/java/SumTest.java": source}).cases == {"sums": assertions}
