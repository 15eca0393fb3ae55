"""Stepwise selection, by likelihood-ratio tests."""

from collections.abc import Callable, Sequence
from functools import cache
from statistics import NormalDist

LEVEL = 0.15

# The fall in deviance that one variable must bring: a quantile of chi-squared with one degree of freedom.
_CRITICAL = NormalDist().inv_cdf(1 - LEVEL / 2) ** 2


def stepwise(candidates: Sequence[str], deviance: Callable[[tuple[str, ...]], float]) -> list[str]:
    """Drop the weakest variable if it is not significant, else add the strongest that is, until neither."""
    chosen: frozenset[str] = frozenset()

    @cache
    def deviance_of(variables: frozenset[str]) -> float:
        return deviance(tuple(name for name in candidates if name in variables))

    def worth(name: str) -> float:
        # Rounded, so that of variables that are as good as each other the first named is taken.
        return round(deviance_of(chosen - {name}) - deviance_of(chosen | {name}), 3)

    while True:
        weakest = min((name for name in candidates if name in chosen), key=worth, default=None)
        strongest = max((name for name in candidates if name not in chosen), key=worth, default=None)
        if weakest and worth(weakest) < _CRITICAL:
            chosen -= {weakest}
        elif strongest and worth(strongest) > _CRITICAL:
            chosen |= {strongest}
        else:
            return [name for name in candidates if name in chosen]
