"""Reads pbpstats.com's possessions, which give field goals and each one's opening margin, but no score."""

from dataclasses import replace

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import (
    MOST_POINTS_A_PLAY,
    side_of,
    tables_from_plays,
    with_todays_codes,
)
from hoopcast.tables.game_tables import PLAYERS, GameTables

LAYOUT = parsers.Layout(
    required={
        "gameid": parsers.game_id,
        "gamedate": parsers.date,
        "period": parsers.whole_number,
        "starttime": parsers.clock,
        "endtime": parsers.clock,
        "startscoredifferential": parsers.whole_number,
        "fg2m": parsers.whole_number,
        "fg3m": parsers.whole_number,
        "team": parsers.team,
        "htm": parsers.team,
        "vtm": parsers.team,
    },
    optional=dict.fromkeys(["shootingfoulsdrawn", "nonshootingfoulsthatresultedinfts"], parsers.whole_number),
)

_MEASURES = ["period", "starttime", "endtime", "startscoredifferential", "fg2m", "fg3m"]
_SHOT_CLOCK = 24
_BEST_POSSESSION = 6
_MOST_FREE_THROWS = 3


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    rows = rows.rename({"gameid": "game_id", "gamedate": "date", "htm": "home_team", "vtm": "away_team"})
    rows = with_todays_codes(rows, league, "date", "team", "home_team", "away_team")
    games = rows.select("game_id", "date", "home_team", "away_team").unique("game_id", keep="first")
    incomplete = pl.any_horizontal(side_of("team").is_null(), pl.col(_MEASURES).is_null())
    rows = notes.set_aside(rows, incomplete, "possessions with a blank, or of neither team")
    plays = _plays(_in_order(rows, notes))
    games = game_ids.classify_games(games, notes, league)
    tables = tables_from_plays(games, plays, PLAYERS.to_frame(), notes, league)
    # No play can hold such a jump, so the rest of that game's score is off, and perhaps its winner.
    jumps = plays.filter(pl.col("points") > MOST_POINTS_A_PLAY)["game_id"].unique()
    notes.add("games with no result, as the margin jumps: give their game log", jumps)
    result = pl.when(~pl.col("game_id").is_in(jumps.implode())).then(pl.col("home_score", "away_score"))
    return replace(tables, games=tables.games.with_columns(result))


def _in_order(rows: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    sign = pl.when(pl.col("team") == pl.col("home_team")).then(1).otherwise(-1)
    fouls = pl.sum_horizontal("shootingfoulsdrawn", "nonshootingfoulsthatresultedinfts")
    rows = rows.select(
        "game_id",
        "period",
        "starttime",
        "endtime",
        sign=sign,
        lead=sign * pl.col("startscoredifferential"),
        field_goals=2 * pl.col("fg2m") + 3 * pl.col("fg3m"),
        fouled=fouls > 0,
    ).sort(
        "game_id",
        "period",
        -pl.col("starttime"),
        -pl.col("endtime"),
        pl.col("sign") * pl.col("lead"),
        pl.all(),
    )
    # Two empty possessions in one second can be alike.
    eventful = (pl.col("starttime") != pl.col("endtime")) | (pl.col("field_goals") > 0)
    rows = notes.set_aside(rows, eventful & ~pl.struct(pl.all()).is_first_distinct(), "repeated rows")
    far_from = [
        (pl.col("lead") - pl.col("lead").shift(n)).abs().over("game_id") > _BEST_POSSESSION for n in (1, -1)
    ]
    return notes.set_aside(
        rows, pl.all_horizontal(far_from).fill_null(False), "possessions with a wrong clock"
    )


def _plays(rows: pl.DataFrame) -> pl.DataFrame:
    """Make a play of each possession. Its free throws are what field goals leave of the next one's margin.

    That margin is known as the possession ends, unless time passes between the two. Then the points
    are a play of their own when the next one starts, as are any that the defence scored.
    """
    game, period, sign = pl.col("game_id"), pl.col("period"), pl.col("sign")
    same_game = (game == game.shift(-1)).fill_null(False)
    same_period = same_game & (period == period.shift(-1))
    unexplained = sign * (pl.col("lead").shift(-1) - pl.col("lead")) - pl.col("field_goals")
    # Nothing follows the last possession to tell whether its free throws won the game.
    own_lead = sign * pl.col("lead") + pl.col("field_goals")
    decided = ~(pl.col("fouled") & own_lead.is_between(-_MOST_FREE_THROWS, 0))
    rows = rows.with_columns(
        number=pl.int_range(1, pl.len() + 1).over("game_id"),
        unexplained=pl.when(same_game).then(unexplained).otherwise(0),
        next_start=pl.when(same_period).then(pl.col("starttime").shift(-1)).otherwise(0),
        ends_period=~same_period & (same_game | ((pl.col("endtime") <= _SHOT_CLOCK) & decided)),
    ).with_columns(
        free_throws=pl.col("unexplained").clip(0) * (pl.col("next_start") == pl.col("endtime")),
    )
    rest = pl.col("unexplained") - pl.col("free_throws")

    def plays(where: pl.Expr, kind: Kind, clock: pl.Expr, points: pl.Expr, side: pl.Expr) -> pl.DataFrame:
        return rows.filter(where).select(
            "game_id",
            "period",
            "number",
            id=pl.format("{}{}", "number", pl.lit("" if kind == Kind.POSSESSION else f"-{kind}")),
            kind=pl.lit(kind.value),
            clock=clock.cast(pl.Float64),
            points=points.cast(pl.Int64),
            side=side.sign().replace_strict({1: "home", -1: "away", 0: None}, return_dtype=pl.String),
        )

    scored, nothing = pl.col("field_goals") + pl.col("free_throws"), pl.lit(0)
    return pl.concat(
        [
            plays(pl.lit(True), Kind.POSSESSION, pl.col("endtime"), scored, sign),
            plays(rest != 0, Kind.OTHER, pl.col("next_start"), rest.abs(), sign * rest),
            plays(pl.col("ends_period"), Kind.PERIOD_END, nothing, nothing, nothing),
        ]
    ).sort("game_id", "number", maintain_order=True)
