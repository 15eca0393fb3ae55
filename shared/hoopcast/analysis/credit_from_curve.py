"""Ranks one game's players by win probability added, from the game's curve."""

from collections.abc import Sequence

import polars as pl

from hoopcast.game.game import Player
from hoopcast.game.league import League
from hoopcast.game.plays import Kind, Play
from hoopcast.messages.credit import GameCredit, PlayerCredit
from hoopcast.messages.curve import Point
from hoopcast.tables.credit import PARTS, TOTALS, credit_by_game

DECIMALS = 4

_OF_A_POINT = {
    "period": pl.Int8,
    "clock": pl.Float64,
    "play_kind": pl.String,
    "side": pl.String,
    "home_score": pl.Int16,
    "away_score": pl.Int16,
    "p_change": pl.Float64,
}


def game_credit(
    curve: Sequence[Point],
    league: League,
    plays: Sequence[Play] = (),
    players: Sequence[Player] = (),
    *,
    clutch: bool = False,
) -> GameCredit:
    """Credit the plays of a curve. Only with the game's `plays` and `players` are second players known."""
    points = [point for point in curve if point.kind == "play"]
    names = {player.id: player.name for player in players}
    by_id = {(play.id, play.period, play.kind): play for play in plays}

    def named(point: Point) -> tuple[str | None, str | None]:
        if (play := by_id.get((point.play_id or "", point.period, point.play_kind or Kind.OTHER))) is None:
            return point.player, None
        return names.get(play.player or 0, point.player), names.get(play.second_player or 0)

    table = pl.DataFrame(
        [(*(getattr(point, name) for name in _OF_A_POINT), *named(point)) for point in points],
        _OF_A_POINT | {"player": pl.String, "second_player": pl.String},
        orient="row",
    )
    rows = (
        credit_by_game(table.rename({"play_kind": "kind"}).with_columns(game_id=0), league)
        .filter(pl.col("clutch") | (not clutch))
        .group_by("side", name="player")
        .agg(pl.col(PARTS).sum(), clutch_wpa=TOTALS["wpa"].filter("clutch").sum())
    )
    credited = [PlayerCredit(**row) for row in ranked(rows).iter_rows(named=True)]
    lead = curve[-1].home_score - curve[-1].away_score if curve else 0
    winners = (player for player in credited if lead and (player.side == "home") == (lead > 0))
    return GameCredit(credited, next(winners, None))


def ranked(players: pl.DataFrame) -> pl.DataFrame:
    """Add `wpa` and `rest` to a row of parts for each player, round them, and put the best first."""
    # The first rounding hides the order in which a sum was added up. Adding zero turns -0.0 into 0.0.
    rounded = players.with_columns(**TOTALS).with_columns(pl.col(pl.Float64).round(9).round(DECIMALS) + 0.0)
    return rounded.sort("wpa", "rest", "name", descending=[True, True, False])
