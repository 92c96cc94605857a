"""Code that only Askama's templates or the Godot engine use."""

import pytest

VIEWS = """
#[derive(Template)]
#[template({})]
pub struct Bill {{ sum: u32 }}
impl Bill {{ fn vat(&self) -> u32 {{ self.sum / 5 }} }}
fn greeting() -> String {{ load() }}
mod filters {{
    pub fn pounds(n: &u32) -> Result<String> {{ show(n) }}
    pub fn sum(n: &u32) -> Result<String> {{ show(n) }}
}}
"""
MAIN = "mod views;\nconst LIMIT: u32 = 9;\nfn main() { views::Bill { sum: 1 }.render(); }"
TEXT = "{{ sum|pounds }} {{ self.vat() }} {% if sum > crate::LIMIT %}{{ self::greeting() }}"


@pytest.mark.parametrize(
    ("attribute", "templates"),
    [
        ('path = "bill.html"', {"templates/bill.html": TEXT + "{# {{ 1|sum }} #}"}),
        ('path = "bill.txt"', {"templates/bill.txt": TEXT}),
        (f'ext = "txt", source = "{TEXT}"', {}),
    ],
    ids=["html", "text", "inline"],
)
def test_a_template_uses_filters_functions_constants_and_methods(read, attribute, templates):
    files = {"src/main.rs": MAIN, "src/views.rs": VIEWS.format(attribute)}
    assert read(files | templates).dead == {"sum"}


def test_another_engines_template_names_no_item(read):
    main = "fn pounds(n: u32) -> String { show(n) }\nfn main() { tera() }"
    assert read({"src/main.rs": main, "templates/bill.html": TEXT}).dead == {"pounds"}


def test_godot_makes_registered_classes_and_calls_their_api(read):
    game = """
        struct Game;
        #[gdextension]
        unsafe impl ExtensionLibrary for Game {}
        #[derive(GodotClass)]
        #[class(init, base = Node)]
        struct Hero { health: i32 }
        #[godot_api]
        impl Hero { #[func] fn heal(&mut self) { self.health += 1; } }
        impl Hero { fn flee(&mut self) { self.health -= 1; } }
        #[derive(Debug)]
        struct Ghost;
    """
    assert read({"src/lib.rs": game}).dead == {"flee", "Ghost"}
