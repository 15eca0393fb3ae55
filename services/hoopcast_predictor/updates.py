"""Makes the public update for each event."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import repeat
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hoopcast.game.arrays import Floats
from hoopcast.game.game import Header, Status
from hoopcast.game.plays import SIDE_OF
from hoopcast.game.prior import PlayoffStakes, Series
from hoopcast.game.snapshots import Snapshots
from hoopcast.messages.curve import DECIMALS
from hoopcast.messages.internal import Event, Progress, Restatement
from hoopcast.messages.public import (
    PlayoffChance,
    PlayoffOdds,
    Pregame,
    Projection,
    RevisedPlay,
    Revision,
    SeriesOdds,
    Update,
)
from hoopcast.models.derived.columns import forecast_columns, settled
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion

_Made = TypeVar("_Made", bound=Struct)

_UNDECIDED = ("scheduled", "live")
_NO_LINES = {"p_home_covers": None, "p_over": None}


def make_updates(
    progress: Progress, snapshots: Snapshots, by_version: dict[ModelVersion, Floats], now: datetime
) -> list[Update]:
    """Make an update for each event, from each version's `p_home` at `snapshots`. The default is first."""
    header, prior, events = progress.header, progress.header.known_prior, progress.events
    final = np.array([False, progress.was_final, *(event.status == "final" for event in events)])
    rows = Progress.EVENT_ROWS
    default, *challengers = by_version
    chances = settled(np.array(list(by_version.values())), snapshots, final, DECIMALS)
    p_model, p_before = by_version[default][rows], chances[0, Progress.PREVIOUS_ROW]
    columns, projected = forecast_columns(
        default, [prior], snapshots[rows], p_model, final[rows], p_before, DECIMALS
    )
    p_home, other_refs = columns["p_home"], [version.ref for version in challengers]
    lines = {"line_margin": prior.line_margin, "line_total": prior.line_total}
    lists = {name: column.tolist() for name, column in projected.items()}
    projections = zip(_records(Projection, lines | _NO_LINES, lists), events, strict=True)
    p_homes, others = p_home.tolist(), chances[1:, rows].T.tolist()
    revisions = {each.seq: _revision(each, default, header) for each in progress.restatements}

    of_the_game = {
        "game_id": progress.game_id,
        "run": progress.run,
        "origin": header.origin,
        "date": header.date,
        "home_team": header.home_team,
        "away_team": header.away_team,
        "model": default.ref,
        "pregame": _pregame(header, float(chances[0, Progress.TIP_OFF_ROW]), events[-1].status),
        "stale": progress.stale,
        "joined_late": progress.joined_late,
        "received_at": progress.received_at,
        "published_at": now,
        "league": header.league,
        "stage": header.stage,
        "provider": header.provider,
    }
    of_each_event = _event_columns(events, columns) | {
        "possession": map(SIDE_OF.get, columns["possession"].tolist()),
        "p_away": (1 - p_home).round(DECIMALS).tolist(),
        "other_models": map(dict, map(zip, repeat(other_refs), others)),
        "projection": (each if event.status in _UNDECIDED else None for each, event in projections),
        "series": map(_series_odds, repeat(prior.series), p_homes) if prior.series else repeat(None),
        "playoffs": map(_playoff_odds, repeat(prior.playoffs), p_homes) if prior.playoffs else repeat(None),
        "revision": map(revisions.get, map(attrgetter("seq"), events)),
    }
    return _records(Update, of_the_game, of_each_event)


def _revision(restatement: Restatement, model: ModelVersion, header: Header) -> Revision:
    kept, withdrawn = restatement.plays_kept, restatement.withdrawn
    if not restatement.plays:
        return Revision(kept, withdrawn, [])
    snapshots, prior = restatement.snapshots.unpack(header.rules), header.known_prior
    p_model = model.p_home(snapshots, PriorColumns.from_priors(prior))
    p_before, final = p_model[0].round(DECIMALS), np.zeros(len(snapshots) - 1, dtype=bool)
    columns, _ = forecast_columns(model, [prior], snapshots[1:], p_model[1:], final, p_before, DECIMALS)
    return Revision(kept, withdrawn, _records(RevisedPlay, {}, _event_columns(restatement.plays, columns)))


def _event_columns(events: list[Event], forecast: Mapping[str, NDArray[Any]]) -> dict[str, Iterable[Any]]:
    """Put what each event says beside the columns of its forecast."""
    said: dict[str, Iterable[Any]] = {name: map(attrgetter(name), events) for name in Event.__struct_fields__}
    said |= {name: column.tolist() for name, column in forecast.items()}
    return said | {"elapsed": forecast["elapsed"].round(2).tolist()}


def _records(kind: type[_Made], same: dict[str, Any], columns: Mapping[str, Iterable[Any]]) -> list[_Made]:
    """Make a record for each row of `columns`, by position, since so many keywords make a call slow."""
    fields = (columns[name] if name in columns else repeat(same[name]) for name in kind.__struct_fields__)
    return list(map(kind, *fields))


def _pregame(header: Header, p_home: float, status: Status) -> Pregame:
    prior = header.known_prior
    age_days = None
    if header.date and prior.as_of:
        with suppress(OverflowError):  # some languages write the year 1 for a time that is not set
            age_days = max((header.date - header.rules.calendar.game_date(prior.as_of)).days, 0)
    injuries = prior.injuries if status == "scheduled" else None  # They would double the size of each play.
    return Pregame(
        p_home, round(prior.expected_margin, 2), prior.source, age_days, header.starts_at, injuries
    )


def _series_odds(series: Series, p_home: float) -> SeriesOdds:
    p_series = _weighed(p_home, series.p_home_after_win, series.p_home_after_loss)
    return SeriesOdds(series.home_wins, series.away_wins, p_series)


def _playoff_odds(stakes: PlayoffStakes, p_home: float) -> PlayoffOdds:
    home = stakes.p_home_after_win, stakes.p_home_after_loss
    away = stakes.p_away_after_win, stakes.p_away_after_loss
    return PlayoffOdds(
        PlayoffChance(_weighed(p_home, *home), *home), PlayoffChance(_weighed(1 - p_home, *away), *away)
    )


def _weighed(p_win: float, after_win: float, after_loss: float) -> float:
    return round(p_win * after_win + (1 - p_win) * after_loss, DECIMALS)
