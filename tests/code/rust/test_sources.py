import pytest

APP = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/main.rs": """
        mod other;
        mod prices;
        mod rates;
        fn main() {
            Router::new()
                .route("/total", get(show))
                .layer(timing);
        }
        fn show(cart: Cart) -> u32 {
            prices::total(cart)
        }
        fn refund(order: Order) {
            // TODO: implement refunds
            println!("{:?}", order);
        }
        #[test]
        fn shows() {
            assert_eq!(show(1), 2);
        }
    """,
    "src/prices.rs": "pub fn total(cart: Cart) -> u32 {\n    cart.sum * crate::rates::TAX\n}\n",
    "src/rates.rs": "pub const TAX: u32 = 2;\n",
    "xtask/alone.rs": "fn main() {}\n",
    "src/other.rs": "pub fn other() {\n}\n",
}


def test_crlf_and_a_bom_change_nothing(read):
    assert read(APP, windows=True).without_offsets() == read(APP).without_offsets()


@pytest.mark.parametrize(
    ("edited", "changes"),
    [("src/rates.rs", True), ("src/other.rs", True), ("xtask/alone.rs", False)],
)
def test_a_fingerprint_follows_what_a_symbol_depends_on(read, edited, changes):
    before = read(APP).fingerprint("show")
    assert (read({edited: APP[edited] + "fn x() {}\n"}).fingerprint("show") != before) is changes


def test_a_syntax_error_is_reported_and_the_rest_is_read(read):
    reading = read(APP | {"src/prices.rs": APP["src/prices.rs"] + "fn broken( {\n"})
    assert reading.index.coverage().syntax_errors == ("src/prices.rs",)
    assert reading.dead.isdisjoint({"total", "TAX"})
