import pytest

from fidelity.evidence.reports import project_path

FILES = """
    index.js util.go src/shop/__init__.py src/shop/cart.py tests/__init__.py tests/test_cart.py
    web/src/app.js web/src/util.js admin/src/util.js svc/store/db.go
    src/test/java/com/shop/CartTest.java
"""


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("./web/src/../src/app.js", "web/src/app.js"),
        ("/ci/shop/web/src/util.js", "web/src/util.js"),
        ("D:\\a\\shop\\web\\src\\util.js", "web/src/util.js"),
        ("file:///ci/my%20shop/index.js", "index.js"),
        ("src/app.js", "web/src/app.js"),
        ("../src/app.js", "web/src/app.js"),
        ("/app/src/app.js", "web/src/app.js"),
        ("src/util.js", None),
        ("/app/src/util.js", None),
        ("/elsewhere/app.js", None),
        ("{root}/web/src/app.js", "web/src/app.js"),
        ("{root}/generated/index.js", None),
        ("/ci/shop/node_modules/lib/index.js", None),
        ("/ci/.tox/lib/site-packages/shop/cart.py", "src/shop/cart.py"),
        ("/ci/.tox/lib/site-packages/other/cart.py", None),
        ("example.com/shop/v2/store/db.go", "svc/store/db.go"),
        ("example.com/shop/v2/util.go", None),
        ("example.com/other/util.go", None),
        ("shop.cart", "src/shop/cart.py"),
        ("tests.test_cart.TestCart.TestInner", "tests/test_cart.py"),
        ("tests.test_gone.TestCart", None),
        ("tests.Gone", None),
        ("com.shop.CartTest$Inner", "src/test/java/com/shop/CartTest.java"),
        ("", None),
    ],
)
def test_a_path_means_one_listed_file_or_none(project, given, meant):
    project.write(dict.fromkeys(FILES.split(), "") | {"svc/go.mod": "module example.com/shop/v2\n"})
    assert project_path(project.index(), given.format(root=project.root)) == meant
