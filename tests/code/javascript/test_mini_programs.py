import pytest

VIEW = "<script>export default { onLoad() { load() } }</script>"


@pytest.mark.parametrize("folder", ["", "client/src/"])
def test_uni_app_starts_the_pages_that_it_lists(read, folder):
    pages = """{
        // The first is the home page.
        "pages": [{"path": "pages/home/home"}, {"path": "views/cart"}],
        "subPackages": [{"root": "shop", "pages": [{"path": "list/list"}]}]
    }"""
    views = ["pages/home/home", "views/cart", "shop/list/list", "views/draft"]
    files = {f"{folder}{view}.vue": VIEW for view in views}
    reading = read(files | {f"{folder}pages.json": pages})
    assert reading.dead == {"Draft", "onLoad"}
    assert reading.index.entry_files == {f"{folder}{view}.vue" for view in views[:3]}


def test_uni_app_components_need_no_import(read):
    files = {
        "pages.json": '{"pages": [{"path": "pages/home"}]}',
        "pages/home.vue": "<template><price-tag /></template>",
        "components/price-tag/price-tag.vue": "<template><text /></template>",
        "components/spare/spare.vue": "<template><text /></template>",
    }
    assert read(files).dead == {"Spare"}


def test_wechat_starts_its_pages_and_their_components(read):
    uses = "import {{ {0} }} from '{1}/utils/api'\n{2}({{ onLoad() {{ {0}() }} }})"
    reading = read(
        {
            "app.json": '{"pages": ["pages/index/index"]}',
            "app.js": "App({})",
            "pages/index/index.js": uses.format("list", "../..", "Page"),
            "pages/index/index.json": '{"usingComponents": {"card": "/components/card"}}',
            "components/card.js": uses.format("like", "..", "Component"),
            "utils/api.js": "".join(
                f"export function {name}() {{ get() }}\n" for name in ("list", "like", "spare")
            ),
        }
    )
    assert reading.dead == {"spare"}


def test_another_file_called_app_json_starts_nothing(read):
    files = {"app.json": '{"name": "pages"}', "pages/a.js": "export function a() { work() }"}
    assert read(files).dead == {"a"}
