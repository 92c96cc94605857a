import pytest


@pytest.mark.parametrize(
    ("attributes", "body", "assertions"),
    [
        ("#[test]", "assert_eq!(sum(), 3); assert!(sum() > 0);", 2),
        ("#[tokio::test]", "sum().await.unwrap();", 1),
        ("#[test] #[should_panic]", "sum();", 1),
        ("#[test]", "same(sum());", 1),
        ("#[test]", "sum();", 0),
        ("#[test]", "assert!(true);", 0),
        ("#[test]", "assert_eq!(2 + 2, 4);", 0),
        ("#[test]", "todo!()", 0),
        ("#[test] #[ignore]", "assert_eq!(sum(), 3);", "skipped"),
    ],
)
@pytest.mark.parametrize(
    ("path", "around"), [("tests/sum.rs", "{}"), ("src/lib.rs", "#[cfg(test)] mod tests {{ {} }}")]
)
def test_only_assertions_that_can_fail_count(read, path, around, attributes, body, assertions):
    source = f"fn same(n: u32) {{ assert_eq!(n, 3) }}\n{attributes}\nfn sums() {{ {body} }}"
    assert read({path: around.format(source)}).cases == {"sums": assertions}
