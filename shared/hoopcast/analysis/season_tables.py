"""Works out a season's best games and its players' credit, and keeps them until its games change."""

from collections.abc import Collection
from dataclasses import dataclass
from heapq import nlargest
from operator import attrgetter

import numpy as np
import polars as pl
from msgspec.structs import asdict

from hoopcast.analysis.game_files import as_list
from hoopcast.analysis.past_games import default_version
from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError, NotFoundError
from hoopcast.game.game import is_counted
from hoopcast.game.snapshots import TIP_OFF
from hoopcast.history import listings, play_arrays, published, stored_priors, stored_tables
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.listings import GameFilter
from hoopcast.history.season_cache import SeasonCache
from hoopcast.messages.curve import DECIMALS, comeback_odds, total_swing
from hoopcast.messages.past import BestGames, RankedGame
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion
from hoopcast.tables.credit import PARTS, credit_by_game
from hoopcast.tables.game_tables import GAMES, GameTables

_PLAY_COLUMNS = tuple(dict.fromkeys([*play_arrays.FOLD_COLUMNS, "player", "second_player"]))
_CREDIT = pl.Schema(
    {name: GAMES[name] for name in ("game_id", "provider", "stage", "date")}
    | {"player": pl.Int32(), "clutch": pl.Boolean()}
    | dict.fromkeys(["side", "team", "name"], pl.String())
    | dict.fromkeys(PARTS, pl.Float64())
)


@dataclass(frozen=True)
class _Season:
    figures: dict[str, tuple[float, float]]  # each game's excitement and comeback
    credit: pl.DataFrame


_seasons = SeasonCache[_Season]()


def best_games(
    season: str | int, *, limit: int = 20, without: Collection[str] = (), history: HistoryLike = None
) -> BestGames:
    """List a season's most exciting games and its greatest comebacks. Exhibitions are left out."""
    if limit < 1:
        raise HoopcastError("the limit must be at least 1")
    with use_history(history) as opened:
        season = opened.league.calendar.parse_season(season)
        figures = game_figures(opened.connection, season)
        listed = listings.summaries(opened.connection, GameFilter(season=season, without=as_list(without)))
    games = [
        RankedGame(**asdict(game), excitement=figures[game.game_id][0], comeback=figures[game.game_id][1])
        for game in listed
        if game.game_id in figures and is_counted(game.stage)
    ]
    return BestGames(season, *(nlargest(limit, games, attrgetter(by)) for by in ("excitement", "comeback")))


def game_figures(connection: Connection, season: str) -> dict[str, tuple[float, float]]:
    """Give the excitement and comeback that `past_game` gives each of the season's games with plays."""
    return _cached(connection, season).figures | published.live_figures(connection, season)


def season_credit(connection: Connection, season: str, without: Collection[str] = ()) -> pl.DataFrame:
    """Give `credit_by_game` for a season, with each row's `provider`, `stage`, `date`, `team` and `name`."""
    credit = _cached(connection, season).credit
    if without:
        left_out = [listings.stored_id(connection, game_id) or game_id for game_id in as_list(without)]
        return credit.remove(pl.col("game_id").is_in(left_out))
    return credit


def _cached(connection: Connection, season: str) -> _Season:
    season, version = connected_league(connection).calendar.parse_season(season), default_version(connection)
    return _seasons.get(
        connection, season, version.ref, lambda: _work_out(_load(connection, season), version)
    )


def _load(connection: Connection, season: str) -> GameTables:
    wanted = GameFilter(season=season)
    tables = stored_tables.select_games(connection, wanted.condition(), wanted.params, _PLAY_COLUMNS)
    if tables.games.is_empty():
        raise NotFoundError(f"the history has no game of {season}")
    return stored_priors.with_stored_priors(connection, tables)


def _work_out(tables: GameTables, version: ModelVersion) -> _Season:
    if tables.games.is_empty():
        return _Season({}, _CREDIT.to_frame())
    games, snapshots = tables.games, tables.fold()
    p_home = version.p_home(snapshots, PriorColumns.from_table(games)).round(DECIMALS)
    curves = np.split(p_home, snapshots.last_rows[:-1] + 1)
    results = games.select("game_id", "home_score", "away_score").iter_rows()
    figures = {
        game_id: (total_swing(np.diff(curve)), comeback_odds(curve[1:], home > away))
        for (game_id, home, away), curve in zip(results, curves, strict=True)
    }

    # A line already expects a star to play well, and would take that out of his credit.
    home_court = np.where(games["neutral"].fill_null(False), 0.0, tables.league.home_court_points)
    p_home = version.p_home(snapshots, PriorColumns(home_court, np.zeros(games.height))).round(DECIMALS)
    played = snapshots.play != TIP_OFF
    folded = {
        name: getattr(snapshots, name)[played] for name in ("period", "clock", "home_score", "away_score")
    }
    # Games go by their numbers, which are faster to compare than their ids.
    plays = tables.plays.select("kind", "side", "player", "second_player")[
        snapshots.play[played]
    ].with_columns(**folded, game_id=snapshots.game[played], p_change=np.diff(p_home, prepend=0.0)[played])
    credit = credit_by_game(plays, tables.league)
    about = games.select("game_id", "provider", "stage", "date", "home_team", "away_team")[credit["game_id"]]
    names = tables.players.unique(["game_id", "player"], keep="last").select("game_id", "player", "name")
    return _Season(
        figures,
        credit.with_columns(*about)
        .with_columns(team=pl.when(side="home").then("home_team").otherwise("away_team"))
        .join(names, on=["game_id", "player"], how="left", maintain_order="left")
        .select(_CREDIT.names()),
    )
