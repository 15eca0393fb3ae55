"""Forecasts both teams' points together, in games to come."""

import datetime as dt
from dataclasses import dataclass

import polars as pl

from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.inputs import at_tip_off
from hoopcast.forecasts.match_ups import (
    DayForecast,
    forecast_day,
    games_on,
    match_up,
    open_rater,
    played_with_lines,
)
from hoopcast.forecasts.papers import require_papers
from hoopcast.forecasts.rating_basis import Basis
from hoopcast.game.prior import HIGHEST_TOTAL, LOWEST_TOTAL, Prior
from hoopcast.rating.gaps import complete_until
from hoopcast.rating.pace import expected_totals
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.tables.game_tables import GameTables

_FROM_THE_GAME = ("date", "home_team", "away_team", "total", "pace", "efficiency", "line")


@dataclass(frozen=True)
class OverUnderCall:
    classifier: str
    subcluster: str
    over: bool
    bet: bool


@dataclass(frozen=True)
class TotalForecast:
    """This is one game's expected total, with the chance of going over any `line`."""

    date: dt.date
    home_team: str
    away_team: str
    total: float
    total_low: float  # of an 80% interval
    total_high: float
    pace: float
    efficiency: float
    line: float | None
    p_over: float | None
    basis: Basis
    clustered: list[OverUnderCall]


def totals(
    home: str,
    away: str,
    *,
    date: dt.date | str | None = None,
    line: float | None = None,
    playoffs: bool = False,
    clustered: bool = False,
    history: HistoryLike = None,
) -> TotalForecast:
    """Forecast a match-up's total points, and the chance of going over `line`, or else the game's own."""
    if line is not None and not LOWEST_TOTAL <= line <= HIGHEST_TOTAL:
        raise HoopcastError(
            f"a line is both teams' points together: give one from {LOWEST_TOTAL} to {HIGHEST_TOTAL}"
        )
    with open_rater(history) as rater:
        game = match_up(home, away, date, rater.known, playoffs=playoffs)
        return _forecasts(game.with_columns(line_total=line) if line else game, rater, clustered)[0]


def totals_day(
    date: dt.date | str | None = None, *, clustered: bool = False, history: HistoryLike = None
) -> DayForecast[TotalForecast]:
    """Forecast each total of `date`, or today. `clustered` adds the calls of the over/under paper."""
    with use_history(history) as opened, open_rater(opened) as rater:
        day = forecast_day(date, opened.league)
        return DayForecast(day, _forecasts(games_on(day, rater.known, opened.settings), rater, clustered))


def _forecasts(games: pl.DataFrame, rater: PlayerRater, clustered: bool) -> list[TotalForecast]:
    known = rater.known
    if clustered:
        require_papers(known.league, "the clustered method")
    expected = expected_totals(games, known)
    last_game = complete_until(expected["last_game"], known.games, rater.checked, known.league)
    games = games.with_row_index().hstack(expected).with_columns(line="line_total", last_game=last_game)
    calls = _calls(games, known) if clustered and games.height else {}
    forecasts = []
    for game in games.to_dicts():
        basis = Basis.from_last_game("pace", game["last_game"], game["date"], known.league)
        prior = Prior(0.0, "neutral_court", expected_total=game["total"], line_total=game["line"])
        projected = at_tip_off(prior, known.league)
        forecasts.append(
            TotalForecast(
                **{name: game[name] for name in _FROM_THE_GAME},
                total_low=round(projected["total_low"], 1),
                total_high=round(projected["total_high"], 1),
                p_over=projected.get("p_over"),
                basis=basis,
                clustered=calls.get(game["index"], []),
            )
        )
    return forecasts


def _calls(games: pl.DataFrame, known: GameTables) -> dict[int, list[OverUnderCall]]:
    from hoopcast.forecasts.papers import over_under  # loads scikit-learn

    featured = over_under.with_features(games, known)
    if featured.is_empty():
        raise HoopcastError(
            "the clustered method needs four box scores of each team from this season: import its logs"
        )
    played = over_under.with_features(played_with_lines(known), known)
    calls = over_under.call_games(featured, over_under.training_games(featured, played))
    columns = ("classifier", "subcluster", pl.col("leaning") > 0, "bet")
    return {
        index: [OverUnderCall(*row) for row in its_own.select(columns).iter_rows()]
        for (index,), its_own in calls.group_by("index")
    }
