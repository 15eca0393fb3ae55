import datetime as dt
from itertools import product

import numpy as np
import polars as pl
import pytest

from hoopcast.forecasts.backtests.series_backtest import HOME_COURT, PUBLISHED_SEASONS, past_playoffs
from hoopcast.forecasts.bracket import Bracket, seeds_on
from hoopcast.forecasts.papers.van_roon import past_seeds
from hoopcast.forecasts.series import forecast_series
from hoopcast.game.league import NBA
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import played_series, series_between, series_so_far
from hoopcast.rating.playoffs.series_rules import WINS_NEEDED, endings, hosts, p_wins
from tests.support.schedule import game, schedule


@pytest.mark.parametrize(("format", "needed"), [("1", 1), ("2-1", 2), ("2-2-1", 3), ("2-3-2", 4)])
def test_endings_from_any_score_agree_with_playing_out_every_sequence(format, needed):
    chances = np.random.default_rng(0).uniform(size=7)
    for start in product(range(needed), repeat=2):
        expected, to_come = np.zeros((5, 5)), chances[sum(start) :]
        for results in product([True, False], repeat=len(to_come)):
            wins, losses = start
            for won in results:
                if max(wins, losses) < needed:
                    wins, losses = wins + won, losses + (not won)
            expected[wins, losses] += np.where(results, to_come, 1 - to_come).prod()
        series = pl.DataFrame({"format": format, "wins": start[0], "losses": start[1]})
        assert endings(series, chances[None])[0] == pytest.approx(expected)


def test_every_real_playoff_game_was_where_its_eras_format_puts_it(logs):
    games = series_so_far(logs.games, NBA).filter("has_court")
    number = (games["wins"] + games["losses"] - 1).to_numpy()
    assert hosts(games)[np.arange(games.height), number].tolist() == games["at_home"].to_list()
    assert games.select(pl.max_horizontal("wins", "losses") <= WINS_NEEDED).to_series().all()
    assert played_series(logs.games, NBA).height == 29 * 15


def test_the_seeds_are_the_leagues_own(logs, data):
    listed = pl.read_csv(data / "benchmarks/playoff_series_odds.csv").filter(
        pl.col("Year") >= 1997, Round="Round 1"
    )
    seeds = past_seeds(logs.games)
    wrong = {
        (year, NBA.teams.code(team))
        for side in "12"
        for year, team, seed in listed.select("Year", f"Team{side}", f"Seed{side}").iter_rows()
        if seeds[NBA.calendar.season_starting(year - 1)].index(NBA.teams.code(team)) % 8 + 1 != seed
    }
    # The file has Atlanta fourth, for its home court. Boston was, for winning its division.
    assert wrong == {(2012, "ATL"), (2012, "BOS")}


def test_a_season_whose_standings_have_no_dates_has_no_seeds_and_stops_no_other(recent):
    dated = (pl.col("season") != "2022-23") | (pl.col("stage") == "playoffs")
    games = recent.games.with_columns(pl.when(dated).then("date"))
    assert list(past_seeds(games)) == ["2021-22", "2023-24", "2024-25"]


def test_before_the_playoffs_the_seeds_come_from_the_standings_and_any_play_in(logs):
    assert seeds_on(dt.date(2023, 4, 10), logs.games, NBA)[6:8] == ["MIA", "ATL"]
    results = [("11", "MIA", "ATL", -11), ("12", "TOR", "CHI", -4), ("14", "MIA", "CHI", 11)]
    play_in = schedule(
        *(game(f"2023-04-{day}", *teams, won_by=by, stage="play_in") for day, *teams, by in results)
    )
    before = pl.concat([logs.games.filter(pl.col("date") < dt.date(2023, 4, 15)), play_in])
    assert seeds_on(dt.date(2023, 4, 15), before, NBA)[6:8] == ["ATL", "MIA"]


def test_a_brackets_chances_agree_with_playing_out_every_bracket():
    bracket = Bracket(sorted(NBA.teams.codes)[:16], dt.date(2030, 4, 20), NBA)
    match_ups = bracket.match_ups(schedule())
    chances = np.random.default_rng(0).uniform(size=match_ups.height)
    beats = dict(zip(match_ups.select("home_team", "away_team").iter_rows(), chances, strict=True))
    beats |= {(away, home): 1 - chance for (home, away), chance in beats.items()}

    def outcomes(teams):
        if len(teams) == 1:
            return [(teams[0], 1)]
        halves = product(outcomes(teams[: len(teams) // 2]), outcomes(teams[len(teams) // 2 :]))
        return [
            (a, p * q * beats[a, b])
            for (one, p), (other, q) in halves
            for a, b in [(one, other), (other, one)]
        ]

    titles = dict.fromkeys(bracket.teams, 0)
    for champion, chance in outcomes(bracket.teams):
        titles[champion] += chance
    won_round = bracket.advance(match_ups, chances)
    assert won_round[-1] == pytest.approx(list(titles.values()))
    assert won_round.sum(axis=1) == pytest.approx([8, 4, 2, 1])
    first_round = match_ups.filter(round=1).select("home_team", "away_team").rows()
    assert {tuple(map(bracket.seed_of, pair)) for pair in first_round} == {(1, 8), (2, 7), (3, 6), (4, 5)}


def test_after_the_finals_a_bracket_is_certain_of_what_happened(logs):
    day = dt.date(2016, 7, 1)
    bracket = Bracket(seeds_on(day, logs.games, NBA), day, NBA)
    match_ups = bracket.match_ups(logs.games)
    *_, finalists, champion = bracket.advance(match_ups, p_wins(match_ups, np.full((120, 7), 0.5)))
    assert np.array(bracket.teams)[finalists == 1].tolist() == ["CLE", "GSW"]
    assert np.array(bracket.teams)[champion == 1].tolist() == ["CLE"]


def test_a_live_series_takes_its_score_and_home_court_from_earlier_days(logs):
    series = series_between(("CLE", "GSW"), dt.date(2016, 6, 13), logs.games, NBA)
    assert series.select("round", "home_team", "wins", "losses").row(0) == (4, "GSW", 3, 1)


def test_one_playoffs_of_upsets_does_not_set_the_weights(two_seasons):
    """In 2023 the eighth seed reached the Finals. A year later it met a team with 64 wins."""
    day, rater = dt.date(2024, 4, 20), PlayerRater(two_seasons)
    assert forecast_series(("BOS", "MIA"), day, None, rater).p_series > 0.85
    assert forecast_series(("OKC", "NOP"), day, None, rater).p_series > 0.55


def test_the_papers_figures_come_back_with_each_season_left_out(logs):
    studied = logs.where(pl.col("season").is_in(PUBLISHED_SEASONS))
    playoffs = past_playoffs(PUBLISHED_SEASONS, PlayerRater(studied))
    results = {each.method: each for each in playoffs.as_published(PUBLISHED_SEASONS)}
    assert len(results) == 1 + 6 * 5
    assert (results[HOME_COURT].forecasts, round(results[HOME_COURT].accuracy.mean, 3)) == (135, 0.748)
    assert results["naive-bayes, set 1"].winner_chance == pytest.approx(0.75, abs=0.01)
    # The paper's 77% was the best of its tries. Our best is as good, but it is another of them.
    assert max(each.accuracy.mean for each in results.values()) == pytest.approx(0.77, abs=0.01)
    assert results["neighbours-15, set 4"].accuracy.mean == pytest.approx(98 / 135)
