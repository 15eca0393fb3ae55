"""These endpoints give the history's seasons, with their best games, players and odds."""

import datetime as dt
from typing import Annotated

from litestar import Response, get
from litestar.params import PathParameter, QueryParameter

from hoopcast.forecasts.season.results import SeasonForecast, SeasonTrend
from hoopcast.messages.credit import Stages
from hoopcast.messages.past import BestGames, PlayerList, SeasonSummary
from hoopcast_gateway.endpoints.arguments import (
    DEFAULT_ROWS,
    MAX_ROWS,
    SEASON_EXAMPLE,
    Delay,
    InjectedContext,
    Offset,
    encoded,
)
from hoopcast_gateway.past.lazy_queries import library, season_queries
from hoopcast_gateway.web.errors import problems

Season = Annotated[str, PathParameter(description=SEASON_EXAMPLE)]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_ROWS, description="The most rows to give")]


@get("/api/seasons", responses=problems())
async def seasons(context: InjectedContext, delay: Delay = 0) -> Response[list[SeasonSummary]]:
    """List the seasons that the history has games of, the newest first."""
    without = list(context.held_back(delay))
    return encoded(await context.history.games.library_json(library.list_seasons, without=without))


@get("/api/seasons/{season:str}/best", responses=problems(404))
async def best_games(
    context: InjectedContext, season: Season, limit: Limit = 20, delay: Delay = 0
) -> Response[BestGames]:
    """List a season's most exciting games and its greatest comebacks."""
    worker, without = context.history.seasons, list(context.held_back(delay))
    return encoded(await worker.library_json(library.best_games, season, limit=limit, without=without))


@get("/api/seasons/{season:str}/players", responses=problems(404))
async def players(
    context: InjectedContext,
    season: Season,
    clutch: Annotated[
        bool, QueryParameter(description="Within five points in the last five minutes")
    ] = False,
    stage: Annotated[Stages, QueryParameter(description="Which of the season's games")] = "regular",
    team: Annotated[str | None, QueryParameter(description="The last that a player played for")] = None,
    limit: Limit = DEFAULT_ROWS,
    offset: Offset = 0,
    delay: Delay = 0,
) -> Response[PlayerList]:
    """Rank a season's players by win probability added."""
    arguments = season, clutch, stage, team, limit, offset, context.held_back(delay)
    return encoded(await context.history.seasons.json(season_queries.players, *arguments))


@get("/api/odds", responses=problems(404))
async def odds(
    context: InjectedContext,
    date: Annotated[dt.date | None, QueryParameter(description="As of its morning; by default today")] = None,
    delay: Delay = 0,
) -> Response[SeasonForecast]:
    """Forecast each team's wins, and its chances of each seed, the playoffs and the title."""
    return encoded(await context.history.seasons.json(season_queries.odds, date, context.held_back(delay)))


@get("/api/seasons/{season:str}/odds", responses=problems(404))
async def odds_trend(context: InjectedContext, season: Season, delay: Delay = 0) -> Response[SeasonTrend]:
    """Give each team's odds through a regular season, week by week."""
    return encoded(await context.history.seasons.json(season_queries.trend, season, context.held_back(delay)))
