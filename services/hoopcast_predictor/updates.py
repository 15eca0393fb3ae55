"""The public update for each event."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import repeat
from typing import Any

import numpy as np

from hoopcast.game.arrays import Floats
from hoopcast.game.plays import SIDE_OF
from hoopcast.game.prior import Prior, Series
from hoopcast.game.record import Header
from hoopcast.game.seasons import game_date
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.leverage import leverage
from hoopcast.models.projection import projection
from hoopcast.models.versions import ModelVersion
from hoopcast.streaming.internal import Progress
from hoopcast.streaming.messages import Pregame, Projection, SeriesOdds, Update

# The rows of `Progress.moments`.
_TIP_OFF, _LAST_PUBLISHED, _FIRST_EVENT = range(3)
_DECIMALS = 5


def make_updates(
    progress: Progress, moments: Snapshots, by_version: dict[ModelVersion, Floats], now: datetime
) -> list[Update]:
    """`by_version` holds each model's `p_home` at each of `moments`, the default's first."""
    header, prior, plain = progress.header, progress.header.known_prior, progress.moments
    final = np.array([False, progress.was_final, *(event.status == "final" for event in progress.events)])
    default, *challengers = by_version
    chances = np.where(final, moments.lead > 0, np.array(list(by_version.values()))).round(_DECIMALS)

    p_home, p_away = chances[0].tolist(), (1 - chances[0]).round(_DECIMALS).tolist()
    p_change = np.diff(chances[0], prepend=0).round(_DECIMALS).tolist()
    others, other_refs = chances[1:].T.tolist(), [version.ref for version in challengers]
    leverages = (leverage(default, moments, PriorColumns.of(prior)) * ~final).round(2).tolist()
    projections = _projections(moments, prior, by_version[default])
    elapsed = moments.elapsed.round(2).tolist()
    pregame = _pregame(header, p_home[_TIP_OFF])
    return [
        Update(
            game_id=progress.game_id,
            run=progress.run,
            seq=event.seq,
            kind=event.kind,
            status=event.status,
            origin=header.origin,
            date=header.date,
            home_team=header.home_team,
            away_team=header.away_team,
            home_score=plain.home_score[row],
            away_score=plain.away_score[row],
            period=plain.period[row],
            clock=plain.clock[row],
            elapsed=elapsed[row],
            possession=SIDE_OF[plain.possession[row]],
            free_throws=plain.free_throws[row],
            text=event.text,
            p_home=p_home[row],
            p_away=p_away[row],
            p_change=p_change[row],
            leverage=leverages[row],
            model=default.ref,
            other_models=dict(zip(other_refs, others[row], strict=True)),
            pregame=pregame,
            projection=projections[row] if event.status in ("scheduled", "live") else None,
            series=_series_odds(prior.series, p_home[row]) if prior.series else None,
            stale=progress.stale,
            joined_late=progress.joined_late,
            happened_at=event.happened_at,
            received_at=progress.received_at,
            published_at=now,
        )
        for row, event in enumerate(progress.events, start=_FIRST_EVENT)
    ]


def _pregame(header: Header, p_home: float) -> Pregame:
    prior = header.known_prior
    age_days = None
    if header.date and prior.as_of:
        with suppress(OverflowError):  # some languages write the year 1 for a time that is not set
            age_days = max((header.date - game_date(prior.as_of)).days, 0)
    return Pregame(p_home, round(prior.expected_margin, 2), prior.source, age_days, header.starts_at)


def _projections(moments: Snapshots, prior: Prior, p_home: Floats) -> list[Projection]:
    columns: dict[str, Iterable[Any]] = {
        name: column.round(3 if name.startswith("p_") else 1).tolist()
        for name, column in projection(moments, prior, p_home).items()
    }
    columns |= {"line_margin": repeat(prior.line_margin), "line_total": repeat(prior.line_total)}
    return list(map(Projection, *(columns.get(name, repeat(None)) for name in Projection.__struct_fields__)))


def _series_odds(series: Series, p_home: float) -> SeriesOdds:
    p_series = p_home * series.p_home_after_win + (1 - p_home) * series.p_home_after_loss
    return SeriesOdds(series.home_wins, series.away_wins, round(p_series, _DECIMALS))
