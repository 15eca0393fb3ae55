"""Rebuilds who played in each game, with whom, and what each did. Player ratings learn from that alone."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from hoopcast.game.plays import PERSONAL_FOULS, Kind
from hoopcast.tables import on_court
from hoopcast.tables.game_tables import GAMES, SIDE, GameTables
from hoopcast.tables.stints import ON_THE_FLOOR, SCORED, SHOOTING, SHOT, SIDES, stints

_KIND = pl.col("kind")
_ATTEMPT = SHOT | SHOOTING["fta"]
_REBOUND, _TURNOVER = _KIND == Kind.REBOUND, _KIND == Kind.TURNOVER
_OWN_MISS = pl.col("side") == pl.when(_ATTEMPT).then("side").forward_fill()
_CREDITS = {
    "player": {
        **SHOOTING,
        "fga": SHOT,
        "oreb": _REBOUND & _OWN_MISS,
        "dreb": _REBOUND & ~_OWN_MISS,
        "tov": _TURNOVER,
        "pf": _KIND.is_in(PERSONAL_FOULS),
    },
    "second_player": {"ast": SHOT & SCORED, "blk": SHOT & ~SCORED, "stl": _TURNOVER},
}
PLAY_COLUMNS = ("period", "clock", "kind", "points", "side", "shot_value", *on_court.ROLES)
PLAYER_COUNTS = [count for credits in _CREDITS.values() for count in credits]

# A game's rows are together and in order. `start` and `finish` are seconds since tip-off.
STINTS = pl.Schema(
    {"game_id": pl.String(), "start": pl.Float64(), "finish": pl.Float64()}
    | dict.fromkeys(ON_THE_FLOOR, pl.Int32())
    | {f"{side}_{count}": pl.Int16() for side in SIDES for count in SHOOTING}
)

# Everyone who played in a game that has stints. Of any other game only the starters, with no `minutes`.
APPEARANCES = pl.Schema(
    {"game_id": pl.String(), "side": SIDE, "player": pl.Int32(), "name": pl.String()}
    | {"starter": pl.Boolean(), "minutes": pl.Float64()}
    | dict.fromkeys(PLAYER_COUNTS, pl.Int16())
)

_GAMES_AT_ONCE = 1500
_WHO = ["game", "side", "player"]


@dataclass(frozen=True)
class Lineups:
    """Holds games with their stints and appearances. Players go by the ids of their game's provider."""

    games: pl.DataFrame = field(default_factory=GAMES.to_frame)
    stints: pl.DataFrame = field(default_factory=STINTS.to_frame)
    appearances: pl.DataFrame = field(default_factory=APPEARANCES.to_frame)

    @classmethod
    def from_tables(cls, tables: GameTables) -> Self:
        """Rebuild line-ups from the plays of those games that name any player."""
        naming = [tables.players["game_id"]]
        if "player" in tables.plays:
            naming.append(tables.plays["game_id"].filter(tables.plays["player"].is_not_null()))
        games = tables.games.filter(pl.col("game_id").is_in(pl.concat(naming).unique().implode()))
        batches = replace(tables, games=games).in_batches(_GAMES_AT_ONCE)
        return cls.joined(cls(batch.games, *_rebuilt(batch)) for batch in batches)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        tables = zip(*(vars(part).values() for part in (cls(), *parts)), strict=True)
        return cls(*(pl.concat(table) for table in tables))

    @property
    def rebuilt(self) -> pl.Expr:
        """Give the condition that a row's `game_id` has stints."""
        return pl.col("game_id").is_in(self.stints["game_id"].unique().implode())

    def between(self, after: dt.date, until: dt.date) -> Self:
        """Keep the games later than one day, up to and including another."""
        return self.where(pl.col("date").is_between(after, until, closed="right"))

    def where(self, condition: pl.Expr) -> Self:
        games = self.games.filter(condition)
        kept = pl.col("game_id").is_in(games["game_id"].implode())
        return type(self)(games, self.stints.filter(kept), self.appearances.filter(kept))


def _rebuilt(tables: GameTables) -> tuple[pl.DataFrame, pl.DataFrame]:
    ids = tables.games.select("game_id", game=pl.int_range(pl.len(), dtype=pl.Int32))
    plays = on_court.timed(tables.plays.select("game_id", *PLAY_COLUMNS), ids["game_id"], tables.league.clock)
    rosters = tables.players.join(ids, on="game_id")
    its_stints = stints(plays, tables.league.clock)
    appearances = (
        _minutes(its_stints)
        .join(_counts(plays), on=["game", "player"], how="left")
        .with_columns(pl.col(PLAYER_COUNTS).fill_null(0))
        .join(_starters(plays, rosters).with_columns(starter=True), on=_WHO, how="full", coalesce=True)
        .join(rosters.select("game", "player", "name").unique(["game", "player"]), ["game", "player"], "left")
        .with_columns(pl.col("starter").fill_null(False))
        .sort(_WHO)
    )
    return _under_ids(its_stints, ids, STINTS), _under_ids(appearances, ids, APPEARANCES)


def _under_ids(rows: pl.DataFrame, ids: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return rows.join(ids, on="game", maintain_order="left").select(schema.names()).cast(schema)


def _starters(plays: pl.DataFrame, rosters: pl.DataFrame) -> pl.DataFrame:
    """Take the five that a box score lists, or else those that the first plays show."""
    listed = rosters.filter("starter").select(_WHO).unique()
    listed = listed.filter(pl.len().over("game", "side") == on_court.FIVE)
    return pl.concat([listed, on_court.starters(plays).join(listed, on=["game", "side"], how="anti")])


def _minutes(its_stints: pl.DataFrame) -> pl.DataFrame:
    minutes = (pl.col("finish") - pl.col("start")) / 60
    stays = pl.concat(
        its_stints.select("game", side=pl.lit(place.split("_")[0], SIDE), player=place, minutes=minutes)
        for place in ON_THE_FLOOR
    )
    return stays.group_by(_WHO).agg(pl.sum("minutes").round(3))


def _counts(plays: pl.DataFrame) -> pl.DataFrame:
    own, second = (
        plays.select("game", player=role, **credits).drop_nulls("player").group_by("game", "player").sum()
        for role, credits in _CREDITS.items()
    )
    return own.join(second, on=["game", "player"], how="full", coalesce=True)
