import json
from functools import cache

import msgspec
import polars as pl
import pytest

from hoopcast.sources.files import read_each


@pytest.fixture(scope="session")
def v2_rows(data):
    """The rows of one game, as stats.nba.com wrote them."""

    @cache
    def rows(game_id):
        [season] = (data / "plays_v2").glob(f"20{game_id[3:5]}-*")
        return pl.scan_parquet(season).filter(GAME_ID=game_id).collect()

    return rows


@pytest.fixture(scope="session")
def v2_game(v2_rows, tmp_path_factory):
    """The tables of one game, read once from a CSV of its rows."""

    @cache
    def game(game_id):
        v2_rows(game_id).write_csv(path := tmp_path_factory.mktemp("game") / "plays.csv")
        [only] = read_each(path)
        return only.tables

    return game


@pytest.fixture
def saved(tmp_path):
    """Write a table, a reply or bytes to a file, and give its path."""

    def save(content, name="file"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pl.DataFrame):
            content = content.write_csv()
        elif isinstance(content, dict):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def reading(saved):
    def read(content):
        [only] = read_each([saved(content)])
        return only

    return read


@pytest.fixture(scope="session")
def reply(data):
    """A recorded reply, free to edit."""
    return lambda name: msgspec.json.decode((data / "feeds" / f"{name}.json").read_bytes())
