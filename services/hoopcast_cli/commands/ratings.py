"""`hoopcast ratings`: teams and players as of a date."""

import datetime as dt
from typing import Annotated

import polars as pl
from cyclopts import Parameter, validators
from rich.table import Column, Table

from hoopcast.errors import HoopcastError
from hoopcast.game.teams import find_team
from hoopcast.history import games
from hoopcast.history.lineups import player_history
from hoopcast.ratings.results import counted
from hoopcast.ratings.teams import ratings_on, shipped_ratings
from hoopcast.settings import Settings
from hoopcast_cli.local.database import database
from hoopcast_cli.output import print_json, printable, results

_PLAYERS_SHOWN = 30
_NO_PLAYERS = "No player is rated: the history has too few plays from the months before that day."


def ratings(
    date: dt.date | None = None,
    *,
    team: str | None = None,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: bool = False,
) -> None:
    """List teams and players, best first, each with the standard deviation of its rating.

    A team's rating is in points a game, and a player's in points for each 48 minutes, against the average.

    Parameters
    ----------
    date
        Use only the games before this day, such as 2024-04-15. By default, every game known.
    team
        Only this team and its players: a code, a city or a name.
    top
        How many players to list. By default 30, or all with --json.
    json
        Report in JSON.
    """
    its_own = pl.col("team") == find_team(team) if team else pl.lit(True)
    with database(Settings.from_environment()) as connection:
        known = games.load(connection, plays="none")
        day = date or max([shipped_ratings().day, *counted(known.games)["date"]]) + dt.timedelta(days=1)
        of_teams, of_players = ratings_on(day, known.games), player_history(connection, known).on(day)
    if of_teams is None:
        raise HoopcastError(f"no game before {day} is known: add some with `hoopcast history import PATH`")
    teams = of_teams.table().filter(its_own)
    players = of_players.table().filter(its_own) if of_players else pl.DataFrame()
    unmatched = of_players.people.unmatched if of_players else 0
    if json:
        listed = {"teams": teams, "players": players[:top]}
        rows = {name: table.with_columns(pl.col(float).round(2)).to_dicts() for name, table in listed.items()}
        print_json({"date": day, **rows, "unmatched_names": unmatched})
        return
    results.print(f"Ratings on the morning of {day}\n", _table(teams), "")
    results.print(_table(players[: top or _PLAYERS_SHOWN]) if of_players else _NO_PLAYERS)
    if unmatched:
        results.print(f"\nNames that matched no known player, and were rated as newcomers: {unmatched:,}")


def _table(rows: pl.DataFrame) -> Table:
    columns = (
        Column(name.title(), justify="left" if kind == pl.String else "right")
        for name, kind in rows.schema.items()
    )
    table = Table(*columns, box=None)
    for row in rows.iter_rows():
        table.add_row(*(printable(cell) if isinstance(cell, str) else f"{cell:z.1f}" for cell in row))
    return table
