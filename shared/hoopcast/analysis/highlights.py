"""Lists the highlights that the stream would publish, for games in files, DataFrames or the history."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from hoopcast.analysis.game_files import Source
from hoopcast.analysis.predict import win_probabilities
from hoopcast.analysis.probability_table import as_updates
from hoopcast.game.league import LEAGUES
from hoopcast.game.seasons import Seasons
from hoopcast.messages.highlight_rules import Matchup, TableUpdate, advance
from hoopcast.messages.highlight_text import is_upset, sentence
from hoopcast.models.registry import DEFAULT
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.priors import PriorChoice

if TYPE_CHECKING:
    from hoopcast.database import HistoryLike

_OF_THE_GAME = {"game_id": pl.String, "date": pl.Date, "home_team": pl.String, "away_team": pl.String}
_OF_THE_MOMENT = {
    "kind": pl.String,
    "side": pl.String,
    "period": pl.Int64,
    "clock": pl.Float64,
    "elapsed": pl.Float64,
    "home_score": pl.Int64,
    "away_score": pl.Int64,
    "p_home": pl.Float64,
    "p_change": pl.Float64,
    "play_id": pl.String,
}
_SCHEMA = (
    _OF_THE_GAME | _OF_THE_MOMENT | {"pregame_p_home": pl.Float64, "upset": pl.Boolean, "text": pl.String}
)


def highlights(
    *sources: Source,
    games: str | Sequence[str] | None = None,
    seasons: Seasons | None = None,
    model: str | ModelVersion = DEFAULT,
    prior: PriorChoice = "line",
    history: "HistoryLike" = None,
) -> pl.DataFrame:
    """Give a row for each highlight that a replay of these games would publish.

    The arguments are those of `win_probabilities`, and the columns mean what they do in a `Highlight`.
    """
    table = win_probabilities(
        *sources, games=games, seasons=seasons, model=model, prior=prior, history=history
    )
    # Rounded as in an update, each probability falls on the same side of a threshold.
    updates = as_updates(table)
    rows = [row for game in updates.partition_by("game_id") for row in _rows_of(game)]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _rows_of(game: pl.DataFrame) -> Iterator[tuple[object, ...]]:
    tip_off = game.row(0, named=True)
    matchup = Matchup(
        LEAGUES[tip_off["league"]],
        tip_off["home_team"],
        tip_off["away_team"],
        tip_off["p_home"],
        date=tip_off["date"],
    )
    columns = (game[name].to_list()[1:] for name in TableUpdate.__struct_fields__ if name != "revision")
    changes, _ = advance(None, matchup, list(map(TableUpdate, *columns)))
    for _, _, moment in changes:
        yield (
            *(tip_off[name] for name in _OF_THE_GAME),
            *(getattr(moment, name) for name in _OF_THE_MOMENT),
            *(matchup.pregame_p_home, is_upset(matchup, moment), sentence(matchup, moment)),
        )
