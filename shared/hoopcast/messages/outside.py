"""Defines the record of other people's forecasts, and pairs them with what hoopcast had published."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hoopcast.game.game import LIVE_RUN, Id, Status
from hoopcast.game.plays import Probability, Timestamp
from hoopcast.messages.keyed_records import read_keyed

MAX_SOURCES = 20
MAX_FORECASTS = 20_000  # from one source for one game
MAX_FORECAST_BYTES = 4096

SourceName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9]([A-Za-z0-9 ._-]*[A-Za-z0-9])?\Z", max_length=32)]


class OutsideForecast(Struct, omit_defaults=True, gc=False):
    """Someone else's probability for a game. It dates from the moment that the broker takes it."""

    game_id: Annotated[Id, Meta(description="As in the game's updates")]
    source: Annotated[SourceName, Meta(description="The name under which it is shown and scored")]
    p_home: Probability
    run: Id = LIVE_RUN
    made_at: Annotated[
        Timestamp | None,
        Meta(description="Only tells repeats: of a source's with one time, the first counts"),
    ] = None


class ReceivedForecast(Struct, frozen=True, order=True, gc=False):
    """Holds an outside forecast with the broker's time and offset, by which forecasts sort."""

    arrived_at: datetime
    offset: int
    run: str
    game_id: str
    source: str
    made_at: datetime  # its arrival, if it gave no time
    p_home: float


class Published(Struct, gc=False):
    """Holds as much of an update as is needed to put other forecasts beside it."""

    seq: int
    status: Status
    elapsed: float
    p_home: float
    published_at: datetime
    feed_p_home: float | None = None


class SourcePoint(Struct, frozen=True, gc=False):
    """A point pairs one of a source's probabilities with hoopcast's at the same moment."""

    seq: Annotated[int, Meta(description="Of hoopcast's latest update at that moment")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    p_home: float
    default_p_home: Annotated[float, Meta(description="The `p_home` of that update")]


class SourceCurve(Struct):
    """Someone else's probabilities through a game, oldest first."""

    source: str
    kind: Annotated[Literal["feed", "outside"], Meta(description="`feed` if they came with the plays")]
    points: list[SourcePoint]


_decode = msgspec.json.Decoder(OutsideForecast).decode


def read_outside_forecast(key: bytes | None, value: bytes, timestamp: float, offset: int) -> ReceivedForecast:
    """Decode a record of the outside-forecasts topic, or raise `HoopcastError` with the reason."""
    said = read_keyed(key, value, _decode, MAX_FORECAST_BYTES)
    arrived_at = datetime.fromtimestamp(timestamp, UTC)
    made_at = said.made_at or arrived_at
    return ReceivedForecast(arrived_at, offset, said.run, said.game_id, said.source, made_at, said.p_home)


def paired_forecasts(
    updates: Sequence[Published], forecasts: Iterable[ReceivedForecast]
) -> dict[str, list[SourcePoint]]:
    """Pair each source's forecasts for one game with the update that stood when they arrived.

    `updates` are in order of `seq`, and `forecasts` in any order. Left out are repeats, and forecasts that
    came before the first update or while the game was final or postponed.
    """
    # A predictor that takes over from another may have a slower clock.
    times = list(accumulate((update.published_at for update in updates), max))
    first_copies: dict[tuple[str, datetime], ReceivedForecast] = {}
    for forecast in sorted(forecasts):
        first_copies.setdefault((forecast.source, forecast.made_at), forecast)
    points: defaultdict[str, list[SourcePoint]] = defaultdict(list)
    for forecast in first_copies.values():
        published = bisect_right(times, forecast.arrived_at)
        if published and (ours := updates[published - 1]).status in ("scheduled", "live"):
            point = SourcePoint(ours.seq, ours.elapsed, forecast.p_home, ours.p_home)
            if points[forecast.source][-1:] != [point]:
                points[forecast.source].append(point)
    return dict(sorted(points.items()))


def source_curves(
    updates: Sequence[Published], forecasts: Iterable[ReceivedForecast], provider: str | None
) -> list[SourceCurve]:
    """Give the curves to draw beside a game's: that of its feed, `provider`, and then each source's."""
    of_the_feed = [
        SourcePoint(update.seq, update.elapsed, update.feed_p_home, update.p_home)
        for update in updates
        if update.feed_p_home is not None
    ]
    curves = [SourceCurve(provider or "feed", "feed", _standing(of_the_feed))] if of_the_feed else []
    paired = paired_forecasts(updates, forecasts)
    return curves + [SourceCurve(source, "outside", _standing(points)) for source, points in paired.items()]


def _standing(points: list[SourcePoint]) -> list[SourcePoint]:
    """Keep the last point at each time of the game, and none from time that a correction took back."""
    kept: list[SourcePoint] = []
    for point in points:
        while kept and kept[-1].elapsed >= point.elapsed:
            kept.pop()
        kept.append(point)
    return kept
