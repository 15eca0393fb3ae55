"""Plays a game a possession at a time, at the NBA's rates of 2023-24, with shooting to suit the league."""

from random import Random

from hoopcast.game.plays import OTHER_SIDE, SIGN_OF, Kind, Side
from hoopcast_ingest.simulator.scoresheet import Scoresheet

_SHOT_CLOCK = 24

# How a try at the basket ends, if not in a shot.
_TURNOVER = 0.114
_COMMON_FOUL = 0.068
_SHOOTING_FOUL = 0.066

_THREE_POINT_SHARE = 0.385
_MAKES = {1: 0.784, 2: 0.548, 3: 0.368}
_POINTS_A_SECOND = 114 / 2880  # of one team, at these rates
_AND_ONE = 0.08
_OFFENSIVE_REBOUND = 0.24

# Added to the chance of a shot going in, for each point: of expected margin, and of lead beyond what was
# expected by now. Teams ease off when they are ahead, which keeps real games closer than chance would.
_EDGE_PER_POINT = 0.0025
_EASING_PER_POINT = 0.0015


class Court:
    """Plays one game onto a scoresheet."""

    def __init__(self, sheet: Scoresheet, expected_margin: float, rng: Random) -> None:
        self._sheet = sheet
        self._expected_margin = expected_margin
        self._rng = rng
        self._periods = sheet.league.clock.periods
        self._accuracy = sheet.league.typical_points / sheet.league.clock.regulation / _POINTS_A_SECOND

    def play_game(self) -> None:
        sheet = self._sheet
        tip_winner = self._play_period(None)
        for opener in [OTHER_SIDE[tip_winner]] * (self._periods - 2) + [tip_winner]:
            self._play_period(opener)
        while not sheet.lead("home") and sheet.period < sheet.league.clock.max_periods:
            self._play_period(None)

    def _play_period(self, opener: Side | None) -> Side:
        sheet = self._sheet
        sheet.start_period()
        if opener is None:
            opener = "home" if self._happens(0.5) else "away"
            sheet.write(Kind.JUMP_BALL, opener, "wins the tip")
        ball, fresh = opener, True
        while sheet.clock > 0:
            keeps_ball = self._attack(ball, fresh)
            ball, fresh = ball if keeps_ball else OTHER_SIDE[ball], not keeps_ball
        sheet.write(Kind.PERIOD_END, None, f"End of period {sheet.period}")
        return opener

    def _attack(self, side: Side, fresh: bool) -> bool:
        """Play one try at the basket. Like each ending below, it tells whether `side` keeps the ball."""
        sheet = self._sheet
        lead, time_left = sheet.lead(side), sheet.clock
        closing = sheet.period >= self._periods
        if closing and 0 < lead <= 8 and 1 < time_left < _SHOT_CLOCK + 4 * (lead - 2):
            sheet.run_clock(min(self._rng.uniform(1, 5), time_left / 2))
            return self._common_foul(side, "foul to stop the clock")
        sheet.run_clock(self._seconds_taken(lead, fresh))
        if not sheet.clock and closing and lead > 0:
            return False
        ending = self._rng.random()
        if ending < _TURNOVER:
            sheet.write(Kind.TURNOVER, side, "turnover")
            return False
        if ending < _TURNOVER + _COMMON_FOUL:
            return self._common_foul(side, "personal foul")
        if ending < _TURNOVER + _COMMON_FOUL + _SHOOTING_FOUL:
            sheet.foul(Kind.SHOOTING_FOUL, OTHER_SIDE[side], "shooting foul")
            return self._free_throws(side, 2)
        needs_three = closing and time_left < _SHOT_CLOCK + 12 * (-lead - 3) and lead <= -3
        needs_two = closing and time_left < _SHOT_CLOCK and lead == -2
        value = 3 if needs_three or (not needs_two and self._happens(_THREE_POINT_SHARE)) else 2
        return self._shot(side, value, hurried=time_left < 4 or (lead == 0 and closing and sheet.clock < 5))

    def _seconds_taken(self, lead: int, fresh: bool) -> float:
        sheet = self._sheet
        closing = sheet.period >= self._periods and sheet.clock < 120
        if closing and lead > 0:
            return _SHOT_CLOCK if sheet.clock <= _SHOT_CLOCK else self._rng.uniform(16, _SHOT_CLOCK)
        if closing and -12 < lead < 0:
            return min(self._rng.uniform(4, 13), sheet.clock * 0.7 + 0.5)
        if sheet.clock < _SHOT_CLOCK:
            return max(sheet.clock - self._rng.uniform(0, 4), 1)  # holds for the last shot
        return self._rng.triangular(3, _SHOT_CLOCK, 10.5) if fresh else self._rng.triangular(1, 14, 5)

    def _common_foul(self, side: Side, text: str) -> bool:
        in_the_penalty = self._sheet.foul(Kind.FOUL, OTHER_SIDE[side], text)
        return self._free_throws(side, 2) if in_the_penalty else True

    def _shot(self, side: Side, value: int, hurried: bool) -> bool:
        sheet = self._sheet
        edge = SIGN_OF[side] * self._expected_margin
        surprise = sheet.lead(side) - edge * min(sheet.period - 0.5, self._periods) / self._periods
        makes = _MAKES[value] * self._accuracy + _EDGE_PER_POINT * edge - _EASING_PER_POINT * surprise
        if not self._happens(makes * (0.75 if hurried else 1)):
            sheet.write(Kind.SHOT, side, f"misses a {value}-point shot", shot_value=value)
            return self._rebound(side, _OFFENSIVE_REBOUND)
        sheet.write(Kind.SHOT, side, f"makes a {value}-point shot", points=value, shot_value=value)
        if value == 2 and self._happens(_AND_ONE):
            sheet.foul(Kind.SHOOTING_FOUL, OTHER_SIDE[side], "shooting foul")
            return self._free_throws(side, 1)
        return False

    def _free_throws(self, side: Side, count: int) -> bool:
        for attempt in range(1, count + 1):
            made = self._happens(_MAKES[1])
            text = f"{'makes' if made else 'misses'} free throw {attempt} of {count}"
            self._sheet.write(Kind.FREE_THROW, side, text, points=int(made), left=count - attempt)
        return not made and self._rebound(side, _OFFENSIVE_REBOUND / 2)

    def _rebound(self, shooter: Side, second_chance: float) -> bool:
        self._sheet.run_clock(self._rng.uniform(0.5, 2.5))
        if not self._sheet.clock:
            return False
        kept = self._happens(second_chance)
        side, text = (shooter, "offensive rebound") if kept else (OTHER_SIDE[shooter], "defensive rebound")
        self._sheet.write(Kind.REBOUND, side, text)
        return kept

    def _happens(self, probability: float) -> bool:
        return self._rng.random() < probability
