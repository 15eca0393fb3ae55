"""Counts past games by second and state, and searches them for a snapshot or its nearest neighbours.

A state is two whole numbers, such as net PIE and the lead. Where no past game matches, the search keeps the
`held` one and looks for the nearest `varied` one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Bools, Columns, Floats, Ints, changed
from hoopcast.game.snapshots import Snapshots

Weights = Literal["equal", "centred"]

# A key packs the second, the held number and the varied one, so that neighbours are adjacent once sorted.
_SPAN = 4096
_ZERO = _SPAN // 2
_SECOND = _SPAN * _SPAN


@dataclass(frozen=True)
class StateRuns(Columns):
    """A game was in `state` from second `start` up to, but not including, second `end`.

    Runs let games be counted by second without a visit to every second.
    """

    state: Ints
    start: Ints
    end: Ints
    home_won: Bools

    @classmethod
    def from_snapshots(cls, snapshots: Snapshots, state: Ints, home_won: Bools) -> Self:
        """Find the runs of whole games, given the state at each snapshot and the result of each game."""
        rows = np.flatnonzero(changed(snapshots.game) | changed(state))
        firsts = snapshots[rows]
        length = snapshots.lengths[firsts.game]
        start = np.minimum(np.ceil(firsts.elapsed).astype(np.int32), length)
        end = np.where(np.roll(changed(firsts.game), -1), length, np.roll(start, -1))
        return cls(firsts.game, state[rows], start, end, home_won[firsts.game])[start < end]


def count(seasons: Sequence[StateRuns], states: Ints, seconds: int) -> tuple[Ints, Ints]:
    """Count games and home wins, with a row for each second and a column for each of the sorted `states`."""
    steps = np.zeros((2, seconds + 1, len(states)), dtype=np.int32)
    for runs in seasons:
        result, column = runs.home_won.astype(np.intp), np.searchsorted(states, runs.state)
        for second, step in (runs.start, 1), (runs.end, -1):
            cells = np.ravel_multi_index((result, second, column), steps.shape)
            np.add.at(steps.reshape(-1), cells, np.int32(step))
    losses, wins = steps.cumsum(axis=1, out=steps)[:, :-1]
    games = losses + wins
    smallest = np.min_scalar_type(games.max())
    return games.astype(smallest), wins.astype(smallest)


def pack_state(held: Ints | int, varied: Ints) -> Ints:
    return (np.asarray(held, dtype=np.int64) + _ZERO) * _SPAN + _ZERO + varied


def whole_second(snapshots: Snapshots) -> Ints:
    """Give the first whole second that holds each play. One at the buzzer stays in its own period."""
    period_end: Ints = snapshots.league.clock.period_end[snapshots.period]
    return period_end - np.maximum(snapshots.clock, 1).astype(np.intp)


@dataclass(frozen=True)
class Pooling:
    """Pooling says how many neighbours join an exact match: game for game, or `centred` at 25% a side."""

    neighbours: int
    weights: Weights

    def __post_init__(self) -> None:
        if self.weights == "centred" and not self.neighbours:
            raise HoopcastError("weights=centred needs neighbours to weigh: add neighbours=2")


_EITHER_SIDE = Pooling(2, "equal")


@dataclass(frozen=True)
class CountTable:
    states: Ints
    games: Ints  # a row for each second, and a column for each state
    home_wins: Ints

    @classmethod
    def from_runs(cls, seasons: Sequence[StateRuns]) -> Self:
        states = np.unique(np.concatenate([np.unique(runs.state) for runs in seasons]))
        return cls(states, *count(seasons, states, seconds=max(runs.end.max() for runs in seasons)))

    def observed(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Give the second, varied number, games and home wins of every snapshot that some game had."""
        keys, games, wins = self._index
        return keys[1:-1] // _SECOND, keys[1:-1] % _SPAN - _ZERO, np.diff(games)[1:-1], np.diff(wins)[1:-1]

    def share_won(self, snapshots: Snapshots, state: Ints, pooling: Pooling) -> Floats:
        """Give the home teams' share of the games that match, or else of the nearest on either side."""
        keys, _, _ = self._index
        second = whole_second(snapshots)
        if second.max(initial=0) >= (played := len(self.games)):
            # An overtime that no past game reached counts as the last known.
            overtime = snapshots.league.clock.overtime_seconds
            second = np.where(second < played, second, played - overtime + (second - played) % overtime)
        key = second * _SECOND + state
        if pooling.neighbours:
            return self._with_neighbours(key, pooling)
        found = keys.searchsorted(key)
        share, unmatched = self._shares[found], keys[found] != key
        if unmatched.any():
            share[unmatched] = self._with_neighbours(key[unmatched], _EITHER_SIDE)
        return share

    def _with_neighbours(self, key: Ints, pooling: Pooling) -> Floats:
        """Give the share won with neighbours: the nearest below and above, then the nearest either way."""
        keys, games, wins = self._index
        key = self._at_nearest_held(key)
        match_from = keys.searchsorted(key)
        match_to = match_from + (keys[match_from] == key)
        low = match_from - np.isfinite(_distance(key, keys[match_from - 1]))
        high = match_to + np.isfinite(_distance(key, keys[match_to]))
        for _ in range(pooling.neighbours - 2):
            below, above = _distance(key, keys[low - 1]), _distance(key, keys[high])
            low, high = low - (np.isfinite(below) & (below <= above)), high + (above < below)
        if pooling.weights == "equal":
            return np.asarray((wins[high] - wins[low]) / (games[high] - games[low]))
        edges = np.stack([low, match_from, match_to, high])
        played, won = np.diff(games[edges], axis=0), np.diff(wins[edges], axis=0)
        weight = (played > 0) * np.array([[0.25], [0.5], [0.25]])
        share: Floats = np.average(won / np.maximum(played, 1), axis=0, weights=weight)
        return share

    def _at_nearest_held(self, key: Ints) -> Ints:
        """Move each key to the nearest held number that any game had at its second."""
        keys, _, _ = self._index
        found = keys.searchsorted(key)
        below, above = keys[found - 1] // _SPAN - key // _SPAN, keys[found] // _SPAN - key // _SPAN
        moved: Ints = key + np.where(-below <= above, below, above) * _SPAN
        return moved

    @cached_property
    def _index(self) -> tuple[Ints, Ints, Ints]:
        """Give the sorted keys, with a guard at each end, and the games and home wins before each."""
        second, column = observed = self.games.nonzero()
        keys = np.concatenate([[-_SECOND], second * _SECOND + self.states[column], [np.iinfo(np.int64).max]])
        games, wins = (
            np.pad(each[observed], (2, 1)).cumsum(dtype=np.int64) for each in (self.games, self.home_wins)
        )
        return keys, games, wins

    @cached_property
    def _shares(self) -> Floats:
        _, games, wins = self._index
        return np.diff(wins) / np.maximum(np.diff(games), 1)


def _distance(key: Ints, other: Ints) -> Floats:
    """Give the gap in the varied number, which is infinite if the second or the held number differs."""
    return np.where(key // _SPAN == other // _SPAN, np.abs(key - other), np.inf)
