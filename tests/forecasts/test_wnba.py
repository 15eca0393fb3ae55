import datetime as dt
from dataclasses import replace
from itertools import permutations

import numpy as np
import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.forecasts.bracket import Bracket, seeds_on
from hoopcast.forecasts.match_ups import find_teams
from hoopcast.forecasts.season.outlook import playoff_stakes, simulations_on, team_odds
from hoopcast.forecasts.series import BracketForecast, BracketTeam, forecast_bracket, forecast_series
from hoopcast.game.league import WNBA
from hoopcast.rating.gaps import Gap, filling_advice, gaps_in, is_stale
from hoopcast.rating.pace import expected_totals
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.pairings import p_survives, play_rounds
from hoopcast.rating.playoffs.series_results import champions, first_day, played_series, series_so_far
from hoopcast.rating.playoffs.series_rules import hosts, p_wins
from hoopcast.rating.playoffs.stakes import series_before
from hoopcast.rating.playoffs.standings import home_court_first, is_final, seeding_order, standings
from hoopcast.rating.rated_games import counted
from hoopcast.rating.team_ratings import all_shipped_ratings, day_by_day, rate, ratings_on
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.schedule import SCHEDULE
from hoopcast_cli.commands.series import _bracket_section
from tests.support.schedule import game, schedule

SEASONS = WNBA.calendar.parse_seasons("2010:2023")
GROWN = sorted([*WNBA.teams.codes, "CLE"])


@pytest.fixture(scope="module")
def known(wnba_games):
    return GameTables(wnba_games.games, league=WNBA)


def later(day, *teams, **fields):
    return game(day, *teams, **fields) | {"season": day[:4]}


def test_every_real_playoff_game_was_in_the_round_and_at_the_court_that_the_rules_give(known):
    games = series_so_far(known.games, WNBA).filter("has_court")
    assert games["round"].to_list() == games["game_id"].str.slice(7, 1).cast(int).to_list()
    games = games.filter(~pl.col("neutral"))
    number = (games["wins"] + games["losses"] - 1).to_numpy()
    assert hosts(games)[np.arange(games.height), number].tolist() == games["at_home"].to_list()
    assert played_series(known.games, WNBA).height == 7 * len(SEASONS)


@pytest.mark.parametrize("season", SEASONS)
def test_the_standings_alone_give_every_real_series_and_its_home_court(known, season):
    games = known.games.filter(season=season)
    records, played = standings(games, season, WNBA), played_series(games, WNBA)
    orders = (seeding_order(records, each, games, WNBA) for each in records.conferences)
    seeds = [team for order in orders for team in order[: records.rules.places]]
    assert seeds == seeds_on(first_day(games, season), games, WNBA)
    for home, away in played.select("home_team", "away_team").iter_rows():
        assert home_court_first((away, home), records) == (home, away)
    # A series that the pairings missed would leave the champion in doubt.
    bracket = Bracket(seeds, dt.date(int(season), 12, 1), WNBA)
    match_ups = bracket.match_ups(games)
    titles = bracket.advance(match_ups, p_wins(match_ups, np.full((match_ups.height, 7), 0.5)))[-1]
    assert titles[bracket.teams.index(champions(games, WNBA)[season])] == 1


@pytest.mark.parametrize("rules", WNBA.seedings, ids=lambda rules: rules.first)
def test_exact_chances_agree_with_playing_the_rounds_at_random(rules):
    random, playoffs = np.random.default_rng(0), 40_000
    edges = random.normal(size=(len(rules.rounds), 8, 8))
    beats = 1 / (1 + np.exp(edges - edges.transpose(0, 2, 1)))

    def winner(round, one, other):
        return np.where(random.random(playoffs) < beats[round - 1, one, other], one, other)

    shares = [np.bincount(left.ravel()) / playoffs for left in play_rounds(rules, playoffs, winner)]
    assert p_survives(rules, beats) == pytest.approx(np.array(shares), abs=0.01)


def test_each_playoff_game_carries_its_series_score_and_a_single_game_decides_all(known):
    games = known.games.filter(season="2021", stage="playoffs").sort("date")
    stakes = series_before(games, known.games, pl.repeat(3.0, games.height, eager=True), WNBA)
    assert not stakes.has_nulls()
    single = {"home_wins": 0, "away_wins": 0, "p_home_after_win": 1, "p_home_after_loss": 0}
    assert stakes[:4].to_list() == [single] * 4
    assert (stakes[-1]["home_wins"], stakes[-1]["away_wins"]) == (2, 1)


def test_a_bracket_has_byes_and_a_series_the_round_in_which_its_teams_can_meet(known, tmp_path):
    players, day = PlayerRater(known.where(pl.col("season") == "2021")), dt.date(2021, 9, 23)
    forecast = forecast_bracket(None, day, players)
    assert [each.p_rounds["second round"] == 1 for each in forecast.teams] == [True] * 4 + [False] * 4
    assert [each.p_semifinals == 1 for each in forecast.teams] == [True] * 2 + [False] * 6
    assert sum(each.p_title for each in forecast.teams) == pytest.approx(1)
    forecast.save_picture(tmp_path / "bracket.svg")
    assert "The WNBA playoffs" in (tmp_path / "bracket.svg").read_text()
    for pair, expected in {
        ("NYL", "PHX"): (1, "1"),
        ("CON", "CHI"): (3, "2-2-1"),
        ("LVA", "CON"): (4, "2-2-1"),
    }.items():
        series = forecast_series(pair, day, None, players)
        assert (series.round, series.format) == expected
    with pytest.raises(HoopcastError, match="NBA-only"):
        forecast_bracket(None, day, players, "tree")
    with pytest.raises(HoopcastError, match=r"8 different teams.* from 1 to 8$"):
        forecast_bracket(["CON"], day, players)
    with pytest.raises(HoopcastError, match="known from 2010 on"):
        forecast_series(("CON", "CHI"), dt.date(2005, 9, 1), None, players)


@pytest.mark.parametrize(("year", "left"), [(2014, [4, 2]), (2018, [6, 4, 2]), (2023, [4, 2])])
def test_the_season_odds_add_up_under_each_format(known, year, left):
    day = dt.date(year, 7, 9)
    rater = PlayerRater(known.where(pl.col("season") == str(year)))
    (simulation,) = simulations_on([day], rater, SCHEDULE.to_frame())
    rows = team_odds(simulation, 500, 0)
    totals = np.sum([(row.p_playoffs, *row.p_rounds.values(), row.p_title) for row in rows], 0)
    assert totals == pytest.approx([8, *left, 1], abs=1e-4)


def test_an_expansion_team_starts_weak_and_uncertain_and_is_rated_by_its_games():
    opener, second = later("2028-05-20", "CLE", "WAS", won_by=20), later("2028-05-25", "CLE", "WAS")
    before, after = rate(schedule(opener, second), schedule(opener), WNBA)["margin"]
    assert before + 2 < after
    assert before < WNBA.home_court_points - 3
    morning = ratings_on(dt.date(2028, 5, 20), schedule(opener), WNBA)
    assert "CLE" not in morning.teams
    table = morning.with_teams(["CLE"]).table()
    assert table["team"][-1] == table.sort("sd")["team"][-1] == "CLE"
    assert 150 < expected_totals(schedule(opener), GameTables(league=WNBA))["total"].item() < 190
    assert rate(schedule(opener | {"stage": "preseason"}), schedule(), WNBA)["margin"].item() is None


def test_an_expansion_team_can_be_named_by_its_code_once_it_has_played():
    known = GameTables(schedule(later("2028-05-20", "PHI", "WAS", won_by=20)), league=WNBA)
    assert find_teams("phi", "lynx", known) == ("PHI", "MIN")
    with pytest.raises(HoopcastError, match="names no team"):
        find_teams("phi", "lynx", GameTables(league=WNBA))


def test_a_season_with_a_new_team_and_more_games_is_played_out_whole():
    pairs, opening = [*permutations(GROWN, 2)] * 2, dt.date(2028, 5, 10)
    rows = [("2028", opening + dt.timedelta(place // 4), *pair, False) for place, pair in enumerate(pairs)]
    (simulation,) = simulations_on(
        [opening], PlayerRater(GameTables(league=WNBA)), pl.DataFrame(rows, SCHEDULE, orient="row")
    )
    odds = {row.team: row for row in team_odds(simulation, 1000, 0)}
    assert sum(row.wins for row in odds.values()) == pytest.approx(len(pairs), abs=0.1)
    assert 0 < odds["CLE"].p_playoffs < 0.35
    stakes = playoff_stakes(replace(simulation, remaining=simulation.remaining[:60]), opening)[
        opening, "ATL", "CLE"
    ]
    assert stakes.p_away_after_win > stakes.p_away_after_loss
    results = schedule(*(later(str(day), home, away, won_by=1) for _, day, home, away, _ in rows))
    assert [is_final(standings(results[:games], "2028", WNBA), "2028", WNBA) for games in (400, 480)] == [
        False,
        True,
    ]


def test_the_shipped_ratings_are_those_of_the_real_games(known):
    *_, rebuilt = day_by_day(WNBA, counted(known.games, WNBA))
    shipped = all_shipped_ratings(WNBA)[0]
    assert (rebuilt.day, rebuilt.teams) == (shipped.day, shipped.teams)
    assert rebuilt.mean == pytest.approx(shipped.mean, abs=1e-3)


def test_margins_and_totals_come_at_their_true_size(known):
    games = counted(known.games, WNBA).filter(pl.col("season").is_between(pl.lit("2011"), pl.lit("2019")))
    home, away = games["home_score"], games["away_score"]
    slope, bias = np.polyfit(rate(games, known.games, WNBA)["margin"], home - away, 1)
    assert (slope, bias) == (pytest.approx(1, abs=0.08), pytest.approx(0, abs=0.5))
    errors = expected_totals(games, known)["total"] - home - away
    assert abs(errors.mean()) < 1
    assert errors.abs().mean() < 13.2


def test_the_leagues_own_breaks_are_no_gaps(known):
    assert gaps_in(known.games, set(), WNBA) == []
    june = pl.col("date").is_between(dt.date(2019, 6, 2), dt.date(2019, 6, 20))
    assert gaps_in(known.games.remove(june), set(), WNBA) == [Gap(dt.date(2019, 6, 1), dt.date(2019, 6, 21))]
    finals = dt.date(2023, 10, 18)
    assert [is_stale(finals, dt.date(2024, month, 14), WNBA) for month in (5, 6)] == [False, True]
    assert "pull 2024:2025 --league wnba`" in filling_advice(finals, dt.date(2025, 6, 1), WNBA)


def test_a_simulated_bracket_shows_no_seed_as_sure_to_lose():
    unlucky = BracketTeam.from_chances("MIN", 6, (0.2, 0.01, 0.0), WNBA.seeding("2023"))
    exact = BracketForecast(dt.date(2023, 9, 12), [unlucky], "", "wnba")
    shown = [_bracket_section(each).rows[0][-1] for each in (exact, replace(exact, simulations=20_000))]
    assert shown == ["0%", "<0.1%"]
