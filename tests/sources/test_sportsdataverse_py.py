import json

import polars as pl
import pytest

from hoopcast.sources.files import read


def flattened(value, path=""):
    """As sportsdataverse-py flattens a play."""
    if not isinstance(value, dict | list):
        return {path[1:]: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: cell for key, part in parts for name, cell in flattened(part, f"{path}.{key}").items()}


def test_a_flattened_game_reads_as_the_summary_that_it_came_from(data, reading):
    summary = json.loads(next((data / "feeds/espn").glob("*401585607*")).read_bytes())
    plays = pl.from_dicts([flattened(play) for play in summary["plays"]], infer_schema_length=None)
    plays = plays.with_columns(pl.col("id", "sequenceNumber").cast(int))
    told, clean = reading(summary | {"plays": plays.to_dicts()}), reading(summary).tables
    assert told.format == "sportsdataverse-py game"
    for table in ("games", "plays", "players", "box_scores", "lines"):
        assert getattr(told.tables, table).equals(getattr(clean, table))


@pytest.mark.parametrize("name", ["game.json", "plays.csv"])
def test_both_saved_forms_give_the_summarys_plays(data, name):
    samples, columns = data.parent / "samples", ["period", "clock", "kind", "side", "points"]
    told = read(samples / "cases/refused_sportsdataverse_py" / name)
    whole = read(samples / "files/espn_summary_401585135.json.gz")
    assert told.games.select("season", "home_team", "away_team").rows() == [("2023-24", "IND", "BOS")]
    assert told.plays.select(columns).equals(whole.plays.select(columns).head(41))
