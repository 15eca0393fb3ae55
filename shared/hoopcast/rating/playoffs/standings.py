"""One real season's standings, in the order in which the league would seed them."""

import numpy as np
import polars as pl

from hoopcast.game.arrays import Ints
from hoopcast.game.league import League
from hoopcast.rating.playoffs.tie_breaks import Records
from hoopcast.rating.rated_games import counted, team_games, teams_in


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
