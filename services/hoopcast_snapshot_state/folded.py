"""What one `plays` record says of its game."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self
from zlib import crc32

import numpy as np

from hoopcast.game.clock import QUARTERS
from hoopcast.game.fold import fold, whole_games
from hoopcast.game.plays import Play, PlayColumns
from hoopcast.game.record import Game, Status
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import Snapshots
from hoopcast.streaming.internal import FeedForecasts
from hoopcast.streaming.packed import Moments
from hoopcast_snapshot_state.changes import mark


@dataclass(frozen=True)
class Folded:
    plays: list[Play]  # the possible ones, in order
    snapshots: Snapshots  # row n is the game after n plays
    now: Snapshots  # the last row; at a final, at the horn and with the official score
    status: Status
    marks: bytes

    @classmethod
    def of(cls, game: Game) -> Self:
        snapshots = fold(PlayColumns.of_game(game.plays))
        plays = [game.plays[row] for row in snapshots.play[1:].tolist()]
        now, status = snapshots[-1:], game.status
        if status == "final":
            final = _at_the_horn(now, game)
            now, status = (final, "final") if final.lead[0] else (now, "live")
        elif status == "scheduled" and plays:
            status = "live"
        return cls(plays, snapshots, now, status, mark(plays))

    @property
    def digest(self) -> int:
        return crc32(self.marks)

    @property
    def elapsed(self) -> float:
        return float(self.now.elapsed[0])

    @property
    def closed_seconds(self) -> int:
        """A second closes when a later play or the final arrives.

        None is closed over missing quarters: their plays may yet come, and a second is never reopened.
        """
        if self.plays and self.plays[0].period > 1:
            return 0
        return ceil(self.elapsed if self.can_be_scored else self.snapshots.elapsed[-1])

    @property
    def can_be_scored(self) -> bool:
        return self.status == "final" and bool(whole_games(self.snapshots)[0])

    def seconds_from(self, first: int) -> Moments | None:
        if first >= self.closed_seconds:
            return None
        return Moments.pack(every_second(self.snapshots, np.array([self.closed_seconds]))[first:])

    def feed_forecasts(self) -> FeedForecasts | None:
        """The feed's own probabilities, less those after the last horn, when it already knows the result."""
        in_play = (self.snapshots.elapsed < self.elapsed).tolist()
        p_home = {
            row: play.provider_p_home
            for row, play in enumerate(self.plays, start=1)
            if play.provider_p_home is not None and in_play[row]
        }
        if not p_home:
            return None
        return FeedForecasts(list(p_home.values()), Moments.pack(self.snapshots[np.array(list(p_home))]))


def _at_the_horn(last: Snapshots, game: Game) -> Snapshots:
    if game.home_score is not None and game.away_score is not None:
        last = replace(last, home_score=np.array([game.home_score]), away_score=np.array([game.away_score]))
    nobody = np.zeros(1, dtype=np.int8)
    return replace(
        last,
        period=np.maximum(last.period, QUARTERS),
        clock=np.zeros(1),
        possession=nobody,
        free_throws=nobody,
        next_ball=nobody,
    )
