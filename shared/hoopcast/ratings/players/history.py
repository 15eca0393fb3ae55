"""The player ratings of any day, as a pure function of the games before it."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np
import polars as pl

from hoopcast.game.archive import Archive
from hoopcast.game.lineups import Lineups
from hoopcast.ratings.players.ratings import PlayerRatings
from hoopcast.ratings.players.saved import shipped_players
from hoopcast.ratings.players.slates import slates
from hoopcast.ratings.results import BETWEEN_LEAGUE_TEAMS, counted

StoredLineups = Callable[[dt.date, dt.date], Lineups]  # of the games after one day, up to another

# The team rating has seen the games that have no stints. The players' margins leave room for it.
_TEAM_RATING_WEIGHT = 0.12

_BEFORE_ANY_GAME = dt.date(1946, 1, 1)
_STILL_SETTLING = dt.timedelta(days=2)


@dataclass(frozen=True)
class PlayerHistory:
    """The plays of `known`, and any `stored` line-ups, which are read only when a rating is asked for."""

    known: Archive
    stored: StoredLineups = lambda after, until: Lineups()
    starters: bool = True  # whether a game's own starters count as known before it
    checkpoints: tuple[PlayerRatings, ...] = ()  # as well as the shipped one; each serves only later days

    def on(self, day: dt.date) -> PlayerRatings | None:
        """The ratings on the morning of `day`, unless no team's recent plays are known."""
        ratings = self.before(day).faded_to(day)
        return ratings if ratings.well_known.any() else None

    def before(self, day: dt.date) -> PlayerRatings:
        """The ratings as the last game before `day` left them."""
        start = self._checkpoint(day)
        return next(self._walk(start, self.lineups(start.day, day), [day]))

    def rebuilt(self) -> PlayerRatings:
        """After every game, with no help from the shipped ratings: what the package ships next."""
        everything = self.lineups(_BEFORE_ANY_GAME, dt.date.max)
        return next(self._walk(PlayerRatings(_BEFORE_ANY_GAME), everything, [dt.date.max]))

    def rate(self, games: pl.DataFrame, team_margin: pl.Series) -> pl.DataFrame:
        """For each of `games`, played or not, the `margin` to expect and the date of the `last_game` rated.

        The margin is null where `team_margin` is, and where either team's recent plays are not known.
        """
        margin, last_game = np.full(games.height, np.nan), np.full(games.height, np.nan)
        asked = games.with_row_index("asked").filter(BETWEEN_LEAGUE_TEAMS, team_margin.is_not_null())
        for _, served in groupby(asked["date"].unique().sort(), lambda day: self._checkpoint(day).day):
            days = list(served)
            start = self._checkpoint(days[0])
            lineups = self.lineups(start.day, days[-1])
            if not (start.coverage.any() or lineups.stints.height):
                continue
            part = asked.filter(pl.col("date").is_in(days))
            starters = lineups.appearances.filter(pl.col("starter") & self.starters)
            todays = slates(part, Lineups(appearances=starters))
            for slate, latest in zip(todays, self._walk(start, lineups, days), strict=True):
                rows = part["asked"].to_numpy()[slate.games.game]
                margin[rows] = latest.faded_to(slate.day).margins(slate)
                last_game[rows] = (latest.day - dt.date(1970, 1, 1)).days
        rated = pl.DataFrame({"margin": margin, "last_game": last_game}, nan_to_null=True)
        return rated.select(
            (pl.col("margin") + _TEAM_RATING_WEIGHT * team_margin).round(3),
            pl.col("last_game").cast(pl.Int32).cast(pl.Date),
        )

    def caught_up(self, today: dt.date) -> Self:
        """One that rates today's games at once, and has no more need of wherever line-ups are stored."""
        lineups = self.stored(shipped_players().day, dt.date.max)
        loaded = replace(self, stored=lineups.between)
        return replace(loaded, checkpoints=(loaded.before(today - _STILL_SETTLING),))

    def lineups(self, after: dt.date, until: dt.date) -> Lineups:
        """Of a game that is both stored and given with its plays, the stored copy, if it was rebuilt."""
        stored = self.stored(after, until)
        given = self.known.where(pl.col("date").is_between(after, until, closed="right") & ~stored.rebuilt)
        fresh = Lineups.of(given)
        return Lineups.joined(
            [stored.where(~pl.col("game_id").is_in(fresh.games["game_id"].implode())), fresh]
        )

    def _checkpoint(self, day: dt.date) -> PlayerRatings:
        earlier = [each for each in (shipped_players(), *self.checkpoints) if each.day < day]
        return max(earlier, key=lambda each: each.day) if earlier else PlayerRatings(_BEFORE_ANY_GAME)

    def _walk(
        self, latest: PlayerRatings, lineups: Lineups, days: Sequence[dt.date]
    ) -> Iterator[PlayerRatings]:
        """The latest ratings before each of `days`, which are in order."""
        rebuilt = lineups.where(lineups.rebuilt)
        teams = pl.min_horizontal("home_team", "away_team"), pl.max_horizontal("home_team", "away_team")
        games = pl.concat([counted(rebuilt.games), counted(self.known.games)])
        games = games.filter(pl.struct("date", first=teams[0], second=teams[1]).is_first_distinct())
        if not latest.coverage.any():
            games = games.filter(pl.col("date") >= rebuilt.games["date"].min())
        played = slates(games.filter(pl.col("date").is_between(latest.day, days[-1], closed="none")), rebuilt)
        slate = next(played, None)
        for day in days:
            while slate and slate.day < day:
                latest, slate = latest.faded_to(slate.day).after(slate), next(played, None)
            yield latest
