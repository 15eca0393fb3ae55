"""Works out what one `plays` record says of its game."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from hoopcast.game.admission import judge_game
from hoopcast.game.fold import fold
from hoopcast.game.game import Game, Status
from hoopcast.game.plays import Play, PlayColumns
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import Snapshots
from hoopcast.game.status import status_of
from hoopcast.messages.internal import Arrival, FeedForecasts, GameState, PlayHashes, ScoreGap
from hoopcast.messages.packed import PackedSnapshots
from hoopcast_snapshot_state.held_plays import (
    in_order_of_arrival,
    note_arrivals,
    plays_to_publish,
    unchanged_arrivals,
)
from hoopcast_snapshot_state.official_score import OfficialScore
from hoopcast_snapshot_state.play_hashes import hash_plays


@dataclass(frozen=True)
class GameView:
    """Holds a record, folded and made ready to compare with what was published."""

    plays: list[Play]  # those to publish, in order
    snapshots: Snapshots  # row n is the game after n plays
    now: Snapshots  # the last row, with the official score; at a final, at the buzzer
    status: Status
    not_scored: str | None  # why a final is not admitted
    hashes: PlayHashes
    player_names: dict[int, str]
    held_plays: dict[str, float]
    arrivals: dict[str, Arrival]
    score_gaps: list[ScoreGap]
    impossible_plays: int

    @classmethod
    def from_record(cls, game: Game, state: GameState | None = None) -> Self:
        arrivals = unchanged_arrivals(game.plays, state)
        columns, snapshots, possible = _fold(game, arrivals)
        status = status_of(game, snapshots)
        not_scored = judge_game(game, snapshots, today=None).reason if status == "final" else None

        count = len(possible)
        if status != "final":
            count = plays_to_publish(possible, snapshots.elapsed[1:].tolist(), state)
        if doubted := [play for play in possible[count:] if play.id not in arrivals]:
            arrivals |= note_arrivals(doubted, possible[count - 1].id, state)
            columns, snapshots, possible = _fold(game, arrivals)
            count = plays_to_publish(possible, snapshots.elapsed[1:].tolist(), state)
        held = dict(
            zip((play.id for play in possible[count:]), snapshots.elapsed[count + 1 :].tolist(), strict=True)
        )
        snapshots = snapshots[: count + 1]

        now, gaps = snapshots[-1:], state.score_gaps if state else []
        if gaps or (game.home_score is not None and status in ("live", "postponed")):
            official = OfficialScore(game, columns, snapshots)
            gaps = official.gaps(gaps, status == "final", _row_of_vanished_basket(state, possible))
            snapshots, now = official.applied(gaps)
        return cls(
            plays=possible[:count],
            snapshots=snapshots,
            now=_final(now, game) if status == "final" else now,
            status=status,
            not_scored=not_scored,
            hashes=hash_plays(possible[:count], snapshots),
            player_names={player.id: player.name for player in game.players},
            held_plays=held,
            arrivals=arrivals,
            score_gaps=gaps,
            impossible_plays=len(game.plays) - len(possible),
        )

    @property
    def elapsed(self) -> float:
        return float(self.now.elapsed[0])

    @property
    def closed_seconds(self) -> int:
        """Count the closed seconds. A second closes when a later play or the final arrives.

        None is closed while the first period is missing, since its plays may yet come.
        """
        if self.plays and self.plays[0].period > 1:
            return 0
        return ceil(self.elapsed if self.can_be_scored else self.snapshots.elapsed[-1])

    @property
    def can_be_scored(self) -> bool:
        return self.status == "final" and self.not_scored is None

    def after(self, plays: int) -> Snapshots:
        """Give the game after this many plays, with any points the official score adds before the next."""
        row = self.snapshots[plays : plays + 1]
        if plays == len(self.plays) and self.status != "final":
            return self.now
        if self.score_gaps and self.score_gaps[-1].first_row == plays + 1 and plays < len(self.plays):
            play, following = self.plays[plays], self.snapshots[plays + 1 : plays + 2]
            home = following.home_score - play.points * (play.side == "home")
            away = following.away_score - play.points * (play.side == "away")
            return replace(row, home_score=home, away_score=away)
        return row

    def seconds_from(self, first: int) -> PackedSnapshots | None:
        if first >= self.closed_seconds:
            return None
        return PackedSnapshots.pack(every_second(self.snapshots, np.array([self.closed_seconds]))[first:])

    def feed_forecasts(self) -> FeedForecasts | None:
        """Give the feed's own probabilities, less those after the final buzzer, when it knows the result."""
        in_play = (self.snapshots.elapsed < self.elapsed).tolist()
        p_home = {
            row: play.provider_p_home
            for row, play in enumerate(self.plays, start=1)
            if play.provider_p_home is not None and in_play[row]
        }
        if not p_home:
            return None
        return FeedForecasts(
            list(p_home.values()), PackedSnapshots.pack(self.snapshots[np.array(list(p_home))])
        )


def _fold(game: Game, arrivals: dict[str, Arrival]) -> tuple[PlayColumns, Snapshots, list[Play]]:
    """Give the fold's input, its output, and the play behind each snapshot but the tip-off."""
    plays = in_order_of_arrival(game.plays, arrivals)
    columns = PlayColumns.from_plays(plays, game.header.rules)
    snapshots = fold(columns, seasons=[game.header.known_season])
    return columns, snapshots, [plays[row] for row in snapshots.play[1:].tolist()]


def _row_of_vanished_basket(state: GameState | None, plays: list[Play]) -> int | None:
    if not (state and state.hashes):
        return None
    vanished = state.hashes.baskets.keys() - {play.id for play in plays}
    return state.hashes.ids.index(vanished.pop()) + 1 if len(vanished) == 1 else None


def _final(last: Snapshots, game: Game) -> Snapshots:
    if score := game.official_score:
        last = replace(last, home_score=np.array(score[:1]), away_score=np.array(score[1:]))
    return last.as_final()
