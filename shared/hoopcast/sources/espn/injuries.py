"""Reads the injuries in ESPN's summary, which are those of the moment, whatever the game's date."""

import datetime as dt
from contextlib import suppress
from typing import Any

import polars as pl

from hoopcast.game.game import Header
from hoopcast.game.prior import InjuryStatus
from hoopcast.sources.espn.schema import Team
from hoopcast.sources.polling.responses import Camel, decode
from hoopcast.tables.injuries import IN_TIME, INJURIES, MOST_LISTED, STATUSES, printable

_STATUSES: dict[str, InjuryStatus] = {status: status for status in STATUSES} | {"suspension": "out"}
# No recorded summary lists more for a team, and it lists the newest first, so older ones may be cut off.
_FULL_LIST = 5


class _Athlete(Camel):
    display_name: str | None = None


class _Details(Camel):
    type: str | None = None
    return_date: str | None = None


class _Injury(Camel):
    status: str | None = None
    athlete: _Athlete | None = None
    details: _Details | None = None


class _TeamInjuries(Camel):
    team: Team
    injuries: list[_Injury] | None = None


class _Summary(Camel):
    injuries: list[_TeamInjuries] | None = None


def injuries_in(summary: bytes, game: Header, seen_at: dt.datetime) -> pl.DataFrame:
    """Read each team's list as a row of `INJURIES`. There are none once the game is due to have begun."""
    rows = []
    for listed in decode(summary, _Summary, "ESPN's list of injuries").injuries or []:
        team = game.rules.teams.code(listed.team.abbreviation, game.date)
        if team in (game.home_team, game.away_team) and listed.injuries is not None:
            players = [player for player in map(_player, listed.injuries[:MOST_LISTED]) if player]
            complete = len(players) == len(listed.injuries) < _FULL_LIST
            rows.append((game.date, team, seen_at, game.starts_at, complete, players))
    cleaned = pl.element().struct.with_fields(printable(pl.field("name")), printable(pl.field("reason")))
    reports = pl.DataFrame(rows, INJURIES, orient="row").filter(IN_TIME)
    return reports.with_columns(pl.col("players").list.eval(cleaned))


def _player(injury: _Injury) -> dict[str, Any] | None:
    name, details = (injury.athlete or _Athlete()).display_name, injury.details or _Details()
    status = _STATUSES.get((injury.status or "").lower().replace("-", "_"))
    if not (name and status):
        return None
    returns = None
    with suppress(ValueError):
        returns = dt.date.fromisoformat((details.return_date or "")[:10])
    return {"name": name, "status": status, "reason": details.type, "returns": returns}
