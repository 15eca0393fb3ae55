"""The player ratings on twelve real seasons, walking forward. `pytest -s` prints the figures."""

import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

from hoopcast.analysis.scorecards import score
from hoopcast.analysis.training import fit
from hoopcast.game.league import NBA
from hoopcast.models.registry import ModelSpec
from hoopcast.rating.players import rater
from hoopcast.rating.players.player_ratings import PlayerRatings
from hoopcast.rating.players.storage import shipped_players
from hoopcast.rating.priors import priors_for
from hoopcast.scoring import brier
from hoopcast.tables.game_tables import GameTables
from tests.support.real_seasons import TOO_GOOD, real_lineups, real_samples, samples_with
from tests.support.schedule import game, schedule

PREGAME_SEASONS = pl.col("season").is_between(pl.lit("2015-16"), pl.lit("2021-22"))
MARGIN_SD = 12.3
THE_DAY_AFTER = str(shipped_players(NBA)[0].day + dt.timedelta(days=1))
NEXT_GAMES = schedule(*(game(THE_DAY_AFTER, team, "BOS") for team in sorted(NBA.teams.codes - {"BOS"})))


@pytest.fixture(scope="module")
def rated(data, logs):
    """The priors of every game and of NEXT_GAMES, from one walk that ignores the shipped ratings.

    The pregame seasons come twice: under another id, a game has no starters.
    """
    lineups = real_lineups(data)
    played = pl.concat([lineups.games, logs.games]).unique("game_id", keep="first", maintain_order=True)
    again = played.filter(PREGAME_SEASONS).with_columns(game_id="again-" + pl.col("game_id"))
    games, known = pl.concat([played, again, NEXT_GAMES]), GameTables(played)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            rater, "shipped_players", lambda league: [replace(PlayerRatings.blank(league), day=dt.date.max)]
        )
        return games.hstack(priors_for(games, known, "rating", rater.PlayerRater(known, lineups.between)))


def test_nearly_every_game_rebuilds_to_five_a_side(data):
    lineups = real_lineups(data)
    print(f"\n{lineups.stints['game_id'].n_unique():,} of {lineups.games.height:,} games rebuild")
    assert lineups.stints["game_id"].n_unique() > 0.99 * lineups.games.height > 15_000


@pytest.mark.parametrize(
    ("season", "at_most"), [("2018-19", 0.1515), ("2023-24", 0.1450), ("2024-25", 0.1478)]
)
def test_with_no_line_the_model_is_close_to_its_score_with_one(data, rated, season, at_most):
    samples = samples_with(real_samples(data, "line").values(), rated)
    version = fit(ModelSpec.parse("hoopcast"), [sample for name, sample in samples.items() if name < season])
    measured = score(version, [samples[season]]).means()["brier_regulation"]
    print(f"\n{season}: brier_regulation {measured:.4f}")
    assert set(samples[season].games["source"]) == {"players"}
    assert at_most - TOO_GOOD < measured <= at_most


@pytest.mark.parametrize(("starters", "at_most"), [(False, 0.2120), (True, 0.2095)])
def test_before_tip_off_the_ratings_are_close_to_the_line(rated, starters, at_most):
    games = rated.filter(PREGAME_SEASONS, pl.col("game_id").str.starts_with("again-") != starters)
    home_won = (games["home_score"] > games["away_score"]).to_numpy()
    measured = brier(ndtr(games["expected_margin"].to_numpy() / MARGIN_SD), home_won)
    print(f"\n{games.height:,} games, starters known: {starters}; Brier {measured:.4f}")
    assert at_most - TOO_GOOD < measured <= at_most


def test_the_shipped_ratings_are_what_the_real_games_give(rated, logs):
    from_shipped = priors_for(NEXT_GAMES, logs, "rating")
    assert set(from_shipped["source"]) == {"players"}
    from_scratch = rated["expected_margin"].tail(NEXT_GAMES.height)
    np.testing.assert_allclose(from_shipped["expected_margin"], from_scratch, atol=0.02)
    assert all(np.linalg.eigvalsh(each.values.covariance).min() > 0 for each in shipped_players(NBA))
