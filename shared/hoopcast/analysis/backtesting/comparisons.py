"""Takes paired differences between forecasters on the same games, and says what they show."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from msgspec import Struct

from hoopcast.analysis.scorecards import Totals
from hoopcast.reports.formatting import bounds
from hoopcast.scoring import Interval, resampled_mean

# An interval that ends this near 0, as a share of the gap, could end on either side in another resampling.
_EDGE_OF_SIGNIFICANCE = 0.05
# Resampling a few games gives too narrow an interval: with two, half of all equal pairs would seem to differ.
FEWEST_GAMES_FOR_A_VERDICT = 30


class Comparison(Struct):
    """This compares two forecasters on the same games, of which `better` has the lower Brier score."""

    better: str
    worse: str
    differences: dict[str, Interval]  # for each measure, `better` minus `worse`
    is_real: bool  # there are enough games, and the 95% interval of the difference in Brier is wholly below 0
    games: int


def compare_pairs(totals: Mapping[str, Totals]) -> list[Comparison]:
    """Compare every pair of forecasters. The first pair is the best one and the runner-up."""
    ranked = sorted(totals, key=lambda name: totals[name]["brier"][0].sum())
    comparisons = []
    for better, worse in combinations(ranked, 2):
        between = differences(totals[better], totals[worse])
        games, high = len(totals[better]["brier"][0]), between["brier"].high
        is_real = games >= FEWEST_GAMES_FOR_A_VERDICT and high is not None and high < 0
        comparisons.append(Comparison(better, worse, between, is_real, games))
    return comparisons


def intervals(totals: Totals) -> dict[str, Interval]:
    return {measure: resampled_mean(*each) for measure, each in totals.items()}


def differences(one: Totals, other: Totals) -> dict[str, Interval]:
    return intervals(
        {measure: (total - other[measure][0], weight) for measure, (total, weight) in one.items()}
    )


def verdict(comparisons: Sequence[Comparison]) -> str | None:
    """Say which forecaster is best and whether its lead is real. One forecaster alone gives None."""
    if not comparisons:
        return None
    closest = comparisons[0]
    best, brier = closest.better, closest.differences["brier"]
    if not brier.mean:
        return f"{best} and {closest.worse} have the same Brier score."
    interval = "" if brier.low is None else f" (95% interval {bounds(brier, '+.4f')})"
    lead = f"Its Brier score minus that of {closest.worse} is {brier.mean:+.4f}{interval}."
    if closest.games < FEWEST_GAMES_FOR_A_VERDICT:
        needed = f"it takes {FEWEST_GAMES_FOR_A_VERDICT} games to show whether the gap is real"
        return f"{best} scores best, but {needed}. {lead}"
    if brier.high is not None and abs(brier.high) < _EDGE_OF_SIGNIFICANCE * -brier.mean:
        return f"{best} scores best, but its lead over {closest.worse} is at the edge of significance. {lead}"
    if doubtful := [each.worse for each in comparisons if each.better == best and not each.is_real]:
        return f"{best} scores best, but its lead over {' and '.join(doubtful)} could be chance. {lead}"
    return f"{best} is best, and the gap is real. {lead}"
