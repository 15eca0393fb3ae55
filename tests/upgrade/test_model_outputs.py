"""The versions that the release came with keep their ids, and publish what they did."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.models.resolver import resolve
from hoopcast.models.versions import ModelVersion, shipped
from tests.support.pipeline import _predicted

FIGURES = ("model", "p_home", "p_change", "leverage")


def figures(updates):
    plays = [update for update in updates if update["kind"] == "play"]
    return [{name: play[name] for name in FIGURES} | play["projection"] for play in plays]


def published(game, version):
    return figures(
        msgspec.to_builtins(update) for some, _ in _predicted([game], [version]) for update in some
    )


def test_released_versions_publish_what_the_release_did(release):
    paths = os.pathsep.join(str(release / name) for name in ("shared", "services", "."))
    command = [sys.executable, "-P", Path(__file__).with_name("outputs_of_the_release.py")]
    left = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths}, cwd=release))
    game = msgspec.convert(left["game"], Game)
    assert len(left["updates"]) == 3
    for ref, updates in left["updates"].items():
        assert len(figures(updates)) > 300
        for today, then in zip(published(game, resolve(ref, league=NBA)), figures(updates), strict=True):
            for name in ("p_home_covers", "p_over"):  # The release rounded these to one decimal fewer.
                assert today.pop(name) == pytest.approx(then.pop(name), abs=0.00056)
            assert today == then
        assert ModelVersion.from_bytes(resolve(ref, league=NBA).to_bytes()).ref == ref


def test_an_id_covers_the_constants_and_the_projection():
    version = shipped("hoopcast")
    changed = [
        replace(version, model=replace(version.model, free_throw_rate=0.5)),
        replace(version, model=replace(version.model, edge_bend=0.0)),
        replace(version, derived=replace(version.derived, average_swing=1.0)),
        replace(version, derived=replace(version.derived, margin=version.derived.margin + 1)),
    ]
    assert replace(version).ref == version.ref
    assert len({each.ref for each in [version, *changed]}) == 5
