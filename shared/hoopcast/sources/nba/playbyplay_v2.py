"""Reads stats.nba.com's PlayByPlayV2, from 1996-97 to 2024-25."""

import polars as pl

from hoopcast.game.league import League
from hoopcast.game.plays import Kind
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import labels, parsers
from hoopcast.sources.translation.assemble import tables_from_plays
from hoopcast.tables.game_tables import KIND, GameTables

LAYOUT = parsers.Layout(
    required={
        "game_id": parsers.game_id,
        "eventnum": parsers.whole_number,
        "eventmsgtype": parsers.whole_number,
        "eventmsgactiontype": parsers.whole_number,
        "period": parsers.whole_number,
        "pctimestring": parsers.clock,
        "homedescription": parsers.text,
        "visitordescription": parsers.text,
        "person1type": parsers.whole_number,
        "player1_team_abbreviation": parsers.team,
    },
    optional={
        "score": parsers.text,  # only a check on the points
        "neutraldescription": parsers.text,
        **{f"person{n}type": parsers.whole_number for n in "23"},
        **{f"player{n}_id": parsers.whole_number for n in "123"},
        **{f"player{n}_name": parsers.text for n in "123"},
    },
)

_MADE, _MISSED, _FREE_THROW, _FOUL, _TIMEOUT, _JUMP_BALL = 1, 2, 3, 6, 9, 10
_EVENTS = {
    _MADE: Kind.SHOT,
    _MISSED: Kind.SHOT,
    _FREE_THROW: Kind.FREE_THROW,
    4: Kind.REBOUND,
    5: Kind.TURNOVER,
    _FOUL: Kind.FOUL,
    7: Kind.VIOLATION,
    8: Kind.SUBSTITUTION,
    _TIMEOUT: Kind.TIMEOUT,
    _JUMP_BALL: Kind.JUMP_BALL,
    12: Kind.PERIOD_START,
    13: Kind.PERIOD_END,
    18: Kind.REVIEW,
}
# The rest are keyed by EVENTMSGACTIONTYPE.
_FOULS = {
    **dict.fromkeys([2, 29], Kind.SHOOTING_FOUL),
    **dict.fromkeys([4, 26], Kind.OFFENSIVE_FOUL),
    **dict.fromkeys([9, 14, 15], Kind.FLAGRANT_FOUL),
    **dict.fromkeys([11, 12, 13, 17, 18, 19, 25, 30, 32, 33], Kind.TECHNICAL_FOUL),
    **dict.fromkeys([10, 16], Kind.OTHER),  # double fouls cancel out
}
_FREE_THROWS = {
    **dict.fromkeys([16, 21, 22], Kind.TECHNICAL_FREE_THROW),
    **dict.fromkeys([17, 18, 19, 20, 25, 26, 27, 28, 29], Kind.FLAGRANT_FREE_THROW),
}
_TIMEOUTS = {7: Kind.REVIEW}  # a coach's challenge for which no timeout is charged
_ONE_SHOT_FOULS = [6, 31]  # away from the play, and a transition take
_FREE_THROWS_LEFT = {11: 1, 13: 2, 14: 1, 18: 1, 21: 1, 25: 1, 27: 2, 28: 1}

# PERSONnTYPE: 2 and 3 are the teams, 4 and 5 their players, 6 and 7 their coaches.
_SIDES = {2: "home", 3: "away", 4: "home", 5: "away", 6: "home", 7: "away"}
_PLAYER_TYPES = [4, 5]


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    teams = game_ids.teams_by_side(rows.select("game_id", team="player1_team_abbreviation", side=_side(1)))
    return translate_games(rows, teams, notes, league)


def translate_games(
    rows: pl.DataFrame, games: pl.DataFrame, notes: ImportWarnings, league: League
) -> GameTables:
    """Give the plays of `games`, whose teams are already known."""
    games = game_ids.classify_games(games, notes, league)
    rows = notes.without_repeats(rows, "eventnum")
    players = pl.concat(
        rows.select("game_id", player=_player(n), name=f"player{n}_name", side=_side(n))
        .drop_nulls("player")
        .unique(["game_id", "player"], keep="first")
        for n in (1, 2, 3)
    )
    return tables_from_plays(games, _plays(rows).sort("game_id", "id"), players, notes, league)


def _plays(rows: pl.DataFrame) -> pl.DataFrame:
    event, action, text = pl.col("eventmsgtype"), pl.col("eventmsgactiontype"), pl.col("text")
    descriptions = pl.col("homedescription", "neutraldescription", "visitordescription")
    score = pl.col("score").str.extract_groups(r"^([0-9]+)[^0-9A-Za-z]+([0-9]+)$").struct
    shot_value = event.is_in([_MADE, _MISSED]) * labels.described_value(text)
    free_throw = event == _FREE_THROW
    made = labels.described_as_made(text, pl.col("score"))
    return rows.with_columns(text=pl.concat_str(descriptions, separator="; ", ignore_nulls=True)).select(
        "game_id",
        "period",
        "text",
        id="eventnum",
        clock="pctimestring",
        kind=pl.coalesce(
            pl.when(event == _FOUL).then(_kind(action, _FOULS)),
            pl.when(free_throw).then(_kind(action, _FREE_THROWS)),
            pl.when(event == _TIMEOUT).then(_kind(action, _TIMEOUTS)),
            _kind(event, _EVENTS),
        ),
        points=(event == _MADE) * shot_value + (free_throw & made),
        side=pl.when(event == _JUMP_BALL).then(_side(3)).otherwise(_side(1)),
        home_score=score[1],
        away_score=score[0],
        shot_value=shot_value,
        free_throws_left=free_throw * action.replace_strict(_FREE_THROWS_LEFT, default=0)
        + ((event == _FOUL) & action.is_in(_ONE_SHOT_FOULS)),
        player=_player(1),
        second_player=pl.when(event == _MISSED).then(_player(3)).otherwise(_player(2)),
        third_player=pl.when(event == _JUMP_BALL).then(_player(3)),
    )


def _kind(code: pl.Expr, kinds: dict[int, Kind]) -> pl.Expr:
    return code.replace_strict(kinds, default=None, return_dtype=KIND)


def _side(n: int) -> pl.Expr:
    return pl.col(f"person{n}type").replace_strict(_SIDES, default=None)


def _player(n: int) -> pl.Expr:
    return pl.when(pl.col(f"person{n}type").is_in(_PLAYER_TYPES)).then(f"player{n}_id")
