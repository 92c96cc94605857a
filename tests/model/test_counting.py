from fidelity.model.counting import agreeing, counted


def test_only_one_is_singular():
    assert [counted(amount, "task") for amount in (0, 1, 1_000)] == [
        "0 tasks",
        "1 task",
        "1,000 tasks",
    ]
    assert [counted(amount, "fix", "fixes") for amount in (1, 2)] == ["1 fix", "2 fixes"]
    assert [agreeing(amount, "is", "are") for amount in (0.5, 1.0, 1.5)] == ["are", "is", "are"]
