"""Cuts games and their line-ups into days, and lays them out as arrays."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Columns, Floats, Ints
from hoopcast.game.league import League
from hoopcast.rating.players.settings import SETTINGS
from hoopcast.rating.rated_games import rows_by_day
from hoopcast.tables.lineups import PLAYER_COUNTS, Lineups
from hoopcast.tables.stints import ON_THE_FLOOR, SIDES

PLAYOFF_STAGES = ("play_in", "playoffs")


@dataclass(frozen=True)
class Games(Columns):
    teams: Ints  # home and away, as places in the slate's `codes`
    neutral: Bools
    playoffs: Bools
    rebuilt: Bools


@dataclass(frozen=True)
class Appearances(Columns):
    away: Ints  # 1 for a visitor
    provider: np.ndarray
    player: Ints
    name: np.ndarray
    starter: Bools
    minutes: Floats
    counts: Floats  # a column for each of PLAYER_COUNTS


@dataclass(frozen=True)
class Stints(Columns):
    on_the_floor: Ints  # ten rows of the day's appearances, the home side's first
    length: Floats  # in games of regulation length
    lead: Floats  # of the home side, at the start
    margin: Floats  # less the luck of the shooting


@dataclass(frozen=True)
class Slate:
    """A slate is one day. `games.game` is a row of the table given, and any other `game` a row of `games`."""

    day: dt.date
    codes: tuple[str, ...]  # of every team so far
    games: Games
    appearances: Appearances
    stints: Stints

    @property
    def sides(self) -> Ints:
        """Give each appearance's place in the flattened `games.teams`."""
        return 2 * self.appearances.game + self.appearances.away


def slates(
    games: pl.DataFrame, lineups: Lineups, league: League, teams: Sequence[str]
) -> dict[dt.date, Slate]:
    """Cut `games`, which are dated, into days in order. A new team takes the next place after `teams`."""
    games = games.with_row_index("row").sort("date", "home_team", "row")
    games = games.with_columns(game=pl.int_range(pl.len()).over("date"))
    about = games.select("game_id", "date", "game", "provider")
    appearances = about.join(lineups.appearances, on="game_id", nulls_equal=True, maintain_order="left_right")
    stints = about.join(lineups.stints, on="game_id", maintain_order="left_right")
    days = games["date"].unique(maintain_order=True)
    codes = tuple(dict.fromkeys([*teams, *games.select("home_team", "away_team").to_numpy().ravel()]))
    all_games, all_appearances = _games(games, stints, codes), _appearances(appearances)
    teams_so_far = np.maximum.accumulate((all_games.teams.max(axis=1).astype(int) + 1).clip(len(teams)))
    all_stints = _stints(stints, appearances, league)
    rows = (rows_by_day(table, days) for table in (games, appearances, stints))
    return {
        day: Slate(
            day,
            codes[: teams_so_far[its_games][-1]],
            all_games[its_games],
            all_appearances[its_appearances],
            all_stints[its_stints],
        )
        for day, its_games, its_appearances, its_stints in zip(days, *rows, strict=True)
    }


def _games(games: pl.DataFrame, stints: pl.DataFrame, codes: Sequence[str]) -> Games:
    return Games(
        game=games["row"].to_numpy(),
        teams=games.select(pl.col("home_team", "away_team").cast(pl.Enum(codes)).to_physical()).to_numpy(),
        neutral=games["neutral"].fill_null(False).to_numpy(),
        playoffs=games["stage"].is_in(PLAYOFF_STAGES).fill_null(False).to_numpy(),
        rebuilt=games["game_id"].is_in(stints["game_id"].unique().implode()).fill_null(False).to_numpy(),
    )


def _appearances(rows: pl.DataFrame) -> Appearances:
    return Appearances(
        game=rows["game"].to_numpy(),
        away=rows["side"].to_physical().to_numpy(),
        provider=rows["provider"].fill_null("").to_numpy(),
        player=rows["player"].to_numpy(),
        name=rows["name"].fill_null("").to_numpy(),
        starter=rows["starter"].to_numpy(),
        minutes=rows["minutes"].to_numpy(),
        counts=rows.select(PLAYER_COUNTS).to_numpy(),
    )


def _stints(rows: pl.DataFrame, appearances: pl.DataFrame, league: League) -> Stints:
    def gap(count: str) -> pl.Expr:
        return pl.col(f"home_{count}") - pl.col(f"away_{count}")

    luck = sum(
        points * share * (gap(f"{shot}m") - rate * gap(f"{shot}a"))
        for shot, (points, rate, share) in SETTINGS[league].luck.items()
    )
    measures = rows.select(
        "game",
        length=(pl.col("finish") - pl.col("start")) / league.clock.regulation,
        lead=gap("pts").cum_sum().over("game_id") - gap("pts"),
        margin=gap("pts") - luck,
    )
    places = appearances.select("date", "game", "side", "player", row=pl.int_range(pl.len()).over("date"))
    on_the_floor = [
        rows.select("date", "game", player=place).join(
            places.filter(side=side), on=["date", "game", "player"], how="left", maintain_order="left"
        )["row"]
        for side in SIDES
        for place in ON_THE_FLOOR
        if place.startswith(side)
    ]
    columns = {column.name: column.to_numpy() for column in measures}
    return Stints(on_the_floor=np.column_stack(on_the_floor), **columns)
