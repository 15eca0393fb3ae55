"""Numbers what is new or changed in a game."""

from itertools import count

from hoopcast.game.game import Header, Status
from hoopcast.messages.internal import Event, GameState, Restatement
from hoopcast.messages.packed import PackedSnapshots
from hoopcast_snapshot_state.changes import SCORE_CORRECTED, Changes
from hoopcast_snapshot_state.game_view import GameView

_STATUS_TEXT: dict[Status, str] = {
    "scheduled": "Scheduled",
    "live": "Under way",
    "final": "Final",
    "postponed": "Postponed",
}


class NumberedEvents:
    """Lists a record's events: a correction of earlier plays, each new play, and a change of status."""

    def __init__(self, state: GameState | None, game: GameView, changes: Changes, header: Header) -> None:
        self.events: list[Event] = []
        self.snapshots = PackedSnapshots(b"")  # one for each event
        self.restatements: list[Restatement] = []
        self._state, self._game, self._changes = state, game, changes
        self._first_seq = state.last_event.seq + 1 if state else 1
        self._now = PackedSnapshots.pack(game.now)
        if state and state.status == game.status == "final":
            self._settle_again(state)
        else:
            self._follow(header)

    def _settle_again(self, state: GameState) -> None:
        """Add one correction for any change to a final, which also holds the new plays."""
        changes, plays = self._changes, len(self._game.plays)
        if (
            changes.correction is not None
            or changes.kept < plays
            or not self._now.agrees_with(state.last_snapshots.last(1))
        ):
            self._correct("Final, corrected", "final", changes.kept, plays, changes.withdrawn)

    def _follow(self, header: Header) -> None:
        state, game, changes = self._state, self._game, self._changes
        plays, status = len(game.plays), state.status if state else None
        text = "The game is not over" if status == "final" else changes.correction
        if text is not None:
            status = "postponed" if status == game.status == "postponed" else "live"
            self._correct(text, status, changes.kept, changes.first_new, changes.withdrawn)
        if changes.first_new < plays:
            status = "live"
            self._add(
                list(map(self._play, count(self._seq), range(changes.first_new, plays))),
                PackedSnapshots.pack(game.snapshots[changes.first_new + 1 :]),
            )

        header_changed = state and not state.has_started and state.header != header and not self.events
        published = self.snapshots if self.events or not state else state.last_snapshots
        if status != game.status or header_changed:
            self._add([status_event(self._seq, game.status, bool(plays))], self._now)
        elif _score_of(published) != _score_of(self._now):
            self._correct(SCORE_CORRECTED, game.status, plays, plays, [])

    def _correct(self, text: str, status: Status, kept: int, end: int, withdrawn: list[str]) -> None:
        """Add a correction that revises the plays from `kept` up to `end`."""
        game, seq = self._game, self._seq
        if self._state and self._state.has_unnumbered_plays and not self.restatements:
            kept = 0
        plays = [self._play(seq, row) for row in range(kept, end)]
        snapshots = PackedSnapshots.pack(game.snapshots[kept : end + 1])
        self.restatements.append(Restatement(seq, kept, withdrawn, plays, snapshots))
        snapshot = self._now if status == "final" else PackedSnapshots.pack(game.after(end))
        self._add([Event(seq, "correction", status, text)], snapshot)

    def _play(self, seq: int, row: int) -> Event:
        play = self._game.plays[row]
        player = self._game.player_names.get(play.player or 0)
        return Event(
            seq,
            "play",
            "live",
            play.text,
            play.happened_at,
            row + 1,
            play.id,
            play.kind,
            play.side,
            player,
            play.provider_p_home,
        )

    def _add(self, events: list[Event], snapshots: PackedSnapshots) -> None:
        self.events += events
        self.snapshots = self.snapshots.followed_by(snapshots)

    @property
    def _seq(self) -> int:
        return self._first_seq + len(self.events)


def status_event(seq: int, status: Status, has_plays: bool) -> Event:
    text = "Suspended" if status == "postponed" and has_plays else _STATUS_TEXT[status]
    return Event(seq, "status", status, text)


def _score_of(snapshots: PackedSnapshots) -> tuple[int, int]:
    last = snapshots.last(1).rows()[0]
    return last["home_score"], last["away_score"]
