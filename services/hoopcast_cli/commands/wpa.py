"""`hoopcast wpa` lists players by win probability added."""

from typing import Annotated

from cyclopts import Parameter, validators

import hoopcast
from hoopcast.messages.credit import Stages
from hoopcast.text import printable
from hoopcast_cli.output import JsonFlag, plain_table, print_json, results

_PLAYERS_SHOWN = 30
_FIGURES = {"wpa": "WPA", "shots": "Shots", "free_throws": "FT", "turnovers": "TOV", "rest": "Rest"}
_STAGES = {"regular": "regular season", "playoffs": "playoffs", "all": "all games"}
_KEY = (
    "In wins. WPA adds up shots, free throws (FT) and turnovers (TOV).\n"
    "Rest is rebounds, assists, steals and blocks; --json gives each."
)


def wpa(
    game: str | None = None,
    *,
    season: str | None = None,
    clutch: bool = False,
    stage: Stages = "regular",
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: JsonFlag = False,
) -> None:
    """List players by the win probability that their shots, free throws and turnovers added.

    Parameters
    ----------
    game
        The id of one game, as `hoopcast games` lists it.
    season
        A season such as 2024-25. By default, the latest that has plays.
    clutch
        Count only plays within five points in the last five minutes, overtime included.
    stage
        Which of the season's games to count.
    top
        How many players to list. By default 30, or all with --json.
    """
    with hoopcast.open_history() as history:
        if season is None and game is None:
            season = hoopcast.latest_season(history=history)
        players = hoopcast.wpa(season, game=game, clutch=clutch, stage=stage, history=history)
    if json:
        print_json({"season": season, "game_id": game, "clutch": clutch, "rows": players[:top]})
        return
    scope = f"game {game}" if game else f"{season}, {_STAGES[stage]}"
    scope += ", in the clutch" if clutch else ""
    if not players:
        results.print(printable(f"No play names a player in {scope}."))
        return
    rows = [
        [printable(player.name), printable(player.team), str(player.games)]
        + [f"{getattr(player, name):+z.2f}" for name in _FIGURES]
        for player in players[: top or _PLAYERS_SHOWN]
    ]
    table = plain_table(["Player", "Team", "Games", *_FIGURES.values()], rows, labels=2)
    results.print(printable(f"Win probability added: {scope}") + "\n", table)
    results.print(f"\n{_KEY}")
