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

SEASON, FIRST_ID, GAMES = "2016-17", 21600001, 30
TO_THE_END = ("--exit-when-done", "--json")


@pytest.fixture(scope="module")
def paths(data, tmp_path_factory):
    """The plays of the season's first games, and what their priors need."""
    plays = tmp_path_factory.mktemp("plays") / "first_games.parquet"
    season = pl.scan_parquet(data / "plays_v2" / f"{SEASON}.parquet")
    season.filter(pl.col("GAME_ID").cast(pl.Float64) <= FIRST_ID + GAMES).collect().write_parquet(plays)
    logs = [data / "game_logs" / f"{season}.csv" for season in ("2015-16", SEASON)]
    return [plays, *logs, data / "lines.csv"]


@pytest.fixture(scope="module")
def offline(paths):
    """Each Brier score of the season's first games, by model, as a backtest finds it."""
    tables = files.read(paths, NBA)
    games = tables.games.join(tables.plays, on="game_id", how="semi").sort("date")
    sample = season_dataset(SEASON, games.hstack(priors_for(games, tables, "line")), tables.plays, NBA)
    versions = [shipped(name, NBA) for name in ("hoopcast", "snapshot", "leader")]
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
    defaults = [offline[game_id, ref] for game_id, ref in live if ref == shipped(model, NBA).ref]
    assert (summary["games"], len(defaults), summary["unscored"]) == (games, games, [])
    assert live == pytest.approx({key: offline[key] for key in live}, abs=1e-6)
    assert summary["brier"] == pytest.approx(sum(defaults) / games, abs=1e-6)


def test_games_score_as_offline_at_full_speed_and_again_when_paced_with_services_killed(
    up, kafka, settings, paths, offline
):
    fast = up(
        settings, "--replay", *paths, "--games", GAMES, "--speed", "max", "--model", "snapshot", *TO_THE_END
    )
    first = fast.summary()

    paced = up(settings, "--replay", *paths, "--games", 3, "--speed", 400, *TO_THE_END)
    paced.wait_for("to win (replay)")
    for name in ("ingest", "snapshot-state", "predictor", "evaluator"):
        paced.service(name).send(signal.SIGKILL)
        paced.wait_for(f"{name} stopped, and is being restarted")
    second = paced.summary()

    assert first["run"] != second["run"]
    assert_scored_as_offline(first, settings, offline, GAMES, "snapshot")
    assert_scored_as_offline(second, settings, offline, 3, "hoopcast")
    assert paced.left_running() == []
    assert not (settings.home / "kafka").exists()
    assert not (settings.home / "postgres").exists()
