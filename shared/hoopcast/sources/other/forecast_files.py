"""Reads files of other people's probabilities, by play, by game clock or by time of day."""

from pathlib import Path

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.sources.containers import csv_parquet, json_tables
from hoopcast.sources.containers.unpacking import unpack
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.parsers import Layout, Parser

_LEAST_MEDIAN_PERCENTAGE = 10  # Decimal odds lie below it.
_EARLIEST_TIME, _LATEST_TIME = 1e8, 1e10  # in Unix seconds
# The names that a column goes by, ours first.
_SPELLINGS = {"time": ("time", "ts", "timestamp", "made_at"), "home": ("home_team", "home")}
_COLUMNS = {"game_id", "play_id", "period", "clock", "p_home", "source", "date", "ticker", "close"}


def read_forecasts(path: Path, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Read a file of forecasts as `forecasts_in` does, naming their source after it unless a column does."""
    try:
        tables = [
            forecasts_in(content, path.name.partition(".")[0], notes, league) for _, content in unpack(path)
        ]
        if len(tables) != 1:
            raise HoopcastError(f"it holds {len(tables)} tables: give each as a file of its own")
    except HoopcastError as error:
        raise HoopcastError(f"cannot read {path}: {error}") from None
    return tables[0]


def forecasts_in(content: bytes, source: str, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Give `source`, `game_id`, `date`, `home`, `p_home`, and `play_id`, `time`, or `period` and `clock`."""
    table = _text_columns(content)
    when: dict[str, Parser]
    if "play_id" in table:
        when = {"play_id": _id}
    elif "period" in table and "clock" in table:
        when = {"period": parsers.whole_number, "clock": parsers.game_clock}
    elif "time" in table:
        when = {"time": time_with_a_zone}
    else:
        raise HoopcastError(
            "it needs the columns game_id and p_home, with play_id, time, or period and clock"
        )
    optional: dict[str, Parser] = {"source": parsers.text, "date": parsers.date, "home": parsers.team}
    if "ticker" in table and "p_home" not in table:
        table = _from_kalshi(table, notes, league)
    rows = Layout({"game_id": _id, **when, "p_home": probability}, optional).parse(table, notes, league)
    filled = rows.drop_nulls(["game_id", *when, "p_home"])
    if filled.is_empty():
        raise HoopcastError(f"no row has all of game_id, {', '.join(when)} and p_home")
    if blank := rows.height - filled.height:
        notes.append(f"set aside, rows with a blank cell: {blank:,}")
    return filled.with_columns(pl.col("source").fill_null(source))


def probability(cells: pl.Series) -> pl.Series:
    """Read 0.62, 62% or 62¢. Bare numbers are percentages or cents if those of the column mostly are."""
    bare = cells.str.strip_chars().str.replace(r"\s*[%¢c]$", "").str.strip_prefix("$").str.replace(",", ".")
    values, marked = parsers.number(bare), cells.str.contains(r"[%¢c]\s*$")
    unmarked = values.filter(~marked).to_frame("p").select(pl.col("p").median() >= _LEAST_MEDIAN_PERCENTAGE)
    values = (values / 100).zip_with(marked | bool(unmarked.item()), values)
    return values.set(~values.is_between(0, 1).fill_null(True), None)


def time_with_a_zone(cells: pl.Series) -> pl.Series:
    """Read Unix seconds or milliseconds, or an ISO time. One with no zone could be hours off."""
    unix = parsers.number(cells)
    unix = (unix / 1000).zip_with(unix >= _LATEST_TIME, unix)
    unix = unix.set(~unix.is_between(_EARLIEST_TIME, _LATEST_TIME).fill_null(True), None)
    kind = pl.Datetime("us", "UTC")
    written = cells.set(unix.is_not_null(), None).str.strip_chars()
    iso = pl.Series(map(parsers.timestamp, written), dtype=kind)
    return (unix * 1e6).cast(pl.Int64).cast(kind).fill_null(iso)


def _id(cells: pl.Series) -> pl.Series:
    """Read an id as text, without the decimals that a spreadsheet may have added."""
    return parsers.text(cells).str.replace(r"^(\d+)[.,]0+$", "$1")


def _text_columns(content: bytes) -> pl.DataFrame:
    known = _COLUMNS.union(*_SPELLINGS.values())
    if json_tables.is_json(content):
        raise HoopcastError("it is JSON: save it as CSV or Parquet")
    table = csv_parquet.known_columns(csv_parquet.scan(content, known), known)
    for name, spellings in _SPELLINGS.items():
        if found := [spelling for spelling in spellings if spelling in table]:
            table = table.with_columns(pl.col(found[0]).alias(name))
    return table


def _from_kalshi(table: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Add `p_home` to Kalshi's candlesticks, whose `close` is for the team that ends the `ticker`."""
    if missing := [name for name in ("close", "home") if name not in table]:
        raise HoopcastError(f"as a market's prices, it lacks the column {', '.join(missing)}")
    price = probability(table["close"])
    unreadable = table["close"].filter(price.is_null()).drop_nulls()
    parsers.note_or_refuse(unreadable.to_list(), table.height, "column close", "price", notes)
    priced_team = parsers.team_codes(table["ticker"].str.extract(r"([^-]+)$"), league)
    for_home = priced_team == parsers.team_codes(table["home"], league)
    return table.with_columns(p_home=price.zip_with(for_home, 1 - price).cast(pl.String))
