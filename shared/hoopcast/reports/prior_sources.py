"""Telling where the priors of a set of games came from."""

from collections import Counter
from collections.abc import Iterable

from hoopcast.text import count_of


def priors_used(sources: Iterable[str]) -> dict[str, int]:
    """Count how many games got their prior from each source, the commonest first."""
    return dict(Counter(sources).most_common())


def describe_priors(used: dict[str, int], heading: str = "Prior used") -> str:
    counts = (f"{source.replace('_', ' ')} in {count_of(count, 'game')}" for source, count in used.items())
    return f"{heading}: {', '.join(counts)}."
