"""From a record, and what is remembered of its game, to what must be published.

Nothing here reads a clock or a server, so a crash can repeat output but never change it.
"""

from typing import NamedTuple

from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.plays import PlayColumns
from hoopcast.game.record import Game, Tick
from hoopcast.streaming.internal import GameState, Progress
from hoopcast.streaming.packed import Moments
from hoopcast_snapshot_state.events import number_events
from hoopcast_snapshot_state.folded import Folded

_LATE_SECONDS = 120
_TIP_OFF = Moments.pack(fold(PlayColumns.of_game([])))


class Step(NamedTuple):
    progress: Progress | None = None
    state: GameState | None = None  # None leaves it as it was
    ignored_because: str | None = None
    impossible_plays: int = 0


def advance(state: GameState | None, record: Game | Tick) -> Step:
    if isinstance(record, Tick):
        return Step(_heartbeat(state, record))
    if state and record.as_of <= state.as_of:
        return Step(ignored_because="not newer")

    game = Folded.of(record)
    if state and state.status == "final" and game.status != "final":
        return Step(ignored_because="reopens a final")
    if state and state.has_started and game.status == "scheduled":
        return Step(ignored_because="steps back to scheduled")
    if state and state.has_plays and not game.plays and game.status != "postponed":
        raise HoopcastError("a game cannot lose all its plays: each record holds the whole game so far")
    return _publish_changes(state, record, game)


def _publish_changes(state: GameState | None, record: Game, game: Folded) -> Step:
    started = state if state and state.has_started else None
    header = started.header if started else record.header
    events, moments = number_events(state, game, header)
    if state and not events:
        tick = Tick(game_id=record.game_id, run=record.run)
        return Step(_heartbeat(state, tick), replace(state, as_of=record.as_of))

    final = game.status == "final"
    first_second = state.closed_seconds if state else 0
    moments = (state.last_moments.last(1) if state else _TIP_OFF).followed_by(moments)
    joined_late = started.joined_late if started else header.origin == "live" and game.elapsed > _LATE_SECONDS
    progress = Progress(
        game_id=record.game_id,
        run=record.run,
        header=header,
        events=events,
        moments=_TIP_OFF.followed_by(moments),
        was_final=bool(state and state.status == "final"),
        first_second=first_second,
        seconds=game.seconds_from(first_second),
        length=game.closed_seconds if game.can_be_scored else None,
        feed_forecasts=game.feed_forecasts() if final else None,
        joined_late=joined_late,
        received_at=record.received_at,
    )
    new_state = GameState(
        header=header,
        as_of=record.as_of,
        last_event=events[-1],
        last_moments=moments.last(1 if final else 2),
        closed_seconds=max(first_second, game.closed_seconds),
        digest=game.digest,
        marks=b"" if final else game.marks,
        joined_late=joined_late,
    )
    return Step(progress, new_state, impossible_plays=len(record.plays) - len(game.plays))


def _heartbeat(state: GameState | None, tick: Tick) -> Progress | None:
    """The latest update again, if the game is live."""
    if state is None or state.status != "live":
        return None
    return Progress(
        game_id=tick.game_id,
        run=tick.run,
        header=state.header,
        events=[replace(state.last_event, kind="heartbeat")],
        moments=_TIP_OFF.followed_by(state.last_moments),
        joined_late=state.joined_late,
        stale=tick.stale,
    )
