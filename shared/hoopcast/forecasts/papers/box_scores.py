"""Reads box scores as the published methods do."""

import polars as pl

from hoopcast.rating.rated_games import team_games
from hoopcast.tables.game_tables import GameTables

REBOUNDS = pl.col("oreb") + pl.col("dreb")

# In percent, and 0 for a team that took no such shot.
SHOOTING = {
    name: (100.0 * pl.col(made) / pl.col(tried)).fill_nan(0)
    for name, made, tried in [("fg_pct", "fgm", "fga"), ("fg3_pct", "fg3m", "fg3a"), ("ft_pct", "ftm", "fta")]
}


def with_box_scores(known: GameTables) -> pl.DataFrame:
    """Return the `team_games` that have a box score, each with the team's own."""
    whole = known.box_scores.drop("minutes").drop_nulls(pl.selectors.exclude("pf"))
    return team_games(known.games, known.league).join(whole, on=["game_id", "team"], maintain_order="left")
