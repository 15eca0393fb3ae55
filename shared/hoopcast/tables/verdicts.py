"""Gives the verdict of `game.admission` on every game of a `GameTables` at once."""

import datetime as dt
from itertools import chain

import polars as pl

from hoopcast.game.admission import GameFacts, Verdict, coverage_of, judge
from hoopcast.game.plays import Kind
from hoopcast.game.snapshots import Snapshots
from hoopcast.tables.game_tables import GameTables

VERDICTS = pl.Schema(dict.fromkeys(["game_id", *Verdict._fields], pl.String()))
_GAMES_AT_ONCE = 200  # Their columns fit the processor's cache.


def judge_tables(tables: GameTables, today: dt.date | None, folded: Snapshots | None = None) -> pl.DataFrame:
    """Give a row of `VERDICTS` for each game. `folded` is its fold, if that is at hand.

    A result that came with no plays is kept with no reason. An unfinished game may have any plays.
    """
    if tables.games.is_empty():
        return VERDICTS.to_frame()
    of_plays = tables.plays.group_by("game_id").agg(
        by_possession=(pl.col("kind") == Kind.POSSESSION).any(),
        home_shown=pl.col("home_score").drop_nulls().last(),
        away_shown=pl.col("away_score").drop_nulls().last(),
        home_points=pl.col("points").filter(side="home").sum(),
        away_points=pl.col("points").filter(side="away").sum(),
    )
    games = tables.games.with_columns(official=tables.official(), made_up=False)
    games = games.join(of_plays, on="game_id", how="left", maintain_order="left")
    all_facts = (
        GameFacts._make((*row, tables.league)) for row in games.select(GameFacts._fields[:-1]).iter_rows()
    )
    folds = (batch.fold() for batch in tables.in_batches(_GAMES_AT_ONCE)) if folded is None else [folded]
    coverages = chain.from_iterable(map(coverage_of, folds))
    rows = [
        (game_id, *judge(facts, None if facts.by_possession is None else coverage, today))
        for game_id, facts, coverage in zip(games["game_id"], all_facts, coverages, strict=True)
    ]
    return pl.DataFrame(rows, VERDICTS, orient="row")
