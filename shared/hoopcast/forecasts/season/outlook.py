"""Sets up one morning's simulation from the history, and counts each team's odds in its seasons."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.forecasts.inputs import rated_with_strengths
from hoopcast.forecasts.rating_basis import Basis, TooFewGamesError
from hoopcast.forecasts.season.absences import absences_ahead
from hoopcast.forecasts.season.remaining import remaining_games
from hoopcast.forecasts.season.results import SeasonTeam
from hoopcast.forecasts.season.simulation import Simulation
from hoopcast.game.arrays import Bools, Ints
from hoopcast.game.prior import PlayoffStakes
from hoopcast.rating.gaps import complete_until
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import as_they_stand
from hoopcast.rating.playoffs.standings import Records
from hoopcast.rating.playoffs.strength import shipped_strength
from hoopcast.rating.rated_games import counted, team_games, teams_in
from hoopcast.rating.team_ratings import TeamRatings, rated_days, ratings_before, weigh_terms

SIMULATIONS, MOST_SIMULATIONS = 20_000, 1_000_000
_TAIL = 0.1  # of the seasons, on each side of the range of wins
_DECIMALS = 6
_MOST_OVERDUE = 15  # With more results missing than a full night's, the standings are not today's.

MatchUp = tuple[dt.date, str, str]  # the date, the home team and the visitors


def simulations_on(
    days: Sequence[dt.date], rater: PlayerRater, schedule: pl.DataFrame
) -> Iterator[Simulation]:
    """Set up a simulation for each of `days`, which are in order. The history is rated once for them all."""
    known, league = rater.known, rater.known.league
    left = {day: remaining_games(day, known, schedule) for day in days}
    if days[0] <= min(rated_days(known.games, league)):
        raise TooFewGamesError(days[0], league)
    rated = ratings_before(days, known.games, league, rater.cache)
    simulations = [_simulation(day, rater, rated[day].predict_to(day), left[day]) for day in days]
    # One series against the first team tells how the series model rates each of the others.
    against_the_first = []
    for each in simulations:
        first, *others = each.records.teams
        pairs = [(1, team, first) for team in others]
        against_the_first.append(as_they_stand(pairs, each.day, known.games.clear(), league))
    series, strengths = rated_with_strengths(pl.concat(against_the_first), rater)
    for each in simulations:
        theirs = series.filter(date=each.day)
        by_teams = weigh_terms(theirs.with_columns(neutral=True), each.last_night, each.ratings.teams)
        edges = np.append(0, theirs["rating"].to_numpy() - by_teams @ each.ratings.mean)
        yield replace(each, strength=strengths[each.season], playoff_edges=edges)


def _simulation(
    day: dt.date, rater: PlayerRater, ratings: TeamRatings, remaining: pl.DataFrame
) -> Simulation:
    """Gather what is known on one morning, with stand-ins for the series model and the playoff edges."""
    known, league = rater.known, rater.known.league
    season = league.calendar.season_of(day)
    earlier = counted(known.games.filter(pl.col("date") < day, season=season), league)
    results = earlier.filter(stage="regular")
    teams = teams_in(pl.concat([results, remaining], how="diagonal"))
    play_in = team_games(earlier.filter(stage="play_in"), league).filter("won").select("team", "opponent")
    (season_before,) = league.calendar.seasons_before(season, 1)
    last_playoffs = team_games(known.games.filter(season=season_before, stage="playoffs"), league)
    changes, absences = absences_ahead(day, rater, remaining)
    return Simulation(
        day=day,
        season=season,
        ratings=ratings.with_teams(teams),
        records=Records.from_results(results, league.seeding(season), teams),
        remaining=remaining.with_columns(margin_change=changes),
        last_night=earlier.filter(date=day - dt.timedelta(days=1)),
        play_in_winners={frozenset(pair): pair[0] for pair in play_in.iter_rows()},
        strength=shipped_strength(league),
        playoff_edges=np.zeros(len(teams)),
        playoff_wins=dict(last_playoffs.group_by("team").agg(pl.sum("won")).iter_rows()),
        absences=absences,
    )


def basis_on(day: dt.date, rater: PlayerRater) -> Basis:
    """Say how old the team ratings are on the morning of `day`."""
    known = rater.known
    last_game = pl.Series([max(each for each in rated_days(known.games, known.league) if each < day)])
    until = complete_until(last_game, known.games, rater.checked, known.league).item()
    return Basis.from_last_game("rating", until, day, known.league)


def team_odds(simulation: Simulation, seasons: int, seed: int) -> list[SeasonTeam]:
    """Play out so many seasons, and list the teams by conference, best first."""
    if not 1 <= seasons <= MOST_SIMULATIONS or seed < 0:
        raise HoopcastError(f"simulate from 1 to {MOST_SIMULATIONS:,} seasons, with a seed of 0 or more")
    records, rounds = simulation.records, simulation.records.rules.rounds
    ends = [
        (batch.wins, batch.in_play_in, batch.seed, batch.rounds_passed)
        for batch in simulation.batches(seasons, seed)
    ]
    wins, in_play_in, seeds, rounds_passed = map(np.hstack, zip(*ends, strict=True))
    low, high = [_lower_bound(each) for each in wins], [-_lower_bound(-each) for each in wins]

    def chance(happened: Bools) -> float:
        return round(float(happened.mean()), _DECIMALS)

    rows = [
        SeasonTeam(
            team=team,
            conference=records.rules.conference_of(team),
            won=int(records.wins[row, 0]),
            lost=int(records.met[row].sum() - records.wins[row, 0]),
            wins=round(float(wins[row].mean()), 2),
            wins_low=low[row],
            wins_high=high[row],
            p_seeds=[chance(seeds[row] == place + 1) for place in range(records.rules.places)],
            p_play_in=chance(in_play_in[row]),
            p_playoffs=chance(seeds[row] > 0),
            p_rounds={each.name: chance(rounds_passed[row] >= n) for n, each in enumerate(rounds) if n},
            p_title=chance(rounds_passed[row] == len(rounds)),
        )
        for row, team in enumerate(records.teams)
    ]
    return sorted(rows, key=lambda row: (row.conference, -row.wins, mean_seed(row)))


def _lower_bound(wins: Ints) -> int:
    """Choose the number of wins that leaves the share of seasons nearest to `_TAIL` below it."""
    values, counts = np.unique(wins, return_counts=True)
    below = (counts.cumsum() - counts) / len(wins)
    return int(values[np.abs(below - _TAIL).argmin()])


def mean_seed(row: SeasonTeam) -> float:
    """Give the seed to expect, where missing the playoffs counts as the one after the last."""
    return sum(place * p for place, p in enumerate([*row.p_seeds, 1 - row.p_playoffs], start=1))


def playoff_stakes(simulation: Simulation, until: dt.date) -> dict[MatchUp, PlayoffStakes]:
    """Give both teams' chances of the playoffs after each result of each game up to `until`.

    They are the shares among the simulated seasons with that result. A history that lacks results gives none.
    """
    remaining = simulation.remaining
    games = remaining.filter(pl.col("date") <= until)
    if games.is_empty() or remaining["overdue"].sum() > _MOST_OVERDUE:
        return {}
    ends = [
        (batch.home_won[: games.height].copy(), batch.seed > 0)
        for batch in simulation.batches(SIMULATIONS, 0)
    ]
    home_won, made_it = map(np.hstack, zip(*ends, strict=True))
    stakes = {}
    match_ups = games.select("date", "home_team", "away_team").iter_rows()
    for match_up, won, home, away in zip(match_ups, home_won, *simulation.records.sides(games), strict=True):
        chances = []
        for team, its_win in (home, won), (away, ~won):
            after_win, after_loss = (float(made_it[team, each].mean()) for each in (its_win, ~its_win))
            if after_win < after_loss:  # Only the noise of sampling makes a win look harmful.
                after_win = after_loss = float(made_it[team].mean())
            chances += [round(after_win, 4), round(after_loss, 4)]
        stakes[match_up] = PlayoffStakes(*chances)
    return stakes
