"""Merges several copies of a game into one.

`choose` decides from a one-row description of each copy, so the history merges without loading any plays.
"""

import datetime as dt
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.plays import Kind
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation.assemble import game_length
from hoopcast.tables.game_tables import GAMES, LINES, TEAM_PAIR, GameTables

log = logging.getLogger(__name__)

# A copy is described by its row of `GAMES`, and by what makes one copy better than another.
DESCRIPTIONS = pl.Schema(
    GAMES
    | {
        "official": pl.Boolean(),  # the result is from a provider's log, box score or schedule
        "boxed": pl.Boolean(),
        "counts_shots": pl.Boolean(),  # its box score has more than the points
        "seconds_covered": pl.Float64(),  # this and the next three are null where there are no plays
        "play_by_play": pl.Boolean(),
        "names_the_fouled": pl.Boolean(),
        "length": pl.Int16(),
        "starters": pl.Boolean(),  # null where there are no players
        "streamed": pl.Boolean(),  # it is a final from the `plays` topic
        "as_of": pl.Float64(),  # of a live final
        "fault": pl.String(),  # why it fails the check of a finished game
    }
)

# The final score, written so that it does not depend on which team is at home.
SCORE = (
    pl.when(pl.col("home_team") < pl.col("away_team"))
    .then(pl.format("{} {}", "home_score", "away_score"))
    .otherwise(pl.format("{} {}", "away_score", "home_score"))
)
# Two providers may date a suspended game by its start and by its end.
_LONGEST_SUSPENSION = dt.timedelta(days=14)
_SIDED = ("home_team", "away_team", "home_score", "away_score")


class MergePlan(NamedTuple):
    """Lists the merged games, and the copy that gives each of their parts."""

    # `GAMES`, `length`, the `copy` that gives each of `plays`, `box_scores` and `players`, and whether those
    # plays and players have their sides `swapped`.
    games: pl.DataFrame
    members: pl.DataFrame  # each `copy`, and the id of the game that it is `stored_as`


def merge(all_tables: Sequence[GameTables]) -> GameTables:
    """Give each game once, in order of date. Among equal copies the later one wins."""
    all_tables = all_tables or [GameTables()]
    # A file that was set aside leaves empty tables, which are of no league.
    filled = [each for each in all_tables if each.games.height or each.lines.height or each.injuries.height]
    league, *others = dict.fromkeys(tables.league for tables in filled or all_tables[:1])
    if others:
        raise HoopcastError(f"games of the {league.title} and of the {others[0].title} cannot be merged")
    copies = pl.concat(describe(tables).with_columns(place=place) for place, tables in enumerate(all_tables))
    copies = copies.with_row_index("copy")
    plan = choose(copies)
    warn_of_wrong_teams(copies.join(plan.members, on="copy", how="anti"))

    def chosen(part: str) -> pl.DataFrame:
        givers = copies.filter(pl.col("copy").is_in(plan.games[part].implode()))
        frames: list[pl.DataFrame] = [getattr(tables, part) for tables in all_tables]
        return pl.concat(
            table.filter(pl.col("game_id").is_in(givers.filter(place=place)["game_id"].implode()))
            for place, table in enumerate(frames)
        )

    details = GameTables(plays=chosen("plays"), players=chosen("players"), league=league)
    if plan.games["swapped"].any():
        details = details.with_sides_swapped(plan.games.filter("swapped")["game_id"])
    return replace(
        details,
        games=plan.games.select(GAMES.names()),
        box_scores=under_kept_ids(chosen("box_scores"), copies, plan),
        lines=merge_lines(pl.concat(tables.lines for tables in all_tables)),
        injuries=pl.concat(tables.injuries for tables in all_tables),
    )


def describe(tables: GameTables) -> pl.DataFrame:
    """Give a row of `DESCRIPTIONS` for each game."""
    period, kind, clock = pl.col("period").cast(pl.Int32), pl.col("kind"), tables.league.clock
    period_end = period.replace_strict(dict(enumerate(clock.period_end.tolist())), default=None)
    plays = tables.plays.lazy().with_columns(elapsed=period_end - pl.col("clock"))
    plays = plays.group_by("game_id").agg(
        seconds_covered=pl.col("elapsed").max() - (period.min() - 1) * clock.period_seconds,
        play_by_play=(kind != Kind.POSSESSION).all(),
        names_the_fouled=((kind == Kind.FOUL) & pl.col("second_player").is_not_null()).any(),
        length=game_length(period.max(), clock),
    )
    players = tables.players.lazy().group_by("game_id").agg(starters=pl.col("starter").any())
    games = tables.games.lazy().with_columns(
        official=tables.official(),
        boxed=pl.col("game_id").is_in(tables.box_scores["game_id"].implode()),
        counts_shots=pl.col("game_id").is_in(tables.box_scores.drop_nulls("fga")["game_id"].implode()),
        streamed=False,
        as_of=pl.lit(None, pl.Float64),
        fault=pl.lit(None, pl.String),
    )
    for details in (plays, players):
        games = games.join(details, on="game_id", how="left", maintain_order="left")
    return games.select(DESCRIPTIONS.names()).collect()


def choose(copies: pl.DataFrame) -> MergePlan:
    """Merge copies that have `DESCRIPTIONS`, a number `copy`, and a `place` that is higher for later ones.

    Copies are of one game if they share an id, or a date and a pair of teams. The latest official result
    stands. The best plays give the game its id, and its sides on a neutral court.
    """
    if copies.height == 1:  # A replay stores a season of such games in seconds.
        parts = dict.fromkeys(["plays", "box_scores", "players"], copies["copy"])
        members = copies.select("copy", stored_as="game_id")
        return MergePlan(copies.with_columns(**parts, swapped=False), members)
    members = _by_game(_with_right_teams(_by_authority(copies.select("copy", "place", *DESCRIPTIONS))))
    members = members.with_columns(
        agrees=pl.col("score").eq_missing(pl.col("score").last()).over("game"),
        **{f"last_{name}": pl.col(name).last().over("game") for name in ("official", *_SIDED)},
    )
    # Anyone can write to `plays`, so a final that tells of another result gives the game nothing.
    copies = members.filter(pl.col("agrees") | ~pl.col("streamed"))
    sound = pl.col("finished") & pl.col("agrees") & pl.col("fault").is_null()
    best = _best(
        copies,
        (sound & pl.col("play_by_play")).fill_null(False),
        *("seconds_covered", "finished", "play_by_play", "from_the_nba", "names_the_fouled"),
        ~pl.col("streamed"),
    )
    boxed = _best(
        copies.filter("boxed"), "finished", "agrees", ~pl.col("streamed"), "counts_shots", "from_the_nba"
    )
    # Players go by their provider's ids, so they must come from a copy with the id of the plays.
    rosters = copies.drop_nulls("starters").join(best, on=["game_id", "home_team"], how="semi")
    roster = _best(rosters, "starters", "finished", "names_the_fouled", "seconds_covered")
    games = (
        _with_result(best.drop("neutral", "stage").join(_stage_and_court(copies), on="game"))
        .join(boxed.select("game", box_scores="copy"), on="game", how="left")
        .join(roster.select("game", players="copy"), on="game", how="left")
        .select(*GAMES, "length", "swapped", "box_scores", "players", plays="copy")
    )
    return MergePlan(
        games.sort("season", "date", "game_id", nulls_last=True),
        members.select("copy", "game").join(best.select("game", stored_as="game_id"), on="game").drop("game"),
    )


def under_kept_ids(box_scores: pl.DataFrame, copies: pl.DataFrame, plan: MergePlan) -> pl.DataFrame:
    """Give the chosen box scores under their games' ids, and with the plays' length if they give none."""
    games = plan.games.select("length", copy="box_scores", kept="game_id")
    givers = games.join(copies.select("copy", "game_id"), on="copy")
    kept = box_scores.join(givers, on="game_id", maintain_order="left")
    kept = kept.with_columns(pl.col("minutes").fill_null(pl.col("length")), game_id="kept")
    return kept.select(box_scores.columns)


def merge_lines(lines: pl.DataFrame) -> pl.DataFrame:
    """Keep one line for each date and pair of teams. A later row wins, though a blank replaces nothing."""
    home, margin = pl.col("home_team"), pl.col("line_margin")
    merged = lines.group_by("date", TEAM_PAIR.alias("teams"), maintain_order=True).agg(
        pl.col("home_team", "away_team").last(),
        pl.when(home == home.last()).then(margin).otherwise(0 - margin).drop_nulls().last(),
        pl.col("line_total").drop_nulls().last(),
    )
    return merged.select(LINES.names())


def warn_of_wrong_teams(copies: pl.DataFrame) -> None:
    """Warn of the copies that `choose` gave to no game."""
    notes = ImportWarnings()
    notes.add("set aside, plays whose teams are not the schedule's", copies["game_id"])
    for note in notes:
        log.warning(note)


def _by_authority(copies: pl.DataFrame) -> pl.DataFrame:
    """Put the copies in rising order of the trust that their date and result deserve."""
    copies = copies.with_columns(
        teams=TEAM_PAIR,
        score=SCORE,
        finished=pl.col("home_score").is_not_null(),
        from_the_nba=pl.col("provider").eq_missing("nba"),
    )
    return copies.sort(
        "finished",
        "official",
        ~pl.col("streamed"),
        "as_of",
        pl.col("from_the_nba") & ~pl.col("official"),
        "place",
        "game_id",
    )


def _with_right_teams(copies: pl.DataFrame) -> pl.DataFrame:
    """Drop the copies whose id holds another game's plays. A copy with a date knows the teams best."""
    teams = pl.col("teams")
    true_teams = pl.coalesce(teams.filter(pl.col("date").is_not_null()).last(), teams.last())
    return copies.filter(teams == true_teams.over("game_id"))


def _by_game(copies: pl.DataFrame) -> pl.DataFrame:
    """Date each copy by its id, or by another provider's one game with its result, and name its `game`."""
    date, result = pl.col("date"), ["season", *_SIDED]
    copies = copies.with_columns(date.drop_nulls().last().over("game_id"))
    one_each = (
        (pl.col("game_id").n_unique() == 2)
        & (pl.col("provider").n_unique() == 2)
        & (pl.col("finished") & pl.col("season").is_not_null()).all()
        & (date.max() - date.min() <= _LONGEST_SUSPENSION)
    )
    copies = copies.with_columns(shared=pl.when(one_each).then(date.drop_nulls().last()).over(result))
    copies = copies.with_columns(date=pl.coalesce(pl.col("shared").max().over("game_id"), date))
    return copies.with_columns(game=pl.coalesce(pl.format("{} {}", date, "teams"), "game_id"))


def _best(copies: pl.DataFrame, *merits: str | pl.Expr) -> pl.DataFrame:
    return copies.sort(*merits, "place", "game_id").unique("game", keep="last")


def _with_result(best: pl.DataFrame) -> pl.DataFrame:
    """Give each game with the result of its most trusted copy, and that copy's sides if they are official."""
    other_sides = pl.col("home_team") != pl.col("last_home_team")
    swapped = other_sides & pl.col("last_official") & ~pl.col("neutral")
    as_told = pl.when(swapped | ~other_sides)
    opposite = dict(zip(_SIDED, ["away_team", "home_team", "away_score", "home_score"], strict=True))
    return best.with_columns(
        swapped=swapped,
        **{name: as_told.then(f"last_{name}").otherwise(f"last_{other}") for name, other in opposite.items()},
    )


def _stage_and_court(copies: pl.DataFrame) -> pl.DataFrame:
    """Give each game any copy's special stage or neutral court. An official import overrules the stream."""
    stage = pl.col("stage")
    return (
        copies.filter(~(pl.col("streamed") & (pl.col("official") & ~pl.col("streamed")).any().over("game")))
        .sort("finished", "place")
        .group_by("game")
        .agg(pl.col("neutral").any(), pl.coalesce(stage.filter(stage != "regular").last(), stage.last()))
    )
