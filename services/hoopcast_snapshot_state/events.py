"""Numbering what is new or changed in a game."""

from itertools import count

from hoopcast.game.record import Header, Status
from hoopcast.streaming.internal import Event, GameState
from hoopcast.streaming.packed import Moments
from hoopcast_snapshot_state.changes import compare
from hoopcast_snapshot_state.folded import Folded

_STATUS_TEXT: dict[Status, str] = {
    "scheduled": "Scheduled",
    "live": "Under way",
    "final": "Final",
    "postponed": "Postponed",
}


def number_events(state: GameState | None, game: Folded, header: Header) -> tuple[list[Event], Moments]:
    """In order: a correction for any change to earlier plays, each new play, and a change of status."""
    if state and state.status == "final":
        return _after_the_final(state, game)

    seq = count(state.last_event.seq + 1 if state else 1)
    first_new, correction = compare(state.marks if state else b"", game.marks, game.plays)
    events = [Event(next(seq), "correction", "live", correction)] if correction is not None else []
    first_row = first_new + 1 - len(events)
    events += [Event(next(seq), "play", "live", p.text, p.happened_at) for p in game.plays[first_new:]]
    moments = Moments.pack(game.snapshots[first_row:])

    announced = ("live", header) if events else (state.status, state.header) if state else None
    if announced != (game.status, header):
        events.append(Event(next(seq), "status", game.status, _STATUS_TEXT[game.status]))
        moments = moments.followed_by(Moments.pack(game.now))
    return events, moments


def _after_the_final(state: GameState, game: Folded) -> tuple[list[Event], Moments]:
    """Only a digest of the plays is left, so any change is one correction that settles the game again."""
    now = Moments.pack(game.now)
    if (game.digest, now) == (state.digest, state.last_moments.last(1)):
        return [], now
    return [Event(state.last_event.seq + 1, "correction", "final", "Final, corrected")], now
