"""Works out what to publish, from a record and what is remembered of its game.

Nothing here reads a clock or a server, so a crash can repeat output but never change it.
"""

from functools import cache
from math import ceil
from typing import Any, NamedTuple

from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.game import LATEST_AS_OF, Game, Header, Tick
from hoopcast.game.league import League
from hoopcast.game.plays import PlayColumns
from hoopcast.messages.format_numbers import FORMAT
from hoopcast.messages.internal import Event, GameState, Progress
from hoopcast.messages.packed import PackedSnapshots
from hoopcast_snapshot_state.changes import Changes, compare
from hoopcast_snapshot_state.game_view import GameView
from hoopcast_snapshot_state.numbering import NumberedEvents, status_event
from hoopcast_snapshot_state.play_hashes import digest_of
from hoopcast_snapshot_state.same_game import check_is_same_game, is_newer, with_as_of

_LATE_SECONDS = 120


class Step(NamedTuple):
    """Holds what one record leads to."""

    progress: Progress | None = None
    state: GameState | None = None  # None leaves it as it was
    ignored_because: str | None = None
    impossible_plays: int = 0


def advance(state: GameState | None, record: Game | Tick, timestamp: float = LATEST_AS_OF) -> Step:
    """Apply one record to its game's state. `timestamp` is the Kafka record's, in Unix seconds."""
    if isinstance(record, Tick):
        return Step(_heartbeat(state, record, record.stale) if state else None)
    if state and not is_newer(state, record.as_of, timestamp):
        return Step(ignored_because="not newer")

    game = GameView.from_record(record, state)
    changes = compare(state, game)
    if state:
        check_is_same_game(state, record, state.has_plays and bool(game.plays) and not changes.replaces_most)
    if state and state.has_started and game.status == "scheduled":
        return Step(ignored_because="steps back to scheduled")
    if state and state.has_plays and not game.plays:
        step = _without_plays(state, record, game)
    else:
        step = _publish_changes(state, record, game, changes, epoch=int(timestamp * 1000))
    return step._replace(state=with_as_of(step.state, record.as_of, timestamp)) if step.state else step


def _without_plays(state: GameState, record: Game, game: GameView) -> Step:
    """Let a suspended game that is listed without its plays keep them, and its score."""
    if state.status == "postponed" and game.status != "final":
        return Step(state=state)
    if game.status != "postponed":
        raise HoopcastError("a game cannot lose all its plays: each record holds the whole game so far")
    event, now = status_event(state.last_event.seq + 1, "postponed", True), state.last_snapshots.last(1)
    suspended = replace(state, last_event=event, last_snapshots=now.followed_by(now))
    was_final = state.status == "final"
    progress = _progress(
        suspended,
        record,
        [event],
        suspended.last_snapshots,
        was_final=was_final,
        received_at=record.received_at,
    )
    return Step(progress, suspended)


def _publish_changes(
    state: GameState | None, record: Game, game: GameView, changes: Changes, epoch: int
) -> Step:
    started = state if state and state.has_started else None
    header = _frozen_header(started.header, record.header) if started else record.header
    numbered = NumberedEvents(state, game, changes, header)
    doubts = {"held_plays": game.held_plays, "arrivals": game.arrivals, "score_gaps": game.score_gaps}
    if state and not numbered.events:
        return Step(_heartbeat(state, record), replace(state, **doubts))

    final, was_final = game.status == "final", bool(state and state.status == "final")
    first_second = _first_open_second(state, game, changes) if state else 0
    snapshots = (
        state.last_snapshots.last(1) if state else _tip_off(header.rules, header.known_season)
    ).followed_by(numbered.snapshots)
    joined_late = started.joined_late if started else header.origin == "live" and game.elapsed > _LATE_SECONDS
    fields: dict[str, Any] = doubts | {
        "header": header,
        "last_event": numbered.events[-1],
        "last_snapshots": snapshots.last(1 if final else 2),
        "follows_final": was_final and len(numbered.events) == 1,
        "closed_seconds": max(first_second, game.closed_seconds),
        "digest": digest_of(game.hashes),
        # A replay settles a season in a minute, and no feed corrects it afterwards.
        "hashes": None if final and header.origin != "live" else game.hashes,
        "has_unnumbered_plays": bool(state and state.has_unnumbered_plays and not numbered.restatements),
        "joined_late": joined_late,
    }
    new_state = replace(state, **fields) if state else GameState(format=FORMAT, epoch=epoch, **fields)
    progress = _progress(
        new_state,
        record,
        numbered.events,
        snapshots,
        restatements=numbered.restatements,
        was_final=was_final,
        first_second=first_second,
        seconds=game.seconds_from(first_second),
        length=game.closed_seconds if game.can_be_scored else None,
        not_scored=game.not_scored,
        feed_forecasts=game.feed_forecasts() if final else None,
        received_at=record.received_at,
    )
    return Step(progress, new_state, impossible_plays=game.impossible_plays)


def _frozen_header(first: Header, latest: Header) -> Header:
    """Keep the header that came with the first play, but for the provider, whose plays these now are."""
    return replace(first, provider=latest.provider or first.provider)


def _first_open_second(state: GameState, game: GameView, changes: Changes) -> int:
    """Give the first second to forecast. Closed seconds stay closed, unless they never happened."""
    first = state.closed_seconds
    if changes.reopens_from is not None:
        first = min(first, changes.reopens_from)
    goes_on = game.status != state.status or changes.first_new < len(game.plays)
    if state.status in ("final", "postponed") and goes_on:
        # A final closed the seconds from its last play to the buzzer.
        first = min(first, ceil(game.snapshots.elapsed[changes.first_new]))
    return first


def _heartbeat(state: GameState, record: Game | Tick, stale: bool = False) -> Progress | None:
    """Repeat the latest update, if the game is live."""
    if state.status != "live":
        return None
    event = replace(state.last_event, kind="heartbeat")
    return _progress(state, record, [event], state.last_snapshots, stale=stale, was_final=state.follows_final)


@cache
def _tip_off(league: League, season: str | None) -> PackedSnapshots:
    return PackedSnapshots.pack(fold(PlayColumns.from_plays([], league), seasons=[season]))


def _progress(
    state: GameState, record: Game | Tick, events: list[Event], snapshots: PackedSnapshots, **fields: Any
) -> Progress:
    return Progress(
        game_id=record.game_id,
        run=record.run,
        epoch=state.epoch,
        header=state.header,
        events=events,
        snapshots=_tip_off(state.header.rules, state.header.known_season).followed_by(snapshots),
        joined_late=state.joined_late,
        **fields,
    )
