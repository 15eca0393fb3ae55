"""Fetches the documents that hold a feed's scoreboard or one of its games, and translates them."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from hoopcast.game.game import Game
from hoopcast.sources.polling.http import Document, PollError
from hoopcast.sources.polling.responses import EmptyReplyError

Content = TypeVar("Content")
Replies = dict[str, bytes]  # by the name of the file that a recording keeps each in


class Source(Generic[Content]):
    """Reads documents together, and translates them only when changed. Failures are `PollError`."""

    def __init__(self, documents: dict[str, Document], translate: Callable[..., Content]) -> None:
        self._documents, self._translate = documents, translate
        self._latest: tuple[Replies, Content] | None = None

    @property
    def fresh_for(self) -> float:
        """Give the seconds from the last fetch in which the feed's caches can have nothing newer."""
        return min(document.fresh_for for document in self._documents.values())

    async def read(self) -> Content:
        return await self.translate(await self.fetch())

    async def fetch(self) -> Replies:
        """Fetch the documents, of which only the first has to exist."""
        first, *others = self._documents.values()
        bodies = await asyncio.gather(first.fetch(), *map(_if_there, others))
        return {name: body for name, body in zip(self._documents, bodies, strict=True) if body}

    async def translate(self, replies: Replies) -> Content:
        if not self._latest or self._latest[0] != replies:
            bodies = map(replies.get, self._documents)
            try:
                self._latest = replies, await asyncio.to_thread(self._translate, *bodies)
            except EmptyReplyError as error:
                raise PollError("empty", str(error)) from None
            except Exception as error:  # whatever one game's reply holds, the others go on
                raise PollError("unreadable", str(error)) from None
        return self._latest[1]


def require_same_game(reported: Game, listed: Game) -> None:
    """Raise `PollError` unless a reply has the id and the teams that the scoreboard lists."""
    ours, theirs = (f"{g.game_id}, {g.header.away_team} at {g.header.home_team}" for g in (listed, reported))
    if ours != theirs:
        raise PollError("wrong_game", f"set aside: the schedule has {ours}, and the reply is of {theirs}")


async def _if_there(document: Document) -> bytes | None:
    try:
        return await document.fetch()
    except PollError as error:
        if error.outcome != "no_file_yet":
            raise
        return None
