"""Computes team PIE: a team's share, in percent, of all that its games' box scores credit to both sides."""

import polars as pl

from hoopcast.rating.rated_games import counted, latest_before
from hoopcast.tables.game_tables import GameTables

_EVEN = 50.0
_CREDITS = {
    **dict.fromkeys(("pts", "fgm", "ftm", "dreb", "ast", "stl"), 1.0),
    **dict.fromkeys(("oreb", "blk"), 0.5),
    **dict.fromkeys(("fga", "fta", "pf", "tov"), -1.0),
}


def running_net_pie(games: pl.DataFrame, known: GameTables) -> pl.Series:
    """Give the home team's PIE minus the visitors', from the season's games before each of `games`."""
    if known.box_scores.is_empty():
        return pl.zeros(games.height, eager=True)
    own = pl.sum_horizontal(pl.col(count) * credit for count, credit in _CREDITS.items())
    credits = known.box_scores.select("game_id", "team", own=own)
    so_far = (
        counted(known.games, known.league)
        .filter(pl.col("season").is_in(games["season"].implode()))
        .join(credits.with_columns(both=pl.sum("own").over("game_id")), on="game_id")
        .sort("date")
        .select(
            "season",
            "team",
            "date",
            pie=(100 * pl.cum_sum("own") / pl.cum_sum("both").clip(1)).clip(0, 100).over("season", "team"),
        )
    )
    home, away = latest_before(games, so_far)
    return home["pie"].fill_null(_EVEN) - away["pie"].fill_null(_EVEN)
