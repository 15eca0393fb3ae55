"""Reads forecasts to score beside ours: FiveThirtyEight's of games, and bookmakers' of series."""

from pathlib import Path

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.sources.containers.csv_parquet import known_columns, scan
from hoopcast.sources.containers.unpacking import unpack
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import with_todays_codes

_TEAMS = {"team1": parsers.team, "team2": parsers.team}
_FIVETHIRTYEIGHT = parsers.Layout({"date": parsers.date, "prob1": parsers.number} | _TEAMS)
_SERIES_PRICES = parsers.Layout(
    {"year": parsers.whole_number, "odds1": parsers.number, "odds2": parsers.number} | _TEAMS
)


def game_chances(path: Path, league: League) -> pl.DataFrame:
    """Read FiveThirtyEight's file as a `date`, `home_team`, `away_team` and the first one's `chance`."""
    rows = _read(path, _FIVETHIRTYEIGHT, "FiveThirtyEight's forecasts", league)
    if not rows["prob1"].is_between(0, 1).all():
        raise HoopcastError(f"cannot read {path}: write prob1 as a number from 0 to 1")
    return _both_ways(rows.select("date", "team1", "team2", chance="prob1"), league)


def series_chances(path: Path, league: League) -> pl.DataFrame:
    """Read American odds, less the bookmaker's margin, as `game_chances` with a `season` for the date."""
    rows = _read(path, _SERIES_PRICES, "series prices", league)
    one, other = (_implied(pl.col(odds)) for odds in ("odds1", "odds2"))
    if rows.select(pl.min_horizontal(pl.col("odds1", "odds2").abs()).lt(100).any()).item():
        raise HoopcastError(f"cannot read {path}: write the odds the American way, like -170 and +145")
    season = pl.Series([league.calendar.season_ending(year) for year in rows["year"]], dtype=pl.String)
    return _both_ways(
        rows.select(season.alias("season"), "team1", "team2", chance=one / (one + other)), league
    )


def chances_for(asked: pl.DataFrame, benchmark: pl.DataFrame) -> pl.Series:
    """Give the benchmark's chance for the `home_team` of each row, or null."""
    keys = benchmark.drop("chance").columns
    chances = asked.select(keys).join(benchmark, on=keys, how="left", maintain_order="left")["chance"]
    if not chances.count():
        raise HoopcastError("the benchmark has no forecast of those seasons: choose others, or leave it out")
    return chances


def _read(path: Path, layout: parsers.Layout, what: str, league: League) -> pl.DataFrame:
    names = set(layout.required)
    try:
        tables = [
            layout.parse(known_columns(scan(content, names), names), ImportWarnings(), league)
            for _, content in unpack(path)
        ]
        if not tables:
            raise HoopcastError("it is empty")
    except HoopcastError as error:
        raise HoopcastError(f"cannot read {path} as {what}: {error}") from None
    return pl.concat(tables).drop_nulls()


def _implied(odds: pl.Expr) -> pl.Expr:
    return pl.when(odds < 0).then(-odds).otherwise(100) / (odds.abs() + 100)


def _both_ways(rows: pl.DataFrame, league: League) -> pl.DataFrame:
    """List each forecast for both teams, since the history may have either at home."""
    rows = with_todays_codes(rows, league, rows.columns[0], *_TEAMS)
    turned = rows.with_columns(team1="team2", team2="team1", chance=1 - pl.col("chance"))
    both = pl.concat([rows, turned]).rename({"team1": "home_team", "team2": "away_team"})
    return both.unique(pl.selectors.exclude("chance"), keep="first")
