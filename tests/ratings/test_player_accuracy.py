"""The player ratings on twelve real seasons, walking forward. `pytest -s` prints the figures."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from hoopcast.analysis.scorecards import score
from hoopcast.analysis.training import fit
from hoopcast.game.archive import Archive
from hoopcast.game.teams import CODES
from hoopcast.models.registry import Choice
from hoopcast.priors import priors_for
from hoopcast.ratings.players import history
from hoopcast.ratings.players.ratings import PlayerRatings
from hoopcast.ratings.players.saved import shipped_players
from tests.support.real_seasons import real_lineups, real_samples, samples_with
from tests.support.schedule import game, schedule

THE_DAY_AFTER = str(shipped_players().day + dt.timedelta(days=1))
NEXT_GAMES = schedule(*(game(THE_DAY_AFTER, team, "BOS") for team in sorted(CODES - {"BOS"})))


@pytest.fixture(scope="module")
def rated(data, logs):
    """Every game and NEXT_GAMES with its prior, in one walk that ignores the shipped ratings."""
    lineups = real_lineups(data)
    played = pl.concat([lineups.games, logs.games]).unique("game_id", keep="first", maintain_order=True)
    games, known = pl.concat([played, NEXT_GAMES]), Archive(played)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "shipped_players", lambda: PlayerRatings(dt.date.max))
        return games.hstack(priors_for(games, known, "rating", history.PlayerHistory(known, lineups.between)))


def test_nearly_every_game_rebuilds_to_five_a_side(data):
    lineups = real_lineups(data)
    print(f"\n{lineups.stints['game_id'].n_unique():,} of {lineups.games.height:,} games rebuild")
    assert lineups.stints["game_id"].n_unique() > 0.99 * lineups.games.height > 15_000


@pytest.mark.parametrize(
    ("season", "at_most"), [("2018-19", 0.1515), ("2023-24", 0.1450), ("2024-25", 0.1478)]
)
def test_with_no_line_the_model_is_close_to_its_score_with_one(data, rated, season, at_most):
    samples = samples_with(real_samples(data, "line").values(), rated)
    version = fit(Choice.parse("hoopcast"), [sample for name, sample in samples.items() if name < season])
    measured = score(version, [samples[season].season]).means()["brier_regulation"]
    print(f"\n{season}: brier_regulation {measured:.4f}")
    assert set(samples[season].games["source"]) == {"players"}
    assert measured <= at_most


def test_the_shipped_ratings_are_what_the_real_games_give(rated):
    from_shipped = priors_for(NEXT_GAMES, Archive(), "rating")
    assert set(from_shipped["source"]) == {"players"}
    from_scratch = rated["expected_margin"].tail(NEXT_GAMES.height)
    np.testing.assert_allclose(from_shipped["expected_margin"], from_scratch, atol=0.02)
    assert np.linalg.eigvalsh(shipped_players().values.covariance).min() > 0
