"""Defines the records of a player's win probability added."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from hoopcast.game.plays import Side

Stages = Literal["regular", "playoffs", "all"]


class Credit(Struct, gc=False):
    """Credit is what a player added to the team's chance, in wins: 0.25 is 25 percentage points."""

    name: str
    wpa: Annotated[float, Meta(description="Win probability added by shots, free throws and turnovers")]
    shots: float
    free_throws: Annotated[float, Meta(description="With the fouls that led to them")]
    turnovers: float
    rest: Annotated[float, Meta(description="Rebounds, assists, steals and blocks, which `wpa` leaves out")]
    rebounds: float
    assists: float
    steals: float
    blocks: float


class PlayerCredit(Credit, gc=False):
    """This is a player's win probability added in one game."""

    side: Side
    clutch_wpa: Annotated[float, Meta(description="`wpa` within five points in the last five minutes")]


class SeasonCredit(Credit, gc=False):
    """This is a player's win probability added over many games."""

    team: Annotated[str, Meta(description="The player's last")]
    games: int


class GameCredit(Struct):
    """A game's players are listed from the most win probability added to the least."""

    players: list[PlayerCredit]
    player_of_the_game: Annotated[
        PlayerCredit | None, Meta(description="The highest `wpa` on the team that leads or has won")
    ]
