"""A run's evaluations add up to its rolling scores and reliability diagrams."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Annotated, Self, get_args

import numpy as np
from msgspec import Meta, Struct

from hoopcast.game.game import is_counted
from hoopcast.game.league import LEAGUES
from hoopcast.messages.public import Evaluation, Reliability, RollingScore, Window
from hoopcast.scoring import ReliabilityBins


class Calibration(Struct):
    """A model's reliability diagram spans its versions, and has a point for each tenth that it forecast."""

    model: str
    games: Annotated[int, Meta(description="The counted games that the gateway holds")]
    p_home: Annotated[list[float], Meta(description="The mean forecast")]
    home_won: Annotated[list[float], Meta(description="How often it came true")]


class Scores(Struct):
    """These are the latest rolling scores, and the reliability diagrams with the default model's first."""

    rolling: list[RollingScore]
    calibration: list[Calibration]
    calibration_by_window: Annotated[
        dict[Window, list[Calibration]], Meta(description="Of those games in each window that are held")
    ] = {}

    @classmethod
    def from_evaluations(cls, evaluations: Sequence[Evaluation]) -> Self:
        """Sum up a run from each game's evaluation, the last to have come first."""
        if not evaluations:
            return cls([], [])
        by_model: dict[str, dict[str, tuple[Evaluation, Reliability]]] = defaultdict(dict)
        for game in evaluations:
            for score in game.scores if is_counted(game.stage) else ():
                name = score.model.partition(":")[0]
                # As in the rolling scores, a challenger with the default's name keeps its version.
                model = score.model if game.game_id in by_model[name] else name
                by_model[model][game.game_id] = game, score.reliability
        diagrams = [_diagrams(model, games.values()) for model, games in by_model.items()]
        return cls(
            max(evaluations, key=lambda game: game.evaluated_at).rolling,
            [each[None] for each in diagrams],
            {window: [each[window] for each in diagrams] for window in get_args(Window)},
        )


def _diagrams(
    model: str, scored: Iterable[tuple[Evaluation, Reliability]]
) -> dict[Window | None, Calibration]:
    """Give a model's diagram for each window, and under None that of all its games."""
    games = sorted(scored, key=lambda each: (each[0].date or date.min, each[0].game_id), reverse=True)
    forecasts = np.array([bins.forecasts for _, bins in games])
    p_sum = np.array([bins.p_home_sum for _, bins in games])
    home_won = np.array([game.home_score > game.away_score for game, _ in games], dtype=np.float64)

    def diagram_of_latest(count: int) -> Calibration:
        bins = ReliabilityBins(
            forecasts[:count].sum(0), p_sum[:count].sum(0), home_won[:count] @ forecasts[:count]
        )
        forecast, happened = bins.curve()
        return Calibration(model, min(count, len(games)), forecast.tolist(), happened.tolist())

    newest = _season(games[0][0])
    in_season = bisect_left(games, True, key=lambda each: _season(each[0]) != newest)
    counts: dict[Window | None, int] = {"last_20": 20, "last_100": 100, "last_1000": 1000}
    counts |= {"season": in_season, None: len(games)}
    return {window: diagram_of_latest(count) for window, count in counts.items()}


def _season(game: Evaluation) -> str | None:
    league = LEAGUES.get(game.league)
    return league.calendar.season_of(game.date) if league and game.date else None
