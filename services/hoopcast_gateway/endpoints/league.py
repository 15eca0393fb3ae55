"""These endpoints describe the league and its teams."""

from typing import Annotated

from litestar import get
from litestar.params import QueryParameter
from msgspec import Meta, Struct

from hoopcast.game.teams import TeamName
from hoopcast_gateway.endpoints.arguments import Delay, InjectedContext
from hoopcast_gateway.web.errors import problems


class LeagueRules(Struct):
    """The rules name the league that the gateway serves, and say how long its games are."""

    name: str
    title: str
    periods: Annotated[int, Meta(description="In regulation")]
    period_seconds: int
    overtime_seconds: int


@get("/api/teams", responses=problems())
async def teams(
    context: InjectedContext,
    season: Annotated[str | None, QueryParameter(description="Give that season's teams and names")] = None,
    delay: Delay = 0,
) -> dict[str, TeamName]:
    """Give the teams' names, by today's code."""
    league = context.league
    if season is not None:
        league.calendar.starting_year(season)  # refuses what is not a season
    return {
        team.code: league.teams.name_in(team.code, season)
        for team in league.teams
        if season is None or team.first <= season
    }


@get("/api/league", operation_id="league", responses=problems())
async def league_rules(context: InjectedContext, delay: Delay = 0) -> LeagueRules:
    """Give the league's name and periods."""
    league, clock = context.league, context.league.clock
    return LeagueRules(league.name, league.title, clock.periods, clock.period_seconds, clock.overtime_seconds)
