"""Forecasts the margin and the winner of games to come."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from msgspec import structs

from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.inputs import at_tip_off, rating_priors
from hoopcast.forecasts.match_ups import DayForecast, forecast_day, games_on, match_up, open_rater
from hoopcast.forecasts.papers.jones import PUBLISHED, estimates
from hoopcast.forecasts.rating_basis import Basis
from hoopcast.game.league import League
from hoopcast.game.prior import InjuryEffect, Prior
from hoopcast.rating.players.injuries import absence_cost, reports_between
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.players.slates import PLAYOFF_STAGES
from hoopcast.rating.priors import priors_from_table
from hoopcast.tables.game_tables import GameTables


@dataclass(frozen=True)
class Absence:
    names: Sequence[str]
    margin_change: float
    p_home_change: float


@dataclass(frozen=True)
class JonesForecast:
    inputs: str
    margin: float
    p_home: float | None


@dataclass(frozen=True)
class GameForecast:
    """This is the home team's chance and expected margin in one game."""

    date: dt.date
    home_team: str
    away_team: str
    p_home: float
    margin: float  # the home team's points less the visitors'
    line_margin: float | None
    basis: Basis
    out: Absence | None
    thesis: list[JonesForecast]  # by the box-score models of Jones (2016), for the NBA
    injuries: InjuryEffect | None  # the part of `margin` that injury reports gave, and who is out


def pregame(
    home: str,
    away: str,
    *,
    date: dt.date | str | None = None,
    neutral: bool = False,
    playoffs: bool = False,
    out: Sequence[str] = (),
    history: HistoryLike = None,
) -> GameForecast:
    """Forecast a match-up on `date`, or today, by any injury reports and without those who are `out`."""
    with open_rater(history) as rater:
        game = match_up(home, away, date, rater.known, neutral=neutral, playoffs=playoffs)
        return _forecasts(game, rater, [out] if isinstance(out, str) else out)[0]


def pregame_day(
    date: dt.date | str | None = None, *, history: HistoryLike = None
) -> DayForecast[GameForecast]:
    """Forecast each game of `date`, or today. ESPN is asked for a day that the history does not span."""
    with use_history(history) as opened, open_rater(opened) as rater:
        day = forecast_day(date, opened.league)
        return DayForecast(day, _forecasts(games_on(day, rater.known, opened.settings), rater))


def _forecasts(games: pl.DataFrame, rater: PlayerRater, out: Sequence[str] = ()) -> list[GameForecast]:
    league, priors = rater.known.league, priors_from_table(rating_priors(games, rater))
    forecasts = []
    for game, prior, jones in zip(games.to_dicts(), priors, _by_jones(games, rater.known), strict=True):
        day, home, away = game["date"], game["home_team"], game["away_team"]
        last_game = prior.as_of and league.calendar.game_date(prior.as_of)
        basis = Basis.from_last_game(prior.source, last_game, day, league)
        margin, absence = prior.expected_margin, None
        if out:
            ratings = rater.on(day) or rater.on(basis.last_game + dt.timedelta(days=1))
            if ratings is None:
                raise HoopcastError(
                    f"leaving a player out needs plays from the months before {day}: import them"
                )
            reports = reports_between(rater.known.injuries, day, day) if prior.injuries else {}
            cost = absence_cost(ratings, home, away, out, game["stage"] in PLAYOFF_STAGES, reports)
            change = _p_home(prior, margin + cost, league) - _p_home(prior, margin, league)
            absence = Absence(out, round(cost, 2), round(change, 4))
            margin += cost
        ours = _p_home(prior, margin, league), round(margin, 2)
        forecasts.append(
            GameForecast(day, home, away, *ours, game["line_margin"], basis, absence, jones, prior.injuries)
        )
    return forecasts


def _by_jones(games: pl.DataFrame, known: GameTables) -> list[list[JonesForecast]]:
    if not known.league.has_papers:
        return [[] for _ in range(games.height)]
    estimated = estimates(games, known)
    spreads, chances = PUBLISHED.margins(estimated).to_dicts(), PUBLISHED.chances(estimated).to_dicts()
    return [
        [JonesForecast(name, margin, p.get(name)) for name, margin in margins.items() if margin is not None]
        for margins, p in zip(spreads, chances, strict=True)
    ]


def _p_home(prior: Prior, margin: float, league: League) -> float:
    return at_tip_off(structs.replace(prior, expected_margin=margin), league)["p_home"]
