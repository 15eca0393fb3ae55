"""Writes results as text and tables, which the terminal and the reports both show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hoopcast.scoring import Interval
from hoopcast.text import count_of


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    labels: int = 1  # how many columns hold words, before the numbers


def number(value: float | None, form: str) -> str:
    return "" if value is None else f"{value:{form}}"


def interval(estimate: Interval | None, form: str) -> str:
    """Format the mean, and half the width of its interval."""
    if estimate is None or estimate.low is None or estimate.high is None:
        return number(estimate.mean if estimate else None, form)
    return f"{estimate.mean:{form}} ± {(estimate.high - estimate.low) / 2:{form.lstrip('+')}}"


def bounds(estimate: Interval, form: str) -> str:
    """Format the two ends of an interval, or nothing if it has none."""
    return "" if estimate.low is None else f"{estimate.low:{form}} to {estimate.high:{form}}"


def round_heading(name: str) -> str:
    """Shorten the name of a round of the playoffs to head a column."""
    return name.replace("conference semi", "semi").replace("conference", "conf.").capitalize()


def sampled_percent(chance: float) -> str:
    """Format a share of simulated seasons. What happened in all of them, or in none, is not yet certain."""
    return percent(min(max(chance, 1e-9), 1 - 1e-9))


def percent(chance: float | None) -> str:
    """Format a chance, so that only what is certain is written as certain."""
    if chance is None or chance in (0, 1):
        return number(chance, ".0%")
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def priors_used(sources: Iterable[str]) -> dict[str, int]:
    """Count how many games got their prior from each source, the commonest first."""
    return dict(Counter(sources).most_common())


def describe_priors(used: dict[str, int], heading: str = "Prior used") -> str:
    counts = (f"{source.replace('_', ' ')} in {count_of(count, 'game')}" for source, count in used.items())
    return f"{heading}: {', '.join(counts)}."
