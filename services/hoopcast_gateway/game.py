"""One game, as the public topics have told it."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hoopcast.streaming.messages import Evaluation, Update, UpdateKind

# Roughly what an update and an evaluation take in memory.
_RECORDS_BYTES = 12_000


class Point(Struct, gc=False):
    """A point of a curve. The fields are those of the update that made it."""

    seq: int
    kind: UpdateKind
    period: int
    clock: Annotated[float, Meta(description="Seconds left in the period")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    home_score: int
    away_score: int
    p_home: float
    p_change: float
    text: str


_row_of = attrgetter(*Point.__struct_fields__)
_encode_into = msgspec.json.Encoder().encode_into
_decode_lines = msgspec.json.Decoder().decode_lines


@dataclass
class FollowedGame:
    """The topics are not in step, so an evaluation may come before any update."""

    latest: Update | None = None
    evaluation: Evaluation | None = None
    _rows: bytearray = field(default_factory=bytearray)  # a line a point: a third the size of objects

    def update(self, update: Update) -> bool:
        """Take the update, unless it only repeats an earlier one."""
        if self.latest is None or update.seq > self.latest.seq:
            _encode_into(_row_of(update), self._rows, -1)
            self._rows += b"\n"
        elif update.kind != "heartbeat" or update.seq < self.latest.seq:
            return False
        self.latest = update
        return True

    def evaluate(self, evaluation: Evaluation) -> bool:
        """Take the evaluation, unless it is of a result that has since been changed."""
        if self.evaluation and evaluation.seq < self.evaluation.seq:
            return False
        self.evaluation = evaluation
        return True

    def curve(self) -> list[Point]:
        """A correction that turns the clock back takes away the points after it."""
        points: list[Point] = []
        for row in _decode_lines(self._rows):
            point = Point(*row)
            while point.kind == "correction" and points and points[-1].elapsed > point.elapsed:
                points.pop()
            points.append(point)
        return points

    @property
    def size(self) -> int:
        return _RECORDS_BYTES + len(self._rows)
