"""Reads the league's official injury reports, with a row for each player in each. Times are US Eastern."""

import datetime as dt

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, League
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import require_league_by_teams, with_todays_codes
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.injuries import IN_TIME, INJURIES, LISTED, MOST_LISTED, STATUSES, printable

_TIME = (
    r"(?i)(?:^|[T\s])(?<hour>\d\d?):(?<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:\(?E[SD]?T\)?)?$"
)
_EARLIEST_TIP_OFF = dt.time(11)
_REPORT = ("game_date", "team", "reported_at")
_KNOWN = "known status: Out, Doubtful, Questionable, Probable or Available"


def time_of_day(cells: pl.Series) -> pl.Series:
    """Read the time that ends each cell, on either clock."""
    parts = parsers.text(cells).str.extract_groups(_TIME).struct.unnest()
    hour, half = pl.col("hour").cast(pl.Int8), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p").cast(pl.Int8))
    return parts.select(pl.format("{}:{}", hour, "minute").str.to_time("%H:%M", strict=False)).to_series()


def _spelled_out(cells: pl.Series) -> pl.Series:
    """Spell out any date or local time that pandas wrote to JSON as milliseconds since 1970."""
    milliseconds = cells.str.extract(r"^(\d{13})$").cast(pl.Int64)
    return milliseconds.cast(pl.Datetime("ms")).cast(pl.String).fill_null(parsers.text(cells))


def date(cells: pl.Series) -> pl.Series:
    return parsers.date(_spelled_out(cells))


def date_with_its_time(cells: pl.Series) -> pl.Series:
    """Read Eastern times as UTC. One that names its offset is taken at its word."""
    zone, cells = NBA.calendar.time_zone, _spelled_out(cells)
    local = pl.select(pl.lit(parsers.date(cells)).dt.combine(pl.lit(time_of_day(cells)))).to_series()
    eastern = local.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null")
    zoned = pl.Series([parsers.timestamp(cell) for cell in cells], dtype=INJURIES["reported_at"])
    return zoned.fill_null(eastern.dt.convert_time_zone("UTC"))


def tip_off_time(cells: pl.Series) -> pl.Series:
    """Read 07:30 as the evening, as the league means it. An 11:00 could be either, so it is the earlier."""
    times = time_of_day(cells.str.replace(r"(?i)^\s*TB[AD].*", _EARLIEST_TIP_OFF.isoformat()))
    evening = pl.time(pl.first().dt.hour() % 12 + 12, pl.first().dt.minute())
    too_early = (pl.first() < _EARLIEST_TIP_OFF) & ~cells.str.contains(r"(?i)a\.?m")
    chosen = pl.when(too_early).then(evening).otherwise(pl.first())
    return times.to_frame().select(chosen).to_series()


LAYOUT = parsers.Layout(
    required={
        "report_et": date_with_its_time,
        "game_date": date,
        "team": parsers.team,
        "player": parsers.text,
        "status": parsers.word,
    },
    optional={"game_time": tip_off_time, "reason": parsers.text},
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    require_league_by_teams(rows["team"], league)
    rows = with_todays_codes(rows, league, "game_date", "team").with_columns(
        reported_at="report_et",
        game_id=pl.format("{} {}", "game_date", "team"),
        # "Williams III, Robert" is Robert Williams III.
        name=printable(pl.col("player").str.replace(r"^(.*),([^,]*)$", "$2 $1").str.replace_all(",", "")),
        reason=printable(pl.col("reason")),
        returns=None,
    )
    # A team that has not yet submitted its list has one row, with no player and no status.
    rows = rows.filter(pl.col("name").is_not_null() | pl.col("status").is_in(STATUSES))
    unplaced = pl.any_horizontal(pl.col(_REPORT).is_null())
    rows = notes.set_aside(rows, unplaced, "rows that lack a team, a game's date or a report's time")
    known = pl.col("team").is_in(league.teams.codes)
    if rows.height and rows.filter(known).is_empty():
        raise HoopcastError(f"none of its teams, such as {rows['team'][0]!r}, is in the {league.title}")
    rows = notes.set_aside(rows, ~known, "rows of a team that is not known")

    # A report that loses a row is no longer complete, or its player would be taken to be fit.
    filled = pl.col("name").is_not_null() & pl.col("status").is_not_null()
    unknown = ~pl.col("status").is_in(STATUSES)
    rows = rows.with_columns(complete=(filled & ~unknown).all().over(_REPORT))
    rows = notes.set_aside(rows, ~filled, "rows with no player or no status")
    statuses = rows.filter(unknown)["status"].to_list()
    parsers.note_or_refuse(statuses, rows.height, "column status", _KNOWN, notes)
    rows = rows.remove(unknown)
    rows = notes.without_repeats(rows, "reported_at", "name")
    reports = rows.group_by("game_id", *_REPORT, maintain_order=True).agg(
        pl.min("game_time"), pl.first("complete"), players=pl.struct(list(LISTED.to_schema()))
    )
    too_long = pl.col("players").list.len() > MOST_LISTED
    reports = notes.set_aside(reports, too_long, f"reports that list over {MOST_LISTED} players of a team")
    notes.add(
        f"reports with no game_time, which count only if made before {_EARLIEST_TIP_OFF:%H:%M} on the day",
        reports.filter(pl.col("game_time").is_null())["game_id"],
    )
    tip_off = pl.col("game_date").dt.combine(pl.col("game_time").fill_null(_EARLIEST_TIP_OFF))
    reports = reports.with_columns(
        date="game_date",
        tip_off=tip_off.dt.replace_time_zone(league.calendar.time_zone).dt.convert_time_zone("UTC"),
    )
    reports = notes.set_aside(reports, ~IN_TIME, "reports made at or after tip-off")
    return GameTables(injuries=reports.select(INJURIES.names()).cast(INJURIES), league=league)
