"""Gives the player ratings of any day, as a pure function of the games before it."""

import datetime as dt
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Self

import polars as pl
from threadpoolctl import threadpool_limits

from hoopcast.game.game import Player
from hoopcast.rating.cache import CacheTable, RatingCache
from hoopcast.rating.players.injuries import EFFECT, injury_effects, reports_between
from hoopcast.rating.players.player_ratings import PlayerRatings
from hoopcast.rating.players.settings import SETTINGS
from hoopcast.rating.players.slates import Slate, slates
from hoopcast.rating.players.storage import from_arrays, shipped_players, to_arrays
from hoopcast.rating.rated_games import counted
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.lineups import APPEARANCES, Lineups
from hoopcast.tables.on_court import FIVE

StoredLineups = Callable[[dt.date, dt.date], Lineups]  # of the games after one day, up to another

# As months and days. They cut an NBA season into four like shares of the work, and each takes about 3 MB.
_CHECKPOINTS = (1, 31), (3, 31), (8, 15), (11, 30)
_STILL_SETTLING = dt.timedelta(days=2)
_ONE_DAY = dt.timedelta(days=1)
_RATED = pl.Schema({"margin": pl.Float64(), "last_game": pl.Date(), "injuries": EFFECT})
_Rated = tuple[int, float, dt.date, dict[str, Any] | None]


@dataclass(frozen=True)
class PlayerRater:
    """A rater works from the plays of `known` and any `stored` line-ups, which it reads on demand."""

    known: GameTables
    stored: StoredLineups = lambda after, until: Lineups()
    starters: bool = True  # whether a game's own starters count as known before it
    recent: PlayerRatings | None = None  # a later start than the shipped ratings, once `caught_up`
    checked: frozenset[dt.date] = frozenset()  # days that are known to lack no game
    cache: CacheTable | None = None  # of the history that `stored` reads
    stored_until: dt.date = dt.date.max

    def on(self, day: dt.date) -> PlayerRatings | None:
        """Return the ratings on the morning of `day`, unless no team's recent plays are known."""
        ((start, _),) = self._starts([day])
        ratings = self._advanced(start, day).predict_to(day)
        return ratings if ratings.lists_anyone else None

    def before(self, day: dt.date) -> Self:
        """Return the same history without the games of `day` and later, or a later day's reports."""
        made_on = pl.col("reported_at").dt.convert_time_zone(self.known.league.calendar.time_zone).dt.date()
        known = replace(self.known, injuries=self.known.injuries.filter(made_on <= day))
        return replace(
            self,
            known=known.where(pl.col("date") < day),
            stored_until=min(self.stored_until, day - _ONE_DAY),
            recent=self.recent if self.recent and self.recent.day < day else None,
        )

    def rate(
        self, games: pl.DataFrame, team_margin: pl.Series, starters: Sequence[Player] = ()
    ) -> pl.DataFrame:
        """Give the `margin` to expect in each game, played or not, and the `last_game` rated.

        Both are null where `team_margin` is, and the margin where either team's recent plays are not known.
        `injuries` is what injury reports add, which the margin includes.
        """
        games = games.with_row_index("asked")
        asked = games.filter(team_margin.is_not_null())
        if not self.starters:  # A game's starters are found by its id.
            asked, starters = asked.with_columns(game_id=pl.lit(None, pl.String)), ()
        work_out = partial(self._rated, announced=starters)
        if starters or asked.is_empty():
            found = work_out(asked)
        else:
            found = self._cache("margins", self.known.injuries).answers(asked, _RATED, work_out)
        rated = games.join(found.with_columns(asked["asked"]), "asked", "left", maintain_order="left")
        margin = pl.col("margin") + SETTINGS[self.known.league].team_rating_weight * team_margin
        margin += pl.col("injuries").struct.field("margin_change").fill_null(0)
        return rated.select(margin.round(3), "last_game", "injuries")

    def caught_up(self, today: dt.date) -> Self:
        """Return a copy with its line-ups loaded, which is usable after the connection closes."""
        oldest, *later = shipped_players(self.known.league)
        shipped = next((each for each in later[::-1] if each.day < today), oldest)
        loaded = replace(self, stored=self.stored(shipped.day, dt.date.max).between, cache=None)
        return replace(loaded, recent=loaded._advanced(shipped, today - _STILL_SETTLING))

    def rebuilt(self) -> PlayerRatings:
        """Return the ratings after the last game with stints, from scratch. These are what the package ships.

        Were they dated later, plays that a user adds for the days between would be passed over.
        """
        blank, lineups = PlayerRatings.blank(self.known.league), self._lineups(dt.date.min, dt.date.max)
        last = max(counted(lineups.games.filter(lineups.rebuilt), blank.league)["date"], default=blank.day)
        loaded = PlayerRater(GameTables(self.known.games, league=blank.league), lineups.between)
        return loaded._advanced(blank, last + _ONE_DAY)

    def _cache(self, kind: str, *more: pl.DataFrame) -> RatingCache:
        """Open the cache of what rests on the results, the line-ups and `more` tables."""
        if self.cache is None or self.cache.lineups is None:
            return RatingCache(None, kind, self.known.games)
        given = self.known.plays, self.known.players, *more
        stored = self.cache.lineups.filter(pl.col("date") <= self.stored_until)
        return RatingCache(self.cache, kind, self.known.games, given, stored)

    @cached_property
    def _checkpoints(self) -> RatingCache:
        return self._cache("player ratings")

    def _starts(self, days: Sequence[dt.date]) -> Iterator[tuple[PlayerRatings, list[dt.date]]]:
        """Group `days`, which are in order, under the latest ratings at hand that know nothing of them."""
        at_hand = PlayerRatings.blank(self.known.league), self.recent, *shipped_players(self.known.league)
        in_memory = {each.day: each for each in at_hand if each}

        def latest(among: Iterable[dt.date], day: dt.date) -> dt.date:
            return max((each for each in among if each < day), default=dt.date.min)

        years = self.known.games["date"].dt.year().drop_nulls().unique()
        held = self._checkpoints.checkpoint_days({day for year in years for day in _checkpoints_from(year)})
        for start, its_days in groupby(days, partial(latest, [*in_memory, *held])):
            # Another process may have replaced a checkpoint since it was listed.
            saved = None if start in in_memory else self._checkpoints.checkpoint(start)
            ratings = from_arrays(saved) if saved else in_memory.get(start)
            yield ratings or in_memory[latest(in_memory, start)], list(its_days)

    def _advanced(self, latest: PlayerRatings, day: dt.date) -> PlayerRatings:
        """Take in every game after `latest` and before `day`."""
        played = self._played(latest, day, self._lineups(latest.day, day))
        with _one_thread():
            for slate in played.values():
                self._keep(latest, slate.day, played)
                latest = latest.predict_to(slate.day).with_teams(slate.codes).after(slate)
        self._keep(latest, day, played)
        return latest

    def _keep(self, latest: PlayerRatings, next_day: dt.date, played: Container[dt.date]) -> None:
        """Keep ratings that lack no game before `next_day`, if a checkpoint falls between."""
        due = [day for day in _checkpoints_from(latest.day.year) if latest.day <= day < next_day]
        if due and latest.day in played:  # The start of a walk is at hand already.
            self._checkpoints.keep_checkpoints({due[0]: to_arrays(latest)})

    def _rated(self, games: pl.DataFrame, announced: Sequence[Player]) -> pl.DataFrame:
        """Rate each of `games` on its morning. Their column `asked` numbers them."""
        found: list[_Rated] = []
        for start, days in self._starts(games["date"].unique().sort().to_list()) if games.height else ():
            with _one_thread():
                found += self._margins(games.filter(pl.col("date").is_in(days)), start, announced)
        rated = pl.DataFrame(found, {"asked": pl.get_index_type()} | _RATED, orient="row").fill_nan(None)
        return games.join(rated, "asked", "left", maintain_order="left").select(_RATED.names())

    def _margins(
        self, games: pl.DataFrame, latest: PlayerRatings, announced: Sequence[Player]
    ) -> Iterator[_Rated]:
        last_day = max(games["date"])
        lineups = self._lineups(latest.day, last_day)
        if latest.is_blank and lineups.stints.is_empty():
            return
        played = self._played(latest, last_day, lineups)
        if latest.is_blank:  # nothing can be said until some stints have been seen
            games = games.filter(pl.col("date") > min(played, default=last_day))
        appearances = pl.concat([lineups.appearances, _announced_starters(announced)])
        starters = Lineups(appearances=appearances.filter("starter"))
        teams = played[max(played)].codes if played else latest.teams
        asked, rows = slates(games, starters, latest.league, teams), games["asked"].to_numpy()
        reports = reports_between(self.known.injuries, min(asked, default=last_day), last_day)
        for day in sorted(asked | played):
            if day in played or day == last_day:
                self._keep(latest, day, played)
            morning = latest.predict_to(day)
            if day in asked:
                ready = morning.with_teams(asked[day].codes)
                margins, effects = ready.margins(asked[day]), injury_effects(ready, asked[day], reports)
                for row, margin, effect in zip(rows[asked[day].games.game], margins, effects, strict=True):
                    yield int(row), margin, latest.day, effect
            if day in played:
                latest = morning.with_teams(played[day].codes).after(played[day])

    def _lineups(self, after: dt.date, until: dt.date) -> Lineups:
        """Load line-ups. Where a game is both stored and given, a rebuilt stored copy wins."""
        stored = self.stored(after, min(until, self.stored_until))
        given = Lineups.from_tables(
            self.known.where(pl.col("date").is_between(after, until, "right") & ~stored.rebuilt)
        )
        return Lineups.joined(
            [stored.where(~pl.col("game_id").is_in(given.games["game_id"].implode())), given]
        )

    def _played(self, start: PlayerRatings, before: dt.date, lineups: Lineups) -> dict[dt.date, Slate]:
        """Return the results between two days, once each. From nothing, start at the first stints."""
        rebuilt = lineups.where(lineups.rebuilt)
        between = pl.col("date").is_between(start.day, before, "none")
        games = pl.concat(counted(each.games.filter(between), start.league) for each in (rebuilt, self.known))
        teams = pl.col("home_team", "away_team")
        match_up = pl.struct("date", first=pl.min_horizontal(teams), last=pl.max_horizontal(teams))
        games = games.filter(match_up.is_first_distinct())
        if start.is_blank:
            games = games.filter(pl.col("date") >= min(rebuilt.games["date"], default=before))
        return slates(games, rebuilt, start.league, start.teams)


def _checkpoints_from(year: int) -> list[dt.date]:
    return [dt.date(each, *day) for each in (year, min(year + 1, dt.MAXYEAR)) for day in _CHECKPOINTS]


def _announced_starters(players: Sequence[Player]) -> pl.DataFrame:
    """Return appearances with no `game_id`, for each side that lists exactly five starters."""
    rows = [{"side": p.side, "player": p.id, "name": p.name, "starter": True} for p in players if p.starter]
    listed = pl.DataFrame(rows, APPEARANCES).unique(["side", "player"]).sort("side", "player")
    return listed.filter(pl.len().over("side") == FIVE)


def _one_thread() -> threadpool_limits:
    """Limit BLAS, since the matrices are small and on a busy machine its threads would mostly wait."""
    return threadpool_limits(1, "blas")
