"""Builds the table of win probabilities for many games, finished or not."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.arrays import changed
from hoopcast.game.plays import SIDE_OF
from hoopcast.game.prior import Prior
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import TIP_OFF, Snapshots
from hoopcast.messages.curve import DECIMALS
from hoopcast.models.derived.columns import forecast_columns
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import PriorChoice, priors_for
from hoopcast.tables.game_tables import SIDE, GameTables

Every = Literal["play", "second"]

# The table's name for each column of the projection.
PROJECTED = {
    name: f"projected_{name}"
    for name in ("margin", "margin_low", "margin_high", "total", "total_low", "total_high")
} | {"p_home_covers": "p_home_covers", "p_over": "p_over"}

COLUMNS = (
    *("game_id", "date", "home_team", "away_team", "status", "period", "clock", "elapsed"),
    *("home_score", "away_score", "possession", "p_home", "p_change", "provider_p_home", "play_id", "text"),
    *("prior", "expected_margin", "model", "league", "stage", "play_kind", "side", "player", "happened_at"),
    *("free_throws", "leverage", *PROJECTED.values(), "line_margin", "line_total"),
)

_PRIOR_FIELDS = ("expected_margin", "source", "net_pie", "expected_total", "line_margin", "line_total")
_GAMES_AT_ONCE = 24  # Fewer spend their time in calls, and more outgrow the processor's cache.


def with_priors(
    tables: GameTables, known: GameTables, prior: PriorChoice, players: PlayerRater | None = None
) -> GameTables:
    """Keep the games of `tables` that have plays, and give each its prior from what is `known`."""
    games = tables.games.filter(tables.has_plays())
    if games.is_empty():
        raise HoopcastError(
            "there are no plays to forecast: give play-by-play, with any logs and lines beside it"
        )
    games = games.hstack(priors_for(games, known, prior, players)).sort("date", "game_id", nulls_last=True)
    return replace(tables, games=games)


def probabilities(tables: GameTables, version: ModelVersion, every: Every) -> Iterator[pl.DataFrame]:
    """Yield the table for games that went through `with_priors`, some games at a time."""
    for batch in tables.in_batches(_GAMES_AT_ONCE):
        rows = forecast_rows(batch.games, batch.fold(), version, every)
        names = batch.players.unique(["game_id", "player"], keep="last").select("game_id", "player", "name")
        plays = batch.plays.join(names, on=["game_id", "player"], how="left", maintain_order="left").select(
            "text", "provider_p_home", "side", "happened_at", play_id="id", play_kind="kind", player="name"
        )
        yield rows.hstack(plays.select(pl.all().gather(rows["play"]))).select(COLUMNS)


def as_updates(table: pl.DataFrame) -> pl.DataFrame:
    """Number and round a table that has a row for each play, as its games' updates would be published."""
    is_play, p_home = pl.col("play_id").is_not_null(), pl.col("p_home").round(DECIMALS)
    return table.with_columns(
        pl.col("elapsed").round(2),
        pl.col("text").fill_null(""),
        seq=pl.int_range(1, pl.len() + 1).over("game_id"),
        kind=pl.when(is_play).then(pl.lit("play")).otherwise(pl.lit("status")),
        p_home=p_home,
        p_change=p_home.diff().over("game_id").fill_null(0).round(DECIMALS),
        play_number=pl.when(is_play).then(is_play.cum_sum().over("game_id")),
    )


def forecast_rows(
    games: pl.DataFrame, folded: Snapshots, version: ModelVersion, every: Every
) -> pl.DataFrame:
    """Forecast each game from its tip-off and, if it is over, to its result. `games` carry their priors."""
    live = folded if every == "play" else _known_seconds(folded)
    snapshots = live.followed_by(_finals(folded, games))
    order = snapshots.game.argsort(kind="stable")
    snapshots, final = snapshots[order], order >= len(live)
    priors = [Prior(**fields) for fields in games.select(_PRIOR_FIELDS).iter_rows(named=True)]
    p_model = version.p_home(snapshots, PriorColumns.from_priors(*priors))
    columns, projected = forecast_columns(version, priors, snapshots, p_model, final, p_model[0])
    columns["p_change"][changed(snapshots.game)] = 0  # The row before a game's first is another game's.
    unknown = np.full(len(snapshots), np.nan)
    rows = pl.DataFrame(columns | {title: projected.get(name, unknown) for name, title in PROJECTED.items()})
    about = games.select(
        *("game_id", "date", "home_team", "away_team", "stage"),
        *("expected_margin", "line_margin", "line_total"),
        prior="source",
    )
    return rows.hstack(about[snapshots.game]).with_columns(
        pl.when(pl.Series(~final)).then(pl.col(PROJECTED.values()).fill_nan(None)),
        pl.col("possession").replace_strict(SIDE_OF, return_dtype=SIDE),
        play=pl.Series(snapshots.play).replace(TIP_OFF, None),
        status=pl.when(pl.Series(final)).then(pl.lit("final")).otherwise(pl.lit("live")),
        model=pl.lit(version.ref),
        league=pl.lit(folded.league.name),
    )


def _known_seconds(folded: Snapshots) -> Snapshots:
    """Give each second, but those after a game's latest play or before a record that starts late."""
    so_far = folded.elapsed[folded.last_rows].astype(np.intp) + 1
    seconds = every_second(folded, np.minimum(so_far, folded.lengths))
    has_first_quarter = np.isin(seconds.game, folded.game[(folded.period == 1) & (folded.play != TIP_OFF)])
    return seconds[has_first_quarter | (seconds.play != TIP_OFF)]


def _finals(folded: Snapshots, games: pl.DataFrame) -> Snapshots:
    """Give each finished game at the buzzer, with its official score."""
    home, away = (games[f"{side}_score"].fill_null(0).to_numpy() for side in ("home", "away"))
    last = folded[folded.last_rows].as_final()
    finals = replace(last, play=np.full_like(last.play, TIP_OFF), home_score=home, away_score=away)
    return finals[home != away]
