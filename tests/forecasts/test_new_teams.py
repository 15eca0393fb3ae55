"""Teams that join, move or fold after a release, in either league."""

import datetime as dt
from itertools import permutations

import pytest

from hoopcast.forecasts.rankings import league_ratings
from hoopcast.forecasts.season.outlook import simulations_on, team_odds
from hoopcast.game.league import NBA, WNBA
from hoopcast.game.seeding import NoConferenceError
from hoopcast.history import games, listings
from hoopcast.publishing.tonights_stakes import TonightsStakes
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.schedule import SCHEDULE
from tests.support.history import final
from tests.support.schedule import game, schedule


def round_robin(teams, opening, season, **fields):
    return schedule(
        *(
            game(str(opening + dt.timedelta(place // 6)), *pair, season=season, game_id=str(place), **fields)
            for place, pair in enumerate(permutations(sorted(teams), 2))
        )
    )


@pytest.mark.parametrize("stage", ["regular", "playoffs"])
def test_an_nba_expansion_team_is_rated_by_its_games(stage):
    opener, second = game("2028-10-25", "SEA", won_by=25), game("2028-10-30", "SEA", stage=stage)
    before, after = priors_for(schedule(opener, second), GameTables(schedule(opener))).rows(named=True)
    assert (before["source"], after["source"]) == ("rating", "rating")
    assert before["expected_margin"] + 2 < after["expected_margin"]
    assert 200 < after["expected_total"] < 260


def test_a_team_of_no_known_conference_stops_the_season_odds_but_not_the_stream():
    opening, known = dt.date(2028, 10, 24), GameTables()
    listed = round_robin([*NBA.teams.codes, "SEA"], opening, "2028-29").select(SCHEDULE.names())
    with pytest.raises(NoConferenceError, match="SEA is in no conference"):
        team_odds(*simulations_on([opening], PlayerRater(known), listed), 10, 0)
    TonightsStakes().update(opening, PlayerRater(known), listed)


def test_a_team_that_has_moved_leaves_the_list_once_the_season_is_under_way():
    teams = WNBA.teams.codes - {"CON"} | {"HOU"}
    rater = PlayerRater(GameTables(round_robin(teams, dt.date(2027, 5, 15), "2027", won_by=3), league=WNBA))
    assert set(league_ratings(rater).teams["team"]) == teams
    assert "WAS" in league_ratings(rater, dt.date(2027, 5, 16)).teams["team"]  # which has yet to play


def test_an_old_code_finds_the_new_team_that_has_taken_it(connection):
    assert listings.find_team(connection, "sea") == "OKC"
    tables = tables_from_games([final(home_team="SEA", date=dt.date(2026, 1, 5), season="2025-26")])
    games.store(connection, tables, "feed")
    assert [listings.find_team(connection, name) for name in ("sea", "SuperSonics")] == ["SEA", "OKC"]
