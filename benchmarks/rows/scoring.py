"""Scoring a season's snapshots, beside sportsdataverse's XGBoost model."""

import timeit
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from benchmarks.lab import SEASON, Lab
from benchmarks.table import Row
from hoopcast.analysis.datasets import season_dataset
from hoopcast.game.plays import HOME
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns, Season
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion, shipped
from hoopcast.rating.priors import priors_for
from hoopcast.sources import files

# The package needs an older polars, so it is not imported. These are the weights that it would load.
WEIGHTS = distribution("sportsdataverse").locate_file("sportsdataverse/nba/models/nba_in_game_wp.ubj")


def measure(lab: Lab) -> Iterator[Row]:
    tables = files.read(lab.files_of(SEASON))
    games = tables.games.filter(season=SEASON)
    booster = xgboost.Booster(model_file=str(WEIGHTS))
    for count in (1, lab.size(games.height, quick=20)):
        some = games.head(count)
        dataset = season_dataset(
            SEASON, some.hstack(priors_for(some, tables, "line")), tables.plays, tables.league
        )
        assert dataset is not None
        yield compare(dataset, booster)


def compare(season: Season, booster: xgboost.Booster) -> Row:
    model = shipped(DEFAULT)
    batches = [(every_second(batch.snapshots), batch.priors) for batch in season.batches()]
    rows = np.concatenate([features(model, *batch, booster.feature_names or ()) for batch in batches])

    def ours() -> NDArray[Any]:
        return np.concatenate([model.p_home(*batch) for batch in batches])

    def theirs() -> Any:
        return booster.inplace_predict(rows)

    assert np.abs(ours() - theirs()).mean() < 0.1, "the two models were not given the same games"
    our_rate, their_rate = (
        len(rows) / min(timeit.repeat(each, number=1, repeat=2)) for each in (ours, theirs)
    )
    return Row(
        "Scoring snapshots",
        f"{len(rows):,} seconds of play",
        f"{our_rate / 1e6:.2f} million/s",
        f"sportsdataverse's XGBoost: {their_rate / 1e6:.2f} million/s",
        "twice its rate",
        our_rate > 2 * their_rate,
    )


def features(
    model: ModelVersion, seconds: Snapshots, priors: PriorColumns, names: Sequence[str]
) -> NDArray[np.float32]:
    """The same snapshots as its inputs, with our forecast at tip-off as its pregame one."""
    pregame = model.p_home(seconds[seconds.elapsed == 0], priors)[seconds.game]
    columns = {
        "score_diff": seconds.lead,
        "sec_left": seconds.seconds_left,
        "sqrt_sec_left": np.sqrt(seconds.seconds_left),
        "pregame_logit": np.log(pregame / (1 - pregame)),
        "home_has_ball": seconds.possession == HOME,
    }
    return np.column_stack([columns[name] for name in names]).astype(np.float32)
