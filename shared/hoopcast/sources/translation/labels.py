"""Tells what a play's label means. The feeds that label plays in words use much the same ones."""

import re
from collections.abc import Callable
from functools import lru_cache

import polars as pl

from hoopcast.game.plays import FREE_THROWS, Kind
from hoopcast.sources.translation.parsers import map_distinct
from hoopcast.tables.game_tables import PLAYS

Meaning = tuple[Kind, int, int, int]  # as `_MEANING` names them

PLACE_IN_TRIP = r"([123]) of ([123])"  # of a free throw
_MEANING = {name: PLAYS[name] for name in ("kind", "points", "shot_value", "free_throws_left")}
# The first pattern found in the label decides.
_KINDS = {
    r"free ?throw.*technical": Kind.TECHNICAL_FREE_THROW,
    r"free ?throw.*(flagrant|clear.path)": Kind.FLAGRANT_FREE_THROW,
    r"free ?throw": Kind.FREE_THROW,
    r"^(made shot|missed shot|field goal|[23]pt|heave)": Kind.SHOT,
    r"^jumpball recovered": Kind.JUMP_BALL,
    r"^no (turnover|foul|violation)|^ejection|^stoppage": Kind.OTHER,
    r"double.(personal|technical|foul)|foul.*double": Kind.OTHER,  # they cancel out
    r"turnover|^traveling": Kind.TURNOVER,
    r"technical|3.second|flopping|taunting|bench|unsportsmanlike": Kind.TECHNICAL_FOUL,
    r"flagrant|clear.path": Kind.FLAGRANT_FOUL,
    r"rebound": Kind.REBOUND,
    r"offensive (foul|charge)|foul offensive": Kind.OFFENSIVE_FOUL,
    r"shooting": Kind.SHOOTING_FOUL,
    r"foul|personal block": Kind.FOUL,
    r"violation|goaltending|kicked ball|lane|delay": Kind.VIOLATION,
    r"jump ?ball": Kind.JUMP_BALL,
    r"substitution": Kind.SUBSTITUTION,
    r"time ?out(?!.*challenge)": Kind.TIMEOUT,  # A coach's challenge under that label costs no timeout.
    r"replay|review|challenge": Kind.REVIEW,
    r"period start|start period": Kind.PERIOD_START,
    r"(period|game) end|end (period|game)": Kind.PERIOD_END,
}


@lru_cache(maxsize=4096)
def meaning(*words: str | None, made: bool | None = False, worth: int | None = 0) -> Meaning:
    """Classify the play that `words` label, given whether it was `made` and, for a shot, its `worth`."""
    label = " ".join(word.strip().lower() for word in words if word)
    kind = next((kind for pattern, kind in _KINDS.items() if re.search(pattern, label)), Kind.OTHER)
    shot_value = worth if kind == Kind.SHOT and worth in (2, 3) else 0
    points = shot_value + (kind in FREE_THROWS) if made else 0
    if kind == Kind.FOUL and re.search(r"transition|away.from.play", label):
        return kind, points, shot_value, 1
    trip = re.search(PLACE_IN_TRIP, label)
    return kind, points, shot_value, max(int(trip[2]) - int(trip[1]), 0) if trip else 0


def with_meanings(rows: pl.DataFrame, rule: Callable[..., Meaning], *columns: str | pl.Expr) -> pl.DataFrame:
    """Add the `kind`, `points`, `shot_value` and `free_throws_left` that `rule` gives `columns`."""
    return rows.with_columns(map_distinct(rows, rule, columns, _MEANING))


def described_value(text: pl.Expr) -> pl.Expr:
    """Tell what a shot was worth, by stats.nba.com's description of it."""
    return 2 + text.str.contains("(?i)3PT")


def described_as_made(text: pl.Expr, shown_score: pl.Expr) -> pl.Expr:
    """Tell whether an attempt scored. One that a lane violation voided has no `MISS`, but no tally."""
    return ~text.str.contains("(?i)MISS ") & (text.str.contains("(?i)PTS") | shown_score.is_not_null())
