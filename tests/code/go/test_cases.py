import pytest


@pytest.mark.parametrize(
    ("body", "assertions"),
    [
        ('if got := Sum(); got != 3 { t.Errorf("got %d", got) }', 1),
        ("require.NoError(t, err); assert.Equal(t, 3, Sum())", 2),
        ("same(t, Sum())", 1),
        ("t.Log(Sum())", 0),
        ("assert.True(t, true)", 0),
        ('t.Fatal("not written")', 0),
        ('t.Skip("later"); assert.Equal(t, 3, Sum())', "skipped"),
        ("if testing.Short() { t.Skip() }; assert.Equal(t, 3, Sum())", 1),
    ],
)
def test_only_assertions_that_can_fail_count(read, body, assertions):
    source = f"""
        package sum
        func same(t *testing.T, n int) {{ if n != 3 {{ t.Fail() }} }}
        func TestSum(t *testing.T) {{ {body} }}
    """
    assert read({"sum_test.go": source}).cases == {"TestSum": assertions}


def test_subtests_are_named_as_go_names_them(read):
    source = """
        package sum
        func TestMain(m *testing.M) { m.Run() }
        func TestSum(t *testing.T) {
            t.Run("empty", func(t *testing.T) { assert.Zero(t, Sum()) })
            t.Run("large", func(t *testing.T) {})
        }
        func TestTable(t *testing.T) {
            for _, tt := range table {
                t.Run(tt.name, func(t *testing.T) { assert.Equal(t, tt.want, Sum(tt.in)) })
            }
        }
    """
    assert read({"sum_test.go": source}).cases == {
        "TestSum/empty": 1,
        "TestSum/large": 0,
        "TestTable": 1,
    }
