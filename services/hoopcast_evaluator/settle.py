"""Stores a forecast and, if its game is over, scores the game from what is stored."""

import dataclasses
import datetime as dt
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from hoopcast import scoring
from hoopcast.game.admission import impossible_date
from hoopcast.game.arrays import Floats
from hoopcast.history import outside_forecasts, predictions
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.predictions import ClosedSeconds, RunGame
from hoopcast.history.published import run_game
from hoopcast.history.scores import replace_scores, rolling_scores
from hoopcast.messages.curve import GameStory, game_story
from hoopcast.messages.internal import Forecast, StoredUpdate
from hoopcast.messages.outside import ReceivedForecast, paired_forecasts
from hoopcast.messages.packed import unpack_probabilities
from hoopcast.messages.public import Evaluation, ModelScore, Reliability, RollingScore
from hoopcast.models.registry import model_names

REOPENED = "its final was taken back, and the game is not over"
FEEDS = ("espn", "nba", "feed")
OUTSIDE_SUFFIX = " (outside)"  # for a source that has the name of a model or a feed


class _Settled(NamedTuple):
    """Holds all of an evaluation but its rolling scores."""

    game: RunGame
    latest: RunGame | StoredUpdate  # It has the `seq` and the score to publish.
    not_scored: str | None
    scores: list[ModelScore]
    story: GameStory


def record_all(connection: Connection, forecasts: Iterable[Forecast | ReceivedForecast]) -> list[Evaluation]:
    """Store forecasts in order, and give their evaluations, whose rolling scores count all of them."""
    to_send = {}
    for each in forecasts:
        settled = (
            _settle(connection, each) if isinstance(each, Forecast) else _settle_outside(connection, each)
        )
        if settled:
            # Two with one `seq` and one `evaluated_at` could not be ranked.
            to_send[settled.game.id, settled.latest.seq] = settled
    # After the commits, so that of two evaluators the later one counts the games of both.
    rolling = {run: rolling_scores(connection, run) for run in {each.game.run for each in to_send.values()}}
    evaluations = [_evaluation(connection, each, *rolling[each.game.run]) for each in to_send.values()]
    predictions.store_evaluations(connection, [each.game for each in to_send.values()], evaluations)
    return evaluations


def _settle(connection: Connection, forecast: Forecast) -> _Settled | None:
    """Store a forecast, and score its game if that is over or has just been reopened.

    It is one transaction, and safe to repeat. A late or repeated forecast settles the game as it now stands.
    """
    forecast = _with_date_checked(forecast)
    latest = forecast.updates[-1]
    reopens = forecast.was_final and latest.status != "final"
    with connection.transaction():
        game = predictions.store(connection, forecast)
        if game is None or not (game.status == "final" or reopens):
            return None
        predictions.lock_scoring(connection, game.run, game.game_id)
        # The first release stored neither.
        game = dataclasses.replace(
            game,
            provider=game.provider or forecast.header.provider,
            stage=game.stage or forecast.header.stage,
        )
        if game.status == "final":
            not_scored, scores = _score_final(connection, game)
            if forecast.late and forecast.seconds[-1].model not in {each.model for each in scores}:
                return None  # More of that challenger's seconds are on their way.
            is_whole_game = len(forecast.updates) == game.seq
            story = game_story(
                forecast.updates if is_whole_game else predictions.curve_updates(connection, game)
            )
        else:
            not_scored, scores, story = REOPENED, [], game_story([])
        replace_scores(connection, game, scores if game.counted else [])

    # A repeated reopening says what it said the first time, though the game has gone on.
    return _Settled(game, game if game.status == "final" else latest, not_scored, scores, story)


def _settle_outside(connection: Connection, forecast: ReceivedForecast) -> _Settled | None:
    """Store someone else's forecast, and settle its game again if it counts but was read after the final."""
    with connection.transaction():
        predictions.lock_scoring(connection, forecast.run, forecast.game_id)
        outside_forecasts.store(connection, forecast)
        game = run_game(connection, forecast.run, forecast.game_id)
        if game is None or game.status != "final":
            return None
        if not paired_forecasts(outside_forecasts.published(connection, game), [forecast]):
            return None
        not_scored, scores = _score_final(connection, game)
        if not_scored:
            return None
        story = game_story(predictions.curve_updates(connection, game))
        replace_scores(connection, game, scores if game.counted else [])
    return _Settled(game, game, None, scores, story)


def _evaluation(
    connection: Connection, settled: _Settled, evaluated_at: dt.datetime, rolling: list[RollingScore]
) -> Evaluation:
    game, latest, not_scored, scores, story = settled
    return Evaluation(
        game_id=game.game_id,
        run=game.run,
        seq=latest.seq,
        origin=game.origin,
        date=game.date,
        home_team=game.home_team,
        away_team=game.away_team,
        home_score=latest.home_score,
        away_score=latest.away_score,
        joined_late=game.joined_late,
        not_scored=not_scored,
        scores=scores,
        rolling=rolling,
        excitement=story.excitement,
        comeback=story.comeback,
        biggest_plays=story.biggest_plays,
        evaluated_at=evaluated_at,
        league=connected_league(connection).name,
        stage=game.stage or "regular",
    )


def _with_date_checked(forecast: Forecast) -> Forecast:
    """Finish the admission check, of which snapshot-state did all that needs no clock."""
    if forecast.updates[-1].status != "final" or forecast.not_scored:
        return forecast
    return replace(
        forecast, not_scored=impossible_date(forecast.header, forecast.header.rules.calendar.today())
    )


def _score_final(connection: Connection, game: RunGame) -> tuple[str | None, list[ModelScore]]:
    """Give the reason that the game is not scored, or else the scores of each model that has every second."""
    if game.not_scored or game.length is None:
        return game.not_scored or "its plays do not run from the first quarter to the fourth", []
    seconds = predictions.closed_seconds(connection, game)
    if (known := len(seconds[0].p_home) if seconds else 0) < game.length:
        return f"there is no forecast for second {known}", []
    complete = [model for model in seconds if len(model.p_home) >= game.length]
    scores = _score_models(game, complete) + _score_feed(game)
    return None, scores + _score_sources(connection, game, game.length)


def _score_models(game: RunGame, seconds: list[ClosedSeconds]) -> list[ModelScore]:
    default = seconds[0].p_home[: game.length]
    return [
        _score(game, each.model, "seconds", each.p_home[: game.length], default, each.trained_on_game)
        for each in seconds
    ]


def _score_feed(game: RunGame) -> list[ModelScore]:
    if not (game.feed_p_home and game.default_p_home):
        return []
    feed, default = unpack_probabilities(game.feed_p_home), unpack_probabilities(game.default_p_home)
    name = (game.provider or "feed").replace(":", " ")  # a colon would begin a version
    if name in model_names():  # or it would share that model's rolling score
        name = f"{name} feed"
    return [_score(game, name, "plays", feed, default)]


def _score_sources(connection: Connection, game: RunGame, length: int) -> list[ModelScore]:
    """Score each outside source on its forecasts that arrived before the final buzzer."""
    received = outside_forecasts.received(connection, game)
    paired = paired_forecasts(outside_forecasts.published(connection, game), received) if received else {}
    scores = []
    for source, points in paired.items():
        if in_play := [(point.p_home, point.default_p_home) for point in points if point.elapsed < length]:
            is_taken = source in (*model_names(), *FEEDS, game.provider)
            theirs, ours = np.array(in_play).T
            score = _score(game, source + OUTSIDE_SUFFIX * is_taken, "plays", theirs, ours)
            scores.append(replace(score, outside=True))
    return scores


def _score(
    game: RunGame,
    model: str,
    basis: Literal["seconds", "plays"],
    p_home: Floats,
    default_p_home: Floats,
    trained_on_game: bool = False,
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
