"""`hoopcast ratings` lists teams and players as of a date."""

import datetime as dt
from typing import Annotated

import polars as pl
from cyclopts import Parameter, validators
from rich.table import Table

from hoopcast.forecasts import rankings
from hoopcast.game.league import choose_league
from hoopcast.rating.gaps import filling_advice, is_stale
from hoopcast.text import printable
from hoopcast_cli.output import JsonFlag, plain_table, print_json, results

_PLAYERS_SHOWN = 30
_SEASONS_TO_PULL = 2
_KEY = (
    "A rating is in points a game against the average, and SD is its standard deviation."
    " A player's is for a whole game on the floor."
)
_NO_PLAYERS = "No player is rated: the history has too few plays from the months before that day."


def ratings(
    date: dt.date | None = None,
    *,
    team: str | None = None,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: JsonFlag = False,
) -> None:
    """List teams and players, best first, each with the standard deviation of its rating.

    A rating is in points a game against the average. A player's is for a whole game on the floor.

    Parameters
    ----------
    date
        Use only the games before this day, such as 2024-04-15. By default, every game known.
    team
        Only this team and its players: a code, a city or a name.
    top
        How many players to list. By default 30, or all with --json.
    """
    ranked, league = rankings.ratings(date, team=team), choose_league()
    teams, players = ranked.teams, pl.DataFrame() if ranked.players is None else ranked.players
    if json:
        listed = {"teams": teams, "players": players[:top]}
        rows = {name: table.with_columns(pl.col(float).round(2)).to_dicts() for name, table in listed.items()}
        print_json(vars(ranked) | rows)
        return
    results.print(f"Ratings on the morning of {ranked.date}\n{_KEY}\n", _table(teams), "")
    if ranked.players is None:
        season = league.calendar.season_of(ranked.date)
        seasons = f"{league.calendar.seasons_before(season, _SEASONS_TO_PULL)[0]}:{season}"
        results.print(f"{_NO_PLAYERS} Add them with `hoopcast history pull {seasons}{league.option}`.")
    else:
        results.print(_table(players[: top or _PLAYERS_SHOWN]))
    if unmatched := ranked.unmatched_names:
        results.print(f"\nNames that matched no known player, and were rated as newcomers: {unmatched:,}")
    asked_for = date or league.calendar.today()
    if is_stale(ranked.complete_until, asked_for, league):
        age = f"up to {ranked.complete_until}, {ranked.age_days:,} days before {asked_for}"
        advice = filling_advice(ranked.complete_until, asked_for, league)
        results.print(f"\nThe history is complete {age}. {advice}")
    if ranked.games_left_out:
        results.print(f"Games after that gap, left out as too few to rank on: {ranked.games_left_out:,}")


def _table(table: pl.DataFrame) -> Table:
    rows = [
        [printable(cell) if isinstance(cell, str) else f"{cell:z.1f}" for cell in row] for row in table.rows()
    ]
    header = ["SD" if name == "sd" else name.title() for name in table.columns]
    return plain_table(header, rows, labels=table.dtypes.count(pl.String()))
