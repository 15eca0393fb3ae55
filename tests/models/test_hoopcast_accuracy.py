"""Our model on real seasons, always trained on earlier ones. `pytest -s` prints the figures."""

import datetime as dt
from dataclasses import replace
from functools import cache, reduce
from operator import add

import numpy as np
import polars as pl
import pytest

from hoopcast.analysis.datasets import Selection, season_dataset
from hoopcast.analysis.scorecards import score
from hoopcast.analysis.training import fit
from hoopcast.models.derived.fitting import fit_projection
from hoopcast.models.derived.leverage import leverage
from hoopcast.models.registry import ModelSpec
from hoopcast.models.versions import shipped
from hoopcast.rating.priors import priors_for
from hoopcast.sources.files import read
from tests.support.projections import projected_seconds
from tests.support.real_seasons import SEASONS, TOO_GOOD, real_samples

RECENT = SEASONS[-4:]
SHUTDOWN = dt.date(2020, 3, 11)


@pytest.fixture(scope="module")
def samples(data):
    return {prior: real_samples(data, prior) for prior in ("line", "rating")}


@pytest.fixture(scope="module")
def trained_before(samples):
    @cache
    def train(season, prior):
        return fit(ModelSpec.parse("hoopcast"), [samples[prior][name] for name in SEASONS if name < season])

    return train


@pytest.mark.parametrize(
    ("season", "prior", "at_most"),
    [
        ("2016-17", "line", {"brier": 0.1560}),
        ("2016-17", "rating", {"brier": 0.1586}),
        ("2018-19", "line", {"brier_regulation": 0.1508}),
        ("2018-19", "rating", {"brier_regulation": 0.1538}),
        ("2019-20", "line", {"brier_regulation": 0.1557}),
        ("2019-20", "rating", {"brier_regulation": 0.1587}),
        ("2024-25", "line", {"brier": 0.1460, "brier_clutch": 0.141}),
        ("2024-25", "rating", {"brier": 0.1500, "brier_clutch": 0.143}),
    ],
)
def test_a_held_out_season_scores_as_promised(samples, trained_before, season, prior, at_most):
    sample = samples[prior][season]
    card = score(trained_before(season, prior), [sample])
    if season == "2019-20":
        card = replace(card, games=card.games.filter(sample.games["date"] <= SHUTDOWN))
    for measure, promised in at_most.items():
        print(f"\n{season} {prior} {measure} {card.means()[measure]:.5f}")
        assert promised - TOO_GOOD < card.means()[measure] <= promised


def test_every_tenth_of_the_probabilities_comes_true_as_often_as_it_says(samples, trained_before):
    cards = [score(trained_before(name, "line"), [samples["line"][name]]) for name in RECENT]
    said, happened = reduce(add, (card.reliability for card in cards)).curve()
    print("\nobserved less forecast, by tenth", (happened - said).round(3))
    assert np.abs(happened - said).max() < 0.025


@pytest.mark.parametrize(("season", "kinds"), [("2024-25", 10), ("2025-26", 5)])
def test_no_kind_of_play_is_followed_by_a_drift(data, samples, trained_before, season, kinds):
    """Otherwise the next plays would take credit that belongs to this one."""
    folders = (data, data.with_name("recent"))
    files = ("game_logs/{}*", "plays_v2/{}*" if season in SEASONS else "plays_v3/{}*", "lines.csv")
    known = read([path for folder in folders for name in files for path in folder.glob(name.format(season))])
    games = Selection([season]).filter(known.games)
    plays = known.with_games(games).plays
    sample = season_dataset(season, games.hstack(priors_for(games, known)), plays, known.league)

    rows = sample.snapshots
    p_home = trained_before(season, "line").p_home(rows, sample.priors)
    ahead = np.arange(len(rows)) + 4
    later = np.where(
        ahead > rows.last_rows[rows.game], sample.home_won[rows.game], p_home.take(ahead, mode="clip")
    )
    drift = (
        plays.select("kind", "side", scored=pl.col("points") > 0)[rows.play[rows.play >= 0]]
        .with_columns(points=100 * (later - p_home)[rows.play >= 0])
        .drop_nulls("side")
        .group_by("kind", "scored")
        .agg(pl.len(), pl.when(side="home").then("points").otherwise(-pl.col("points")).mean())
        .filter(pl.col("len") >= 10_000)
    )
    print(f"\n{season}\n{drift.sort('kind', 'scored').write_csv(float_precision=3)}")
    assert drift.height >= kinds
    assert drift["points"].abs().max() <= 0.10


def test_an_average_moment_has_a_leverage_of_one(samples):
    seasons = [samples["line"][name] for name in RECENT]
    moments = [leverage(shipped("hoopcast"), season.snapshots[::17], season.priors) for season in seasons]
    assert np.concatenate(moments).mean() == pytest.approx(1, abs=0.03)


@pytest.fixture(scope="module")
def projected(samples, trained_before):
    """The projection at every 13th second of four seasons, each fitted on those before it."""
    rows = []
    for name in RECENT:
        version = trained_before(name, "line")
        earlier = [samples["line"][before] for before in SEASONS if before < name]
        totals = [sample.games["expected_total"].to_numpy() for sample in earlier]
        projector = fit_projection(earlier, totals, version)
        rows.extend(projected_seconds(samples["line"][name], version, projector))
    return pl.concat(rows, how="diagonal")


def test_projected_intervals_cover_four_games_in_five_in_every_quarter(projected):
    held = projected.filter(pl.col("period") <= 4).select(
        "period", "margin", "total", "total with none expected"
    )
    by_quarter = held.group_by("period").mean().sort("period")
    print(by_quarter)
    assert by_quarter.drop("period").to_numpy() == pytest.approx(np.full((4, 3), 0.8), abs=0.02)


@pytest.mark.parametrize("chance", ["p_home_covers", "p_over"])
def test_long_shots_against_the_line_come_off_about_as_often_as_they_say(projected, chance):
    said, happened = projected.select(chance, f"{chance} happened").drop_nulls().to_numpy().T
    long_shot, came_off = np.minimum(said, 1 - said), (said < 0.5) == (happened == 1)
    assert not came_off[long_shot == 0].any()
    for least, most in ((0, 0.01), (0.01, 0.05)):
        rows = (long_shot > least) & (long_shot <= most)
        expected, seen = long_shot[rows].mean(), came_off[rows].mean()
        print(f"\n{chance} to {most:.0%}: said {expected:.2%}, happened {seen:.2%}")
        assert expected / 3 < seen < expected * 1.5
