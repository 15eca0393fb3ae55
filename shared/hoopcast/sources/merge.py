"""Several copies of a game make one game."""

import logging
from collections.abc import Sequence

import polars as pl

from hoopcast.game import clock
from hoopcast.game.archive import GAMES, Archive
from hoopcast.game.plays import Kind
from hoopcast.sources.assemble import game_length
from hoopcast.sources.notes import Notes

log = logging.getLogger(__name__)

_TEAMS = pl.format(
    "{} {}", pl.min_horizontal("home_team", "away_team"), pl.max_horizontal("home_team", "away_team")
)


def merge(archives: Sequence[Archive]) -> Archive:
    """Each game once, in order of date. Among equal copies the later archive wins.

    Copies are of one game if they share an id, or a date and a pair of teams. The plays that cover most of
    the game give it its id and sides. A score that comes with a box score, or with no plays, is official.
    """
    archives = archives or [Archive()]
    copies = _without_impostors(
        pl.concat(_copies(archive, number) for number, archive in enumerate(archives))
    )
    copies = copies.with_columns(
        game=pl.coalesce(pl.format("{} {}", pl.lit(_dates(copies)), "teams"), "game_id")
    )
    best = _best(copies, "seconds_covered", "finished", "play_by_play", "from_the_nba", "names_the_fouled")
    boxed = _best(copies.filter("boxed"), "finished", "from_the_nba").join(best, on="game", suffix="_kept")
    # Players go by their provider's ids, so they must come from a copy with the id of the plays.
    rosters = copies.filter(pl.col("starters").is_not_null()).join(
        best, on=["game_id", "home_team"], how="semi"
    )
    lines = pl.concat(archive.lines for archive in archives).group_by(
        "date", "home_team", "away_team", maintain_order=True
    )
    return Archive(
        games=_games(copies, best),
        plays=_rows_of(best, [archive.plays for archive in archives]),
        box_scores=_box_scores(boxed, archives),
        players=_rows_of(
            _best(rosters, "starters", "finished", "names_the_fouled", "seconds_covered"),
            [archive.players for archive in archives],
        ),
        lines=lines.agg(pl.all().drop_nulls().last()),
    )


def _copies(archive: Archive, number: int) -> pl.DataFrame:
    """The archive's games, each with what makes one copy better than another."""
    period, kind = pl.col("period").cast(pl.Int32), pl.col("kind")
    period_end = period.replace_strict(dict(enumerate(clock.PERIOD_END.tolist())), default=None)
    plays = archive.plays.group_by("game_id").agg(
        seconds_covered=(period_end - pl.col("clock")).max() - (period.min() - 1) * clock.QUARTER,
        play_by_play=(kind != Kind.POSSESSION).all(),
        names_the_fouled=((kind == Kind.FOUL) & pl.col("second_player").is_not_null()).any(),
        length=game_length(period.max()),
    )
    players = archive.players.group_by("game_id").agg(starters=pl.col("starter").any())
    boxed = pl.col("game_id").is_in(archive.box_scores["game_id"].implode())
    return (
        archive.games.join(plays, on="game_id", how="left")
        .join(players, on="game_id", how="left")
        .with_columns(
            archive=pl.lit(number),
            teams=_TEAMS,
            boxed=boxed,
            finished=pl.col("home_score").is_not_null(),
            official=boxed | pl.col("play_by_play").is_null(),
            from_the_nba=pl.col("provider").eq_missing("nba"),
        )
    )


def _without_impostors(copies: pl.DataFrame) -> pl.DataFrame:
    """An id sometimes holds another game's plays. A copy with a date knows the teams best."""
    true_teams = (
        pl.col("teams").sort_by(pl.col("date").is_not_null(), "official", "archive").last().over("game_id")
    )
    notes = Notes()
    copies = notes.set_aside(
        copies, pl.col("teams") != true_teams, "plays whose teams are not the schedule's"
    )
    for note in notes:
        log.warning(note)
    return copies


def _dates(copies: pl.DataFrame) -> pl.Series:
    """From a copy with the same id, or else from the one game of another provider with the same result."""
    date, result = pl.col("date"), ["season", "home_team", "away_team", "home_score", "away_score"]
    copies = copies.with_columns(date.sort_by("finished", "archive").drop_nulls().last().over("game_id"))
    one_each = (
        (pl.col("game_id").n_unique() == 2) & (pl.col("provider").n_unique() == 2) & pl.col("finished").all()
    )
    copies = copies.with_columns(date.fill_null(pl.when(one_each).then(date.max()).over(result)))
    return copies.select(date.max().over("game_id")).to_series()


def _best(copies: pl.DataFrame, *merits: str) -> pl.DataFrame:
    return copies.sort(*merits, "archive", "game_id").unique("game", keep="last")


def _games(copies: pl.DataFrame, best: pl.DataFrame) -> pl.DataFrame:
    stage = pl.col("stage")
    facts = (
        copies.sort("finished", "archive")
        .group_by("game")
        .agg(
            pl.col("date").drop_nulls().last(),
            pl.col("neutral").any(),
            pl.coalesce(stage.filter(stage != "regular").last(), stage.last()),
        )
    )
    results = _best(copies, "finished", "official", "from_the_nba")
    same_sides = pl.when(pl.col("home_team") == pl.col("home_team_official"))
    games = (
        best.drop("date", "neutral", "stage")
        .join(facts, on="game")
        .join(results, on="game", suffix="_official")
    )
    games = games.with_columns(
        home_score=same_sides.then("home_score_official").otherwise("away_score_official"),
        away_score=same_sides.then("away_score_official").otherwise("home_score_official"),
    )
    return games.select(GAMES.names()).sort("season", "date", "game_id", nulls_last=True)


def _box_scores(boxed: pl.DataFrame, archives: Sequence[Archive]) -> pl.DataFrame:
    """Under the id that the game keeps, and with its length from the plays if they give none."""
    box_scores = _rows_of(boxed, [archive.box_scores for archive in archives])
    kept = box_scores.join(boxed, on="game_id", maintain_order="left")
    minutes = pl.col("minutes").fill_null(kept["length_kept"])
    return box_scores.with_columns(game_id=kept["game_id_kept"], minutes=minutes)


def _rows_of(copies: pl.DataFrame, tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """From each archive's table, the rows of those `copies` that are its own."""
    return pl.concat(
        table.filter(pl.col("game_id").is_in(copies.filter(archive=number)["game_id"].implode()))
        for number, table in enumerate(tables)
    )
