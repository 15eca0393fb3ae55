"""Models from other packages: finding, storing and checking them."""

import pickle
import re
import zlib

import msgspec
import numpy as np
import pytest

import hoopcast
from hoopcast.analysis.training import fit, fit_and_score
from hoopcast.errors import HoopcastError
from hoopcast.game.seconds import every_second
from hoopcast.models import versions
from hoopcast.models.leader import Leader
from hoopcast.models.registry import ModelSpec, model_class, model_names, plugin_problems
from hoopcast.models.versions import ModelVersion, shipped
from tests.support.plugins import packages, walk, write_package  # noqa: F401
from tests.support.samples import simulated_sample

pytestmark = pytest.mark.usefixtures("packages")
SEASON = simulated_sample("2001-02")


def test_a_packages_model_takes_options_and_is_stored_as_data():
    version = fit(ModelSpec.parse("walk,scale=0.2,fault=none"), [SEASON])
    restored = ModelVersion.from_bytes(version.to_bytes())
    assert (restored.ref, restored.model.scale, restored.model.fault) == (version.ref, 0.2, "none")
    assert b"some_models" not in zlib.decompress(version.to_bytes())
    assert "walk" in model_names()
    assert plugin_problems() == []


@pytest.mark.parametrize(
    ("name", "target", "problem"),
    [
        ("gone", "no_such_module:Model", "'gone' of other cannot be imported.*no_such_module"),
        ("misspelt", "some_models:Wlak", "cannot be imported.*Wlak"),
        ("function", "os:getcwd", "must be a class"),
        ("My_Model", "some_models:Walk", "lower-case letters"),
        ("logistic", "some_models:Walk", "other and some_models each have"),
        ("leader", "some_models:Walk", "built-in model has that name"),
    ],
)
def test_a_bad_package_is_explained_and_stops_no_other_model(request, name, target, problem):
    write_package(request.getfixturevalue("packages"), "other", {name: target})
    (reported,) = plugin_problems()
    assert re.search(problem, reported)
    assert (model_class("leader"), model_class("walk").__name__) == (Leader, "Walk")
    if name != "leader":
        with pytest.raises(HoopcastError, match=problem):
            ModelSpec.parse(name)


@pytest.mark.parametrize(
    ("name", "cause"), [("logistic", "Logistic is not plain data"), ("pickled", "pickle")]
)
def test_a_model_that_cannot_be_stored_is_told_how(name, cause):
    with pytest.raises(HoopcastError, match=f"{name} cannot be stored .*{cause}.*`to_bytes`"):
        fit_and_score(ModelSpec.parse(name), [SEASON])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"name": "os:system"}, "no model called"),
        ({"name": "pickled", "model": pickle.dumps(0.1)}, "it is a pickle"),
        ({"seasons": ["last year"]}, "train it again"),
        ({"derived": {"margin": b"\x93NUMPY\x01\x00\x04\x00{(( "}}, "train it again"),
        ({"model": bytes(5000)}, "over 0 MB"),
    ],
)
def test_a_file_can_neither_name_code_nor_hold_a_pickle(tmp_path, monkeypatch, edit, cause):
    stored = msgspec.msgpack.decode(zlib.decompress(walk().to_bytes())) | edit
    (file := tmp_path / "a.model").write_bytes(zlib.compress(msgspec.msgpack.encode(stored)))
    monkeypatch.setattr(versions, "MAX_BYTES", 4000)
    with pytest.raises(HoopcastError, match=f"a.model: .*{cause}"):
        ModelVersion.from_file(file)


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("peeks", "does not look ahead"),
        ("next row", "does not look ahead"),
        ("raises", "gives a probability for every snapshot"),
        ("nan", "gives a probability for every snapshot"),
        ("percent", "gives a probability for every snapshot"),
        ("one number", "gives a probability for every snapshot"),
        ("scribbles", "leaves its input as it was"),
        ("backwards", "never counts a point against a team"),
        ("backwards", "tells an open game from a decided one"),
    ],
)
def test_the_checker_finds_each_fault(fault, check):
    assert check in [each.name for each in hoopcast.check_model(walk(fault)) if each.problem]


def test_sound_models_pass_every_check():
    for version in walk(), shipped("hoopcast"):
        assert [each for each in hoopcast.check_model(version) if each.problem] == []


@pytest.mark.parametrize("every", ["play", "second"])
def test_the_training_table_has_the_features_that_a_model_gets_and_each_games_result(every):
    table = hoopcast.training_table([SEASON, simulated_sample("2002-03")], every=every)
    assert table["game_id"].n_unique() == 80
    rows = SEASON.snapshots if every == "play" else every_second(SEASON.snapshots)
    first = table.filter(season="2001-02")
    for name, column in hoopcast.features(rows, SEASON.priors).items():
        np.testing.assert_array_equal(first[name], column)
    games = first.group_by("game_id", maintain_order=True).last()
    assert games["game_id", "date", "expected_margin"].equals(
        SEASON.games["game_id", "date", "expected_margin"]
    )
    assert games["home_won"].to_list() == (SEASON.games["home_score"] > SEASON.games["away_score"]).to_list()


def test_seasons_to_train_on_are_refused_with_a_version_that_is_already_trained():
    with pytest.raises(HoopcastError, match="already trained: to train it afresh, name only walk"):
        hoopcast.check_model(walk(), train="2001-02")
