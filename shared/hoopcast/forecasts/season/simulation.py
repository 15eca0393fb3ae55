"""Plays out the regular season, the play-in and the playoffs, for a batch of seasons at once.

Each season draws every team's true strength from the ratings' own uncertainty, and lets it drift as the
ratings assume that it does. Arrays have a column for each season.
"""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import cast

import numpy as np
import polars as pl

from hoopcast.forecasts.season.results import SeasonAbsence
from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.league import NBA, WNBA
from hoopcast.game.seeding import PLAY_IN_TEAMS
from hoopcast.rating.playoffs.pairings import play_rounds
from hoopcast.rating.playoffs.series_rules import p_wins
from hoopcast.rating.playoffs.standings import Records
from hoopcast.rating.playoffs.strength import Strength, game_chances
from hoopcast.rating.team_ratings import TeamRatings, weigh_terms

_BATCH = 2500  # keeps the memory to some tens of megabytes
_STEP_DAYS = 14  # Strengths move once in this many days.
_EDGES = np.linspace(-6, 6, 121)  # in log-odds a game
# NBA teams stray further than the ratings expect. Each factor brings 80% ranges nearest to holding 80% in the
# seasons that chose it: 2003-04 to 2013-14, and 2011 to 2019.
_SPREAD = {NBA: 1.15, WNBA: 1.0}


@dataclass(frozen=True)
class Batch:
    """A batch holds how some simulated seasons ended."""

    home_won: Bools  # each of the remaining games
    wins: Ints
    in_play_in: Bools
    seed: Ints  # from 1, or 0 for a team that missed the playoffs
    rounds_passed: Ints  # by a win or a bye


@dataclass(frozen=True)
class Simulation:
    """A simulation starts from all that is known on one morning before the playoffs."""

    day: dt.date
    season: str
    ratings: TeamRatings
    records: Records  # so far
    remaining: pl.DataFrame  # `SCHEDULE`, with any `margin_change` to the home team's expected margin
    last_night: pl.DataFrame  # its games, which leave their teams tired
    play_in_winners: Mapping[frozenset[str], str]  # of each pair that has met there
    strength: Strength
    playoff_edges: Floats  # the points by which each team's players rate it above its results
    playoff_wins: Mapping[str, int]  # in the season before
    absences: list[SeasonAbsence]  # behind any `margin_change`

    def batches(self, seasons: int, seed: int) -> Iterator[Batch]:
        random = np.random.default_rng(seed)
        for done in range(0, seasons, _BATCH):
            yield self._batch(min(_BATCH, seasons - done), random)

    def _batch(self, seasons: int, random: np.random.Generator) -> Batch:
        margins, terms = self._regular_season(seasons, random)
        records = self.records.after(self.remaining, margins)
        rules, column = records.rules, np.arange(seasons)
        in_play_in, seed = np.zeros(records.wins.shape, np.bool_), np.zeros(records.wins.shape, np.int8)
        field = []
        for conference in rules.conferences:
            order = records.seeded(conference)
            if rules.play_in:
                contenders = order[rules.direct_places :][:PLAY_IN_TEAMS]
                in_play_in[contenders, column] = True
                order = np.vstack([order[: rules.direct_places], *self._play_in(contenders, terms, random)])
            seed[order[: rules.places], column] = np.arange(1, rules.places + 1)[:, None]
            field.append(order[: rules.places])
        rounds_passed = self._playoffs(np.vstack(field), records, margins, random)
        return Batch(margins > 0, records.wins, in_play_in, seed, rounds_passed)

    def _regular_season(self, seasons: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw each remaining game's margin, and the ratings' terms at the season's end."""
        shape, single = (len(self.ratings.mean), seasons), np.float32
        _, variance, half_life, _ = self.ratings.terms.T[:, :, None]
        root = np.linalg.cholesky(self._covariance).astype(single)
        error = root @ random.standard_normal(shape, single)
        margins = random.standard_normal((self.remaining.height, seasons), single)
        margins *= single(self.ratings.game_noise)
        margins += self._expected[:, None].astype(single)
        kept = 0.5 ** (_STEP_DAYS / half_life)
        drift = (_SPREAD[self.ratings.league] * np.sqrt(variance * (1 - kept**2))).astype(single)
        steps = (self._days_ahead + _STEP_DAYS // 2) // _STEP_DAYS
        for step in range(steps.max(initial=0) + 1):
            if step:
                error = kept.astype(single) * error + drift * random.standard_normal(shape, single)
            games = slice(*steps.searchsorted([step, step + 1]))
            margins[games] += self._match_ups[games].astype(single) @ error
        return cast("Floats", margins), self._at_the_end.mean[:, None] + error

    def _play_in(self, contenders: Ints, terms: Floats, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Give the seventh seed, who wins the first pair's game, and the eighth, who wins the last game."""
        teams, column = self.records.teams, np.arange(terms.shape[1])
        of_teams, home_court = self.ratings.terms_of(teams)
        strength, court = of_teams @ terms, home_court @ terms
        settled = np.zeros((len(teams), len(teams)))
        for pair, winner in self.play_in_winners.items():
            for team, opponent in permutations(pair):
                settled[teams.index(team), teams.index(opponent)] = np.inf if team == winner else -np.inf

        def play(home: Ints, away: Ints) -> tuple[Ints, Ints]:
            expected = strength[home, column] - strength[away, column] + court + settled[home, away]
            won = expected + self.ratings.game_noise * random.standard_normal(len(column)) > 0
            return np.where(won, home, away), np.where(won, away, home)

        (seventh, beaten), (survivor, _) = play(*contenders[:2]), play(*contenders[2:])
        return seventh, play(beaten, survivor)[0]

    def _playoffs(self, field: Ints, records: Records, margins: Floats, random: np.random.Generator) -> Ints:
        """Play each series by the series model, as it would see the teams after each simulated season."""
        games, column = records.met.sum(axis=1, keepdims=True), np.arange(margins.shape[1])
        of_teams, _ = self.ratings.terms_of(records.teams)
        sides = self._match_ups @ of_teams.T / 2  # 1 for a game's home team, -1 for the other
        surprise = records.points - self.records.points - (sides.T @ self._expected)[:, None]
        variance = np.diag(of_teams @ self._covariance @ of_teams.T)[:, None]
        evidence = np.abs(sides).sum(axis=0)[:, None] + self.ratings.game_noise**2 / variance
        worth = self.strength.worth(
            rating=(of_teams @ self._at_the_end.mean + self.playoff_edges)[:, None] + surprise / evidence,
            win_rate=records.win_rate,
            mean_margin=records.points / games,
            playoff_wins=np.array([[self.playoff_wins.get(team, 0)] for team in records.teams], np.float64),
        )

        def winner(round: int, *places: Ints) -> Ints:
            one, other = (field[each, column] for each in places)
            home, away = np.where(records.has_home_court(one, other), places, places[::-1])
            edge = worth[field[home, column], column] - worth[field[away, column], column]
            p_home = np.interp(edge, _EDGES, self._series_chances[round - 1])
            winners: Ints = np.where(random.random(len(column)) < p_home, home, away)
            return winners

        rounds_passed = np.zeros(records.wins.shape, np.int8)
        for left in play_rounds(records.rules, len(column), winner):
            rounds_passed[field[left, column], column] += 1
        return rounds_passed

    @cached_property
    def _series_chances(self) -> list[Floats]:
        """Give for each round the chance of the team with home court at each of `_EDGES`."""
        neutral = self.ratings.league.calendar.in_the_bubble(self.day)
        unplayed = pl.DataFrame({"edge": _EDGES, "neutral": neutral, "wins": 0, "losses": 0})
        rounds = (unplayed.with_columns(format=pl.lit(each.pattern)) for each in self.records.rules.rounds)
        return [p_wins(series, game_chances(series, _EDGES)) for series in rounds]

    @cached_property
    def _covariance(self) -> Floats:
        return _SPREAD[self.ratings.league] ** 2 * self.ratings.covariance

    @cached_property
    def _days_ahead(self) -> Ints:
        return (self.remaining["date"] - self.day).dt.total_days().to_numpy()

    @cached_property
    def _at_the_end(self) -> TeamRatings:
        return self.ratings.predict_to(max(self.remaining["date"], default=self.day))

    @cached_property
    def _match_ups(self) -> Floats:
        tiring = pl.concat([self.last_night, self.remaining], how="diagonal")
        return weigh_terms(self.remaining, tiring, self.ratings.teams)

    @cached_property
    def _expected(self) -> Floats:
        """Give the margin to expect in each remaining game."""
        usual, _, half_life, _ = self.ratings.terms.T
        means = usual + (self.ratings.mean - usual) * 0.5 ** (self._days_ahead[:, None] / half_life)
        expected: Floats = (self._match_ups * means).sum(axis=1) + self.remaining["margin_change"].to_numpy()
        return expected
