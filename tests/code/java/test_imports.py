import pytest

TOOLS = """
package shop.kit;
public class Tools {
    public static void used() { work(); }
    public static void spare() { work(); }
}
"""


def program(header, body):
    return f"{header}\nclass Main {{ public static void main(String[] args) {{ {body} }} }}"


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("package shop.kit;", "Tools.used();"),
        ("package shop; import shop.kit.Tools;", "Tools.used();"),
        ("package shop; import shop.kit.*;", "Tools.used();"),
        ("package shop; import static shop.kit.Tools.used;", "used();"),
        ("package shop; import static shop.kit.Tools.*;", "used();"),
        ("package shop;", "shop.kit.Tools.used();"),
        ("package shop; import shop.kit.Tools;", "run(Tools::used);"),
    ],
)
def test_each_form_of_import_reaches_only_what_is_named_across_modules(read, header, body):
    files = {
        "app/src/main/java/Main.java": program(header, body),
        "kit/src/main/java/shop/kit/Tools.java": TOOLS,
    }
    assert read(files).dead == {"spare"}


def test_an_import_picks_between_namesakes(read):
    files = {
        "Main.java": program("import shop.kit.Tools;", "Tools.used();"),
        "kit/Tools.java": TOOLS,
        "old/Tools.java": TOOLS.replace("shop.kit", "shop.old"),
    }
    assert {ref.path for ref in read(files).index.live} == {"Main.java", "kit/Tools.java"}


def test_only_absent_classes_of_the_project_are_broken(read):
    header = "import java.util.List; import shop.kit.Gone; import shop.kit.QOrder;"
    reading = read({"Main.java": program(header, ""), "Tools.java": TOOLS})
    assert reading.broken_imports == {"shop.kit.Gone"}


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("static final int V1 = 25;", "25"),
        ('static final String ROOT = "/api", V1 = ROOT + "/v1";', "/api/v1"),
        ("static final String V1 = compute();", None),
    ],
)
def test_constants_are_followed_through_imports(read, declared, value):
    files = {
        "Main.java": program("import shop.Paths;", ""),
        "Paths.java": f"package shop; class Paths {{ {declared} }}",
    }
    assert read(files).index.links.constant("Main.java", "Paths.V1") == value
