import pytest

from fidelity.model.clauses import sentence


@pytest.mark.parametrize(
    ("clause", "alone"),
    [
        ("nothing serves it", "Nothing serves it."),
        ("is it mounted?", "Is it mounted?"),
        ("app/main.py is absent.", "app/main.py is absent."),
        ("git knows no such commit", "git knows no such commit."),
        ("", ""),
    ],
)
def test_a_clause_becomes_a_sentence(clause, alone):
    assert sentence(clause) == alone
