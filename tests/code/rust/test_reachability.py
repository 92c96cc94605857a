CART = """
pub struct Cart { items: Vec<u32> }
impl Cart {
    pub fn new() -> Self { Self { items: Self::stock() } }
    fn stock() -> Vec<u32> { load() }
    pub fn total(&self) -> u32 { self.items.iter().sum() }
    pub fn discount(&self) -> u32 { work() }
    fn unused(&self) -> u32 { work() }
}
impl fmt::Display for Cart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "cart") }
}
pub fn hidden() { work() }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn discounts() { assert_eq!(Cart::new().discount(), hidden()); }
}
"""


def test_a_method_runs_when_its_type_does_and_its_name_is_used(read):
    main = "mod cart;\nfn main() { cart::Cart::new()\n.total(); /* cart::hidden() */ }"
    test = "#[test]\nfn hides() { shop::cart::hidden() }"
    reading = read({"src/main.rs": main, "src/cart.rs": CART, "tests/cart.rs": test})
    assert reading.dead == {"discount", "unused", "hidden"}


def test_the_public_api_of_a_library_is_in_use(read):
    reading = read({"src/lib.rs": "mod cart;\npub use cart::Cart;", "src/cart.rs": CART})
    assert reading.dead == {"unused", "hidden"}


def test_a_public_inline_module_is_part_of_the_api(read):
    lib = "mod cart;\npub mod prelude { pub use crate::cart::Cart; }"
    assert read({"src/lib.rs": lib, "src/cart.rs": CART}).dead == {"unused", "hidden"}


def test_a_library_beside_a_binary_serves_only_that_binary(read):
    files = {"src/lib.rs": "pub mod cart;", "src/bin/go.rs": "fn main() { shop::cart::hidden() }"}
    assert read(files | {"src/cart.rs": CART}).dead >= {"Cart", "total"}


def test_a_trait_reaches_the_types_that_are_built(read):
    main = """
        trait Sender { fn send(&self); }
        struct Mail;
        impl Sender for Mail { fn send(&self) { post() } }
        struct Fax;
        impl Sender for Fax { fn send(&self) { dial() } }
        fn post() { work() }
        fn dial() { work() }
        fn main() { let s: &dyn Sender = &Mail; s.send() }
    """
    assert read({"src/main.rs": main}).dead == {"Fax", "send", "dial"}


def test_uses_in_attributes_macros_and_format_strings(read):
    main = """
        const LIMIT: u32 = 3;
        const LAST: u32 = 9;
        #[derive(Deserialize)]
        struct Config { #[serde(default = "port", rename = "spare")] number: u16 }
        fn port() -> u16 { 80 }
        fn spare() -> u16 { 81 }
        fn note() { work() }
        macro_rules! noted { () => { note() } }
        #[no_mangle]
        pub extern "C" fn from_c() { work() }
        #[tokio::main]
        async fn main() { for _ in 0..LAST { noted!() } println!("{LIMIT}"); load::<Config>() }
    """
    assert read({"src/main.rs": main}).dead == {"spare"}
