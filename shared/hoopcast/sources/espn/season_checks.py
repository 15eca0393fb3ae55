"""Takes the games of one of ESPN's season files together, to tell their league, stages and any gap."""

import datetime as dt
import re
from dataclasses import replace
from statistics import mode
from typing import Any

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.sources.espn.classify import EspnGame, league_id
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError
from hoopcast.sources.translation.assemble import with_seasons

_GAMES_A_TEAM = 82
_FIRST_CUP = "2023-24"
# Other leagues share team codes with ours, so with this share of their games none can be trusted.
_MOST_FOREIGN = 0.2
_FEW_FOREIGN = 3


def classify_games(games: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Keep the league's games among these, with today's team codes and each one's date, season and stage."""
    when = [_when(game, league) for game in games.iter_rows(named=True)]
    if games.height and not any(when):
        raise HoopcastError("it has no game_date, nor a season written as the year in which it ends")
    undated = pl.lit(pl.Series([not each for each in when], dtype=pl.Boolean))
    games = notes.set_aside(games, undated | pl.col("game_id").is_null(), "games with no date or id")
    entries = _entries(games, league)
    others = _other_leagues(entries, league)
    games = notes.without_other_leagues(games, others, league)
    entries = [entry for entry, other in zip(entries, others, strict=True) if not other]
    games = games.with_columns(
        date="game_date",
        home_team=pl.Series([next(iter(entry.teams)) or None for entry in entries], dtype=pl.String),
        away_team=pl.Series([next(reversed(entry.teams)) or None for entry in entries], dtype=pl.String),
    )
    games = _with_cup_finals(with_seasons(games, "espn", [entry.classify() for entry in entries], league))
    _note_missing(games, notes, league)
    return games


def _when(game: dict[str, Any], league: League) -> dt.date | str | None:
    year = re.fullmatch(r"(\d{4})(\.0)?", game.get("season") or "")
    day: dt.date | None = game["game_date"]
    return day or (league.calendar.season_ending(int(year[1])) if year else None)


def _entries(games: pl.DataFrame, league: League) -> list[EspnGame]:
    entries = [
        EspnGame(
            when,
            game["season_type"],
            {
                league.teams.code(game[f"{side}_team"] or "", when): game[f"{side}_id"]
                for side in ("home", "away")
            },
            game.get("notes_headline") or "",
            league_id(game.get("uid")),
            league,
            game.get("type_abbreviation"),
        )
        for game in games.iter_rows(named=True)
        if (when := _when(game, league))
    ]
    newcomers = frozenset(team for entry in entries for team in entry.newcomers_shown())
    return [replace(entry, newcomers=newcomers) for entry in entries] if newcomers else entries


def _other_leagues(entries: list[EspnGame], ours: League) -> list[str | None]:
    """Give each game's league, or None for ours, in which unlisted teams at the break are All-Stars."""
    leagues = [entry.other_league() for entry in entries]
    if None in leagues:
        leagues = [
            None if not entry.league and entry.may_be_all_star() else league
            for entry, league in zip(entries, leagues, strict=True)
        ]
    unnamed = [league for entry, league in zip(entries, leagues, strict=True) if league and not entry.league]
    if len(unnamed) > max(_FEW_FOREIGN, _MOST_FOREIGN * len(entries)):
        raise OtherLeagueError(mode(unnamed), ours)
    return leagues


def _with_cup_finals(games: pl.DataFrame) -> pl.DataFrame:
    """Find a Cup final that nothing names: two teams' 83rd game, on a December day with no other."""
    regular = games.filter(pl.col("season") >= _FIRST_CUP, stage="regular")
    played = regular.unpivot(["home_team", "away_team"], index=["season", "game_id"])
    one_too_many = played.filter(pl.len().over("season", "value") > _GAMES_A_TEAM)["game_id"]
    is_final = (
        pl.col("game_id").is_in(one_too_many.filter(one_too_many.is_duplicated()).implode())
        & (pl.col("date").dt.month() == 12)
        & (pl.len().over("date") == 1)
    ).fill_null(False)
    return games.with_columns(
        stage=pl.when(is_final).then(pl.lit("cup_final", games.schema["stage"])).otherwise("stage"),
        neutral=pl.col("neutral") | is_final,
    )


def _note_missing(games: pl.DataFrame, notes: ImportWarnings, league: League) -> None:
    """Note the games that a regular season lacks, if the file has most of it and its playoffs."""
    stage = pl.col("stage")
    seasons = games.group_by("season").agg(games=(stage == "regular").sum(), over=(stage == "playoffs").any())
    for season, present, over in seasons.sort("season").iter_rows():
        played = league.calendar.regular_season_games(season)
        if over and played / 2 < present < played:
            notes.append(f"regular-season games missing from {season}: {played - present:,} of {played:,}")
