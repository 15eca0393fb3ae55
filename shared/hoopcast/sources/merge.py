"""Several copies of a game make one game."""

from collections.abc import Sequence

import polars as pl

from hoopcast.game import clock
from hoopcast.game.archive import GAMES, Archive
from hoopcast.game.plays import Kind


def merge(archives: Sequence[Archive]) -> Archive:
    """Each game once, in order of date. Among equal copies the later archive wins.

    Copies are of one game if they share an id, or a date and a pair of teams. The plays that cover most of the
    game give it its id, sides and players. A score that comes with a box score, or with no plays, is official.
    """
    archives = archives or [Archive()]
    copies = pl.concat(_copies(archive, number) for number, archive in enumerate(archives))
    teams = pl.min_horizontal("home_team", "away_team"), pl.max_horizontal("home_team", "away_team")
    copies = copies.with_columns(
        game=pl.coalesce(pl.format("{} {} {}", pl.col("date").max().over("game_id"), *teams), "game_id")
    )
    best = _best(copies, "seconds_covered", "finished", "play_by_play", "from_the_nba", "names_the_fouled")
    results = _best(copies, "finished", "official", "from_the_nba")
    boxed = _best(copies.filter("boxed"), "finished", "from_the_nba")
    facts = (
        copies.sort("archive")
        .group_by("game")
        .agg(pl.col("date").drop_nulls().last(), pl.col("neutral").any())
    )

    same_sides = pl.when(pl.col("home_team") == pl.col("home_team_right"))
    games = (
        best.drop("date", "neutral")
        .join(facts, on="game")
        .join(results, on="game")
        .with_columns(
            home_score=same_sides.then("home_score_right").otherwise("away_score_right"),
            away_score=same_sides.then("away_score_right").otherwise("home_score_right"),
        )
    )
    ids = boxed.join(best, on="game")
    box_scores = _rows_of(boxed, [archive.box_scores for archive in archives])
    lines = pl.concat(archive.lines for archive in archives)
    return Archive(
        games=games.select(GAMES.names()).sort("season", "date", "game_id", nulls_last=True),
        plays=_rows_of(best, [archive.plays for archive in archives]),
        box_scores=box_scores.with_columns(pl.col("game_id").replace(ids["game_id"], ids["game_id_right"])),
        players=_rows_of(best, [archive.players for archive in archives]),
        lines=lines.group_by("date", "home_team", "away_team", maintain_order=True).agg(
            pl.all().drop_nulls().last()
        ),
    )


def _copies(archive: Archive, number: int) -> pl.DataFrame:
    """The archive's games, each with what makes one copy better than another."""
    period, kind = pl.col("period"), pl.col("kind")
    period_end = period.replace_strict(dict(enumerate(clock.PERIOD_END.tolist())), default=None)
    plays = archive.plays.group_by("game_id").agg(
        seconds_covered=(period_end - pl.col("clock")).max()
        - (period.min().cast(pl.Int32) - 1) * clock.QUARTER,
        play_by_play=(kind != Kind.POSSESSION).all(),
        names_the_fouled=((kind == Kind.FOUL) & pl.col("second_player").is_not_null()).any(),
    )
    boxed = pl.col("game_id").is_in(archive.box_scores["game_id"].implode())
    return archive.games.join(plays, on="game_id", how="left").with_columns(
        archive=pl.lit(number),
        boxed=boxed,
        finished=pl.col("home_score").is_not_null(),
        official=boxed | pl.col("play_by_play").is_null(),
        from_the_nba=pl.col("provider").eq_missing("nba"),
    )


def _best(copies: pl.DataFrame, *merits: str) -> pl.DataFrame:
    return copies.sort(*merits, "archive", "game_id").unique("game", keep="last")


def _rows_of(copies: pl.DataFrame, tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """From each archive's table, the rows of those `copies` that are its own."""
    return pl.concat(
        table.filter(pl.col("game_id").is_in(copies.filter(archive=number)["game_id"].implode()))
        for number, table in enumerate(tables)
    )
