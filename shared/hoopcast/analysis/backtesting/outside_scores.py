"""Reads other people's forecasts from files, and scores them beside our models on the same rows."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from msgspec import Struct

from hoopcast.analysis.backtesting.comparisons import Comparison, compare_pairs, intervals, verdict
from hoopcast.analysis.datasets import SeasonDataset
from hoopcast.analysis.game_files import Source, as_file
from hoopcast.analysis.scorecards import Totals
from hoopcast.database import History
from hoopcast.errors import HoopcastError
from hoopcast.game.league import League
from hoopcast.game.snapshots import TIP_OFF
from hoopcast.history.games import load_plays
from hoopcast.models.versions import ModelVersion
from hoopcast.scoring import Interval, log_losses, squared_errors
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.other.forecast_files import forecasts_in, read_forecasts
from hoopcast.tables.game_tables import GameTables
from hoopcast.text import printable

MAX_SOURCES_IN_A_FILE = 20


class SourceResult(Struct):
    """This scores one source's forecasts and our models' on the same rows, pooled over the rows."""

    source: str
    matched_by: str  # "play", "game clock" or "time of day"
    rows: int
    games: int
    left_out: dict[str, int]  # rows, by the reason
    scores: dict[str, dict[str, Interval]]  # by the source's name or a model's, and then by measure
    comparisons: list[Comparison]
    verdict: str | None


@dataclass(frozen=True)
class PairedForecasts:
    """These are a source's scorable forecasts. `rows` has `game_id`, `home_won`, `p_home` and `ours`."""

    source: str
    matched_by: str
    rows: pl.DataFrame  # `ours` is a struct with a field for each model
    left_out: dict[str, int]

    def result(self) -> SourceResult:
        won, games = self.rows["home_won"].to_numpy(), self.rows["game_id"].rank("dense").to_numpy() - 1
        counts = np.bincount(games)
        totals: dict[str, Totals] = {
            name: {
                measure: (np.bincount(games, rule(column.to_numpy(), won)).astype(np.float64), counts)
                for measure, rule in (("brier", squared_errors), ("log_loss", log_losses))
            }
            for name, column in {
                self.source: self.rows["p_home"],
                **self.rows["ours"].struct.unnest().to_dict(),
            }.items()
        }
        scores, pairs = {name: intervals(each) for name, each in totals.items()}, compare_pairs(totals)
        return SourceResult(
            self.source, self.matched_by, len(won), len(counts), self.left_out, scores, pairs, verdict(pairs)
        )


def read_forecast_tables(sources: Sequence[Source], notes: list[str], league: League) -> list[pl.DataFrame]:
    """Read files or DataFrames into a table for each source that they name, and add to `notes`."""
    tables = []
    for source in sources:
        warnings = ImportWarnings()
        if isinstance(source, str | os.PathLike):
            name, rows = Path(source).name, read_forecasts(Path(source), warnings, league)
        else:
            name, rows = "A DataFrame", forecasts_in(as_file(source), "forecasts", warnings, league)
        if (count := rows["source"].n_unique()) > MAX_SOURCES_IN_A_FILE:
            raise HoopcastError(f"{name} names {count:,} sources, and the limit is {MAX_SOURCES_IN_A_FILE}")
        notes.extend(f"{name}: {warning}." for warning in warnings)
        tables += rows.partition_by("source")
    return tables


def with_stored_ids(rows: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Give each row its game's id among `games`, or null. Another feed's id needs a `date` and `home`."""
    ids = games["game_id"].implode()
    by_day = games.select("date", home="home_team", same_day="game_id").unique(["date", "home"], keep="none")
    # Spreadsheets drop the NBA's leading zeros.
    written = (pl.col("game_id"), pl.col("game_id").str.zfill(10))
    found = pl.coalesce(*(pl.when(each.is_in(ids)).then(each) for each in written), "same_day")
    return rows.join(by_day, ["date", "home"], "left", maintain_order="left").with_columns(game_id=found)


def pair_forecasts(
    history: History,
    tables: Sequence[pl.DataFrame],
    seasons: Sequence[SeasonDataset],
    versions: Mapping[str, ModelVersion],
    from_period: int,
) -> list[PairedForecasts]:
    """Put beside each forecast what each model said of its game then. `tables` are `with_stored_ids`."""
    wanted = pl.concat(table["game_id"] for table in tables).unique()
    plays = pl.concat(_forecast_plays(history, season, wanted, versions) for season in seasons)
    return [_pair(table, plays, from_period, set(versions)) for table in tables]


def _forecast_plays(
    history: History, season: SeasonDataset, wanted: pl.Series, versions: Mapping[str, ModelVersion]
) -> pl.DataFrame:
    """Give each play of the `wanted` games, with the game's result and each model's probability after it."""
    chosen = season.games["game_id"].is_in(wanted.implode())
    games = season.games.filter(chosen)
    plays = load_plays(history.connection, games, "all")
    after = GameTables(games, plays, league=season.snapshots.league).fold()
    after = after[after.play != TIP_OFF]
    in_season = replace(after, game=chosen.arg_true().to_numpy().astype(np.int32)[after.game])
    ours = pl.DataFrame({name: each.p_home(in_season, season.priors) for name, each in versions.items()})
    return (
        plays[after.play]
        .select(
            "game_id",
            play_id="id",
            # A play whose time is out of order is not known before those that precede it.
            time=pl.col("happened_at").cum_max().over("game_id"),
            our_period=pl.Series(after.period, dtype=pl.Int64),
            home_won=pl.Series(season.home_won[in_season.game]),
            ours=ours.cast(pl.Float64).to_struct(),
        )
        .with_columns(period="our_period", clock=pl.Series(after.clock))
    )


def _pair(table: pl.DataFrame, plays: pl.DataFrame, from_period: int, models: set[str]) -> PairedForecasts:
    source = printable(table["source"][0][:64])
    in_games = table.filter(pl.col("game_id").is_in(plays["game_id"].unique().implode()))
    ours = ["game_id", "our_period", "home_won", "ours"]
    if "play_id" in table:
        matched_by, lacking = "play", "their play is not in the game"
        once = plays.unique(["game_id", "play_id"], keep="last").select(*ours, "play_id")
        rows = in_games.join(once, ["game_id", "play_id"], maintain_order="left")
    elif "time" in table:
        matched_by, lacking = "time of day", "they are outside the game, or its plays have no time of day"
        timed = plays.drop_nulls("time").select(*ours, "time", last=pl.col("time").max().over("game_id"))
        rows = _latest_play(in_games, timed, "time", ["game_id"]).filter(pl.col("time") < pl.col("last"))
    else:
        matched_by, lacking = "game clock", "no play of their period came by their clock"
        run_down = -pl.col("clock")
        clocked = plays.select(*ours, "period", run_down)
        rows = _latest_play(in_games.with_columns(run_down), clocked, "clock", ["game_id", "period"])
    kept = rows.filter(pl.col("our_period") >= from_period).select("game_id", "home_won", "p_home", "ours")
    reasons = {
        "their game is not among those tested": table.height - in_games.height,
        lacking: in_games.height - rows.height,
        f"they come before period {from_period}": rows.height - kept.height,
    }
    left_out = {reason: count for reason, count in reasons.items() if count}
    if kept.is_empty():
        raise HoopcastError(f"no forecast of {source} can be scored. {describe_left_out(left_out)}")
    return PairedForecasts(f"{source} (outside)" if source in models else source, matched_by, kept, left_out)


def _latest_play(rows: pl.DataFrame, plays: pl.DataFrame, on: str, by: list[str]) -> pl.DataFrame:
    """Join each row to the last play that came no later, and leave out those that have none."""
    in_order = rows.sort(on), plays.sort(on, maintain_order=True)
    return in_order[0].join_asof(in_order[1], on=on, by=by, check_sortedness=False).drop_nulls("home_won")


def describe_left_out(left_out: Mapping[str, int]) -> str:
    reasons = "; ".join(f"{count:,} because {reason}" for reason, count in left_out.items())
    return reasons and f"Rows left out: {reasons}."
