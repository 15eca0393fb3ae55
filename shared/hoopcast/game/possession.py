"""Works out who has the ball after each play, and who is owed free throws."""

from dataclasses import replace

import numpy as np

from hoopcast.game.arrays import Bools, Ints, latest, running_total
from hoopcast.game.plays import FREE_THROWS, NEITHER, Kind, PlayColumns, kinds
from hoopcast.game.snapshots import BallState
from hoopcast.game.team_counts import TEAM_FOULS

_ATTEMPTS = kinds(Kind.SHOT, Kind.FREE_THROW)
_FREE_THROWS = kinds(*FREE_THROWS)
_TAKES_BALL = kinds(Kind.REBOUND, Kind.JUMP_BALL, Kind.FLAGRANT_FREE_THROW)
_GIVES_BALL = TEAM_FOULS | kinds(Kind.TURNOVER, Kind.OFFENSIVE_FOUL, Kind.POSSESSION)
_BREAKS = kinds(Kind.PERIOD_START, Kind.PERIOD_END)
_MOVES_BALL = _ATTEMPTS | _TAKES_BALL | _GIVES_BALL | _BREAKS
_SETTLES_FREE_THROWS = (_MOVES_BALL | _FREE_THROWS | kinds(Kind.TECHNICAL_FOUL)) & ~kinds(Kind.REBOUND)
_STOPS_PLAY = kinds(Kind.TIMEOUT, Kind.SUBSTITUTION, Kind.VIOLATION)
_BALL_CHANGES_AFTER = kinds(Kind.FOUL, Kind.SHOOTING_FOUL, Kind.FREE_THROW)
# By period: 1 if the winner of the opening tip starts it with the ball, and -1 if the loser does.
_OPENS = (0, 0, -1, -1, 1)
_AWARDED = 2 * kinds(Kind.SHOOTING_FOUL, Kind.FLAGRANT_FOUL) + kinds(Kind.TECHNICAL_FOUL)


def follow_ball(plays: PlayColumns, start: Ints, over_the_limit: Bools) -> tuple[Ints, Ints, Ints]:
    """Give possession, free throws owed, and possession once they are taken, all positive for home."""
    on_a_basket = _on_a_basket(plays)
    plays = _with_one_shot_fouls_as_flagrant(plays, start, on_a_basket)
    possession = _possession(plays, start)
    cause = latest(_SETTLES_FREE_THROWS[plays.kind])
    # Free throws are taken with the clock stopped, so once it runs none are owed.
    owed = _free_throws_owed(plays, on_a_basket, over_the_limit)[cause] * (plays.clock == plays.clock[cause])
    changes_hands = (owed != 0) & _BALL_CHANGES_AFTER[plays.kind[cause]]
    next_ball = np.where(changes_hands, -np.sign(owed), possession)
    return possession.astype(np.int8), owed.astype(np.int8), next_ball.astype(np.int8)


def ball_states(plays: PlayColumns) -> Ints:
    """Give the `BallState` after each play, with the sign of the team that has the ball or has missed."""
    attempt, rebound = _ATTEMPTS[plays.kind], plays.kind == Kind.REBOUND.code
    missed = attempt & (plays.points == 0) & (plays.free_throws_left == 0)
    state = np.zeros(len(plays), dtype=np.int8)
    state[missed] = BallState.MISSED_SHOT
    state[missed & plays.has_second_player] = BallState.BLOCKED_SHOT
    state[missed & (plays.kind == Kind.FREE_THROW.code)] = BallState.MISSED_FREE_THROW
    state[(plays.kind == Kind.TURNOVER.code) & plays.has_second_player] = -BallState.STEAL
    last_attempt = latest(attempt)
    # Nobody breaks from a missed free throw, since the defence is already back.
    state[rebound & (plays.kind[last_attempt] == Kind.SHOT.code)] = BallState.DEFENSIVE_REBOUND
    state[rebound & (plays.side == plays.side[last_attempt])] = BallState.OFFENSIVE_REBOUND
    state[plays.kind == Kind.SHOOTING_FOUL.code] = -BallState.SHOOTING_FOUL
    cause = latest(_MOVES_BALL[plays.kind])
    state = (state * plays.side).astype(np.int8)[cause]
    stopped = (latest(_STOPS_PLAY[plays.kind]) > cause) & (np.abs(state) != BallState.SHOOTING_FOUL)
    state[stopped] = BallState.DEAD
    return state


def _with_one_shot_fouls_as_flagrant(plays: PlayColumns, start: Ints, on_a_basket: Bools) -> PlayColumns:
    """Treat a transition take or away-from-play foul as a flagrant, as the shooter's side keeps the ball.

    Feeds mark only the foul, and call its free throw an ordinary one.
    """
    foul = (plays.kind == Kind.FOUL.code) & (plays.free_throws_left == 1) & ~on_a_basket
    last_foul = latest(TEAM_FOULS[plays.kind])
    at_once = (last_foul >= start) & (plays.clock[last_foul] == plays.clock)
    kind = plays.kind.copy()
    kind[foul] = Kind.FLAGRANT_FOUL.code
    kind[(kind == Kind.FREE_THROW.code) & foul[last_foul] & at_once] = Kind.FLAGRANT_FREE_THROW.code
    return replace(plays, kind=kind)


def _possession(plays: PlayColumns, start: Ints) -> Ints:
    attempt = _ATTEMPTS[plays.kind]
    shoots_again = attempt & (plays.free_throws_left > 0)
    scored = attempt & (plays.points > 0) & ~shoots_again
    after: Ints = plays.side * (_TAKES_BALL[plays.kind] | shoots_again)
    after = after - plays.side * (_GIVES_BALL[plays.kind] | scored)
    after = after + _period_openers(plays, after, start)
    return after[latest(_MOVES_BALL[plays.kind])]


def _period_openers(plays: PlayColumns, after: Ints, start: Ints) -> Ints:
    """Give the side that starts each period of regulation with the ball, on the row that opens it."""
    first_ball = (after != NEITHER) & (running_total(after != NEITHER, start) == 1)
    tip_winner = running_total(after * (first_ball & (plays.kind == Kind.JUMP_BALL.code)), start)
    turn = np.array([*_OPENS[: plays.league.clock.periods + 1], 0]).take(plays.period, mode="clip")
    openers: Ints = tip_winner * turn * (plays.kind == Kind.PERIOD_START.code)
    return openers


def _free_throws_owed(plays: PlayColumns, on_a_basket: Bools, over_the_limit: Bools) -> Ints:
    """Count what each play leaves owing. A foul on a three counts as two until an attempt says more."""
    awarded = _AWARDED[plays.kind] + 2 * ((plays.kind == Kind.FOUL.code) & over_the_limit)
    awarded = np.where(on_a_basket, np.minimum(awarded, 1), awarded)
    awarded = np.where(TEAM_FOULS[plays.kind] & (plays.free_throws_left == 1), 1, awarded)
    owed: Ints = plays.side * (plays.free_throws_left * _FREE_THROWS[plays.kind] - awarded)
    return owed


def _on_a_basket(plays: PlayColumns) -> Bools:
    """Tell whether the other side has just scored, which makes a foul an and-one."""
    last_shot = latest(plays.kind == Kind.SHOT.code)
    at_once = (plays.clock[last_shot] == plays.clock) & (plays.game[last_shot] == plays.game)
    on_a_basket: Bools = at_once & (plays.points[last_shot] > 0) & (plays.side[last_shot] == -plays.side)
    return on_a_basket
