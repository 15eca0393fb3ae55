"""Defines what live ingest remembers through a restart: each game's id, and the feed that it comes from."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from hoopcast.game.game import Game, Status

FOLLOWED_GAMES_KEY = "games"


class FollowedGame(Struct, kw_only=True):
    """A game is published under the id that it was first listed with, whichever feed it comes from."""

    game_id: str
    feed: Annotated[str, Meta(description="The feed in use")]
    home_team: Annotated[str, Meta(description="On a neutral court the feeds may disagree")]
    listings: Annotated[dict[str, Game], Meta(description="The game on each feed's scoreboard")]
    status: Annotated[Status, Meta(description="As last published")] = "scheduled"
    started: Annotated[bool, Meta(description="A play has been published")] = False
    finished: Annotated[bool, Meta(description="It is not polled unless a scoreboard has news")] = False
    moving_to: Annotated[str | None, Meta(description="The feed that HOOPCAST_FEED was changed to")] = None


class FollowedGames(Struct, kw_only=True):
    """These are the open games, and those of the last few days."""

    format: Literal[1] = 1
    preferred_feed: str
    games: list[FollowedGame]
