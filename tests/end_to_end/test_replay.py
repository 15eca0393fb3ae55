"""Real games through `hoopcast up`, on servers that the user names."""

import signal

import polars as pl
import pytest

from hoopcast.analysis.datasets import season_dataset
from hoopcast.analysis.scorecards import score
from hoopcast.game.league import NBA
from hoopcast.models.versions import shipped
from hoopcast.rating.priors import priors_for
from hoopcast.sources import files
from hoopcast_cli.up.consumer import all_evaluations

SEASON = "2016-17"
TO_THE_END = ("--exit-when-done", "--json")


@pytest.fixture(scope="module")
def paths(data):
    logs = [data / "game_logs" / f"{season}.csv" for season in ("2015-16", SEASON)]
    return [data / "plays_v2" / f"{SEASON}.parquet", *logs, data / "lines.csv"]


@pytest.fixture(scope="module")
def offline(paths):
    """Each Brier score of the season's first games, by model, as a backtest finds it."""
    archive = files.read(paths)
    games = archive.games.filter(pl.col("season") == SEASON).sort("date").head(120)
    sample = season_dataset(SEASON, games.hstack(priors_for(games, archive, "line")), archive.plays, NBA)
    versions = [shipped(name) for name in ("hoopcast", "snapshot", "leader")]
    return {
        (game_id, version.ref): brier
        for version in versions
        for game_id, brier in zip(
            sample.games["game_id"], score(version, [sample]).games["brier"], strict=True
        )
    }


def assert_scored_as_offline(summary, settings, offline, games, model):
    live = {
        (evaluation.game_id, each.model): each.brier
        for evaluation in all_evaluations(settings)
        if evaluation.run == summary["run"]
        for each in evaluation.scores
    }
    defaults = [offline[game_id, ref] for game_id, ref in live if ref == shipped(model).ref]
    assert (summary["games"], len(defaults), summary["unscored"]) == (games, games, [])
    assert live == pytest.approx({key: offline[key] for key in live}, abs=1e-6)
    assert summary["brier"] == pytest.approx(sum(defaults) / games, abs=1e-6)


def test_a_replay_at_full_speed_scores_each_game_as_offline_every_time(up, kafka, settings, paths, offline):
    options = ("--replay", *paths, "--games", 100, "--speed", "max", "--model", "snapshot", *TO_THE_END)

    first, second = up(settings, *options).summary(), up(settings, *options).summary()

    assert first["run"] != second["run"]
    for summary in (first, second):
        assert_scored_as_offline(summary, settings, offline, 100, "snapshot")
    assert not (settings.home / "kafka").exists()
    assert not (settings.home / "postgres").exists()


def test_a_paced_replay_scores_as_offline_though_its_services_are_killed(up, kafka, settings, paths, offline):
    replay = up(settings, "--replay", *paths, "--games", 3, "--speed", 400, *TO_THE_END)
    replay.wait_for("to win (replay)")

    for name in ("ingest", "snapshot-state", "predictor", "evaluator"):
        replay.service(name).send(signal.SIGKILL)
        replay.wait_for(f"{name} stopped, and is being restarted")

    assert_scored_as_offline(replay.summary(), settings, offline, 3, "hoopcast")
