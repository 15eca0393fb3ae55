"""The event log keeps a run's latest records, and gives each client those that it lacks and that are due.

An event's id says all that its client has. Without a delay that is a count of records. With one, it is a
count and the last record that fell due, since records do not arrive in the order of their times.
"""

import re
import secrets
from bisect import bisect_left, bisect_right, insort
from collections import deque
from itertools import islice
from typing import Generic, TypeVar

from hoopcast_gateway.delay import MAX_DELAY_SECONDS, NOW

RESUMABLE_RECORDS = 1000
MAX_DELAYED_RECORDS = 10_000
_KEPT_SECONDS = MAX_DELAY_SECONDS + 120
_ID = re.compile(r"(\w+)-([0-9]{1,15})(?:-(-?[0-9]{1,18})-([0-9]{1,15}))?")

Record = TypeVar("Record")
Place = tuple[int, int]  # a record's time in microseconds, and its number
_FIRST_PLACE = (-(10**17), 0)


class EventLog(Generic[Record]):
    def __init__(self) -> None:
        # Another gateway, or this one restarted, counts differently: its ids must not pass for ours.
        self._epoch = secrets.token_hex(4)
        self._count = 0
        self._by_arrival: deque[tuple[Place, Record]] = deque(maxlen=RESUMABLE_RECORDS)
        self._by_time: list[tuple[Place, Record]] = []
        self._dropped_until = _FIRST_PLACE

    def append(self, record: Record, time: float) -> None:
        self._count += 1
        entry = (_microseconds(time), self._count), record
        self._by_arrival.append(entry)
        insort(self._by_time, entry)

    def trim(self, now: float) -> None:
        """Forget what no delay can still be waiting for, and the oldest of too many."""
        expired = bisect_left(self._by_time, ((_microseconds(now - _KEPT_SECONDS), 0),))
        if count := max(expired, len(self._by_time) - MAX_DELAYED_RECORDS):
            self._dropped_until = max(self._dropped_until, self._by_time[count - 1][0])
            del self._by_time[:count]

    def last_id(self, moment: float) -> str:
        """Give the id of a client that has all that is due."""
        if moment == NOW:
            return self._id(self._count)
        due = self._count_due(moment)
        # Clients with the same delay then have the same id, and share the encoding of their next events.
        place = max(self._by_time[due - 1][0] if due else _FIRST_PLACE, self._dropped_until)
        return self._id(self._count, min(place, (_microseconds(moment), self._count)))

    def after(self, event_id: str, moment: float) -> list[tuple[str, Record]] | None:
        """List each record that is due after an event, with its id. None means that we cannot tell."""
        found = _ID.fullmatch(event_id)
        if not found or found[1] != self._epoch or (found[3] is None) != (moment == NOW):
            return None
        count, kept = int(found[2]), len(self._by_arrival)
        if not 0 <= self._count - count <= kept:
            return None
        arrived = islice(self._by_arrival, kept - (self._count - count), None) if count < self._count else ()
        if moment == NOW:
            return [(self._id(number), record) for (_, number), record in arrived]
        sent = int(found[3]), int(found[4])
        if sent < self._dropped_until or sent[0] > _microseconds(moment):
            return None
        overdue = [(self._id(place[1], sent), record) for place, record in arrived if place < sent]
        first = bisect_right(self._by_time, sent, key=lambda entry: entry[0])
        due = self._by_time[first : self._count_due(moment)]
        return overdue + [(self._id(self._count, place), record) for place, record in due]

    def _count_due(self, moment: float) -> int:
        return bisect_left(self._by_time, ((_microseconds(moment) + 1, 0),))

    def _id(self, count: int, sent: Place | None = None) -> str:
        return "-".join(map(str, (self._epoch, count, *(sent or ()))))


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)
