"""Reads the closing lines of Kaggle's "NBA betting data", whose other columns are from after tip-off."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import named_lines, require_league_by_teams, tables_from_lines
from hoopcast.tables.game_tables import GameTables

LAYOUT = parsers.Layout(
    required={
        "date": parsers.date,
        "home": parsers.team,
        "away": parsers.team,
        "whos_favored": parsers.home_or_away_side,
        "spread": parsers.number,
    },
    optional={"total": parsers.number},
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    require_league_by_teams(pl.concat([rows["home"], rows["away"]]), league)
    sign = pl.col("whos_favored").replace_strict({"home": 1, "away": -1}, default=None)
    lines = rows.select(
        "date",
        home_team="home",
        away_team="away",
        line_margin=pl.when(spread=0).then(0).otherwise(sign * pl.col("spread").abs()),
        line_total="total",
    )
    return tables_from_lines(named_lines(lines, league), notes, league)
