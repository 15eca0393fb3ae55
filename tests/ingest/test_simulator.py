import numpy as np
import pytest

from hoopcast.game.league import NBA, WNBA
from hoopcast.game.plays import SIGN_OF, Kind
from hoopcast.game.seconds import every_second
from hoopcast.models.interface import PriorColumns
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import shipped
from hoopcast.scoring import brier, reliability
from hoopcast.tables.convert import tables_from_games
from hoopcast_ingest.simulator.night import simulate_night
from tests.support.simulated import overtime_game, simulate_game

FOULS = (Kind.FOUL, Kind.SHOOTING_FOUL)


@pytest.fixture(scope="module")
def games():
    return simulate_night(seed=7, games=1000, league=NBA)


@pytest.fixture(scope="module")
def snapshots(games):
    return tables_from_games(games).fold()


def margins(games):
    return np.array([game.home_score - game.away_score for game in games])


def test_a_seed_always_gives_the_same_game():
    assert simulate_game(3) == simulate_game(3)
    assert simulate_game(3).plays != simulate_game(4).plays


def test_every_game_is_marked_simulated_and_names_no_player(games):
    assert {game.header.origin for game in games} == {"simulated"}
    assert not any(game.players or any(play.player for play in game.plays) for game in games)


def test_no_team_plays_twice_in_a_night():
    headers = [game.header for game in simulate_night(seed=1, games=15, league=NBA)]
    assert len({team for header in headers for team in (header.home_team, header.away_team)}) == 30


def test_another_league_has_its_own_teams_clock_and_scores():
    games = simulate_night(seed=1, games=60, league=WNBA)
    assert {game.header.home_team for game in games} <= WNBA.teams.codes
    assert max(play.clock for game in games for play in game.plays) == 600
    totals = [game.home_score + game.away_score for game in games]
    assert np.mean(totals) == pytest.approx(games[0].header.prior.expected_total, rel=0.05)


# A team's averages in the regular season of 2023-24, from the league's game logs.
@pytest.mark.parametrize(
    ("league", "count"),
    [
        pytest.param(114.2, lambda play: play.points, id="points"),
        pytest.param(88.9, lambda play: play.kind == Kind.SHOT, id="shots"),
        pytest.param(35.1, lambda play: play.shot_value == 3, id="threes"),
        pytest.param(21.7, lambda play: play.kind == Kind.FREE_THROW, id="free throws"),
        pytest.param(13.6, lambda play: play.kind == Kind.TURNOVER, id="turnovers"),
        pytest.param(18.7, lambda play: play.kind in FOULS, id="fouls"),
        pytest.param(10.6, lambda play: "offensive rebound" in play.text, id="offensive rebounds"),
    ],
)
def test_a_box_score_looks_like_the_leagues(games, league, count):
    simulated = sum(count(play) for game in games[:300] for play in game.plays) / 600
    assert simulated == pytest.approx(league, rel=0.08)


def test_about_one_game_in_twenty_goes_to_overtime(games):
    assert 0.03 < np.mean([game.plays[-1].period > 4 for game in games]) < 0.075
    assert all(margins(games))


def test_overtime_follows_a_tie():
    first_in_overtime = next(play for play in overtime_game().plays if play.period == 5)
    assert first_in_overtime.home_score == first_in_overtime.away_score


def test_the_prior_is_as_good_as_a_betting_line(games):
    expected = np.array([game.header.prior.expected_margin for game in games])
    slope, _ = np.polyfit(expected, margins(games), 1)
    assert slope == pytest.approx(1, abs=0.2)
    assert 11.5 < np.std(margins(games) - expected) < 14.5


def test_only_a_team_that_trails_late_fouls_to_stop_the_clock(games):
    fouls = [play for game in games for play in game.plays if "stop the clock" in play.text]
    assert len(fouls) > len(games) / 2
    assert all(SIGN_OF[foul.side] * (foul.home_score - foul.away_score) < 0 for foul in fouls)
    assert all(foul.period >= 4 and foul.clock < 60 for foul in fouls)


def test_the_fold_foresees_every_free_throw_and_ends_on_the_final_score(games, snapshots):
    plays = [play for game in games for play in game.plays]
    assert len(snapshots) == len(plays) + len(games)
    owed_to = np.sign(snapshots.free_throws[np.flatnonzero(snapshots.play >= 0) - 1])
    assert owed_to.tolist() == [SIGN_OF[play.side] * (play.kind == Kind.FREE_THROW) for play in plays]
    assert snapshots.lead[snapshots.last_rows].tolist() == margins(games).tolist()


def test_the_shipped_model_is_roughly_calibrated_on_simulated_games(games, snapshots):
    seconds = every_second(snapshots)[::20]
    p_home = shipped(DEFAULT).p_home(
        seconds, PriorColumns.from_priors(*(game.header.prior for game in games))
    )
    home_won = (margins(games) > 0)[seconds.game]
    bins = reliability(p_home, home_won)
    assert np.abs(np.subtract(bins.p_sum, bins.happened)).sum() / len(seconds) < 0.03
    assert 0.13 < brier(p_home, home_won) < 0.17
