"""Holds the numbers behind the projection and leverage. A version stores its own, and its id covers them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hoopcast.game.arrays import Floats

_FIRST_PROJECTION = Path(__file__).parents[1] / "shipped" / "earlier" / "projection.json"


@dataclass(frozen=True)
class Derived:
    """These are one version's numbers. Versions stored without them use the defaults, which never change."""

    # The projection's coefficients, by row of `seconds_left`, term and quantile.
    seconds_left: Floats
    margin: Floats
    total: Floats
    total_unaided: Floats  # with `usual_total` in place of an expected one
    usual_total: Floats
    # The share and extra spread of each curve's tails.
    margin_tails: tuple[float, float] = (0.0, 0.0)
    total_tails: tuple[float, float] = (0.0, 0.0)
    free_throw_rate: float = 0.77
    # Leverage's unit: the mean swing over the plays of 2021-22 to 2024-25, with the line.
    average_swing: float = 0.0195
    possession_seconds: float = 14.0
    possession_points: tuple[float, ...] = (0.50, 0.03, 0.32, 0.15)  # the chances of 0, 1, 2 and 3
    rushed_seconds: tuple[float, float] = (3.0, 3.5)  # no shot is got off a / (clock + b) of the time
    trust_tenths: bool = False  # a clock that shows tenths has run out at 0.0, whoever has the ball


@cache
def first_derived() -> Derived:
    """Give the numbers of the versions that store none."""
    saved = msgspec.json.decode(_FIRST_PROJECTION.read_bytes())
    arrays: dict[str, Any] = {name: np.array(numbers) for name, numbers in saved.items()}
    return Derived(**arrays)
