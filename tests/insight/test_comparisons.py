"""The table, from made-up trials."""

from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from fidelity.insight import recorded_comparisons
from fidelity.insight.comparisons import comparison_of
from fidelity.ledger.opening import open_store
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.comparing import REPEATS_FOR_A_WINNER, Ending
from fidelity.model.errors import LedgerError
from fidelity.report.comparisons import verdict
from scripted_agents import trials_of


def table(repeats=None, **results):
    return comparison_of(trials_of(results, repeats))


def width(row):
    return row.delivered.high - row.delivered.low


def test_equal_agents_give_no_winner():
    found = table(one=[100] * 30, two=[100] * 30)
    assert found.winner is None and not any(row.ahead_of for row in found.standings)
    assert verdict(found) == "No winner: the interval of one overlaps that of two."


def test_a_noisy_agent_gets_a_wider_interval_than_a_steady_one():
    noisy, steady = table(noisy=[0, 100] * 10, steady=[50] * 20).standings
    assert noisy.delivered.value == steady.delivered.value
    assert width(noisy) > 2 * width(steady)


@pytest.mark.parametrize("score", [0, 56, 100])
def test_identical_results_from_few_repeats_leave_much_open(score):
    few, many = (table(one=[score] * repeats).standings[0] for repeats in (3, 50))
    assert width(few) > 50 and 0 < width(many) < 15
    assert many.delivered.low <= score <= many.delivered.high


def test_the_fewest_repeats_that_can_give_a_winner_are_as_stated():
    enough = REPEATS_FOR_A_WINNER
    assert table(best=[100] * enough, worst=[0] * enough).winner == "best"
    found = table(best=[100] * (enough - 1), worst=[0] * (enough - 1))
    assert found.winner is None and "at least 5 repeats" in verdict(found)


def test_being_ahead_of_some_is_not_winning():
    found = table(one=[100] * 8, two=[90] * 8, idle=[0] * 8)
    assert found.winner is None
    assert [row.ahead_of for row in found.standings] == [("idle",), ("idle",), ()]


def test_a_win_over_an_agent_that_never_finished_says_so():
    cards = trials_of({"ready": [100] * 5, "locked-out": [0] * 5})
    cards[5:] = (replace(c, trial=replace(c.trial, ending=Ending.CRASHED)) for c in cards[5:])
    assert "But no trial of locked-out finished" in verdict(comparison_of(cards))


def test_an_unfinished_comparison_has_no_winner():
    assert table(repeats=20, best=[100] * 10, worst=[0] * 10).winner is None


def test_what_could_not_be_judged_is_neither_a_zero_nor_a_pass():
    found = table(plain=[(100, 100, None)] * 9, opaque=[(None, None, None)] * 9, wreck=[()] * 9)
    plain, opaque, wreck = found.standings
    assert (found.tasks, found.left_out, plain.delivered.value) == (3, 1, 100)
    assert (opaque.delivered.low, opaque.delivered.value, opaque.delivered.high) == (0, 0, 100)
    assert (found.winner, plain.ahead_of, wreck.delivered.value) == (None, ("wreck",), 0)
    assert width(table(opaque=[(None,)] * 30).standings[0]) == 100


def test_intervals_cover_the_true_mean_and_twins_seldom_get_a_winner(monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "bench")
    import intervals

    assert intervals.main() == 0, capsys.readouterr().out


def test_comparisons_are_listed_by_project_and_in_pages(ledger, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_COMPARISONS", 2)
    made = [trials_of({"a": [100] * 6, "b": [0] * 6}, project=name) for name in "xyx"]
    ids = [cards[0].trial.comparison for cards in made]
    with closing(open_store(None, Access.CREATE)) as store:
        assert recorded_comparisons.listed(store).items == ()
        store.append([card for cards in made for card in cards])
        first = recorded_comparisons.listed(store)
        rest = recorded_comparisons.listed(store, cursor=first.next_cursor)
        assert [one.id for one in first.items + rest.items] == ids[::-1] and not rest.next_cursor
        assert [one.id for one in recorded_comparisons.listed(store, "y").items] == [ids[1]]
        assert recorded_comparisons.named(store, ids[0][:8].upper()).winner == "a"
        with pytest.raises(LedgerError, match="there is no comparison"):
            recorded_comparisons.named(store, "0" * 32)


def test_an_altered_trial_takes_the_winner_away(sqlite_ledger):
    with closing(open_store(None, Access.CREATE)) as store:
        store.append(trials_of({"a": [100] * 6, "b": [0] * 6}))
        ((body,),) = sqlite_ledger.sql("SELECT body FROM records WHERE seq = 7")
        raised = body.replace(b'"credits":[0]', b'"credits":[1]')
        sqlite_ledger.force("UPDATE records SET body = ? WHERE seq = 7", raised)
        found = recorded_comparisons.named(store, "latest")
    assert (found.winner, found.altered) == (None, 1)
