"""Gives the game at each whole second. Second t holds every play whose elapsed time is at most t."""

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.plays import PlayColumns
from hoopcast.game.snapshots import COLUMNS, MOMENTUM_WINDOWS, Snapshots

# These move with time itself, and not only with plays.
_TIMED = ("period", "clock", "momentum")


def every_second(snapshots: Snapshots, lengths: Ints | None = None) -> Snapshots:
    """Give seconds 0 to length - 1 of each folded game, which by default is taken to be over."""
    lengths = snapshots.lengths if lengths is None else lengths
    elapsed = snapshots.elapsed
    holds = _seconds_held(snapshots.game, elapsed, lengths)
    held = {name: column.repeat(holds) for name, column in vars(snapshots).items() if name not in _TIMED}

    first = np.repeat(lengths.cumsum() - lengths, lengths)
    position = np.arange(len(first))
    second = position - first
    stopped = second == np.repeat(np.ceil(elapsed).astype(np.int16), holds)
    for name, column in COLUMNS.items():
        if (running := column.once_clock_runs) is not None:
            held[name] = np.where(stopped, held[name], held[running] if isinstance(running, str) else running)
    lead, clock = held["home_score"] - held["away_score"], snapshots.league.clock
    return Snapshots(
        **held,
        league=snapshots.league,
        period=clock.period_at_second[second],
        clock=clock.clock_at_second[second],
        momentum=_momentum(lead, lead, position, first),
    )


def momentum_after_plays(plays: PlayColumns | Snapshots, lead: Ints) -> Ints:
    elapsed = plays.league.clock.elapsed(plays.period, plays.clock)
    second = elapsed.astype(np.intp)
    lengths = second[np.searchsorted(plays.game, np.arange(plays.game[-1] + 1), side="right") - 1] + 1
    first = (lengths.cumsum() - lengths)[plays.game]
    lead_by_second = np.repeat(lead, _seconds_held(plays.game, elapsed, lengths))
    return _momentum(lead, lead_by_second, first + second, first)


def _seconds_held(game: Ints, elapsed: Floats, lengths: Ints) -> Ints:
    """Count for how many whole seconds each row is the latest of its game."""
    ends = lengths.cumsum()
    takes_effect = np.minimum((ends - lengths)[game] + np.ceil(elapsed).astype(np.intp), ends[game])
    held: Ints = np.concatenate([takes_effect[1:], ends[-1:]]) - takes_effect
    return held


def _momentum(lead: Ints, lead_by_second: Ints, position: Ints, first: Ints) -> Ints:
    """Give the change in `lead` over each window; early in a game, since the tip-off at 0-0."""
    momentum = np.empty((len(MOMENTUM_WINDOWS), len(lead)), dtype=np.int16)
    for column, window in zip(momentum, MOMENTUM_WINDOWS, strict=True):
        earlier = position - window
        column[:] = lead - lead_by_second.take(earlier, mode="clip") * (earlier >= first)
    return momentum.T
