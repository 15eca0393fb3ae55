"""Holds injury reports as a table, with a row for each list that a team had for one game at one time."""

import datetime as dt
from typing import get_args

import polars as pl

from hoopcast.game.prior import InjuryStatus

STATUSES = get_args(InjuryStatus)
# A report bears on the team's next game only if that is played within this time.
LONGEST_WAIT = dt.timedelta(days=14)
MOST_LISTED = 40  # players in one report
_LONGEST_TEXT = 200

LISTED = pl.Struct(
    {
        "name": pl.String(),  # the given name first
        "status": pl.String(),  # one of `STATUSES`
        "reason": pl.String(),
        "returns": pl.Date(),  # the day on which the feed expects him back
    }
)
INJURIES = pl.Schema(
    {
        "date": pl.Date(),  # of the game
        "team": pl.String(),
        "reported_at": pl.Datetime("us", "UTC"),
        "tip_off": pl.Datetime("us", "UTC"),  # as scheduled or, if that is unknown, the earliest possible
        "complete": pl.Boolean(),  # whether a player who is not listed can be taken to be fit
        "players": pl.List(LISTED),
    }
)

IN_TIME = pl.col("reported_at") < pl.col("tip_off")


def last_before_tip_off(reports: pl.DataFrame) -> pl.DataFrame:
    """Keep the report that counts for each team's game. Of two made at one time, the later row wins."""
    in_order = reports.filter(IN_TIME).sort("date", "team", "reported_at", maintain_order=True)
    return in_order.unique(["date", "team"], keep="last", maintain_order=True)


def printable(text: pl.Expr) -> pl.Expr:
    """Cut outside text to a line, without the control characters that Postgres or a terminal would mind."""
    return text.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars().str.head(_LONGEST_TEXT)
