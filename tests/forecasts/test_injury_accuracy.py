"""The league's injury reports of three seasons, walking forward. `pytest -s` prints the figures."""

import polars as pl

from hoopcast.forecasts.backtests.margin_backtest import chances_of
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.rating.rated_games import MARGIN
from hoopcast.scoring import brier
from hoopcast.sources.files import read
from hoopcast.tables.game_tables import GameTables
from tests.support.real_seasons import TOO_GOOD, real_lineups

PROMISED = 0.2080


def test_reports_close_half_of_the_gap_to_the_line_with_no_starters_known(data, logs):
    lineups, injuries = real_lineups(data), read(data.parent / "recent/injury_reports.parquet").injuries
    played = pl.concat([lineups.games, logs.games]).unique("game_id", keep="first", maintain_order=True)
    known, games = GameTables(played, injuries=injuries), logs.games.filter(pl.col("season") >= "2019-20")
    priors = priors_for(games, known, "rating", PlayerRater(known, lineups.between, starters=False))
    effect, margins = priors["injuries"].struct.unnest(), priors["expected_margin"]
    reported, won = effect["margin_change"].is_not_null(), games.select(MARGIN > 0).to_series()
    with_them, without = (
        brier(
            chances_of(games, each, logs.league).filter(reported).to_numpy(),
            won.filter(reported).to_numpy(),
        )
        for each in (margins, margins - effect["margin_change"].fill_null(0))
    )
    print(f"\n{reported.sum():,} games: Brier {with_them:.4f} with reports, and {without:.4f} without")
    assert reported.sum() > 3600
    assert PROMISED - TOO_GOOD < with_them <= PROMISED < without - TOO_GOOD
