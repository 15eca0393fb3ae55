"""What the NBA's game ids tell: `0021600001` is a regular-season game of 2016-17."""

import polars as pl

from hoopcast.game.seasons import season_starting
from hoopcast.sources.notes import Notes

_STAGES = {
    "1": "preseason",
    "2": "regular",
    "3": "all_star",
    "4": "playoffs",
    "5": "play_in",
    "6": "cup_final",
}
_SEASONS = {f"{year % 100:02}": season_starting(year) for year in range(1946, 2046)}
_FIRST_SEEDING_GAME_OF_2020 = "0021901231"
_NEARLY_WHOLE = 0.95


def described(games: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """`games` with provider, season and stage, and with the neutral courts that an id gives away."""
    game_id = pl.col("game_id")
    stage = game_id.str.slice(2, 1).replace_strict(_STAGES, default=None, return_dtype=pl.String)
    season = game_id.str.slice(3, 2).replace_strict(_SEASONS, default=None, return_dtype=pl.String)
    in_the_bubble = (season == "2019-20") & (game_id >= _FIRST_SEEDING_GAME_OF_2020) & (stage != "all_star")
    games = games.with_columns(
        provider=pl.lit("nba"),
        season=season,
        stage=stage,
        neutral=in_the_bubble
        | stage.is_in(["all_star", "cup_final"])
        | ("neutral" in games and pl.col("neutral")),
    )
    return notes.set_aside(games, stage.is_null() | ~game_id.str.starts_with("00"), "ids of no NBA game")


def note_missing(game_ids: pl.Series, notes: Notes) -> None:
    """Regular-season games are numbered from 1, so a gap in a nearly whole season is a missing game."""
    regular = game_ids.filter(game_ids.str.starts_with("002")).cast(pl.Int64)
    for season in (regular // 100_000).unique().sort():
        present = regular.filter(regular // 100_000 == season)
        expected = pl.int_range(season * 100_000 + 1, present.sort()[-1] + 1, eager=True)
        if len(present) >= _NEARLY_WHOLE * len(expected):
            missing = expected.filter(~expected.is_in(present.implode()))
            notes.add("games missing from the season, or never played", missing.cast(pl.String).str.zfill(10))
