"""Lists every format that is read, and tells from a file's contents which it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import msgspec
import polars as pl
from msgspec import Raw

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.sources.containers import csv_parquet, json_tables
from hoopcast.sources.containers.json_tables import fields, items
from hoopcast.sources.espn import season_files, site_api, sportsdataverse_py
from hoopcast.sources.nba import (
    actions,
    game_list,
    game_logs,
    injury_reports,
    league_schedule,
    live_data,
    playbyplay_v1,
    playbyplay_v2,
    playbyplay_v3,
)
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.other import kaggle_lines, odds_api, pbpstats, plain_plays, sportsbook_reviews
from hoopcast.sources.polling.responses import Report
from hoopcast.sources.translation.parsers import Layout
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GameTables

_NAMES_SHOWN = 8
_NOT_A_TABLE = {
    b"\xff\xfe": "text in UTF-16, which must be saved as UTF-8",
    b"\xfe\xff": "text in UTF-16, which must be saved as UTF-8",
    b"\xd0\xcf\x11\xe0": "an old or locked Office file, which must be saved as .xlsx or CSV",
    b"<": "a web page or XML",
}


class UnknownFormatError(HoopcastError):
    """A file is in none of the formats, rather than a damaged file of games."""

    def __init__(self, seen: str, hint: str = "", resemblance: float = 0.0) -> None:
        self.brief = f"it holds no plays, results or lines in a known layout. It is {seen}"
        self.resemblance = resemblance
        advice = "docs/reference/data-formats.md lists the formats, and a plain layout to convert others to"
        super().__init__(f"{self.brief}.{hint} {advice}")


@dataclass(frozen=True)
class Format:
    """Pairs a layout, which is recognised by its columns, with the translator of its parsed rows."""

    name: str
    layout: Layout
    translate: Callable[[pl.DataFrame, ImportWarnings, League], GameTables]
    needs_file_name: bool = False

    def fit(self, columns: set[str]) -> tuple[float, int]:
        """Give the share of the required columns that are there, and then their number."""
        present = len(columns & self.layout.required.keys())
        return present / len(self.layout.required), present


_PLAIN = Format("plain plays", plain_plays.LAYOUT, plain_plays.translate)
_GAME_LIST = Format("list of games", game_list.LAYOUT, game_list.translate)
_TABLE_FORMATS = (
    Format("NBA play-by-play V2", playbyplay_v2.LAYOUT, playbyplay_v2.translate),
    Format("NBA play-by-play V3", playbyplay_v3.LAYOUT, playbyplay_v3.translate),
    Format("NBA live play-by-play", actions.LAYOUT, actions.translate),
    Format("NBA live play-by-play", actions.WITHOUT_GAME_ID, actions.translate_without_game_id),
    Format("NBA play-by-play V1", playbyplay_v1.LAYOUT, playbyplay_v1.translate),
    Format("NBA game log", game_logs.LAYOUT, game_logs.translate),
    Format("pbpstats possessions", pbpstats.LAYOUT, pbpstats.translate),
    Format("ESPN play-by-play", season_files.SEASON, season_files.translate_season),
    Format("ESPN team box scores", season_files.TEAM_BOX, season_files.translate_team_box),
    Format("ESPN schedule", season_files.SCHEDULE, season_files.translate_schedule),
    Format("betting lines", kaggle_lines.LAYOUT, kaggle_lines.translate),
    Format("sportsbookreviewsonline lines", sportsbook_reviews.LAYOUT, sportsbook_reviews.translate, True),
    Format("injury reports", injury_reports.LAYOUT, injury_reports.translate),
    _PLAIN,
)
_KNOWN_COLUMNS = {name for each in _TABLE_FORMATS for name in each.layout.parsers}
_RESEMBLANCE = 0.7
_FEWEST_IN_COMMON = 3


def translate(
    content: bytes, notes: ImportWarnings, league: League, file_name: str = ""
) -> tuple[str, GameTables]:
    """Give the name of the format, and what the contents hold."""
    for start, seen in _NOT_A_TABLE.items():
        if content.startswith(start):
            raise UnknownFormatError(seen)
    if not json_tables.is_json(content):
        return _translate_table(_scanned(content), notes, league, file_name)
    top = json_tables.outline(content)
    if events := _events_with_odds(top):
        return "The Odds API lines", odds_api.translate(events, notes, league)
    if isinstance(top, list):
        rows = json_tables.from_records(top, _KNOWN_COLUMNS)
        return _translate_table(rows, notes, league, file_name, "a JSON list of records with the fields")
    if reply := _translate_reply(content, top, notes, league):
        return reply
    # A stats.nba.com reply has its table in the first of its `resultSets`.
    rows = json_tables.from_object(_first_record(top.get("resultSets")) or top, _KNOWN_COLUMNS)
    return _translate_table(rows, notes, league, file_name, "JSON with the fields")


def _scanned(content: bytes) -> pl.LazyFrame:
    rows = csv_parquet.scan(content, _KNOWN_COLUMNS)
    if not csv_parquet.headings(rows):
        raise UnknownFormatError("empty" if not content or content.isspace() else "neither a table nor JSON")
    return rows


def _translate_table(
    rows: pl.LazyFrame,
    notes: ImportWarnings,
    league: League,
    file_name: str = "",
    seen: str = "a table with the columns",
) -> tuple[str, GameTables]:
    headings = csv_parquet.headings(rows)
    columns = csv_parquet.names_among(_KNOWN_COLUMNS, headings)
    nearest = max(_TABLE_FORMATS, key=lambda candidate: candidate.fit(columns))
    if game_list.has_only_its_columns(columns):
        nearest = _GAME_LIST
    elif nearest.fit(columns)[0] < _RESEMBLANCE:
        raise _unknown(seen, headings, columns)
    table = csv_parquet.known_columns(rows, nearest.layout.parsers.keys())
    del rows  # A season's cells take 200 MB, which its translation can use once they are parsed.
    try:
        table = nearest.layout.parse(table, notes, league)
        if nearest.needs_file_name:
            table = table.with_columns(file_name=pl.lit(file_name))
        return nearest.name, nearest.translate(table, notes, league)
    except HoopcastError as error:
        error.args = (f"as {nearest.name}, {error}",)
        raise


def _unknown(seen: str, headings: list[str], columns: set[str]) -> UnknownFormatError:
    shown = ", ".join(repr(heading[:30]) for heading in headings[:_NAMES_SHOWN]) or "of no name"
    if len(headings) > _NAMES_SHOWN:
        shown += f" and {len(headings) - _NAMES_SHOWN} more"
    nearest = max(_TABLE_FORMATS, key=lambda candidate: candidate.fit(columns)[::-1])
    share, present = nearest.fit(columns)
    if present < _FEWEST_IN_COMMON:
        nearest = _PLAIN
    lacking = ", ".join(name for name in nearest.layout.required if name not in columns)
    hint = f" The nearest layout is {nearest.name!r}, for which it lacks {lacking}."
    return UnknownFormatError(f"{seen} {shown}", hint, share)


def _translate_reply(
    reply: bytes, top: Mapping[str, Raw], notes: ImportWarnings, league: League
) -> tuple[str, GameTables] | None:
    """Give what a feed's reply holds, or None if it is no feed's."""

    def reported(report: Report) -> GameTables:
        notes.extend(report.notes)
        return tables_from_games([report.game])

    game = fields(top.get("game"))
    if "competitions" in fields(top.get("header")):
        if "type.text" in _first_record(top.get("plays")):
            rebuilt = sportsdataverse_py.as_summary(top)
            return "sportsdataverse-py game", reported(site_api.summary(rebuilt, league))
        return "ESPN summary", reported(site_api.summary(reply, league))
    if "events" in top:
        return "ESPN scoreboard", site_api.scoreboard(reply, league).results(notes, league)
    if "scoreboard" in top:
        return "NBA scoreboard", live_data.scoreboard(reply, league).results(notes, league)
    if "leagueSchedule" in top:
        return "NBA schedule", league_schedule.results(reply, notes, league)
    if "actions" in game:
        listed = live_data.actions(reply, league)
        rows = json_tables.from_records(listed.actions, _KNOWN_COLUMNS)
        # The feed leaves out a field that no play has needed yet.
        absent = {"shotresult", "teamtricode", "subtype"}
        absent -= csv_parquet.names_among(absent, csv_parquet.headings(rows))
        rows = rows.with_columns(gameid=pl.lit(listed.game_id), **dict.fromkeys(absent))
        return _translate_table(rows, notes, league)
    if "homeTeam" in game:
        return "NBA box score", reported(live_data.game(None, reply, league))
    return None


def _events_with_odds(top: list[Raw] | dict[str, Raw]) -> list[Raw]:
    """Find The Odds API's events: a list or one alone, under `data` if they are of a past time."""
    if isinstance(top, dict):
        if "bookmakers" in top:
            return [Raw(msgspec.json.encode(top))]
        top = (items(top["data"]) or [top["data"]]) if "data" in top else []
    return top if top and "bookmakers" in fields(top[0]) else []


def _first_record(value: Raw | None) -> dict[str, Raw]:
    return fields(next(iter(items(value)), None))
