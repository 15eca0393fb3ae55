"""These queries give a season's tables and odds. They run in the process of `HistoryReader.seasons`."""

import datetime as dt
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from hoopcast import wpa
from hoopcast.analysis import past_games
from hoopcast.errors import HoopcastError, NotFoundError, UnavailableError
from hoopcast.forecasts.season.odds import read_season, season_trend
from hoopcast.forecasts.season.results import SeasonForecast, SeasonTrend
from hoopcast.history import listings, schedules
from hoopcast.history.connection import Connection, connected_league
from hoopcast.messages.credit import Stages
from hoopcast.messages.past import PlayerList
from hoopcast_gateway.delay import HeldBack

# An answer also depends on earlier seasons, whose changes are not looked for.
_KEPT_SECONDS = 900

Result = TypeVar("Result")


def players(
    connection: Connection,
    season: str,
    clutch: bool,
    stage: Stages,
    team: str | None,
    limit: int,
    offset: int,
    held_back: HeldBack,
) -> PlayerList:
    code = None if team is None else listings.find_team(connection, team)
    options = {"clutch": clutch, "stage": stage, "without": frozenset(held_back)}
    table = _cached(connection, season, wpa, season, **options, history=connection)
    rows = [row for row in table if code in (None, row.team)]
    end = offset + limit
    return PlayerList(rows[offset:end], len(rows), end if end < len(rows) else None)


def odds(connection: Connection, date: dt.date | None, held_back: HeldBack) -> SeasonForecast:
    calendar = connected_league(connection).calendar
    day = min(date or calendar.today(), _last_morning(held_back))
    return _cached(connection, calendar.season_of(day), read_season, connection, day)


def trend(connection: Connection, season: str, held_back: HeldBack) -> SeasonTrend:
    whole = _cached(connection, season, season_trend, season, history=connection)
    last = _last_morning(held_back)
    return replace(whole, rows=[row for row in whole.rows if row.date <= last])


def _last_morning(held_back: HeldBack) -> dt.date:
    """Give the last day whose morning knows nothing of the games that are held back."""
    return min(filter(None, held_back.values()), default=dt.date.max)


def _cached(
    connection: Connection, season: str, work: Callable[..., Result], *args: Any, **options: Any
) -> Result:
    """Call `work`, or give its last result if the season's games, schedule and model are as they were."""
    season = connected_league(connection).calendar.parse_season(season)
    basis = (
        listings.season_digest(connection, season),
        schedules.load(connection, season).hash_rows().sum(),
        past_games.default_version(connection).ref,
        time.monotonic() // _KEPT_SECONDS,
    )
    result: Result | NotFoundError = _result_or_error(basis, work, *args, **options)
    if isinstance(result, NotFoundError):
        raise result.with_traceback(None)
    return result


@lru_cache(maxsize=128)
def _result_or_error(_basis: Hashable, work: Callable[..., Any], *args: Any, **options: Any) -> Any:
    try:
        return work(*args, **options)
    except UnavailableError:
        raise
    except HoopcastError as error:  # The parameters are sound, so the history lacks what it takes.
        return NotFoundError(str(error))
