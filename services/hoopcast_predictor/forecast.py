"""From a game's progress to its probabilities, by every model in its header."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter

import numpy as np

from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion
from hoopcast.streaming.internal import FeedComparison, Forecast, ModelSeconds, Progress, StoredUpdate
from hoopcast.streaming.messages import Update
from hoopcast.streaming.packed import pack_probabilities
from hoopcast_predictor.updates import make_updates

_stored_fields = attrgetter(*StoredUpdate.__struct_fields__)


def make_forecast(
    progress: Progress, versions: Sequence[ModelVersion], now: datetime
) -> tuple[list[Update], Forecast]:
    """The public updates, and the evaluator's record. `versions` has the default first."""
    header = progress.header
    priors = PriorColumns.of(header.known_prior)
    moments = progress.moments.unpack()
    # One call for each model, since a call costs more than its rows.
    rows = moments.followed_by(progress.seconds.unpack()) if progress.seconds else moments
    p_home = {version: version.p_home(rows, priors) for version in versions}

    comparison = None
    if feed := progress.feed_forecasts:
        ours = versions[0].p_home(feed.moments.unpack(), priors)
        comparison = FeedComparison(pack_probabilities(np.array(feed.p_home)), pack_probabilities(ours))

    updates = make_updates(
        progress, moments, {version: p[: len(moments)] for version, p in p_home.items()}, now
    )
    return updates, Forecast(
        game_id=progress.game_id,
        run=progress.run,
        header=header,
        joined_late=progress.joined_late,
        updates=[StoredUpdate(*_stored_fields(update)) for update in updates],
        first_second=progress.first_second,
        seconds=[
            ModelSeconds(
                version.ref,
                version.trained_on(header.known_season, header.stage, header.date),
                pack_probabilities(p[len(moments) :]),
            )
            for version, p in p_home.items()
            if progress.seconds
        ],
        length=progress.length,
        feed_comparison=comparison,
    )
