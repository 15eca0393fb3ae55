"""Our model on real WNBA seasons, always trained on earlier ones. `pytest -s` prints the figures."""

import numpy as np
import pytest

from hoopcast.analysis.datasets import Selection, season_dataset
from hoopcast.analysis.scorecards import Scorecard, score
from hoopcast.analysis.training import fit
from hoopcast.game.league import WNBA
from hoopcast.models.derived.fitting import fit_projection
from hoopcast.models.derived.leverage import leverage
from hoopcast.models.registry import ModelSpec
from hoopcast.models.versions import shipped
from hoopcast.rating.priors import priors_for
from tests.support.projections import projected_seconds
from tests.support.real_seasons import TOO_GOOD

SEASONS = WNBA.calendar.parse_seasons("2011:2023")
PROMISED = 0.1395


@pytest.fixture(scope="module")
def samples(wnba_games):
    games = Selection(SEASONS).filter(wnba_games.games)
    games = games.hstack(priors_for(games, wnba_games, "rating"))
    return [season_dataset(name, games.filter(season=name), wnba_games.plays, WNBA) for name in SEASONS]


@pytest.fixture(scope="module")
def walk(samples):
    """Each of the last three seasons, with those before it and the model that they give."""
    return [(samples[n], samples[:n], fit(ModelSpec.parse("hoopcast"), samples[:n])) for n in (-3, -2, -1)]


def test_three_held_out_seasons_score_as_promised(walk):
    cards = [score(version, [season]) for season, _, version in walk]
    for card in [*cards, pooled := Scorecard.joined(cards)]:
        print(f"\n{card.games.height} games", {name: round(each, 5) for name, each in card.means().items()})
    said, happened = pooled.reliability.curve()
    print("observed less forecast, by tenth", (happened - said).round(3))
    assert pooled.games.height == 648
    assert PROMISED - 2 * TOO_GOOD < pooled.means()["brier_regulation"] <= PROMISED


def test_projected_intervals_cover_about_four_games_in_five(walk):
    held = []
    for season, earlier, version in walk:
        projector = fit_projection(
            earlier, [each.games["expected_total"].to_numpy() for each in earlier], version
        )
        held += [
            rows.select("margin", "total").to_numpy()
            for rows in projected_seconds(season, version, projector)
        ]
    print("\nmargin and total", coverage := np.vstack(held).mean(axis=0))
    assert coverage == pytest.approx([0.8, 0.8], abs=0.03)


def test_an_average_moment_has_a_leverage_of_one(samples):
    version = shipped("hoopcast", WNBA)
    moments = [leverage(version, season.snapshots[::13], season.priors) for season in samples[-4:]]
    assert np.concatenate(moments).mean() == pytest.approx(1, abs=0.03)
