"""Reads stats.nba.com's LeagueGameLog, with a row for each team, or each player, in each game."""

import polars as pl

from hoopcast.game.clock import GameClock
from hoopcast.game.league import League
from hoopcast.sources.nba import game_ids
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import game_length, pair_up, tables_from_results, with_todays_codes
from hoopcast.tables.game_tables import BOX_COUNTS, GameTables

_NOT_GIVEN = "not given"
_ON_COURT = 5
_LONGEST_GAME = 100  # minutes; a greater figure adds up five players' time
# In minutes, of five players' time together. Each player's is rounded.
_ROUNDING = {"team": 2, "player": 5}


def _won_or_lost(written: pl.Series) -> pl.Series:
    """Give `w`, `l`, or an empty string for anything else that may stand for a blank."""
    word = parsers.word(written).fill_null("")
    return word.zip_with(word == _NOT_GIVEN, word.str.extract(r"^([wl])").fill_null(""))


LAYOUT = parsers.Layout(
    required={
        "game_id": parsers.game_id,
        "game_date": parsers.date,
        "team_abbreviation": parsers.team,
        "matchup": parsers.word,
        "pts": parsers.whole_number,
    },
    optional={
        "wl": _won_or_lost,
        # Plus-minus is only a check, so a spelling that is no number must not cost the row.
        **dict.fromkeys(["player_id", "player_name", "plus_minus"], parsers.text),
        "min": parsers.number,
        **dict.fromkeys(BOX_COUNTS, parsers.whole_number),
    },
    if_absent={"wl": _NOT_GIVEN},  # A blank `WL` marks a game in progress.
)


def translate(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Give the finished games of a log, each with a row for both teams or for all their players."""
    game_ids.require_league(rows["game_id"].unique(), league)
    rows = with_todays_codes(rows.with_columns(team="team_abbreviation"), league, "game_date", "team")
    rows = notes.set_aside(rows, pl.col("wl") == "", "rows of games not finished, whose WL is blank")
    if _is_by_player(rows):
        rows = _team_totals(rows, notes, league)
    minutes = pl.when(pl.col("min") > _LONGEST_GAME).then(pl.col("min") / _ON_COURT).otherwise("min")
    odd_length = _is_no_game_length(_ON_COURT * minutes, _ROUNDING["team"], league.clock)
    cut_short = (pl.col("wl") == _NOT_GIVEN) & odd_length
    rows = notes.set_aside(rows, cut_short.fill_null(False), "rows of games not finished, by their minutes")
    rows = rows.with_columns(
        date="game_date",
        at_home=~pl.col("matchup").str.contains("@"),
        minutes=_nearest_length(minutes, league.clock),
    )
    games, box_scores = pair_up(rows, notes)
    lead = pl.col("home_score") - pl.col("away_score")
    other_winner = ((pl.col("wl") == "w") & (lead < 0)) | ((pl.col("wl") == "l") & (lead > 0))
    games = notes.set_aside(games, other_winner.fill_null(False), "games whose points and WL disagree")
    tables = tables_from_results(game_ids.classify_games(games, notes, league), box_scores, notes, league)
    notes.add("games on a neutral court", tables.games.filter("neutral")["game_id"])
    return tables


def _nearest_length(minutes: pl.Expr, clock: GameClock) -> pl.Expr:
    overtimes = ((60 * minutes - clock.regulation) / clock.overtime_seconds).round().clip(0)
    return game_length(clock.periods + overtimes, clock)


def _is_no_game_length(time_on_court: pl.Expr, rounding: int, clock: GameClock) -> pl.Expr:
    return (time_on_court - _ON_COURT * _nearest_length(time_on_court / _ON_COURT, clock)).abs() > rounding


def _is_by_player(rows: pl.DataFrame) -> bool:
    """Tell whether rows name players or, with those columns left out, give a team five different lines."""
    named = rows["player_id"].count() or rows["player_name"].count()
    lines = rows.group_by("game_id", "team").agg(different=pl.struct("min", "pts").n_unique())
    return bool(named) or (lines["different"] >= _ON_COURT).any()


def _team_totals(rows: pl.DataFrame, notes: ImportWarnings, league: League) -> pl.DataFrame:
    """Add up the players of each game that lists them all, as its minutes and plus-minus tell."""
    if rows["player_id"].count() or rows["player_name"].count():
        rows = notes.without_repeats(rows, "team", "player_id", "player_name")
    summed = ["min", *BOX_COUNTS]
    plus_minus = pl.col("plus_minus").filter(pl.col("min") > 0).cast(pl.Float64, strict=False)
    teams = rows.group_by("game_id", "team").agg(
        pl.col("game_date", "matchup", "wl").first(),
        *(pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in summed),
        plus_minus=pl.when(~plus_minus.has_nulls()).then(plus_minus.sum()),
        points_blank=(pl.col("pts").is_null() & (pl.col("min") > 0)).any(),
    )
    lead = 2 * pl.col("pts") - pl.col("pts").sum().over("game_id")
    other_margin = ((pl.col("plus_minus") / _ON_COURT - lead).abs() >= 1).fill_null(False)
    odd_length = _is_no_game_length(pl.col("min"), _ROUNDING["player"], league.clock).fill_null(True)
    partial = (odd_length | other_margin | pl.col("points_blank")).any().over("game_id")
    teams = notes.set_aside(teams, partial, "teams whose players' minutes and points make no whole game")
    # Rounding must not make the sum look like a game cut short.
    return teams.with_columns(min=_nearest_length(pl.col("min") / _ON_COURT, league.clock))
