"""Storing a forecast and, if its game is over, scoring it from what is stored."""

from typing import Literal

from hoopcast import scoring
from hoopcast.game.arrays import Floats
from hoopcast.game.record import Header
from hoopcast.history import predictions
from hoopcast.history.connection import Connection
from hoopcast.history.predictions import ClosedSeconds, RunGame
from hoopcast.history.scores import replace_scores, rolling_scores
from hoopcast.models.registry import NAMES
from hoopcast.streaming.internal import Forecast
from hoopcast.streaming.messages import Evaluation, ModelScore, Reliability
from hoopcast.streaming.packed import unpack_probabilities


def record_forecast(connection: Connection, forecast: Forecast) -> Evaluation | None:
    """One transaction, safe to repeat. A late or repeated forecast settles the game as it now stands."""
    with connection.transaction():
        game = predictions.store(connection, forecast)
        if game.status != "final":
            return None
        seconds = predictions.closed_seconds(connection, game)
        not_scored = _why_not_scored(game, seconds)
        scores = [] if not_scored else _score_models(game, seconds) + _score_feed(game, forecast.header)
        replace_scores(connection, game, scores)
        swings = predictions.swings(connection, game)

    # After the commit, so that of two evaluators the later one counts both games.
    evaluated_at, rolling = rolling_scores(connection, game.run)
    winners_worst = swings.lowest if game.home_won else 1 - swings.highest
    return Evaluation(
        game_id=game.game_id,
        run=game.run,
        seq=game.seq,
        origin=game.origin,
        date=game.date,
        home_team=game.home_team,
        away_team=game.away_team,
        home_score=game.home_score,
        away_score=game.away_score,
        joined_late=game.joined_late,
        not_scored=not_scored,
        scores=scores,
        rolling=rolling,
        excitement=swings.total,
        comeback=round((1 - winners_worst) / winners_worst, 4),
        biggest_plays=swings.biggest,
        evaluated_at=evaluated_at,
    )


def _why_not_scored(game: RunGame, seconds: list[ClosedSeconds]) -> str | None:
    if game.length is None:
        return "its plays do not run from the first quarter to the fourth"
    known = min((len(model.p_home) for model in seconds), default=0)
    return f"there is no forecast for second {known}" if known < game.length else None


def _score_models(game: RunGame, seconds: list[ClosedSeconds]) -> list[ModelScore]:
    default = seconds[0].p_home[: game.length]
    return [
        _score(game, each.model, "seconds", each.p_home[: game.length], default, each.trained_on_game)
        for each in seconds
    ]


def _score_feed(game: RunGame, header: Header) -> list[ModelScore]:
    if not (game.feed_p_home and game.default_p_home):
        return []
    feed, default = unpack_probabilities(game.feed_p_home), unpack_probabilities(game.default_p_home)
    name = (header.provider or "feed").replace(":", " ")  # a colon would begin a version
    if name in NAMES:  # or it would share that model's rolling score
        name = f"{name} feed"
    return [_score(game, name, "plays", feed, default, trained_on_game=False)]


def _score(
    game: RunGame,
    model: str,
    basis: Literal["seconds", "plays"],
    p_home: Floats,
    default_p_home: Floats,
    trained_on_game: bool,
) -> ModelScore:
    bins = scoring.reliability(p_home, game.home_won)
    return ModelScore(
        model=model,
        basis=basis,
        brier=scoring.brier(p_home, game.home_won),
        log_loss=scoring.log_loss(p_home, game.home_won),
        default_brier=scoring.brier(default_p_home, game.home_won),
        trained_on_game=trained_on_game,
        reliability=Reliability(bins.forecasts.tolist(), bins.p_sum.round(4).tolist()),
    )
