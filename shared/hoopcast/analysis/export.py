"""Writes the history as files for a warehouse, a hundred games at a time, so that memory stays small."""

import datetime as dt
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl
from msgspec.structs import asdict

from hoopcast.analysis.past_games import default_version
from hoopcast.analysis.probability_table import probabilities
from hoopcast.analysis.season_tables import game_figures
from hoopcast.analysis.table_writer import writer_for
from hoopcast.atomic_write import atomic_write
from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError, require_choice
from hoopcast.game.game import Game, Header
from hoopcast.game.seasons import Seasons, as_date
from hoopcast.history import listings, published_tables, stored_priors, stored_tables
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.coverage import require_seasons
from hoopcast.history.listings import GameFilter
from hoopcast.tables.convert import tables_from_games

Format = Literal["parquet", "csv"]

_GAMES_AT_ONCE = 100
_ABOUT_A_GAME = pl.Schema(
    dict.fromkeys(["game_id", "occasion", "home_name", "away_name"], pl.String())
    | {"overtimes": pl.Int8(), "has_plays": pl.Boolean()}
    | dict.fromkeys(["excitement", "comeback"], pl.Float64())
)


@dataclass(frozen=True)
class Exported:
    """This is a file that an export wrote."""

    table: str
    path: str
    rows: int


def export(
    seasons: Seasons | None,
    folder: str | os.PathLike[str],
    *,
    since: dt.date | str | None = None,
    format: Format = "parquet",
    history: HistoryLike = None,
) -> list[Exported]:
    """Write `games`, `plays`, `scores`, `updates` and `evaluations` to a folder, as they are at one moment.

    `seasons` is one season, a range like "2021-22:2024-25", or None for all. `since` keeps the games of that
    date and later. The files take the place of an earlier export's only when all are whole.
    """
    require_choice("format", format, Format)
    since, folder = as_date(since), Path(folder)
    with use_history(history) as opened, stored_tables.snapshot(opened.connection), ExitStack() as drafts:
        chosen = _chosen_seasons(opened.connection, seasons, since)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HoopcastError(f"cannot make the folder {folder}: {error.strerror}") from None
        tables = {
            "games": _games,
            "plays": _plays,
            "scores": published_tables.scores,
            "updates": published_tables.updates,
            "evaluations": published_tables.evaluations,
        }
        paths = {name: folder / f"{name}.{format}" for name in tables}
        drafted = {name: drafts.enter_context(atomic_write(path)) for name, path in paths.items()}
        return [
            Exported(name, str(paths[name]), _write(parts(opened.connection, chosen, since), drafted[name]))
            for name, parts in tables.items()
        ]


def _chosen_seasons(connection: Connection, seasons: Seasons | None, since: dt.date | None) -> list[str]:
    calendar = connected_league(connection).calendar
    if seasons is None:
        # A season's first games may be under way, and so have updates but no result.
        stored = (each.season for each in listings.seasons(connection, GameFilter(since=since)))
        return sorted({*stored, calendar.season_of(calendar.today())})
    require_seasons(connection, chosen := calendar.parse_seasons(seasons), with_plays=False)
    return chosen


def _write(parts: Iterable[pl.DataFrame], path: Path) -> int:
    heights = []

    def counted() -> Iterator[pl.DataFrame]:
        for part in parts:
            heights.append(part.height)
            yield part

    writer_for(path)(counted(), path)
    return sum(heights)


def _games(connection: Connection, seasons: Sequence[str], since: dt.date | None) -> Iterator[pl.DataFrame]:
    for season in seasons:
        wanted = GameFilter(season=season, since=since)
        listed = listings.summaries(connection, wanted)
        figures = game_figures(connection, season) if listed else {}
        about = [
            asdict(game)
            | {"home_name": game.home_name.name, "away_name": game.away_name.name}
            | dict(zip(("excitement", "comeback"), figures.get(game.game_id, (None, None)), strict=True))
            for game in listed
        ]
        games = stored_tables.select(
            connection, "games", f"WHERE {wanted.condition()} ORDER BY date, game_id", wanted.params
        )
        yield games.join(pl.DataFrame(about, _ABOUT_A_GAME), on="game_id", maintain_order="left")


def _plays(connection: Connection, seasons: Sequence[str], since: dt.date | None) -> Iterator[pl.DataFrame]:
    version, league = default_version(connection), connected_league(connection)
    # A game at its tip-off gives the columns, which a file has even if no game was played.
    header = Header("home", "away", "simulated", league=league.name)
    blank = tables_from_games([Game(game_id="blank", header=header, status="live", as_of=0, plays=[])])
    [columns] = probabilities(
        stored_priors.with_prior_columns(blank, {"blank": header.known_prior}), version, "play"
    )
    yield columns.clear()
    for season in seasons:
        listed = listings.summaries(connection, GameFilter(season=season, since=since))
        ids = [game.game_id for game in listed if game.has_plays]
        priors = stored_priors.load(connection, ids)
        for start in range(0, len(ids), _GAMES_AT_ONCE):
            tables = stored_tables.select_by_id(connection, ids[start : start + _GAMES_AT_ONCE])
            yield from probabilities(stored_priors.with_prior_columns(tables, priors), version, "play")
