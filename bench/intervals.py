"""Works out exactly how often a comparison's interval holds the truth. See docs/compare.md."""

import sys
from itertools import product
from math import comb
from statistics import fmean

from measuring import report

from fidelity.insight.intervals import of_a_few_scores

REPEATS = (5, 10, 30)
SCORES = ((100, 0), (56, 0), (100, 50))


def exactly(repeats: int, good: int, bad: int, chance: float) -> tuple[float, float]:
    """For an agent that delivers `good` or `bad`: its coverage, and the chance that a twin wins."""
    cases = [
        (
            comb(repeats, k) * chance**k * (1 - chance) ** (repeats - k),
            of_a_few_scores([good] * k + [bad] * (repeats - k)),
        )
        for k in range(repeats + 1)
    ]
    true = chance * good + (1 - chance) * bad
    covered = sum(odds for odds, one in cases if one.low <= true <= one.high)
    return covered, 2 * sum(p * q for p, one in cases for q, other in cases if one.low > other.high)


def main() -> int:
    print("Repeats; 100 every time, 50 every time, 0 and 100 in turn")
    for repeats in (6, 10, 30):
        some = (of_a_few_scores(two * (repeats // 2)) for two in ([100] * 2, [50] * 2, [0, 100]))
        print(f"{repeats:>7}", *(f"{one.low:8.0f} to {one.high:<3.0f}" for one in some))
    means, worst, wins = [], [], []
    for repeats, (good, bad) in product(REPEATS, SCORES):
        found = (exactly(repeats, good, bad, percent / 100) for percent in range(1, 100))
        covered, won = zip(*found, strict=True)
        means.append(fmean(covered))
        worst.append(min(covered))
        wins.append(max(won))
    on_average = f"{min(means):.0%} to {max(means):.0%}"
    met = report(
        ("coverage, on average", on_average, "> 95%", min(means) > 0.95),
        ("coverage, at worst", f"{min(worst):.0%}", "> 88%", min(worst) > 0.88),
        ("a winner among equals, at most", f"{max(wins):.1%}", "< 1%", max(wins) < 0.01),
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
