"""Decides who meets whom in each round, for many playoffs at once.

A team is known by its place among the seeds: from 0, one conference's in order and then the next's.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from hoopcast.game.arrays import Floats, Ints
from hoopcast.game.seeding import Seeding


def bracket_order(places: int) -> list[int]:
    """List so many places from the top of a bracket to its bottom, so that neighbours meet first."""
    if places == 1:
        return [0]
    return [each for place in bracket_order(places // 2) for each in (place, places - 1 - place)]


def opening_order(rules: Seeding) -> list[int]:
    """List the places from the top of the whole bracket to its bottom. Reseeding leaves no fixed order."""
    if rules.reseeds:
        return [*range(rules.playoff_teams)]
    firsts = range(0, rules.playoff_teams, rules.places)
    return [first + place for first in firsts for place in bracket_order(rules.places)]


def play_rounds(rules: Seeding, playoffs: int, winner: Callable[[int, Ints, Ints], Ints]) -> Iterator[Ints]:
    """Yield the teams left after each round, with a column for each of so many `playoffs`.

    `winner` is asked once for each series, and is given the round, from 1, and the two teams.
    """
    left = np.tile(np.array(opening_order(rules))[:, None], playoffs)
    for number, round in enumerate(rules.rounds, start=1):
        if rules.reseeds:
            left = np.sort(left, axis=0)
            left[round.byes :] = left[round.byes :][bracket_order(len(left) - round.byes)]
        pairs = zip(left[round.byes :: 2], left[round.byes + 1 :: 2], strict=True)
        left = np.vstack([left[: round.byes], *(winner(number, *pair) for pair in pairs)])
        yield left


class _Outcomes(NamedTuple):
    """These are all the ways in which the playoffs can go, each in a column."""

    results: Ints  # for each series, the index of its round, its winner and its loser in an array of those
    left: list[Ints]  # after each round


@cache
def _every_outcome(rules: Seeding) -> _Outcomes:
    teams, results = rules.playoff_teams, list[Ints]()
    outcomes = np.arange(2 ** (teams - 1))  # Each bit decides one series.

    def winner(round: int, one: Ints, other: Ints) -> Ints:
        won, lost = np.where((outcomes >> len(results)) & 1, (one, other), (other, one))
        results.append(np.ravel_multi_index((round - 1, won, lost), (len(rules.rounds), teams, teams)))
        return np.asarray(won)

    left = list(play_rounds(rules, len(outcomes), winner))
    return _Outcomes(np.array(results), left)


def possible_series(rules: Seeding) -> list[tuple[int, int, int]]:
    """List every series that could be played, in order, as its round and its lower and higher place."""
    possible = np.zeros((len(rules.rounds), rules.playoff_teams, rules.playoff_teams), np.bool_)
    possible.put(_every_outcome(rules).results, True)
    return [(round + 1, one, other) for round, one, other in np.argwhere(np.triu(possible)).tolist()]


def p_survives(rules: Seeding, beats: Floats) -> Floats:
    """Give the exact chance of outlasting each round (rows) for each place (columns).

    `beats` has, for each round, each place's chance of beating each other.
    """
    results, left = _every_outcome(rules)
    chances = beats.take(results).prod(axis=0)
    return np.array([np.bincount(each.ravel(), np.tile(chances, len(each))) for each in left])
