"""Closing lines, as in Kaggle's "NBA betting data". Its other columns tell what happened after tip-off."""

import polars as pl

from hoopcast.game.archive import LINES, Archive
from hoopcast.game.teams import CODES
from hoopcast.sources import cells
from hoopcast.sources.assemble import conform
from hoopcast.sources.notes import Notes

LAYOUT = cells.Layout(
    required={
        "date": cells.date,
        "home": cells.team,
        "away": cells.team,
        "whos_favored": cells.home_or_away_side,
        "spread": cells.number,
    },
    optional={"total": cells.number},
)


def translate(rows: pl.DataFrame, notes: Notes) -> Archive:
    sign = pl.col("whos_favored").replace_strict({"home": 1, "away": -1}, default=None)
    lines = rows.select(
        "date",
        game_id=pl.format("{} {} at {}", "date", "away", "home"),
        home_team="home",
        away_team="away",
        line_margin=pl.when(spread=0).then(0).otherwise(sign * pl.col("spread").abs()),
        line_total="total",
    )
    game = pl.col("game_id")
    lines = notes.set_aside(lines, game.is_null() | ~game.is_first_distinct(), "repeated or unnamed games")
    known = pl.all_horizontal(pl.col("home_team", "away_team").is_in(CODES))
    lines = notes.set_aside(lines, ~known, "lines of a team that is not known: use its code")
    notes.add("lines with no spread", lines.filter(pl.col("line_margin").is_null())["game_id"])
    return Archive(lines=conform(lines, LINES).sort("date", "home_team"))
