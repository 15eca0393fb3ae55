"""Takes out of a file's tables the games and plays that `game.admission` finds faulty."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.admission import Fault
from hoopcast.sources.files import Reading
from hoopcast.sources.nba.playbyplay_v1 import UNNAMED
from hoopcast.sources.notes import ImportWarnings
from hoopcast.tables.game_tables import STAGE, GameTables
from hoopcast.tables.verdicts import judge_tables

_EXAMPLES = 3


def admit(
    tables: GameTables, notes: ImportWarnings, today: dt.date, *, keep_incomplete: bool = False
) -> GameTables:
    """Give the tables without the games and plays that fail, each noted with its reason.

    It is an error if every game is another league's or impossible. With `keep_incomplete`, plays that cover
    only part of a game stay, to be forecast, and have a result only if it is official or they end on it.
    So does a game whose plays never name one of its teams.
    """
    verdicts = judge_tables(_unnamed_as_guests(tables) if keep_incomplete else tables, today)
    failed = verdicts.drop_nulls("fault")
    if failed.is_empty():
        return tables
    if verdicts["fault"].is_in([Fault.OTHER_LEAGUE, Fault.IMPOSSIBLE]).fill_null(False).all():
        raise HoopcastError(f"it holds only {failed['fault'][0]} ({_examples(failed)})")
    for (fault,), games in failed.group_by("fault", maintain_order=True):
        outcome = "" if keep_incomplete and fault == Fault.INCOMPLETE else "set aside, "
        notes.append(f"{outcome}{fault}: {games.height:,} ({_examples(games)})")

    spared = verdicts["fault"].eq_missing(Fault.INCOMPLETE.value) & keep_incomplete
    has_result = (verdicts["keeps"] != "nothing") | _ends_on_its_result(tables)
    games = tables.games.with_columns(pl.when(has_result).then(pl.col("home_score", "away_score")))
    kept = tables.with_games(games.filter(spared | (verdicts["keeps"] != "nothing")))
    without_plays = verdicts["game_id"].filter(verdicts["fault"].is_not_null() & ~spared)
    return replace(kept, plays=kept.plays.filter(~pl.col("game_id").is_in(without_plays.implode())))


def admit_each(
    readings: Iterable[Reading], given: Collection[Path], today: dt.date, *, keep_incomplete: bool = False
) -> Iterator[Reading]:
    """Admit each file's games. A refused file is an error if it was `given`, and set aside if in a folder."""
    for reading in readings:
        try:
            tables = admit(reading.tables, reading.notes, today, keep_incomplete=keep_incomplete)
        except HoopcastError as error:
            if reading.path in given:
                raise HoopcastError(f"cannot read {reading.path}: {error}") from None
            yield Reading.from_refusal(reading.path, error)
        else:
            yield replace(reading, tables=tables)


def _unnamed_as_guests(tables: GameTables) -> GameTables:
    """Call a game with an unnamed team a preseason game, since there one team may be a guest."""
    unnamed = pl.any_horizontal(pl.col("home_team", "away_team").is_in(list(UNNAMED.values())))
    stage = pl.when(unnamed).then(pl.lit("preseason", STAGE)).otherwise("stage")
    return replace(tables, games=tables.games.with_columns(stage=stage))


def _ends_on_its_result(tables: GameTables) -> pl.Series:
    """Tell whether the last score that each game's plays show is its result."""
    scores = ["home_score", "away_score"]
    shown = tables.plays.select("game_id", *scores).drop_nulls().unique("game_id", keep="last")
    agree = tables.games.join(shown, on=["game_id", *scores], how="semi")
    return tables.games["game_id"].is_in(agree["game_id"].implode())


def _examples(failed: pl.DataFrame) -> str:
    examples = failed.select("game_id", "reason").head(_EXAMPLES).rows()
    reasons = [f"{game_id}: {reason}" for game_id, reason in examples]
    return "; ".join(reasons + ["..."] * (failed.height > _EXAMPLES))
