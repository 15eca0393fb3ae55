"""Reads the season files that sportsdataverse makes of ESPN's plays, team box scores and schedules."""

from dataclasses import replace
from operator import attrgetter

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.sources.espn.plays import BOX_COUNTS, THREE_POINTER, period_start, play_meaning
from hoopcast.sources.espn.season_checks import classify_games
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import labels, parsers
from hoopcast.sources.translation.assemble import (
    conform,
    pair_up,
    players_in,
    side_of,
    tables_from_plays,
    tables_from_results,
    tables_from_schedule,
    with_todays_codes,
)
from hoopcast.tables.game_tables import LINES, PLAYS, GameTables

_FILLER_SPREAD = 2.5
_TOO_MANY_FOR_CHANCE = 5
_GAME = {"game_id": parsers.full_id, "game_date": parsers.date, "season_type": parsers.whole_number}

SEASON = parsers.Layout(
    required={
        "game_id": parsers.full_id,
        **dict.fromkeys(["game_play_number", "period_number"], parsers.whole_number),
        **dict.fromkeys(["team_id", "home_team_id", "away_team_id"], parsers.whole_number),
        **dict.fromkeys(["score_value", "home_score", "away_score"], parsers.whole_number),
        **dict.fromkeys(["scoring_play", "shooting_play"], parsers.truth_value),
        "clock_display_value": parsers.clock,
        "type_text": parsers.word,
        "text": parsers.text,
        "season_type": parsers.whole_number,
        **dict.fromkeys(["home_team_abbrev", "away_team_abbrev"], parsers.team),
        "home_team_spread": parsers.number,
        "game_spread_available": parsers.truth_value,
    },
    optional={
        **dict.fromkeys([*(f"athlete_id_{n}" for n in "123"), "points_attempted"], parsers.whole_number),
        **dict.fromkeys(["athlete_name_1", "athlete_name_2", "wallclock", "season"], parsers.text),
        "provider_p_home": parsers.number,
        "game_date": parsers.date,
        "home_favorite": parsers.truth_value,
    },
)
TEAM_BOX = parsers.Layout(
    required={
        **_GAME,
        "team_abbreviation": parsers.team,
        "team_home_away": parsers.home_or_away_side,
        **dict.fromkeys([names[0] for names in BOX_COUNTS.values()], parsers.whole_number),
    },
    optional={
        "total_turnovers": parsers.whole_number,
        "team_id": parsers.whole_number,
        "team_uid": parsers.text,
    },
)
SCHEDULE = parsers.Layout(
    required={
        **_GAME,
        **dict.fromkeys(["home_abbreviation", "away_abbreviation"], parsers.team),
        **dict.fromkeys(["home_score", "away_score"], parsers.whole_number),
        **dict.fromkeys(["neutral_site", "status_type_completed"], parsers.truth_value),
        "status_type_name": parsers.word,
    },
    optional={
        **dict.fromkeys(["notes_headline", "uid", "type_abbreviation"], parsers.text),
        **dict.fromkeys(["home_id", "away_id"], parsers.whole_number),
    },
)


def translate_season(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    rows = rows.rename({"home_team_abbrev": "home_team", "away_team_abbrev": "away_team"})
    games = rows.unique("game_id", keep="first").drop("home_score", "away_score")
    games = classify_games(games.with_columns(home_id="home_team_id", away_id="away_team_id"), notes, league)
    plays = _plays(rows.sort("game_id", "game_play_number"), notes, league)
    tables = tables_from_plays(games, plays, players_in(plays), notes, league)
    return replace(tables, lines=_lines(games, notes))


def _plays(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    rows = rows.rename({"game_play_number": "id", "period_number": "period", "clock_display_value": "clock"})
    rows = notes.without_repeats(rows, "id")
    three = pl.col("text").str.contains(f"(?i){THREE_POINTER}")
    facts = ("type_text", "scoring_play", "shooting_play", "score_value", "points_attempted", three)
    # A substitution names who comes in first, and older seasons have names only in its text.
    in_text = pl.col("text").str.extract_groups(r"(?i)^(.+) enters the game for (.+)$").struct
    first_name, second_name = (pl.coalesce(f"athlete_name_{n + 1}", in_text[n]) for n in (0, 1))
    swapped = pl.when(kind=Kind.SUBSTITUTION)
    plays = labels.with_meanings(rows, play_meaning, *facts).with_columns(
        pl.col("id").cast(pl.String),
        text=pl.col("text").str.replace_all(r"\s+", " ").str.strip_chars(),
        side=side_of("team_id", "home_team_id", "away_team_id"),
        player=swapped.then("athlete_id_2").otherwise("athlete_id_1"),
        name=swapped.then(second_name).otherwise(first_name),
        second_player=swapped.then("athlete_id_1").otherwise("athlete_id_2"),
        second_name=first_name,
        third_player="athlete_id_3",
        happened_at=parsers.timestamps("wallclock"),
    )
    return pl.concat([_period_starts(plays, league), plays], how="diagonal_relaxed")


def translate_team_box(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    rows = rows.with_columns(
        **{ours: pl.max_horizontal(theirs) for ours, theirs in BOX_COUNTS.items()},
        team="team_abbreviation",
        at_home=pl.col("team_home_away") == "home",
    )
    games, box_scores = pair_up(with_todays_codes(rows, league, "game_date", "team"), notes)
    home, away = box_scores.gather_every(2, offset=1), box_scores.gather_every(2)
    games = games.with_columns(uid="team_uid", home_id=home["team_id"], away_id=away["team_id"])
    return tables_from_results(classify_games(games, notes, league), box_scores, notes, league)


def translate_schedule(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    final = pl.col("status_type_completed") & pl.col("status_type_name").str.contains("final")
    # A game that is called off is listed again, under another id, once it has a new date.
    to_come = pl.col("status_type_name").str.contains("scheduled|progress|half|period|delay")
    rows = notes.set_aside(rows, ~(final | to_come), "games not finished")
    rows = rows.with_columns(pl.when(final).then(pl.col("home_score", "away_score")), final=final).rename(
        {"home_abbreviation": "home_team", "away_abbreviation": "away_team", "neutral_site": "neutral"}
    )
    # The Cup's later games are listed before their teams are known.
    unnamed = ~pl.col("final") & pl.any_horizontal(pl.col("home_team", "away_team").fill_null("TBD") == "TBD")
    rows = notes.set_aside(rows, unnamed, "games whose teams are not yet known")
    rows = notes.without_repeats(rows.sort(~pl.col("final"), maintain_order=True))
    return tables_from_schedule(classify_games(rows, notes, league), pl.col("final"), notes, league)


def _period_starts(plays: pl.DataFrame, league: League) -> pl.DataFrame:
    periods = plays.group_by("game_id", "period").agg(listed=(pl.col("kind") == Kind.PERIOD_START).any())
    starts = periods.filter(~pl.col("listed")).drop_nulls().drop("listed")
    fields = {name: PLAYS[name] for name in ("id", "clock", "kind", "text")}
    made = parsers.map_distinct(
        starts, lambda period: attrgetter(*fields)(period_start(period, league.clock)), ["period"], fields
    )
    return starts.hstack(made)


def _lines(games: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    spread = pl.col("home_team_spread")
    all_filler = (spread.abs() == _FILLER_SPREAD).all() & (pl.len() >= _TOO_MANY_FOR_CHANCE)
    filler = ~pl.col("game_spread_available") | spread.is_null() | all_filler
    lines = notes.set_aside(games, filler, "spreads that are a filler, not a line")
    against_favourite = ((spread != 0) & ((spread > 0) != pl.col("home_favorite"))).fill_null(False)
    changed = lines.filter(against_favourite)["game_id"]
    notes.add("spreads whose sign was changed to suit the favourite", changed)
    lines = lines.with_columns(line_margin=pl.when(against_favourite).then(-spread).otherwise(spread))
    return conform(lines.drop_nulls("date"), LINES).sort("date", "home_team")
