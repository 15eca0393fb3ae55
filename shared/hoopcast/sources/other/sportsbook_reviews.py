"""Reads the season files of sportsbookreviewsonline.com, which have a row for each team in each game.

`Close` holds the spread on the favourite's row, and the total on the other.
"""

import re
from contextlib import suppress
from datetime import date

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, League
from hoopcast.game.prior import LARGEST_MARGIN
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError, name_of
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import named_lines, tables_from_lines
from hoopcast.tables.game_tables import GameTables

_LOWEST_TOTAL = 120
_CLEAR_FAVOURITE = 3  # points
# The site writes `GoldenState`, `LALakers` and `NewJersey`.
_CITIES = {
    team.city.replace(" ", "").upper(): team.code for team in NBA.teams if team.city != "Los Angeles"
} | {
    "LACLIPPERS": "LAC",
    "LALAKERS": "LAL",
    "NEWJERSEY": "NJN",
    "SEATTLE": "SEA",
}


def _price(column: pl.Series) -> pl.Series:
    """Read a number. `pk` is a spread of 0, and `NL` means that there was no line."""
    return parsers.number(parsers.word(column).replace({"pk": "0"}))


LAYOUT = parsers.Layout(
    required={
        "date": parsers.whole_number,
        "rot": parsers.whole_number,
        "vh": parsers.word,
        "team": parsers.text,
        "close": parsers.text,
    },
    optional={"ml": parsers.text, "season": parsers.text},
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Give the lines of rows that also have the `file_name`, as the site writes the season nowhere else."""
    if not league.calendar.spans_new_year:
        raise OtherLeagueError(name_of(NBA), league)  # Its files are of seasons like 2021-22.
    close = _price(rows["close"])
    unreadable = close.is_null() & (parsers.word(rows["close"]) != "nl")
    notes.add("rows whose `Close` is not a number, by `Rot`", rows["rot"].filter(unreadable))
    rows = rows.with_columns(close=close, ml=_price(rows["ml"]), season=pl.coalesce("season", "file_name"))
    city = pl.col("team").str.replace_all(r"\W", "").str.to_uppercase()
    rows = rows.with_columns(
        *parsers.map_distinct(rows, _date, ["date", "season"], {"date": pl.Date()}),
        city.replace_strict(_CITIES, default=pl.col("team")),
        game_id=pl.format("number {} on {}", "rot", "date"),
    )
    return tables_from_lines(_lines(_games(rows, notes), notes), notes, league)


def _starting_year(named: str) -> int:
    for first, second in re.findall(r"(?<!\d)(20\d\d)[\W_]?(?:20)?(\d\d)(?![-_]?\d)", named):
        if NBA.calendar.season_starting(int(first)).endswith(second):
            return int(first)
    raise HoopcastError(
        "its dates have no year: put the season in the file's name or in a column `season`, like 2021-22"
    )


def _date(month_and_day: int | None, named_season: str) -> tuple[date | None]:
    """Read `1019` as 19 October. The later year comes first, as 2019-20 ended in its second October."""
    starting_year = _starting_year(named_season)
    for year in (starting_year + 1, starting_year):
        with suppress(ValueError, OverflowError):
            day = date(year, *divmod(month_and_day or 0, 100))
            if NBA.calendar.season_of(day) == NBA.calendar.season_starting(starting_year):
                return (day,)
    return (None,)


def _games(rows: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    """Pair the rows. The visitors' rotation number comes first, and on a neutral court both rows say N."""
    rows = rows.unique(["date", "rot", "team"], keep="first", maintain_order=True)
    visiting = (pl.col("vh") == "v") | ((pl.col("vh") == "n") & (pl.col("rot") % 2 == 1))
    away = rows.filter(visiting).with_columns(pl.col("rot") + 1).unique(["date", "rot"], keep="none")
    home = rows.filter(~visiting).unique(["date", "rot"], keep="none")
    games = home.join(away, on=["date", "rot"], suffix="_away", maintain_order="left")
    paired = pl.concat([games["game_id"], games["game_id_away"]])
    notes.set_aside(rows, ~pl.col("game_id").is_in(paired.implode()), "rows with no date or no opponent")
    return named_lines(games.rename({"team": "home_team", "team_away": "away_team"}), NBA)


def _lines(games: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    home, away = pl.col("close"), pl.col("close_away")
    home_is_spread, away_is_spread = (close.abs() <= LARGEST_MARGIN for close in (home, away))
    total = pl.max_horizontal(home, away)
    games = games.with_columns(
        line_margin=pl.when(home_is_spread & ~away_is_spread.fill_null(False))
        .then(home.abs())
        .when(away_is_spread & ~home_is_spread.fill_null(False))
        .then(0 - away.abs()),
        line_total=pl.when(total.is_between(_LOWEST_TOTAL, NBA.possible_totals[-1])).then(total),
    )
    margin = pl.col("line_margin")
    contradicted = (margin.abs() >= _CLEAR_FAVOURITE) & (margin * (pl.col("ml_away") - pl.col("ml")) < 0)
    return notes.set_aside(games, contradicted.fill_null(False), "spreads that the moneyline contradicts")
