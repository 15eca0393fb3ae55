"""Tells what ESPN's plays and box scores mean, in its replies and in season files alike."""

from functools import lru_cache

from hoopcast.game.clock import GameClock
from hoopcast.game.plays import Kind, Play
from hoopcast.sources.translation import labels

THREE_POINTER = "three point"  # in a play's text, whatever its letter case
# The greatest of a count's spellings stands, so turnovers include the team's own, as in the NBA's logs.
BOX_COUNTS = {
    "fgm": ["field_goals_made"],
    "fga": ["field_goals_attempted"],
    "fg3m": ["three_point_field_goals_made"],
    "fg3a": ["three_point_field_goals_attempted"],
    "ftm": ["free_throws_made"],
    "fta": ["free_throws_attempted"],
    "oreb": ["offensive_rebounds"],
    "dreb": ["defensive_rebounds"],
    "ast": ["assists"],
    "stl": ["steals"],
    "blk": ["blocks"],
    "pf": ["fouls"],
    "pts": ["team_score"],
    "tov": ["turnovers", "total_turnovers"],
}


@lru_cache(maxsize=4096)
def play_meaning(
    label: str | None, scoring: bool, shooting: bool, value: int | None, attempted: int | None, three: bool
) -> labels.Meaning:
    """Classify a play. Older seasons give a miss no value, and only its text tells that it was a `three`."""
    attempt = ("free throw" if value == 1 else "field goal") if shooting or scoring else None
    worth = next((points for points in (value, attempted) if (points or 0) >= 2), 3 if three else 2)
    return labels.meaning(attempt, label, made=scoring, worth=worth)


def period_start(period: int, clock: GameClock) -> Play:
    """Make the play that opens a period. ESPN lists none, and they tell whose ball it is."""
    length = clock.overtime_seconds if period > clock.periods else clock.period_seconds
    return Play(
        f"start-{period}", period, float(length), Kind.PERIOD_START, 0, text=f"Start of period {period}"
    )
