import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss
from sklearn.metrics import log_loss as reference_log_loss

from hoopcast.scoring import brier, log_loss, reliability, resampled_mean


@pytest.fixture
def forecasts():
    random = np.random.default_rng(1)
    p = random.uniform(0.001, 0.999, 5000)
    return p, random.random(len(p)) < p


def test_the_scores_agree_with_scikit_learn(forecasts):
    p, happened = forecasts
    assert brier(p, happened) == pytest.approx(brier_score_loss(happened, p))
    assert log_loss(p, happened) == pytest.approx(reference_log_loss(happened, p))
    observed, forecast = calibration_curve(happened, p, n_bins=10)
    np.testing.assert_allclose(reliability(p, happened).curve(), (forecast, observed))


def test_one_result_serves_every_second_of_a_game():
    assert brier(np.array([0.7, 0.8]), True) == pytest.approx(0.065)
    assert brier(np.array([0.7, 0.8]), False) == pytest.approx(0.565)


def test_a_feed_that_was_certain_and_wrong_has_a_finite_log_loss():
    assert log_loss(np.array([1.0]), False) == pytest.approx(-np.log(0.0001))


def test_reliability_adds_up_across_games_and_skips_empty_tenths():
    bins = reliability(np.array([0.0, 0.95, 1.0]), True) + reliability(np.array([0.9]), False)
    assert bins.forecasts.tolist() == [1, 0, 0, 0, 0, 0, 0, 0, 0, 3]
    np.testing.assert_allclose(bins.curve(), ([0, 0.95], [1, 2 / 3]))


def test_an_interval_is_about_two_standard_errors_wide_and_always_the_same():
    values = np.random.default_rng(2).normal(0.17, 0.13, 1230)
    estimate = resampled_mean(values)
    reach = 1.96 * values.std() / np.sqrt(len(values))
    assert (estimate.low, estimate.high) == pytest.approx(values.mean() + np.array([-reach, reach]), abs=5e-4)
    assert resampled_mean(values) == estimate


def test_a_pooled_mean_weighs_each_game_by_its_seconds():
    estimate = resampled_mean(np.array([9.0, 0.0, 0.0]), np.array([9, 1, 0]))
    assert (estimate.low, estimate.mean, estimate.high) == (0, 0.9, 1)


def test_one_game_has_no_interval():
    estimate = resampled_mean(np.array([0.2]))
    assert (estimate.mean, estimate.low, estimate.high) == (0.2, None, None)
