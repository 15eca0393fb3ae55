"""Ranks teams by the league's tie-breaks, in one real season or in thousands of simulated ones at once.

Arrays have a row for each team and a column for each season.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.league import League
from hoopcast.game.seeding import Seeding, TieBreak
from hoopcast.rating.rated_games import MARGIN, counted, places_in, team_games, teams_in


@dataclass(frozen=True)
class Records:
    """These are the teams' won-lost records, in each of many seasons with the same match-ups."""

    rules: Seeding
    teams: Sequence[str]
    met: Ints  # the games between each team and each other
    beat: Ints  # each team's wins over each other, in each season
    points: Floats  # scored less allowed
    points_between: Floats | None = None  # the same against each other team, if a tie-break asks for it

    @classmethod
    def from_results(cls, results: pl.DataFrame, rules: Seeding, teams: Sequence[str]) -> Self:
        """Count one real season's finished games."""
        size = len(teams)
        none = cls(
            rules,
            teams,
            np.zeros((size, size), int),
            np.zeros((size, size, 1), np.int8),
            np.zeros((size, 1)),
            np.zeros((size, size, 1)) if "head_to_head_points" in rules.tie_breaks else None,
        )
        return none.after(results, results.select(MARGIN).to_numpy().astype(np.float64))

    def sides(self, games: pl.DataFrame) -> Ints:
        """Give the rows of the home teams, and those of the visitors."""
        return games.select(places_in(self.teams)).to_numpy().T

    def after(self, games: pl.DataFrame, margins: Floats) -> Self:
        """Add `games`, whose `margins` have a row for each game and a column for each season."""
        met, seasons = self.met.copy(), margins.shape[1]
        beat = np.broadcast_to(self.beat, (*met.shape, seasons)).copy()
        points = np.broadcast_to(self.points, (len(met), seasons)).astype(margins.dtype, order="C")
        between = None if self.points_between is None else self.points_between + np.zeros(seasons)
        for home, away, margin in zip(*self.sides(games).tolist(), margins, strict=True):
            met[home, away] = met[away, home] = met[home, away] + 1
            beat[home, away] += margin > 0
            beat[away, home] += margin <= 0
            points[home] += margin
            points[away] -= margin
            if between is not None:
                between[home, away] += margin
                between[away, home] -= margin
        return type(self)(self.rules, self.teams, met, beat, points, between)

    @cached_property
    def wins(self) -> Ints:
        wins: Ints = self.beat.sum(axis=1, dtype=np.int16)
        return wins

    @cached_property
    def win_rate(self) -> Floats:
        return _share(self.wins, self.met.sum(axis=1, keepdims=True))

    @cached_property
    def conferences(self) -> dict[str, Ints]:
        """Give the rows of each conference's teams."""
        theirs = np.array([self.rules.conference_of(team) for team in self.teams], str)
        return {name: np.flatnonzero(theirs == name) for name in self.rules.conferences}

    @cached_property
    def won_division(self) -> Bools:
        """Mark each division's winner. Ties for a division are broken first, and settle nothing else."""
        won = np.zeros(self.wins.shape, np.bool_)
        for rows in self._divisions:
            won[rows] = self._ranked(rows, np.zeros_like(won[rows])) == 0
        return won

    @cached_property
    def rank(self) -> Ints:
        """Give each team's place by record in its conference, from 0. It decides home court there."""
        rank = np.zeros(self.wins.shape, np.int64)
        for rows in self.conferences.values():
            rank[rows] = self._ranked(rows, self.won_division[rows])
        return rank

    def seeded(self, conference: str) -> Ints:
        """List a conference's teams in the order of their seeds before any play-in."""
        rows = self.conferences[conference]
        rank, size = self.rank[rows], len(rows)
        winners_first = (rank + size * ~self.won_division[rows]).argsort(axis=0).argsort(axis=0)
        return rows[(rank + size * (winners_first >= self.rules.sure_places)).argsort(axis=0)]

    def has_home_court(self, one: Ints, other: Ints) -> Bools:
        """Tell whether `one` would have home court against `other`. Each has a team for each season.

        Between the conferences a tie goes by their own games, and then by games against the other conference.
        """
        season = np.arange(len(one))

        def gap(values: Floats | Ints) -> Floats | Ints:
            return values[one, season] - values[other, season]

        between = self.beat[one, other, season] - self.beat[other, one, season]
        gaps = [gap(self.win_rate), between, gap(self._across_rate), gap(self.points)]
        across = np.select([each != 0 for each in gaps], [each > 0 for each in gaps], True)
        return np.where(self._same_conference[one, other], gap(self.rank) < 0, across)

    def _ranked(self, rows: Ints, won_division: Bools) -> Ints:
        """Rank these teams from 0. Those still level after a tie-break has split others start again."""
        rank = _number_ahead(self.win_rate[rows])
        team, season = np.nonzero((rank[:, None] == rank).sum(axis=1, dtype=np.int8) > 1)
        while len(team):
            level = (rank[:, season] == rank[team, season]).T  # a row for each tied team
            tied = level.sum(axis=1) > 1
            team, season, level = team[tied], season[tied], level[tied]
            unsplit = np.arange(len(team))
            for values in self._tie_breaks(rows, team, season, level, won_division):
                its_team, its_season = team[unsplit], season[unsplit]
                gaps = (values[:, its_season] - values[its_team, its_season]).T * level[unsplit]
                rank[its_team, its_season] += (gaps > 0).sum(axis=1)
                if not len(unsplit := unsplit[~gaps.any(axis=1)]):
                    break
        return rank

    def _tie_breaks(
        self, rows: Ints, team: Ints, season: Ints, level: Bools, won_division: Bools
    ) -> Iterator[Floats]:
        """Yield each tie-break's values in the league's order. One that does not apply to a tie is 0."""

        def of_the_tied(values: Floats | Ints | Bools) -> Floats:
            spread = np.zeros(won_division.shape)
            spread[team, season] = values
            return spread

        own, several = rows[team], level.sum(axis=1) > 2
        beat, met = self.beat[own, :, season], self.met[own]

        def among_the_tied(against_each: Floats | Ints) -> Ints:
            return np.asarray((against_each[:, rows] * level).sum(axis=1))

        def points_among_the_tied() -> Ints:
            assert self.points_between is not None
            return among_the_tied(self.points_between[own, :, season])

        def against(opponents: Bools) -> Floats:
            return _share((beat * opponents).sum(axis=1), (met * opponents).sum(axis=1))

        def against_contenders(opponents: Bools) -> Floats:
            return against(opponents[own] & self._contending[:, season].T)

        # Most ties are broken early, so each is worked out only when it is reached.
        values: dict[TieBreak, Callable[[], Floats | Ints | Bools]] = {
            "division_winner": lambda: won_division[team, season],
            "division_winner_of_several": lambda: won_division[team, season] & several,
            "head_to_head": lambda: _share(among_the_tied(beat), among_the_tied(met)),
            "division_record": lambda: (
                against(self._same_division[own]) * (self._same_division[:, rows][own] | ~level).all(axis=1)
            ),
            "conference_record": lambda: against(self._same_conference[own]),
            "against_contenders": lambda: against_contenders(self._same_conference),
            "against_other_contenders": lambda: against_contenders(~self._same_conference) * ~several,
            "against_winning_teams": lambda: against(self.win_rate[:, season].T >= 0.5),
            "head_to_head_points": points_among_the_tied,
            "points": lambda: self.points[own, season],
        }
        yield from (of_the_tied(values[name]()) for name in self.rules.tie_breaks)
        yield of_the_tied(-team.astype(np.float64))  # The league would draw lots.

    @cached_property
    def _contending(self) -> Bools:
        """Tell whether each team plays on after the regular season, or is level with one that does."""
        contending = np.zeros(self.wins.shape, np.bool_)
        for rows in self.conferences.values():
            contending[rows] = _number_ahead(self.win_rate[rows]) < self.rules.contenders
        return contending

    @cached_property
    def _divisions(self) -> list[Ints]:
        divisions = (division for its in self.rules.conferences.values() for division in its)
        return [np.flatnonzero(np.isin(self.teams, division.split())) for division in divisions]

    @cached_property
    def _same_division(self) -> Bools:
        return self._together(self._divisions)

    @cached_property
    def _same_conference(self) -> Bools:
        return self._together(list(self.conferences.values()))

    @cached_property
    def _across_rate(self) -> Floats:
        across = ~self._same_conference
        wins = self.beat.sum(axis=1, dtype=np.int16, where=across[:, :, None])
        return _share(wins, (self.met * across).sum(axis=1, keepdims=True))

    def _together(self, groups: list[Ints]) -> Bools:
        together = np.zeros(self.met.shape, np.bool_)
        for rows in groups:
            together[np.ix_(rows, rows)] = True
        return together


def _share(wins: Ints, games: Ints) -> Floats:
    """Give the share of games won, which is half for a team with none."""
    return np.where(games > 0, wins / games.clip(1), 0.5)


def _number_ahead(values: Floats) -> Ints:
    ahead: Ints = (values[:, None] < values).sum(axis=1, dtype=np.int8)
    return ahead


def standings(games: pl.DataFrame, season: str, league: League) -> Records:
    """Count the season's finished regular games, for the teams that have played."""
    results = counted(games.filter(season=season, stage="regular"), league)
    return Records.from_results(results, league.seeding(season), teams_in(results))


def is_final(records: Records, season: str, league: League) -> bool:
    """Tell whether the standings hold the whole regular season."""
    return is_whole(records.met.sum(axis=1), season, league)


def is_whole(games_of_teams: Ints, season: str, league: League) -> bool:
    """Tell from each team's number of games whether a regular season is over."""
    if games_of_teams.sum() < 2 * league.calendar.regular_season_games(season):
        return False
    # A league that has grown plays more games than its calendar says, until no team lags behind.
    return season in league.calendar.short_seasons or bool(games_of_teams.min() >= np.median(games_of_teams))


def home_court_first(pair: tuple[str, str], records: Records) -> tuple[str, str]:
    """Put first the team that the standings give home court. With a team that they lack, keep the order."""
    if not set(pair) <= set(records.teams):
        return pair
    one, other = (np.array([records.teams.index(team)]) for team in pair)
    return pair if records.has_home_court(one, other)[0] else (pair[1], pair[0])


def seeding_order(records: Records, conference: str, games: pl.DataFrame, league: League) -> list[str]:
    """List one conference's teams by seed, with the play-in's winners in its season's `games` moved up."""
    teams = [records.teams[row] for row in records.seeded(conference)[:, 0]]
    # The seventh seed wins its only game, and the eighth the second of two.
    play_in = team_games(games.filter(stage="play_in"), league).group_by("team")
    through = dict(play_in.agg(pl.len(), pl.last("won")).filter("won").select("team", "len").iter_rows())
    direct = records.rules.direct_places
    return teams[:direct] + sorted(teams[direct:], key=lambda team: through.get(team, len(teams)))
