CART = """
package shop;
public class Cart {
    private int size;
    public int getSize() { return size; }
    public int total() { return sum(); }
    private int sum() { return work(); }
    public int discount() { return work(); }
    private int unused() { return work(); }
    @Override public String toString() { return show(size); }
}
"""
MAIN = "package shop; class Main {{ public static void main(String[] args) {{ {} }} }}"


def test_a_method_runs_when_its_class_does_and_its_name_is_used(read):
    test = "package shop; class CartTest { @Test void discounts() { new Cart().discount(); } }"
    files = {
        "src/main/java/Main.java": MAIN.format("new Cart().total(); /* cart.discount(); */"),
        "src/main/java/Cart.java": CART,
        "src/test/java/CartTest.java": test,
    }
    assert read(files).dead == {"discount", "unused"}


def test_an_import_is_no_use(read):
    main = MAIN.format("").replace("package shop;", "import shop.Cart;")
    assert read({"Main.java": main, "Cart.java": CART}).dead >= {"Cart", "total"}


def test_the_public_api_of_a_library_is_in_use(read):
    files = {
        "Cart.java": CART,
        "Helper.java": "package shop; class Helper {}",
        "Hidden.java": "package shop.internal; public class Hidden {}",
    }
    assert read(files).dead == {"unused", "Helper", "Hidden"}


def test_a_class_that_a_service_file_names_is_in_use(read):
    files = {"Main.java": MAIN.format(""), "Cart.java": CART}
    assert read(files | {"META-INF/services/shop.Basket": "shop.Cart\n"}).dead == {"unused"}


def test_a_call_through_an_interface_reaches_the_classes_that_are_built(read):
    senders = """
        package shop;
        interface Sender { void send(); }
        class Mail implements Sender { @Override public void send() { post(); } }
        class Fax implements Sender { @Override public void send() { dial(); } }
    """
    reading = read({"Main.java": MAIN.format("new Mail().send();"), "Sender.java": senders})
    assert reading.dead == {"Fax", "send"}
    assert (
        sum(s.name == "send" and ref not in reading.index.live for ref, s in reading.symbols) == 1
    )
