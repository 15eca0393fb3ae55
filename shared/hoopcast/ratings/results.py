"""Which games say something about the teams."""

import polars as pl

from hoopcast.game.teams import CODES

BETWEEN_LEAGUE_TEAMS = pl.col("home_team").is_in(CODES) & pl.col("away_team").is_in(CODES)


def counted(games: pl.DataFrame) -> pl.DataFrame:
    """The finished, dated games that both teams tried to win, in date order."""
    return games.filter(
        BETWEEN_LEAGUE_TEAMS,
        pl.col("date").is_not_null(),
        pl.col("home_score") != pl.col("away_score"),
        ~pl.col("stage").is_in(["preseason", "all_star"]).fill_null(False),
    ).sort("date", "home_team")
