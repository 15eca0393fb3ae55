"""Gives or writes the table of probabilities, for games in files or in the history."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from hoopcast.analysis.game_files import OnNote, Source, as_list, log_note, read_games, require_not_an_input
from hoopcast.analysis.probability_table import Every, probabilities, with_priors
from hoopcast.analysis.situation import find_version
from hoopcast.analysis.table_writer import writer_for
from hoopcast.atomic_write import atomic_write
from hoopcast.errors import HoopcastError, require_choice
from hoopcast.game.league import League, choose_league
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.priors import PriorChoice
from hoopcast.reports.formatting import priors_used
from hoopcast.tables.game_tables import GameTables

if TYPE_CHECKING:
    from hoopcast.database import History, HistoryLike


@dataclass(frozen=True)
class Predicted:
    """This is what `predict` wrote."""

    model: str  # as `NAME:VERSION`
    games: int
    priors: dict[str, int]  # games, by the source that each really used
    undated: int  # games with no date, and so with no line or rating


def predict(
    *sources: Source,
    output: str | os.PathLike[str],
    model: str | ModelVersion = DEFAULT,
    prior: PriorChoice = "line",
    every: Every = "play",
    on_note: OnNote = log_note,
    history: "HistoryLike" = None,
) -> Predicted:
    """Write the table of `win_probabilities` to a .csv or .parquet file, without holding it all in memory.

    `on_note` is told of whatever was repaired or set aside. The history is opened only for a `model` that
    does not come with the package.
    """
    require_choice("prior", prior, PriorChoice)
    require_choice("every", every, Every)
    write = writer_for(output := Path(output))
    known, inputs = read_games(sources, _preferred_league(history), on_note)
    require_not_an_input(output, inputs)
    version = find_version(model, history, known.league, may_open=True)
    tables = with_priors(known, known, prior)
    with atomic_write(output) as draft:
        write(probabilities(tables, version, every), draft)
    games = tables.games
    return Predicted(version.ref, games.height, priors_used(games["source"]), games["date"].null_count())


def win_probabilities(
    *sources: Source,
    games: str | Sequence[str] | None = None,
    seasons: Seasons | None = None,
    model: str | ModelVersion = DEFAULT,
    prior: PriorChoice = "line",
    every: Every = "play",
    history: "HistoryLike" = None,
    league: League | str | None = None,
) -> pl.DataFrame:
    """Give the table that `hoopcast predict` writes, with a row for every play or every second.

    Each source is a file, a folder, or a polars or pandas DataFrame, in a layout that hoopcast imports:
    play-by-play, and any game logs and lines that go with it. With no source, the games come from the
    history. `games` keeps only those ids, and `seasons` one season or a range like "2021-22:2024-25".
    Sources tell their own league. `league` chooses the history's, and decides where they hold both.
    """
    require_choice("prior", prior, PriorChoice)
    require_choice("every", every, Every)
    if sources or (games is None and seasons is None):
        known, _ = read_games(sources, _preferred_league(history, league), log_note)
        version = find_version(model, history, known.league)
        tables = with_priors(choose_games(known, games, seasons, "those files"), known, prior)
    else:
        from hoopcast.database import use_history  # Files need no Postgres driver.

        with use_history(history, league) as opened:
            version = find_version(model, opened, league)
            tables = stored_games(opened, games, seasons, prior)
    return pl.concat(probabilities(tables, version, every))


def _preferred_league(history: "HistoryLike", named: League | str | None = None) -> League:
    if history is None:
        return choose_league(named)
    from hoopcast.database import league_of  # Files need no Postgres driver.

    return league_of(history, named)


def stored_games(
    history: "History", games: str | Sequence[str] | None, seasons: Seasons | None, prior: PriorChoice
) -> GameTables:
    """Load some of the history's games, with their plays, players and priors."""
    from hoopcast.history import stored_tables

    players = history.player_rater()
    chosen = choose_games(players.known, games, seasons, "the history").games["game_id"].to_list()
    tables = stored_tables.select_by_id(history.connection, chosen)
    return with_priors(tables, players.known, prior, players)


def choose_games(
    tables: GameTables, games: str | Sequence[str] | None, seasons: Seasons | None, place: str
) -> GameTables:
    """Keep the games with these ids and of these seasons. One that is absent is an error that names it."""
    if seasons is not None:
        names = tables.league.calendar.parse_seasons(seasons)
        tables = tables.where(pl.col("season").is_in(names))
        if missing := set(names) - set(tables.games["season"]):
            raise HoopcastError(f"there is no game of {describe_seasons(missing)} in {place}")
    if games is None:
        return tables
    held, ids = set(tables.games["game_id"]), []
    for game in map(str, as_list(games)):
        ids.append(game if game in held else game.zfill(10))  # Spreadsheets drop the NBA's leading zeros.
        if ids[-1] not in held:
            raise HoopcastError(f"there is no game {game!r} in {place}")
    return tables.where(pl.col("game_id").is_in(ids))
