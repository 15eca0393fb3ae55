"""Turns a game's progress into its probabilities, by every model in its header."""

from collections.abc import Callable, Sequence
from datetime import datetime
from operator import attrgetter

import numpy as np
from msgspec.structs import astuple, replace

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.game import Header
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.internal import FeedComparison, Forecast, ModelSeconds, Progress, StoredUpdate
from hoopcast.messages.packed import PACKED_PROBABILITY, pack_probabilities
from hoopcast.messages.public import Update
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion
from hoopcast_predictor.updates import make_updates

_stored_fields = attrgetter(
    *StoredUpdate.__struct_fields__[: StoredUpdate.__struct_fields__.index("projection")]
)

# It may leave a version out.
RunChallengers = Callable[[Sequence[ModelVersion], Snapshots, PriorColumns], dict[ModelVersion, Floats]]


def make_forecast(
    progress: Progress,
    versions: Sequence[ModelVersion],
    now: datetime,
    run_challengers: RunChallengers,
) -> tuple[list[Update], Forecast]:
    """Make the public updates, and the evaluator's record. `versions` has the default first."""
    header = progress.header
    priors = PriorColumns.from_priors(header.known_prior)
    snapshots = progress.snapshots.unpack(header.rules)
    # One call for each model, since a call costs more than its rows.
    rows = snapshots.followed_by(progress.seconds.unpack(header.rules)) if progress.seconds else snapshots
    p_home = {versions[0]: _run_default(versions[0], rows, priors)}
    p_home |= run_challengers(versions[1:], rows, priors)

    comparison = None
    if feed := progress.feed_forecasts:
        ours = _run_default(versions[0], feed.snapshots.unpack(header.rules), priors)
        comparison = FeedComparison(pack_probabilities(np.array(feed.p_home)), pack_probabilities(ours))

    updates = make_updates(
        progress, snapshots, {version: p[: len(snapshots)] for version, p in p_home.items()}, now
    )
    return updates, Forecast(
        game_id=progress.game_id,
        run=progress.run,
        epoch=progress.epoch,
        header=header,
        joined_late=progress.joined_late,
        updates=list(map(_stored, updates)),
        first_second=progress.first_second,
        seconds=[
            _seconds(version, header, p[len(snapshots) :])
            for version, p in p_home.items()
            if progress.seconds
        ],
        length=progress.length,
        feed_comparison=comparison,
        not_scored=progress.not_scored,
        was_final=progress.was_final,
        pregame=updates[-1].pregame,
        stale=progress.stale,
    )


def outline(forecast: Forecast) -> Forecast:
    """Give the least of a forecast that a late answer needs: its last update, and the default's seconds."""
    return replace(forecast, updates=forecast.updates[-1:], seconds=forecast.seconds[:1], was_final=False)


def late_forecast(forecast: Forecast, version: ModelVersion, p_home: Floats) -> Forecast:
    """Add to an `outline` the seconds of a challenger whose `p_home` for that record came late."""
    (default,) = forecast.seconds
    closed = p_home[len(p_home) - len(default.p_home) // PACKED_PROBABILITY.itemsize :]
    return replace(forecast, seconds=[default, _seconds(version, forecast.header, closed)], late=True)


def _seconds(version: ModelVersion, header: Header, p_home: Floats) -> ModelSeconds:
    trained_on_game = version.trained_on(header.known_season, header.stage, header.date)
    return ModelSeconds(version.ref, trained_on_game, pack_probabilities(p_home))


def _stored(update: Update) -> StoredUpdate:
    stored = StoredUpdate(*_stored_fields(update))
    stored.projection = astuple(update.projection) if update.projection else None
    return stored


def _run_default(version: ModelVersion, rows: Snapshots, priors: PriorColumns) -> Floats:
    p_home = version.p_home(rows, priors)
    if np.shape(p_home) != (len(rows),) or not np.isfinite(p_home).all():
        raise HoopcastError(f"the default model, {version.ref}, did not give a probability for each snapshot")
    return p_home
