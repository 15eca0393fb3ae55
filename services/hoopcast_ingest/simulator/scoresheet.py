"""Keeps a simulated game's clock, score, team fouls and plays."""

from collections import Counter

from hoopcast.game.league import League
from hoopcast.game.plays import SIGN_OF, Kind, Play, Side


class Scoresheet:
    def __init__(self, league: League, teams: dict[Side, str]) -> None:
        self.league = league
        self.plays: list[Play] = []
        self.score: dict[Side, int] = {"home": 0, "away": 0}
        self.period = 0
        self.clock = 0.0
        self._teams = teams
        self._fouls: Counter[Side] = Counter()
        self._late_fouls: Counter[Side] = Counter()

    def lead(self, side: Side) -> int:
        return SIGN_OF[side] * (self.score["home"] - self.score["away"])

    def start_period(self) -> None:
        self.period += 1
        self.clock = float(self.league.clock.period_length[self.period])
        self._fouls.clear()
        self._late_fouls.clear()
        self.write(Kind.PERIOD_START, None, f"Start of period {self.period}")

    def run_clock(self, seconds: float) -> None:
        self.clock = max(round(self.clock - seconds, 1), 0.0)

    def foul(self, kind: Kind, side: Side, text: str) -> bool:
        """Write a team foul, and tell whether it is over the limit."""
        self.write(kind, side, text)
        penalty = self.league.penalty
        allowed = penalty.allowed if self.period <= self.league.clock.periods else penalty.allowed_in_overtime
        self._fouls[side] += 1
        self._late_fouls[side] += self.clock <= penalty.late_seconds
        return self._fouls[side] > allowed or self._late_fouls[side] > penalty.allowed_late

    def write(
        self, kind: Kind, side: Side | None, text: str, points: int = 0, shot_value: int = 0, left: int = 0
    ) -> None:
        if side:
            self.score[side] += points
        self.plays.append(
            Play(
                id=str(len(self.plays) + 1),
                period=self.period,
                clock=self.clock,
                kind=kind,
                points=points,
                side=side,
                home_score=self.score["home"],
                away_score=self.score["away"],
                shot_value=shot_value,
                free_throws_left=left,
                text=f"{self._teams[side]} {text}" if side else text,
            )
        )
