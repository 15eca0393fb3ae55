"""Live NBA win probabilities. The names here are the public API, and each is imported when first used."""

import ast
import importlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hoopcast import errors

if TYPE_CHECKING:
    from hoopcast.analysis.backtest import Backtest, BacktestSummary, backtest
    from hoopcast.analysis.game_chart import Chart, chart
    from hoopcast.analysis.game_highlights import highlights
    from hoopcast.analysis.model_checking import check_model
    from hoopcast.analysis.past_games import find_games, list_seasons, past_game
    from hoopcast.analysis.play_by_play import win_probabilities
    from hoopcast.analysis.player_credit import wpa
    from hoopcast.analysis.promotion import (
        ModelList,
        Promotion,
        VersionComparison,
        import_model,
        list_models,
        promote,
        rollback,
        stop_challenger,
    )
    from hoopcast.analysis.season_tables import best_games
    from hoopcast.analysis.situation import win_probability
    from hoopcast.analysis.training import Training, train
    from hoopcast.analysis.training_tables import training_table
    from hoopcast.analysis.warehouse import Exported, export
    from hoopcast.database import History, Migrated, migrate, open_history
    from hoopcast.doctor import Diagnosis, diagnose
    from hoopcast.forecasts.backtests.backtest_report import BacktestReport
    from hoopcast.forecasts.backtests.margin_backtest import backtest_pregame
    from hoopcast.forecasts.backtests.season_backtest import backtest_season
    from hoopcast.forecasts.backtests.series_backtest import backtest_series
    from hoopcast.forecasts.backtests.total_backtest import backtest_totals
    from hoopcast.forecasts.margins import GameForecast, pregame, pregame_day
    from hoopcast.forecasts.match_ups import DayForecast
    from hoopcast.forecasts.rankings import LeagueRatings, ratings
    from hoopcast.forecasts.season.odds import season
    from hoopcast.forecasts.season.results import SeasonForecast
    from hoopcast.forecasts.series import BracketForecast, SeriesForecast, bracket, series
    from hoopcast.forecasts.totals import TotalForecast, totals, totals_day
    from hoopcast.game.snapshots import Snapshots
    from hoopcast.history.coverage import Status
    from hoopcast.history.imports import Imported
    from hoopcast.history.undo import Change, Effects
    from hoopcast.messages.credit import PlayerCredit, SeasonCredit
    from hoopcast.messages.outside import OutsideForecast
    from hoopcast.messages.past import BestGames, GameList, GameSummary, PastGame, SeasonSummary
    from hoopcast.messages.public import Evaluation, Highlight, Update
    from hoopcast.models.checks import ModelCheck
    from hoopcast.models.features import features
    from hoopcast.models.interface import Model, PriorColumns, Season
    from hoopcast.models.versions import ModelVersion
    from hoopcast.publishing.outside import publish_forecasts

    __version__: str

__all__ = [
    "Backtest",
    "BacktestReport",
    "BacktestSummary",
    "BestGames",
    "BracketForecast",
    "Change",
    "Chart",
    "DayForecast",
    "Diagnosis",
    "Effects",
    "Evaluation",
    "Exported",
    "GameForecast",
    "GameList",
    "GameSummary",
    "Highlight",
    "History",
    "Imported",
    "LeagueRatings",
    "Migrated",
    "Model",
    "ModelCheck",
    "ModelList",
    "ModelVersion",
    "OutsideForecast",
    "PastGame",
    "PlayerCredit",
    "PriorColumns",
    "Promotion",
    "Season",
    "SeasonCredit",
    "SeasonForecast",
    "SeasonSummary",
    "SeriesForecast",
    "Snapshots",
    "Status",
    "TotalForecast",
    "Training",
    "Update",
    "VersionComparison",
    "backtest",
    "backtest_pregame",
    "backtest_season",
    "backtest_series",
    "backtest_totals",
    "best_games",
    "bracket",
    "chart",
    "check_model",
    "diagnose",
    "errors",
    "export",
    "features",
    "find_games",
    "highlights",
    "import_model",
    "list_models",
    "list_seasons",
    "migrate",
    "open_history",
    "past_game",
    "pregame",
    "pregame_day",
    "promote",
    "publish_forecasts",
    "ratings",
    "rollback",
    "season",
    "series",
    "stop_challenger",
    "totals",
    "totals_day",
    "train",
    "training_table",
    "win_probabilities",
    "win_probability",
    "wpa",
]


@cache
def _modules() -> dict[str, str]:
    """Read each name's module from the imports above, so that they serve Python and type checkers alike."""
    nodes = ast.walk(ast.parse(Path(__file__).read_bytes()))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return {alias.name: node.module for node in imports for alias in node.names if node.module}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("hoopcast")
    if name not in __all__:
        raise AttributeError(f"module 'hoopcast' has no attribute {name!r}")
    return getattr(importlib.import_module(_modules()[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
