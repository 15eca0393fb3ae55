"""`hoopcast games` finds games in the history."""

import datetime as dt
from collections.abc import Sequence

from rich.table import Column

import hoopcast
from hoopcast.messages.past import GameList, GameSummary
from hoopcast.text import printable
from hoopcast_cli.output import JsonFlag, plain_table, print_json, results
from hoopcast_cli.suggestions import in_this_league


def games(
    *,
    date: dt.date | None = None,
    team: Sequence[str] = (),
    season: str | None = None,
    json: JsonFlag = False,
) -> None:
    """List finished games, with the ids that other commands take. With no option, those of the latest day.

    Parameters
    ----------
    date
        Only this day's games, such as 2016-06-19.
    team
        Only this team's: a code, a city or a name. Give it twice for two teams' meetings.
    season
        Only this season's, such as 2015-16.
    """
    with hoopcast.open_history() as history:
        if not (date or team or season):
            date = next((each.last_date for each in hoopcast.list_seasons(history=history)), None)
        found = hoopcast.find_games(date, team, season, history=history)
    if json:
        print_json(found)
    elif found.rows:
        header = Column("Game", no_wrap=True), Column("Date", no_wrap=True), "Result", "Occasion"
        rows = ([game.game_id, str(game.date or ""), _result(game), game.occasion] for game in found.rows)
        results.print(plain_table(header, (map(printable, row) for row in rows), labels=4))
    else:
        results.print(in_this_league(_why_none(found)))


def _result(game: GameSummary) -> str:
    score = f"{game.away_name.code} {game.away_score} at {game.home_name.code} {game.home_score}"
    overtimes = {0: "", 1: " OT"}.get(game.overtimes or 0, f" {game.overtimes}OT")
    return score + overtimes + " (no plays)" * (not game.has_plays)


def _why_none(found: GameList) -> str:
    if nearest := [str(day) for day in (found.previous_date, found.next_date) if day]:
        return f"The history has no such game on that day. Try {' or '.join(nearest)}."
    return "The history has no such game. `hoopcast history import` and `hoopcast history pull` add games."
