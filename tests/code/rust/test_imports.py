import pytest

TOOLS = "pub fn used() { work() }\npub fn spare() { work() }\n"


@pytest.mark.parametrize(
    "main",
    [
        "fn main() { tools::used() }",
        "fn main() { crate::tools::used() }",
        "fn main() { self::tools::used() }",
        "use tools::{used as go, spare};\nfn main() { go() }",
        "use crate::tools::{self as t};\nfn main() { t::used() }",
        "use crate::tools::*;\nfn main() { used() }",
        'fn main() { use tools::used; println!("{} spare()", used()) }',
        "mod inner { pub fn go() { super::tools::used() } }\nfn main() { inner::go() }",
    ],
)
@pytest.mark.parametrize("path", ["src/tools.rs", "src/tools/mod.rs"])
def test_each_form_of_path_reaches_only_what_is_named(read, main, path):
    assert read({"src/main.rs": f"mod tools;\n{main}", path: TOOLS}).dead == {"spare"}


@pytest.mark.parametrize("export", ["tools::{used, spare}", "self::tools::*", "tools::*"])
def test_a_re_export_is_followed_but_is_no_use(read, export):
    files = {
        "src/main.rs": "mod kit;\nfn main() { kit::used() }",
        "src/kit.rs": f"mod tools;\npub use {export};",
        "src/kit/tools.rs": TOOLS,
    }
    assert read(files).dead == {"spare"}


@pytest.mark.parametrize(
    ("dependency", "crate"),
    [('shop-kit = {path = "../kit"}', "shop_kit"), ('k = {package = "shop-kit"}', "k")],
)
def test_a_workspace_crate_is_used_only_as_far_as_its_app_goes(read, dependency, crate):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["app", "kit"]',
        "app/Cargo.toml": f'[package]\nname = "app"\n[dependencies]\n{dependency}',
        "app/src/main.rs": f"fn main() {{ {crate}::used() }}",
        "kit/Cargo.toml": '[package]\nname = "shop-kit"',
        "kit/src/lib.rs": TOOLS,
    }
    assert read(files).dead == {"spare"}


@pytest.mark.parametrize("call", ["r#type::Kind.r#match()", "crate::r#type::Kind::r#match(k)"])
def test_raw_identifiers(read, call):
    kind = "pub struct Kind;\nimpl Kind { pub fn r#match(self) { go() } fn spare() { go() } }"
    main = f"mod r#type;\nfn main() {{ {call} }}"
    assert read({"src/main.rs": main, "src/type.rs": kind}).dead == {"spare"}


def test_a_mod_line_without_its_file_is_broken(read):
    main = 'mod gone;\n#[path = "x/y.rs"]\nmod tools;\nuse serde::Serialize;'
    assert read({"src/main.rs": main, "src/x/y.rs": TOOLS}).broken_imports == {"./gone"}


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("pub const V1: u32 = 25;", "25"),
        ('pub static V1: &str = "/v1";', "/v1"),
        ("pub const V1: u32 = compute();", None),
    ],
)
def test_constants_are_followed_through_imports(read, declared, value):
    links = read(
        {"src/main.rs": "mod paths;\nuse paths::V1;", "src/paths.rs": declared}
    ).index.links
    assert links.constant("src/main.rs", "V1") == value
