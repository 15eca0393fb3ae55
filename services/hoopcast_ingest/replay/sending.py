"""Works out when each of a plan's records is due, and sends it then, from where the last ingest left off."""

import heapq
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate, islice
from typing import NamedTuple, cast

import msgspec
import numpy as np
import structlog
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.game import Game, Status, Tick
from hoopcast.game.plays import PlayColumns
from hoopcast.messages.plays_record import read_plays_record
from hoopcast.publishing.conventions import TICK_SECONDS
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import PLAYS
from hoopcast.telemetry import metrics
from hoopcast_ingest.replay.plan import Plan, Position

# The position is saved this often. It also bounds what waits in memory for the broker.
_SAVE_EVERY_SECONDS = 1.0
_SAVE_EVERY_BYTES = 8 * 2**20
# However fast a game runs, its plays are gathered into this many records a second.
_RECORDS_A_SECOND = 10

log = structlog.get_logger(__name__)


def send(plan: Plan, producer: Producer, stop: threading.Event) -> None:
    """Block until the broker has the whole list, or `stop` is set."""
    timeline = Timeline(plan)
    position = plan.position() or Position(started_at=time.time())
    plan.remember(position)
    started_at, count = position.started_at, position.acknowledged
    log.info("sending", run=plan.run, games=len(plan.game_ids), already_sent=count)
    saved_at, unsaved_bytes = time.time(), 0
    statuses: dict[str, Status] = {}
    for record in islice(timeline.records(started_at), count, None):
        late = time.time() - started_at - record.due
        if stop.wait(-late):
            return
        if record.status or late <= TICK_SECONDS:  # A tick that is late is left out.
            producer.send(PLAYS, record.game_id, record.value)
        statuses[record.game_id] = record.status or "live"
        count, unsaved_bytes = count + 1, unsaved_bytes + len(record.value)
        if unsaved_bytes > _SAVE_EVERY_BYTES or time.time() - saved_at > _SAVE_EVERY_SECONDS:
            producer.flush()
            plan.remember(Position(started_at, count))
            _count(statuses)
            saved_at, unsaved_bytes = time.time(), 0
    producer.flush()
    plan.remember(Position(started_at, count, finished=True))
    _count({})
    log.info("sent", run=plan.run, records=count)


def _count(statuses: dict[str, Status]) -> None:
    for status in ("scheduled", "live"):
        metrics.GAMES.labels(status).set(list(statuses.values()).count(status))


class DueRecord(NamedTuple):
    due: float  # in seconds from the start
    game_id: str
    value: bytes
    status: Status | None  # None for a tick


class Timeline:
    """Gives the same records for the same start. Making one is the slow part, so start the clock after."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._paced: list[_PacedGame] = []
        self._refused: list[DueRecord] = []
        if not plan.pace:
            return
        for number, (game_id, whole) in enumerate(plan.whole_games()):
            tip_off = plan.pace.tip_offs_over * number / len(plan.game_ids)
            try:
                game = cast(Game, read_plays_record(game_id.encode(), whole))
            except HoopcastError:
                # Sent whole, it becomes a dead letter with its reason, and the other games go on.
                self._refused.append(DueRecord(0.0, game_id, whole, "final"))
            else:
                self._paced.append(_PacedGame(game, plan.pace.speed, tip_off))

    def records(self, started_at: float) -> Iterator[DueRecord]:
        if not self._plan.pace:
            return (DueRecord(0.0, game_id, whole, "final") for game_id, whole in self._plan.whole_games())
        return heapq.merge(self._refused, *(game.records(started_at) for game in self._paced))


class _PacedGame:
    """Gives one game's records. Its plays are encoded once, and each record takes a slice of the bytes."""

    def __init__(self, game: Game, speed: float, tip_off: float) -> None:
        plays = sorted(game.plays, key=lambda play: (play.period, -play.clock))
        encoded = [msgspec.json.encode(play) for play in plays]
        self._game = replace(game, plays=[])
        self._plays = b",".join(encoded)
        self._ends = np.array([0, *accumulate(len(play) + 1 for play in encoded)])

        columns = PlayColumns.from_plays(plays, game.header.rules)
        # An impossible play must not keep the final waiting.
        last_second = fold(columns).elapsed[-1]
        period_end = game.header.rules.clock.period_end.take(columns.period, mode="clip")
        elapsed = np.clip(period_end - columns.clock, 0, last_second)
        beats = np.ceil(np.maximum.accumulate(elapsed) / speed * _RECORDS_A_SECOND)
        beats, new_plays = np.unique(beats, return_counts=True)
        self._due = tip_off / speed + beats / _RECORDS_A_SECOND
        self._plays_so_far = new_plays.cumsum()

    def records(self, started_at: float) -> Iterator[DueRecord]:
        game = self._game
        under_way = replace(game, status="live", home_score=None, away_score=None)
        tick = msgspec.json.encode(Tick(game_id=game.game_id, run=game.run))

        def record(copy: Game, due: float, plays: int) -> DueRecord:
            received_at = datetime.fromtimestamp(started_at + due, UTC)
            so_far = msgspec.Raw(b"[%b]" % self._plays[: max(self._ends[plays] - 1, 0)])
            copy = replace(copy, plays=so_far, as_of=plays, received_at=received_at)
            return DueRecord(due, game.game_id, msgspec.json.encode(copy), copy.status)

        yield record(replace(under_way, status="scheduled"), 0.0, plays=0)
        previous = np.inf
        for due, plays in zip(self._due.tolist(), self._plays_so_far.tolist(), strict=True):
            while (previous := previous + TICK_SECONDS) < due:
                yield DueRecord(previous, game.game_id, tick, None)
            yield record(game if plays == len(self._ends) - 1 else under_way, due, plays)
            previous = due
