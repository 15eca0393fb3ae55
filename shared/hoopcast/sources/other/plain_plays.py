"""Reads hoopcast's own plain table of plays, to which any other provider's rows can be converted."""

from typing import get_args

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Stage
from hoopcast.game.league import LEAGUES, League
from hoopcast.game.plays import FREE_THROWS, Kind
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError, name_of
from hoopcast.sources.translation import labels, parsers
from hoopcast.sources.translation.assemble import (
    ID_BY_DATE,
    require_league_by_teams,
    side_of,
    tables_from_plays,
    with_seasons_by_date,
    with_todays_codes,
)
from hoopcast.tables.game_tables import KIND, PLAYERS, GameTables

_SIDES = {"HOME": "home", "AWAY": "away"}
_MOST_POINTS = 3
_TOO_MANY_FOR_CHANCE = 100


def stage_of_a_season(column: pl.Series) -> pl.Series:
    stages = {stage: stage for stage in get_args(Stage)}
    words = parsers.word(column).str.replace_all("[ -]", "_")
    return words.replace_strict(stages, default=None, return_dtype=pl.String)


LAYOUT = parsers.Layout(
    required={
        "date": parsers.date,
        "home_team": parsers.team,
        "away_team": parsers.team,
        "period": parsers.whole_number,
        "clock": parsers.game_clock,
        "team": parsers.team,
        "kind": parsers.word,
        "points": parsers.whole_number,
    },
    optional={
        "game_id": parsers.game_id,
        "stage": stage_of_a_season,
        "neutral": parsers.truth_value,
        "text": parsers.text,
        **dict.fromkeys(["play_number", "home_score", "away_score"], parsers.whole_number),
        **dict.fromkeys(["shot_value", "free_throws_left"], parsers.whole_number),
    },
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    unnumbered = rows.filter(pl.col("game_id").is_null())
    require_league_by_teams(pl.concat([unnumbered["home_team"], unnumbered["away_team"]]), league)
    _require_league_by_clock(unnumbered, league)
    rows = with_todays_codes(rows, league, "date", "home_team", "away_team", "team")
    rows = rows.with_columns(nba_id="game_id", game_id=pl.coalesce("game_id", ID_BY_DATE))
    rows = notes.set_aside(rows, ID_BY_DATE.is_null(), "rows with no date, home team or away team")
    if rows["play_number"].count():
        rows = notes.without_repeats(rows.with_columns(id="play_number"), "id").sort("game_id", "id")
    else:
        rows = rows.with_columns(id=pl.int_range(1, pl.len() + 1).over("game_id"))
    plays = _plays(rows, notes)
    tables = tables_from_plays(_games(rows, notes, league), plays, PLAYERS.to_frame(), notes, league)
    unfinished = tables.games.filter(pl.col("home_score").is_null())["game_id"]
    notes.add("games with no result, which needs a last `period_end` and a winner", unfinished)
    return tables


def _require_league_by_clock(rows: pl.DataFrame, league: League) -> None:
    """Refuse many plays that all fit the shorter periods of another league which has these teams too."""
    if rows.height < _TOO_MANY_FOR_CHANCE or rows["period"].n_unique() < 2:
        return
    teams = pl.concat([rows["home_team"], rows["away_team"]]).drop_nulls().unique()
    for other in LEAGUES.values():
        shorter = other.clock.period_seconds < league.clock.period_seconds
        if (
            shorter
            and (rows["clock"] <= other.clock.period_seconds).all()
            and all(map(other.teams.knows, teams))
        ):
            raise OtherLeagueError(name_of(other), league)


def _games(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    identity = ["game_id", "date", "home_team", "away_team"]
    games = rows.group_by(identity).agg(pl.col("nba_id", "stage", "neutral").drop_nulls().first())
    games = notes.set_aside(games, pl.col("game_id").is_duplicated(), "ids with several dates or teams")
    dated = with_seasons_by_date(games.filter(pl.col("nba_id").is_null()), "plain", league)
    numbered = game_ids.classify_games(games.drop_nulls("nba_id"), notes, league)
    return pl.concat([numbered, dated], how="diagonal_relaxed")


def _plays(rows: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    points = pl.col("points").fill_null(0)
    side = pl.coalesce(side_of("team"), pl.col("team").replace_strict(_SIDES, default=None))
    rows = rows.with_columns(points, side=side, word="kind", left="free_throws_left")
    basket = points >= 2
    repeated = basket & pl.struct("game_id", "period", "clock", "side", "points").is_duplicated()
    for fault, what in (
        (
            repeated & (repeated.sum() > basket.sum() / 2).over("game_id"),
            "most baskets are listed twice: drop the repeats, or add a column play_number",
        ),
        (~points.is_between(0, _MOST_POINTS), "points must be the play's own, from 0 to 3"),
        (
            (points > 0) & pl.col("side").is_null(),
            "a play that scores needs one of the two sides as its team",
        ),
    ):
        if not (faulty := rows.filter(fault)).is_empty():
            game_id, number = faulty.select("game_id", "id").row(0)
            raise HoopcastError(f"{what}: see play {number} of {game_id}")
    ours = pl.col("word").str.replace_all("[ -]", "_").cast(KIND, strict=False)
    rows = labels.with_meanings(rows, labels.meaning, pl.col("word").str.replace_all("_", " ")).with_columns(
        rows["points"], rows["shot_value"], kind=pl.coalesce(ours, "kind")
    )
    unknown = rows.filter(ours.is_null() & (pl.col("kind") == Kind.OTHER))["word"].drop_nulls()
    notes.add("kinds of play that are read as `other`", unknown.str.head(40))
    words = pl.concat_str("word", "text", separator=" ", ignore_nulls=True)
    trip = words.str.extract_groups(labels.PLACE_IN_TRIP)
    left_by_its_words = (trip.struct[1].cast(pl.Int8) - trip.struct[0].cast(pl.Int8)).clip(0)
    free_throw = pl.col("kind").is_in(FREE_THROWS)
    return rows.with_columns(
        shot_value=pl.when(kind=Kind.SHOT).then(pl.coalesce("shot_value", points.clip(2))),
        free_throws_left=pl.coalesce(
            pl.col("left").clip(0, 2), pl.when(free_throw).then(left_by_its_words), "free_throws_left"
        ),
    )
