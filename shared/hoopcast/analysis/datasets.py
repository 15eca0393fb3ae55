"""Loads seasons of finished games, ready to train on or to score."""

import datetime as dt
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np
import polars as pl

from hoopcast.database import History
from hoopcast.errors import HoopcastError, require_choice
from hoopcast.game.league import League
from hoopcast.history.coverage import require_seasons
from hoopcast.history.games import load_plays
from hoopcast.models.interface import PriorColumns, Season
from hoopcast.rating.pie import running_net_pie
from hoopcast.rating.priors import PriorChoice, priors_for
from hoopcast.tables.game_tables import IS_COUNTED, GameTables
from hoopcast.tables.verdicts import judge_tables

OnProgress = Callable[[int, int], object]  # It is told how many steps are done, and of how many.

_SEASONS_AT_ONCE = 2  # Folding one takes about 200 MB.


@dataclass(frozen=True)
class Selection:
    """A selection takes the regular season of `seasons` unless `playoffs`, and none after `until`."""

    seasons: Sequence[str]
    playoffs: bool = False
    until: dt.date | None = None

    def filter(self, games: pl.DataFrame) -> pl.DataFrame:
        """Keep the finished `games` that are selected."""
        return games.filter(
            pl.col("season").is_in(self.seasons),
            IS_COUNTED if self.playoffs else pl.col("stage") == "regular",
            pl.col("home_score") != pl.col("away_score"),
            pl.col("date") <= self.until if self.until else pl.lit(True),
        )


@dataclass(frozen=True)
class SeasonDataset(Season):
    """A dataset is a season with the table of its games."""

    games: pl.DataFrame  # a row for each game, with its prior
    left_out: int  # finished games whose plays are missing, cut short or at odds with the result
    looks_ahead: bool = False  # its priors know how the season ended


def load_datasets(
    history: History,
    selections: Sequence[Selection],
    prior: PriorChoice,
    season_end_pie: bool = False,
    on_season: OnProgress = lambda done, total: None,
) -> list[list[SeasonDataset]]:
    """Give each selection's seasons. Plays are read a few seasons at a time, so that memory stays small."""
    require_choice("prior", prior, PriorChoice)
    for selection in selections:
        require_seasons(history.connection, selection.seasons, with_plays=True)
    players = history.player_rater()
    known = players.known
    games = pl.concat(selection.filter(known.games) for selection in selections).unique(maintain_order=True)
    games = games.hstack(priors_for(games, known, prior, players))
    connection_in_use = Lock()

    def load(job: tuple[str, Selection]) -> SeasonDataset:
        name, selection = job
        its_games = selection.filter(games).filter(season=name)
        with connection_in_use:
            plays = load_plays(history.connection, its_games, "fold")
        dataset = season_dataset(name, its_games, plays, known.league)
        if dataset is None:
            stage = "" if selection.playoffs else " regular-season"
            until = f" up to {selection.until}" if selection.until else ""
            raise HoopcastError(f"the history has no whole{stage} game of {name}{until}")
        return _with_season_end_pie(dataset, known) if season_end_pie else dataset

    jobs, loaded = [(name, selection) for selection in selections for name in selection.seasons], []
    with ThreadPoolExecutor(_SEASONS_AT_ONCE) as pool:
        for dataset in pool.map(load, jobs):
            loaded.append(dataset)
            on_season(len(loaded), len(jobs))
    in_order = iter(loaded)
    return [[next(in_order) for _ in selection.seasons] for selection in selections]


def season_dataset(
    name: str, games: pl.DataFrame, plays: pl.DataFrame, league: League
) -> SeasonDataset | None:
    """Fold one season's finished `games`, which carry their priors. Give None if not one is whole."""
    games = games.sort("date", "game_id")
    plays = plays.filter(pl.col("game_id").is_in(games["game_id"].implode()))
    if plays.is_empty():
        return None
    tables = GameTables(games, plays, league=league)
    snapshots = tables.fold()
    whole = (judge_tables(tables, None, snapshots)["keeps"] == "whole").to_numpy()
    if not whole.any():
        return None
    if not whole.all():
        games, snapshots = games.filter(whole), snapshots[whole[snapshots.game]]
        snapshots = replace(snapshots, game=(whole.cumsum(dtype=np.int32) - 1)[snapshots.game])
    home, away = games["home_score"].to_numpy(), games["away_score"].to_numpy()
    priors, left_out = PriorColumns.from_table(games), len(whole) - games.height
    return SeasonDataset(name, snapshots, priors, home - away, home + away, games, left_out)


def _with_season_end_pie(dataset: SeasonDataset, known: GameTables) -> SeasonDataset:
    """Use end-of-season PIE, as Model 2 did in its paper. It looks ahead, so only a backtest may."""
    regular_season = replace(known, games=Selection([dataset.name]).filter(known.games))
    afterwards = dataset.games.with_columns(date=dt.date.max)
    priors = replace(dataset.priors, net_pie=running_net_pie(afterwards, regular_season).to_numpy())
    return replace(dataset, priors=priors, looks_ahead=True)
