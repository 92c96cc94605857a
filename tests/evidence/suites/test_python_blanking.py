import pytest

from fidelity.code.extraction import extract
from fidelity.evidence.suites.python.blanking import blanked


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("return a, b", "return"),
        ("return a, *(one for one in b)", "return"),
        ("return a, *[\n        b\n    ]", "return\n\n"),
        ("yield a, *(b or ())", "return; yield"),
    ],
)
def test_a_body_goes_whole_even_where_the_grammar_rejects_its_unpacking(body, left):
    module = "def first(a, b):\n    {}\n\n\ndef second(a):\n    return 1, *(a)\n"
    source = module.format(body).encode()
    first = [one for one in extract("a.py", source).symbols if one.name == "first"]
    assert blanked(source, first).decode() == module.format(left)
