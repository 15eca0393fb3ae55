"""Real games through the real services, against `hoopcast.highlights`."""

import os
from typing import get_args

import polars as pl
import pytest

import hoopcast
from hoopcast.messages.public import HighlightKind
from hoopcast.streaming.topics import DEAD_LETTERS, HIGHLIGHTS
from tests.support.pipeline import decoded
from tests.support.processes import hoopcast as command

SEASON = "2016-17"
GAMES = int(os.environ.get("HOOPCAST_TEST_HIGHLIGHT_GAMES", "60"))  # The whole season has 1,230.


@pytest.mark.timeout(900)
def test_a_replay_gives_each_highlight_once_and_as_it_is_computed_offline(kafka, settings, data, tmp_path):
    plays = pl.read_parquet(data / f"plays_v2/{SEASON}.parquet")
    plays.filter(pl.col("GAME_ID").rank("dense") <= GAMES).write_parquet(tmp_path / "plays.parquet")
    paths = [tmp_path / "plays.parquet", data / f"game_logs/{SEASON}.csv", data / "lines.csv"]
    options = ("--games", GAMES, "--speed", "max", "--exit-when-done", "--json")

    replay = command(settings, "up", "--replay", *paths, *options, timeout=800)

    assert (replay.returncode, decoded(settings, DEAD_LETTERS)) == (0, []), replay.stderr
    published = sorted(decoded(settings, HIGHLIGHTS), key=lambda each: each.game_id)
    games = sorted({each.game_id for each in published})
    offline = hoopcast.highlights(*paths, games=games).sort("game_id", maintain_order=True)
    assert len(games) == GAMES
    assert len({each.id for each in published}) == len(published)
    assert set(offline["kind"]) == set(get_args(HighlightKind))
    assert [tuple(getattr(each, name) for name in offline.columns) for each in published] == offline.rows()
    print(f"{len(published)} highlights in {GAMES} games")
