"""Works out who is seeded where, and each team's exact chance of winning each round."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import mode

import numpy as np
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import Floats
from hoopcast.game.league import League
from hoopcast.game.seeding import Seeding
from hoopcast.rating.playoffs.pairings import opening_order, p_survives, possible_series
from hoopcast.rating.playoffs.series_results import as_they_stand, begun_series, have_begun, series_so_far
from hoopcast.rating.playoffs.series_rules import WINS_NEEDED
from hoopcast.rating.playoffs.standings import (
    home_court_first,
    is_final,
    seeding_order,
    standings,
)
from hoopcast.rating.rated_games import places_in


@dataclass(frozen=True)
class Bracket:
    seeds: Sequence[str]  # one conference's in order, then the other's
    day: dt.date
    league: League

    def __post_init__(self) -> None:
        size = self.rules.playoff_teams
        if len(self.seeds) != size or len(set(self.seeds)) != size:
            raise HoopcastError(
                f"a bracket has {size} different teams, not {len(set(self.seeds))} in {len(self.seeds)}"
                f" places: {self._advice}"
            )

    @property
    def season(self) -> str:
        return self.league.calendar.season_of(self.day)

    @property
    def rules(self) -> Seeding:
        return self.league.seeding(self.season)

    @property
    def teams(self) -> list[str]:
        """List the teams from the top of the bracket to its bottom, so that neighbours meet first."""
        return [self.seeds[place] for place in opening_order(self.rules)]

    @property
    def _advice(self) -> str:
        if len(self.rules.conferences) == 1:
            return f"give the seeds from 1 to {self.rules.places}"
        return f"give one conference's seeds from 1 to {self.rules.places}, then the other's"

    def seed_of(self, team: str) -> int:
        return self.seeds.index(team) % self.rules.places + 1

    def require_conferences(self) -> None:
        """Refuse the seeds unless each conference's are together."""
        for first in range(0, len(self.seeds), self.rules.places):
            theirs = {
                team: self.rules.conference_of(team) for team in self.seeds[first:][: self.rules.places]
            }
            usual = mode(theirs.values())
            if stray := next((team for team in theirs if theirs[team] != usual), None):
                raise HoopcastError(
                    f"{stray} is in the {theirs[stray]}, but is among the seeds of the {usual}:"
                    f" {self._advice}"
                )

    def match_ups(self, games: pl.DataFrame) -> pl.DataFrame:
        """Return a table of every series that could be played, as it stands."""
        rules, pairs = self.rules, []
        records = standings(games.filter(pl.col("date") < self.day), self.season, self.league)
        for round, one, other in possible_series(rules):
            better, worse = sorted((self.seeds[one], self.seeds[other]), key=self.seed_of)
            # Home court goes by record, even where a division's winner is seeded above a better one.
            by_record = one // rules.places != other // rules.places or rules.sure_places
            pairs.append(
                (round, *(home_court_first((better, worse), records) if by_record else (better, worse)))
            )
        return as_they_stand(pairs, self.day, games, self.league)

    def advance(self, match_ups: pl.DataFrame, p_home_team: Floats) -> Floats:
        """Give the chance of outlasting each round (rows) for each of `teams` (columns)."""
        rules = self.rules
        home, away = match_ups.select(places_in(self.seeds)).to_numpy().T
        round = match_ups["round"].to_numpy() - 1
        beats = np.zeros((len(rules.rounds), len(self.seeds), len(self.seeds)))
        beats[round, home, away], beats[round, away, home] = p_home_team, 1 - p_home_team
        return p_survives(rules, beats)[:, opening_order(rules)]


def require_still_in(teams: Sequence[str], day: dt.date, games: pl.DataFrame, league: League) -> None:
    """Refuse a team that has missed the playoffs, or lost a series, by the morning of `day`."""
    season = league.calendar.season_of(day)
    earlier = games.filter(pl.col("date") < day, season=season)
    lost = series_so_far(earlier, league).filter(pl.col("losses") == WINS_NEEDED)
    beaten_by, records = dict(lost.select("team", "opponent").iter_rows()), standings(earlier, season, league)
    if not is_final(records, season, league):
        field = list(teams)
    elif have_begun(day, games, league):
        field = seeds_on(day, games, league)
    else:
        orders = (seeding_order(records, each, earlier, league) for each in records.conferences)
        field = [team for order in orders for team in order[: records.rules.contenders]]
    for team in teams:
        if team in beaten_by or team not in field:
            reason = f"it lost to {beaten_by[team]}" if team in beaten_by else "it did not qualify"
            raise HoopcastError(f"{team} is out of the playoffs of {season} by {day}: {reason}")


def seeds_on(day: dt.date, games: pl.DataFrame, league: League) -> list[str]:
    """List the seeds, the East's before the West's, as known on the morning of `day`.

    All the pairings are public by the playoffs' first day. Before it, the seeds are those of the moment.
    """
    season = league.calendar.season_of(day)
    games = games.filter(season=season)
    earlier = games.filter(pl.col("date") < day)
    records = standings(earlier, season, league)
    win_rate = dict(zip(records.teams, records.win_rate[:, 0].tolist(), strict=True))
    playoffs_have_begun = pl.col("date").min() <= day
    first_round = (
        begun_series(games, league).filter(playoffs_have_begun, round=1).select("home_team", "away_team")
    )
    seeds = []
    for conference, rows in records.conferences.items():
        if len(rows) < records.rules.places:
            raise HoopcastError(
                f"the history has no standings of {season} before {day}: import that season's games,"
                " choose another with --season, or name the teams with --seeds"
            )
        order = seeding_order(records, conference, earlier, league)
        pairs = [pair for pair in first_round.rows() if {*pair} <= {*order}]
        seeds += _closest(order, pairs, win_rate, records.rules)
    return seeds


def _closest(
    order: list[str], pairs: list[tuple[str, ...]], win_rate: dict[str, float], rules: Seeding
) -> list[str]:
    """Choose, among the seedings with those pairings, the one most like `order`."""

    def distance(seeding: list[str]) -> tuple[float, ...]:
        # The play-in can reorder seeds 7 and 8, so the records of 1 to 4 come first, and then of 5 and 6.
        # Places only break ties.
        gaps = [abs(win_rate[team] - win_rate[order[seed]]) for seed, team in enumerate(seeding)]
        moves = [abs(order.index(team) - seed) for seed, team in enumerate(seeding)]
        return round(sum(gaps[:4]), 6), round(sum(gaps[4:6]), 6), sum(moves[:4]), sum(moves)

    return min(_seedings(order, pairs, rules), key=distance)


def _seedings(order: list[str], pairs: Sequence[tuple[str, ...]], rules: Seeding) -> Iterator[list[str]]:
    """Yield each seeding in which `pairs` meet in the first round. Teams not yet paired fill the rest."""
    byes = rules.rounds[0].byes
    series = (rules.places - byes) // 2
    for places in permutations(range(series), len(pairs[:series])):
        placed = {}
        for place, pair in zip(places, pairs[:series], strict=True):
            placed[byes + place], placed[rules.places - 1 - place] = sorted(pair, key=order.index)
        others = (team for team in order if team not in placed.values())
        yield [placed.get(seed) or next(others) for seed in range(rules.places)]
