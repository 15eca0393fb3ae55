"""What the live models say before the first play, so that a forecast agrees with the stream's."""

import polars as pl

from hoopcast.game.archive import GAMES, Archive
from hoopcast.game.prior import Prior
from hoopcast.models.interface import PriorColumns
from hoopcast.models.projection import projection
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import shipped


def at_tip_off(prior: Prior) -> dict[str, float]:
    """`p_home`, and the fields of a `projection`."""
    tip_off = Archive(pl.DataFrame([{"game_id": "any"}], GAMES)).fold()
    p_home = shipped(DEFAULT).p_home(tip_off, PriorColumns.of(prior))
    columns = {"p_home": p_home} | projection(tip_off, prior, p_home)
    return {name: round(float(column[0]), 4) for name, column in columns.items()}
