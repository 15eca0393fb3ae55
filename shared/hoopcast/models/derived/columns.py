"""Computes the columns of a forecast. Live updates and the table of `predict` are both made from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hoopcast.game.arrays import Bools, Floats
from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.derived.leverage import leverage
from hoopcast.models.derived.projection import projection
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion

_GAME_STATE = ("period", "clock", "elapsed", "home_score", "away_score", "possession", "free_throws")


def forecast_columns(
    version: ModelVersion,
    priors: Sequence[Prior],
    snapshots: Snapshots,
    p_model: Floats,
    final: Bools,
    p_before: float,
    decimals: int | None = None,
) -> tuple[dict[str, NDArray[Any]], dict[str, Floats]]:
    """Give the columns of an `Update`, and those of its `Projection`, for snapshots of games with `priors`.

    `p_model` is what `version` said of each, and `p_before` is the `p_home` of the row before the first.
    """
    p_home = settled(p_model, snapshots, final, decimals)
    p_change = p_home - np.concatenate(([p_before], p_home[:-1]))
    columns = {name: getattr(snapshots, name) for name in _GAME_STATE} | {
        "p_home": p_home,
        "p_change": p_change if decimals is None else p_change.round(decimals),
        "leverage": (leverage(version, snapshots, PriorColumns.from_priors(*priors)) * ~final).round(2),
    }
    projected = projection(snapshots, priors, p_model, version.derived)
    return columns, {name: each.round(4 if name.startswith("p_") else 1) for name, each in projected.items()}


def settled(p_model: Floats, snapshots: Snapshots, final: Bools, decimals: int | None) -> Floats:
    """Put the result in place of a model's probability wherever the game is final."""
    p_home = np.where(final, snapshots.lead > 0, p_model)
    return p_home if decimals is None else p_home.round(decimals)
