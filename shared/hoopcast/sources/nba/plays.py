"""Tells what the actions of cdn.nba.com mean, in its replies and in season files alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache

from hoopcast.sources.translation import labels

REPEATED_ACTIONS = ("block", "steal")  # They repeat what the shot or turnover says.
SECOND_PLAYERS = [
    f"{role}_person_id" for role in ("assist", "block", "steal", "foul_drawn", "jump_ball_lost")
]


@lru_cache(maxsize=4096)
def play_meaning(
    action: str | None, subtype: str | None, descriptor: str | None, result: str | None
) -> labels.Meaning:
    """Classify an action by its labels and its shot's result."""
    made = (result or "").lower() == "made"
    return labels.meaning(action, subtype, descriptor, made=made, worth=2 if action == "2pt" else 3)


def pair_substitutions(substitutions: Iterable[tuple[int, Hashable, str | None]]) -> dict[int, int]:
    """Map the row of whoever leaves to that of whoever comes in, given each one's row, stoppage and subtype.

    The feed lists the two separately. One with no partner yet stands alone.
    """
    stoppages: dict[Hashable, dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, stoppage, way in substitutions:
        stoppages[stoppage][way].append(row)
    return dict(pair for rows in stoppages.values() for pair in zip(rows["out"], rows["in"], strict=False))
