"""These endpoints list games and describe one, whether it is in memory or in the history."""

import datetime as dt
from functools import partial
from typing import Annotated

from litestar import Response, get
from litestar.di import NamedDependency, Provide
from litestar.params import PathParameter, QueryParameter, SkipValidation

from hoopcast.errors import HoopcastError
from hoopcast.messages.curve import Point
from hoopcast.messages.outside import SourceCurve
from hoopcast.messages.past import GameList, GameReport
from hoopcast.messages.public import Update
from hoopcast_gateway.delay import latest_moment
from hoopcast_gateway.endpoints.arguments import (
    DEFAULT_ROWS,
    MAX_ROWS,
    SEASON_EXAMPLE,
    At,
    Delay,
    InjectedContext,
    Offset,
    RunName,
    encoded,
)
from hoopcast_gateway.past.history_reader import GameRequest
from hoopcast_gateway.past.lazy_queries import game_queries, library
from hoopcast_gateway.web.errors import problems


@get("/api/games", operation_id="games", responses=problems(404))
async def list_games(
    context: InjectedContext,
    date: Annotated[dt.date | None, QueryParameter(description="In the league's time zone")] = None,
    team: Annotated[
        str | None,
        QueryParameter(description="A code, city or name; or two with a comma, for their meetings"),
    ] = None,
    season: Annotated[str | None, QueryParameter(description=SEASON_EXAMPLE)] = None,
    limit: Annotated[
        int | None, QueryParameter(ge=1, le=MAX_ROWS, description=f"The most rows; {DEFAULT_ROWS} by default")
    ] = None,
    offset: Offset = 0,
    run: RunName = None,
    delay: Delay = 0,
    at: At = None,
) -> Response[list[Update] | GameList]:
    """List the latest update of each game in a run, or a page of the history's games.

    With `date`, `team` or `season` it is the history's finished games that meet all those given.
    """
    moment = latest_moment(delay, at)
    if date is None and team is None and season is None:
        _refuse("needs a date, a team or a season", limit=limit, offset=offset)
        found = context.store.known_run(run, moment)
        return Response(found.latest_updates(moment) if found else [])
    _refuse("cannot go with a date, a team or a season", run=run, at=at)
    teams, without = None if team is None else team.split(","), list(context.store.held_back(moment))
    page = await context.history.games.library_json(
        library.find_games, date, teams, season, limit=limit or DEFAULT_ROWS, offset=offset, without=without
    )
    return encoded(page)


def _refuse(why: str, **parameters: object) -> None:
    for name, value in parameters.items():
        if value:
            raise HoopcastError(f"the parameter {name!r} {why}")


async def _game_request(
    context: InjectedContext,
    game_id: Annotated[str, PathParameter(description="As in the updates, or as `/api/games` gives it")],
    run: Annotated[
        str | None,
        QueryParameter(description="By default the live game, or else the history's, or else another run's"),
    ] = None,
    delay: Delay = 0,
    at: At = None,
) -> GameRequest:
    moment = latest_moment(delay, at)
    return GameRequest(game_id, run or None, moment, at is not None, context.store.held_back(moment))


WantedGame = NamedDependency[SkipValidation[GameRequest]]
_get_game = partial(get, dependencies={"wanted": Provide(_game_request)}, responses=problems(404, 409))


@_get_game("/api/games/{game_id:str}")
async def game(context: InjectedContext, wanted: WantedGame) -> Response[GameReport]:
    """Give a game, tonight's or a past one: its score, biggest plays, excitement, comeback and players."""
    if found := await context.lookup.in_memory(wanted):
        return Response(await context.reports.report(found, wanted.moment))
    return encoded(await context.lookup.from_history(game_queries.report, wanted))


@_get_game("/api/games/{game_id:str}/curve")
async def curve(context: InjectedContext, wanted: WantedGame) -> Response[list[Point]]:
    """Give one game's win probability, play by play, as the game now stands."""
    if found := await context.lookup.in_memory(wanted):
        return Response(found.story(wanted.moment).curve)
    return encoded(await context.lookup.from_history(game_queries.curve, wanted))


@_get_game("/api/games/{game_id:str}/sources")
async def sources(context: InjectedContext, wanted: WantedGame) -> Response[list[SourceCurve]]:
    """Other people's probabilities through one game: its feed's own, and each outside source's."""
    if found := await context.lookup.in_memory(wanted):
        forecasts = context.store.outside.of_game(found.run, wanted.game_id)
        return Response(await context.reports.sources(found, forecasts, wanted.moment))
    return encoded(await context.lookup.from_history(game_queries.sources, wanted))
