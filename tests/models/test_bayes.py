import numpy as np
import pytest
from scipy.stats import norm

from hoopcast.game.seconds import every_second
from hoopcast.models.bayes import Bayes, BayesAdjusted
from tests.support.samples import moments, priors, simulated_sample


@pytest.fixture(scope="module")
def season():
    return simulated_sample("2001-02")


def test_the_estimates_count_each_game_once_in_a_window_that_narrows_at_the_end(season):
    seconds = every_second(season.snapshots)
    leads = seconds.lead[seconds.elapsed < 2880].reshape(-1, 2880)
    posterior, baseline = Bayes.fit([season]), Bayes.fit([season], estimator="mle")
    drift, spread = season.final_margin.mean(), season.final_margin.std()
    for second in [0, 2, 2699, 2700, 2819, 2820, 2879, *range(37, 2880, 61)]:
        points = 2 if second < 2700 else 1 if second < 2820 else 0
        left = 1 - second / 2880
        for lead in range(-14, 15):
            inside = (abs(leads[:, max(second - 3, 0) : second + 4] - lead) <= points).any(axis=1)
            games, wins = inside.sum(), season.home_won[inside].sum()
            prior = norm.cdf((lead + drift * left) / (spread * left**0.5))
            moment = moments(second, lead), priors()
            assert posterior.p_home(*moment) == pytest.approx((wins + 20 * prior) / (games + 20))
            assert baseline.p_home(*moment) == pytest.approx(wins / games if games else prior)


def test_overtime_is_read_as_the_last_five_minutes_of_regulation(season):
    fourth, first, third = Bayes.fit([season]).p_home(moments([2800, 3100, 3700], 3), priors())
    assert fourth == first == third


def test_the_pregame_probability_fades_with_time_and_lead(season):
    model = BayesAdjusted.fit([season, simulated_sample("2002-03")])

    def worth(second, lead):
        favoured, outsider = (model.p_home(moments(second, lead), priors(margin)) for margin in (8, -8))
        return favoured - outsider

    assert (np.diff(worth([0, 1000, 2000, 2879], 0)) < 0).all()
    assert (np.diff(worth(1000, [0, 5, -10, 20])) < 0).all()
    assert model.p_home(moments(0, 0), priors(0)) == pytest.approx(0.5)
    assert model.blend(0.3, 8, share_left=0, lead=0) == 0.3
