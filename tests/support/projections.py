"""How a season's projected scores fared."""

from dataclasses import replace

import numpy as np
import polars as pl

from hoopcast.game.prior import Prior
from hoopcast.game.seconds import every_second
from hoopcast.models.derived.projection import projection
from hoopcast.rating.priors import priors_from_table


def projected_seconds(season, version, projector):
    """For each game, whether the intervals of every 13th second held its result, and how the lines fared."""
    seconds = every_second(season.snapshots)[::13]
    p_home = version.p_home(seconds, season.priors)
    starts = np.searchsorted(seconds.game, np.arange(season.games.height + 1))
    for game, prior in enumerate(priors_from_table(season.games)):
        rows = slice(*starts[game : game + 2])
        own = replace(seconds[rows], game=seconds.game[rows] - game)
        lined = projection(own, [prior], p_home[rows], projector)
        unaided = projection(own, [Prior(prior.expected_margin, "rating")], p_home[rows], projector)
        yield pl.DataFrame(
            {
                "period": seconds.period[rows],
                "margin": _holds(lined, "margin", season.final_margin[game]),
                "total": _holds(lined, "total", season.final_total[game]),
                "total with none expected": _holds(unaided, "total", season.final_total[game]),
            }
            | _against(lined, "p_home_covers", prior.line_margin, season.final_margin[game])
            | _against(lined, "p_over", prior.line_total, season.final_total[game])
        )


def _against(columns, name, line, final):
    return {} if line is None else {name: columns[name], f"{name} happened": float(final > line)}


def _holds(columns, name, final):
    return (columns[f"{name}_low"] <= final) & (final <= columns[f"{name}_high"])
