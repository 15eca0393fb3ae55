"""Turns a request's `delay` and `at` into the moment after which its client is told nothing."""

import math
import time
from datetime import date, datetime

from hoopcast.errors import HoopcastError

MAX_DELAY_SECONDS = 600
# A moment is in Unix seconds. This one holds nothing back.
NOW = math.inf

HeldBack = dict[str, date | None]  # the games that a delay hides, by id


def latest_moment(delay: float, at: datetime | None = None) -> float:
    """Give the latest moment that an answer may include, in Unix seconds."""
    if at and not at.tzinfo:
        raise HoopcastError("the parameter 'at' needs a time zone: end it with Z for UTC")
    return min(time.time() - delay if delay else NOW, at.timestamp() if at else NOW)
