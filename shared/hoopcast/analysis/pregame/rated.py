"""Games and series with what was known of them on the day."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import GAMES, Archive
from hoopcast.pregame.playoffs.strength import with_gaps
from hoopcast.priors import lines_for, priors_for
from hoopcast.ratings.players.history import PlayerHistory
from hoopcast.ratings.results import counted

_NAMES = {"players": "player ratings", "rating": "team ratings", "pace": "pace and efficiency"}
_DAYS_TO_GO_STALE = 14
_ONE_DAY = dt.timedelta(days=1)


@dataclass(frozen=True)
class Basis:
    """What a forecast rests on."""

    source: str
    last_game: dt.date
    age_days: int

    @classmethod
    def of(cls, source: str, last_game: dt.date | None, day: dt.date) -> Self:
        if last_game is None:
            raise HoopcastError(
                f"too few games before {day} are known: add some with `hoopcast history import PATH`"
            )
        return cls(source, last_game, (day - last_game).days)

    def __str__(self) -> str:
        days = f"{self.age_days:,} day{'s' * (self.age_days != 1)}"
        text = f"From {_NAMES[self.source]}, with games up to {self.last_game}, {days} before."
        advice = " Add any later ones with `hoopcast history pull SEASONS`."
        return text + advice * (self.age_days > _DAYS_TO_GO_STALE)


def played_with_lines(known: Archive) -> pl.DataFrame:
    """The `counted` games, each with any `line_total`."""
    games = counted(known.games)
    return games.with_columns(lines_for(games, known.lines)["line_total"])


def rated(games: pl.DataFrame, players: PlayerHistory) -> pl.DataFrame:
    """The priors of `games` from earlier days alone: with no line, and before their starters are known."""
    return priors_for(games, players.known, "rating", replace(players, starters=False))


def rated_series(series: pl.DataFrame, players: PlayerHistory) -> pl.DataFrame:
    """A table of series `with_gaps`, and with the `source` and `last_game` of each rating."""
    games = series.select("season", "date", "home_team", "away_team", neutral=True, stage=pl.lit("playoffs"))
    games = pl.concat([GAMES.to_frame(), games.cast({"stage": GAMES["stage"]})], how="diagonal")
    priors = rated(games.with_columns(game_id=pl.format("series {}", pl.row_index())), players)
    series = series.with_columns(priors["source"], last_game=priors["as_of"].dt.date())
    return with_gaps(series, priors["expected_margin"], players.known.games)


def rated_rested(series: pl.DataFrame, day: dt.date, players: PlayerHistory) -> pl.DataFrame:
    """`rated_series` for the morning of `day`, when some teams may have played the night before.

    That would count as tiredness in every game to come, so they are rated a day later, on the same games.
    """
    eve, known, stored = day - _ONE_DAY, players.known, players.stored
    if eve not in known.games["date"]:
        return rated_series(series, players)
    earlier = PlayerHistory(
        known.where(pl.col("date") < day), lambda after, until: stored(after, min(until, eve))
    )
    return rated_series(series.with_columns(date=day + _ONE_DAY), earlier)
