"""Backtests the season odds on three mornings of each season."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from hoopcast.database import HistoryLike, league_of
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.backtests.backtest_report import BacktestReport, reliabilities
from hoopcast.forecasts.bracket import Bracket, seeds_on
from hoopcast.forecasts.match_ups import open_rater
from hoopcast.forecasts.season.outlook import simulations_on, team_odds
from hoopcast.forecasts.season.remaining import logged_schedule
from hoopcast.forecasts.season.simulation import Simulation
from hoopcast.game.league import NBA, WNBA, League
from hoopcast.game.seasons import Seasons, describe_seasons
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import champions
from hoopcast.rating.playoffs.series_rules import p_wins
from hoopcast.rating.playoffs.strength import with_differences
from hoopcast.rating.rated_games import team_games
from hoopcast.rating.team_ratings import weigh_terms
from hoopcast.reports.formatting import Section
from hoopcast.scoring import brier
from hoopcast.tables.schedule import SCHEDULE

SIMULATIONS = 5000
_FIFTHS = 5


class _Protocol(NamedTuple):
    last_tuned: str  # No later season had a say in the simulation's settings.
    mornings: tuple[tuple[int, int, int], ...]  # years since the season began, month and day


_PROTOCOLS = {
    NBA: _Protocol("2013-14", ((0, 12, 1), (1, 1, 15), (1, 3, 1))),
    WNBA: _Protocol("2019", ((0, 6, 15), (0, 7, 10), (0, 8, 5))),
}


@dataclass(frozen=True)
class Fifth:
    """These are the forecasts of making the playoffs from `low` to a fifth above it."""

    low: float
    forecasts: int
    p_playoffs: float
    made_playoffs: float


@dataclass(frozen=True)
class SeasonScores:
    """This is how the odds fared on every morning of some seasons."""

    seasons: Sequence[str]
    mornings: int
    in_range: float  # the share of final wins within their 80% range
    wins_error: float  # mean absolute
    brier: float  # of making the playoffs
    brier_at_present_rate: float
    fifths: list[Fifth]
    favourites_won: int
    favourites_expected: float
    favourites_standard_error: float  # as if the mornings were independent
    champion_log_loss: float
    champion_log_loss_with_fixed_seeds: float


@dataclass(frozen=True)
class SeasonBacktest:
    """The rows score all the seasons, then those that chose the settings, and then the later ones."""

    rows: list[SeasonScores]


def backtest_season(
    seasons: Seasons, *, simulations: int = SIMULATIONS, seed: int = 0, history: HistoryLike = None
) -> BacktestReport[SeasonBacktest]:
    """Score the odds of three mornings of each of `seasons`, from earlier games alone."""
    league = league_of(history)
    with open_rater(history) as rater:
        made = walk_forward(league.calendar.parse_seasons(seasons), rater, simulations, seed)
    parts = made.partition_by("tuned_on")
    backtest = SeasonBacktest([scores(part) for part in ([made, *parts] if len(parts) > 1 else [made])])
    chances, labels = made.select(hoopcast="p_playoffs"), ("Chance of the playoffs", "Share that made them")
    figures = reliabilities(chances, made["made_playoffs"], chances.columns, *labels)
    return BacktestReport("Season odds", backtest, _sections(backtest.rows, league), figures)


def walk_forward(seasons: Sequence[str], rater: PlayerRater, simulations: int, seed: int) -> pl.DataFrame:
    """List each team's odds on each morning beside what happened. A season that was cut short is skipped."""
    known = rater.known
    calendar, protocol = known.league.calendar, _PROTOCOLS[known.league]
    winners = champions(known.games, known.league)
    days = []
    for season in seasons:
        if (schedule := logged_schedule(season, known)) is None or season not in winners:
            raise HoopcastError(f"the history lacks games of {season}: import its logs, with the playoffs")
        year = calendar.starting_year(season)
        mornings = (dt.date(year + later, month, day) for later, month, day in protocol.mornings)
        if not calendar.in_the_bubble(max(schedule["date"])):
            days += [day for day in mornings if day > min(schedule["date"])]
    if not days:
        raise HoopcastError(f"{describe_seasons(seasons)} was cut short, so it has nothing to score")
    odds = [
        _odds(each, known.games, simulations, seed)
        for each in simulations_on(days, rater, SCHEDULE.to_frame())
    ]
    stage = pl.col("stage")
    happened = team_games(known.games, known.league).group_by("season", "team")
    ends = happened.agg(
        final_wins=pl.col("won").filter(stage == "regular").sum(), made_playoffs=(stage == "playoffs").any()
    )
    return (
        pl.concat(odds)
        .join(ends, ["season", "team"], maintain_order="left")
        .with_columns(
            champion=pl.col("team") == pl.col("season").replace(winners),
            tuned_on=pl.col("season") <= protocol.last_tuned,
        )
    )


def _odds(simulation: Simulation, games: pl.DataFrame, simulations: int, seed: int) -> pl.DataFrame:
    rows = pl.DataFrame(team_odds(simulation, simulations, seed))
    return rows.select("team", "wins", "wins_low", "wins_high", "p_playoffs", "p_title").with_columns(
        season=pl.lit(simulation.season),
        date=simulation.day,
        at_present_rate=pl.col("team").replace_strict(_at_present_rate(simulation, simulations, seed)),
        with_fixed_seeds=pl.col("team").replace_strict(_with_fixed_seeds(simulation, games), default=0.0),
        least_chance=0.5 / simulations,
    )


def _at_present_rate(simulation: Simulation, simulations: int, seed: int) -> dict[str, float]:
    """Give each team's chance of a top seed if it wins each game that is left at its win rate so far."""
    records, random = simulation.records, np.random.default_rng(seed)
    left = np.bincount(records.sides(simulation.remaining).ravel(), minlength=len(records.teams))[:, None]
    shape = len(left), simulations
    wins = records.wins + random.binomial(left, records.win_rate, shape) + random.random(shape)
    chances: dict[str, float] = {}
    for rows in records.conferences.values():
        made_it = (-wins[rows]).argsort(axis=0).argsort(axis=0) < records.rules.places
        chances |= dict(
            zip(np.take(records.teams, rows).tolist(), made_it.mean(axis=1).tolist(), strict=True)
        )
    return chances


def _with_fixed_seeds(simulation: Simulation, games: pl.DataFrame) -> dict[str, float]:
    """Give each seeded team's chance of the title if the playoffs began that morning."""
    league = simulation.ratings.league
    bracket = Bracket(seeds_on(simulation.day, games, league), simulation.day, league)
    series = bracket.match_ups(games)
    home, away = simulation.playoff_edges[simulation.records.sides(series)]
    by_teams = weigh_terms(series.with_columns(neutral=True), series.clear(), simulation.ratings.teams)
    rating = pl.Series(by_teams @ simulation.ratings.mean + home - away)
    chances = simulation.strength.chances(with_differences(series, rating, games, league))
    return dict(
        zip(bracket.teams, bracket.advance(series, p_wins(series, chances))[-1].tolist(), strict=True)
    )


def _champions_log_loss(chance: str) -> pl.Expr:
    """Give the champions' mean log loss. To keep it finite, no chance counts as half a simulated season."""
    return -pl.max_horizontal(chance, "least_chance").filter("champion").log().mean()


def scores(made: pl.DataFrame) -> SeasonScores:
    """Score some rows of `walk_forward`."""
    p_title, made_playoffs = pl.col("p_title"), made["made_playoffs"].to_numpy()
    low = (pl.col("p_playoffs") * _FIFTHS).floor().clip(0, _FIFTHS - 1)
    fifths = made.group_by(low=low).agg(pl.len(), pl.mean("p_playoffs", "made_playoffs")).sort("low")
    favourites = made.sort("p_title", "team").unique("date", keep="last", maintain_order=True)
    totals = made.select(
        mornings=pl.n_unique("date"),
        in_range=pl.col("final_wins").is_between("wins_low", "wins_high").mean(),
        wins_error=(pl.col("final_wins") - pl.col("wins")).abs().mean(),
        champion_log_loss=_champions_log_loss("p_title"),
        champion_log_loss_with_fixed_seeds=_champions_log_loss("with_fixed_seeds"),
    )
    titles = favourites.select(
        favourites_won=pl.sum("champion"),
        favourites_expected=p_title.sum(),
        favourites_standard_error=(p_title * (1 - p_title)).sum().sqrt(),
    )
    return SeasonScores(
        seasons=made["season"].unique().sort().to_list(),
        brier=brier(made["p_playoffs"].to_numpy(), made_playoffs),
        brier_at_present_rate=brier(made["at_present_rate"].to_numpy(), made_playoffs),
        fifths=[Fifth(number / _FIFTHS, *rest) for number, *rest in fifths.iter_rows()],
        **totals.hstack(titles).row(0, named=True),
    )


def _sections(rows: list[SeasonScores], league: League) -> list[Section]:
    whole, (last_tuned, mornings) = rows[0], _PROTOCOLS[league]
    first, second, third = (f"{day} {dt.date(1, month, day):%B}" for _, month, day in mornings)
    names = ["All", f"Up to {last_tuned}", "Later"][: len(rows)]
    measures = {
        "Forecast dates": "{0.mornings}",
        "Final wins within their 80% range": "{0.in_range:.1%}",
        "Mean error in wins": "{0.wins_error:.2f}",
        "Brier score of making the playoffs": "{0.brier:.4f}",
        "The same, at the present win rate": "{0.brier_at_present_rate:.4f}",
        "Titles won by the favourite": "{0.favourites_won}",
        "Expected, ± one standard error": "{0.favourites_expected:.1f} ± {0.favourites_standard_error:.1f}",
        "Log loss of the champion": "{0.champion_log_loss:.3f}",
        "The same, with that morning's seeds": "{0.champion_log_loss_with_fixed_seeds:.3f}",
    }
    summary = Section(
        f"The 80% ranges held {whole.in_range:.1%} of the final wins in {describe_seasons(whole.seasons)}",
        f"Each season is forecast on {first}, {second} and {third}, from earlier games alone. The Brier"
        " score is the mean squared error of a chance, and the log loss is minus the logarithm of the chance"
        " that the champion was given: lower is better in both. At the present win rate, each team wins each"
        f" game that is left as often as it has so far. Settings were chosen on seasons up to {last_tuned}.",
        ("", *names),
        [(name, *map(form.format, rows)) for name, form in measures.items()],
    )
    cells = [
        {
            each.low: f"{each.p_playoffs:.1%} / {each.made_playoffs:.1%} of {each.forecasts}"
            for each in row.fifths
        }
        for row in rows
    ]
    fifths = Section(
        "Making the playoffs: the mean chance given / the share that made it",
        "",
        ("Chance", *names),
        [
            (f"{low:.0%} to {low + 1 / _FIFTHS:.0%}", *(each.get(low, "") for each in cells))
            for low in cells[0]
        ],
    )
    return [summary, fifths]
