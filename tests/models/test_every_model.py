"""What holds of every model, and of every version of one."""

import datetime as dt
import io
import pickle
import subprocess
import sys
import zlib
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast import check_model
from hoopcast.analysis.probability_table import probabilities, with_priors
from hoopcast.analysis.training import fit
from hoopcast.errors import HoopcastError
from hoopcast.models.registry import NAMES, ModelSpec
from hoopcast.models.versions import SHIPPED, ModelVersion, shipped
from tests.support.samples import moments, priors, simulated_sample, simulated_season

VARIANTS = (
    "leader,leading=1",
    "snapshot,neighbours=4,weights=centred",
    "snapshot-strength,nearest=pie",
    "bayes,estimator=mle",
)
every_model = pytest.mark.parametrize("model", NAMES + VARIANTS)


@cache
def trained(model):
    return fit(ModelSpec.parse(model), [simulated_sample("2001-02")])


@cache
def one_game_told_several_ways():
    """A game with its prior: as it was, with other results from its day on, and cut short three times."""
    season = simulated_season("2002-03")
    game_id, day = season.games["game_id", "date"].row(30)
    it, from_its_day = pl.col("game_id") == game_id, pl.col("date") >= day

    def swapped(column, other):
        return pl.when(from_its_day).then(other).otherwise(column).alias(column)

    later = pl.col("game_id").is_in(season.games.filter(from_its_day)["game_id"].implode())
    upset = replace(
        season,
        games=season.games.with_columns(
            swapped("home_score", "away_score"), swapped("away_score", "home_score")
        ),
        box_scores=season.box_scores.with_columns(
            pts=pl.when(later).then(250 - pl.col("pts")).otherwise("pts")
        ),
    )
    so_far = season.where(pl.col("date") <= day)
    unfinished = so_far.games.with_columns(pl.when(~it).then(pl.col("home_score", "away_score")))
    cuts = [replace(so_far, games=unfinished, plays=so_far.plays.filter(it).head(n)) for n in (20, 200, 380)]
    return [with_priors(tables.where(it), tables, "line") for tables in (season, upset, *cuts)]


@every_model
@pytest.mark.parametrize("every", ["play", "second"])
def test_no_model_looks_ahead(model, every):
    """Cutting a game short, or changing its result or any later game, changes no earlier probability."""

    def curve(tables):
        rows = pl.concat(probabilities(tables, trained(model), every))
        return rows.filter(status="live").select("elapsed", "prior", "expected_margin", "p_home")

    whole, upset, *cuts = map(curve, one_game_told_several_ways())
    assert whole["prior"][0] == "rating"
    assert_frame_equal(upset, whole)
    for cut in cuts:
        closed = cut if every == "play" else cut.head(-1)  # more plays may yet fall in the last second
        assert closed.height > 10
        assert_frame_equal(closed, whole.head(closed.height))


@every_model
def test_every_model_passes_the_essential_checks(model):
    assert [check for check in check_model(trained(model)) if check.essential and check.problem] == []
    assert trained(model).p_home(moments([], 0), priors()).shape == (0,)


@every_model
def test_a_stored_version_is_the_same_version(model):
    version, season = trained(model), simulated_sample("2002-03")
    restored = ModelVersion.from_bytes(version.to_bytes())
    assert (restored.ref, restored.options) == (version.ref, version.options)
    np.testing.assert_array_equal(
        *(each.p_home(season.snapshots, season.priors) for each in (version, restored))
    )


def test_a_version_is_named_by_what_it_learnt():
    again, other = (
        fit(ModelSpec.parse("snapshot"), [simulated_sample(name)]) for name in ("2001-02", "2002-03")
    )
    assert again.ref == trained("snapshot").ref != other.ref
    assert trained("leader").ref != trained("leader,leading=1").ref


def test_a_version_knows_which_games_it_was_trained_on():
    version = trained("leader")
    assert version.trained_on("2001-02", "regular", version.last_game)
    assert version.trained_on("2001-02", "regular", None)
    assert not version.trained_on("2001-02", "regular", version.last_game + dt.timedelta(1))
    assert not version.trained_on("2001-02", "playoffs", None)
    assert not version.trained_on("2000-01", "regular", None)


def test_a_damaged_or_pickled_model_is_refused():
    whole = trained("bayes").to_bytes()
    np.save(objects := io.BytesIO(), np.array([{}]), allow_pickle=True)
    stored = msgspec.msgpack.decode(zlib.decompress(whole)) | {"model": {"estimates": objects.getvalue()}}
    for data in (b"", whole[:-20], pickle.dumps({}), zlib.compress(msgspec.msgpack.encode(stored))):
        with pytest.raises(HoopcastError, match="train it again"):
            ModelVersion.from_bytes(data)


def test_the_shipped_models_are_small_and_know_many_seasons():
    assert sum(len(shipped(name).to_bytes()) for name in SHIPPED) < 3_000_000
    assert all(shipped(name).name == name and len(shipped(name).seasons) > 10 for name in SHIPPED)


def test_predicting_imports_no_heavy_library():
    script = """
import sys, hoopcast
assert "numpy" not in sys.modules
from hoopcast.models.derived import leverage, projection
from hoopcast.models.registry import NAMES, model_class
for name in NAMES:
    model_class(name)
hoopcast.win_probability(home_score=1, away_score=0, period=1, clock=700)
assert not {"scipy", "sklearn", "polars", "matplotlib", "psycopg"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("snapshots", "choose from hoopcast, leader, snapshot"),
        ("snapshot,leader", "its options are neighbours, weights"),
        ("bayes-adjusted,window=15", "it has none"),
        ("snapshot-momentum,window=45", "option window"),
        ("snapshot,neighbours=11", "option neighbours"),
        ("leader,leading=nan", "option leading"),
        ("snapshot:abc,neighbours=2", "fixed when it was trained"),
    ],
)
def test_a_mistaken_choice_of_model_is_explained(text, cause):
    with pytest.raises(HoopcastError, match=cause):
        ModelSpec.parse(text)
