"""Defines what live ingest says of its feed, so that an empty page can say why it is empty."""

import datetime as dt
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hoopcast.game.plays import Timestamp

FEED_STATUS_KEY = "feed"
# Ingest repeats its status every minute, so an older one comes from an ingest that has stopped.
_CURRENT_FOR = dt.timedelta(minutes=3)

FeedState = Literal["following", "no_games", "refused", "unreachable"]


class FeedStatus(Struct, frozen=True, kw_only=True):
    """The status says whether there are games to follow, and whether a feed gives them to us."""

    state: FeedState
    message: Annotated[str, Meta(description="The state, and what to do about it, as a sentence to show")]
    feed: Annotated[str, Meta(description="The feed in use")]
    games_today: int = 0
    next_games_on: Annotated[dt.date | None, Meta(description="With no games today, if it is known")] = None
    checked_at: Timestamp

    def is_current(self, now: dt.datetime) -> bool:
        return now - self.checked_at < _CURRENT_FOR
