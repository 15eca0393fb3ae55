"""Holds the records of one game, and gives the game as it stands now or stood at an earlier moment."""

import time
from datetime import UTC, datetime, timedelta
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from hoopcast.game.game import Status
from hoopcast.messages.curve import CurveUpdate, GameStory, game_story
from hoopcast.messages.outside import Published
from hoopcast.messages.past import MAX_CORRECTIONS, Correction
from hoopcast.messages.public import Evaluation, Highlight, Update, supersedes
from hoopcast_gateway.delay import NOW
from hoopcast_gateway.tonight.compressed_log import CompressedLog

_CLOCKS_DIFFER_SECONDS = 60
_MAX_EVALUATIONS = 10
_MAX_HIGHLIGHTS = 200
# Roughly what an update, an evaluation and a few corrections and highlights take in memory.
_RECORDS_BYTES = 16_000
_ID_IS_FREE_AFTER = timedelta(days=1)

GameRecord = Update | Evaluation | Highlight


class _Row(CurveUpdate, array_like=True, gc=False):
    """A row has what a curve needs of an update, and what is needed to put other forecasts beside it."""

    status: Status = "live"
    published_at: datetime = datetime.min.replace(tzinfo=UTC)
    feed_p_home: float | None = None


_row_of = attrgetter(*_Row.__struct_fields__)
_published_of = attrgetter(*Published.__struct_fields__)
_decode_update = msgspec.json.Decoder(Update).decode
_decode_curve = msgspec.json.Decoder(CurveUpdate).decode_lines  # which skips the rest of a row
_decode_rows = msgspec.json.Decoder(_Row).decode_lines


def time_of(record: GameRecord) -> float:
    """Give the moment from which a delay is counted: when hoopcast received the record's news."""
    if isinstance(record, Evaluation):
        return record.evaluated_at.timestamp()
    # A producer whose clock is far ahead must not hold its game back for good.
    return min((record.received_at or record.published_at).timestamp(), time.time() + _CLOCKS_DIFFER_SECONDS)


class GameTimeline:
    """Holds one game. The topics are not in step, so an evaluation or highlight may precede any update."""

    def __init__(self, run: str) -> None:
        self.run = run
        self._highlights: list[Highlight] = []
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._latest: Update | None = None
        self._evaluations: list[Evaluation] = []
        self._corrections: list[Correction] = []
        self._log = CompressedLog(level=1, chunk=64)  # every update and heartbeat, whole
        self._rows = CompressedLog(level=3)  # a `_Row` for each update, since a curve reads them all

    def take(self, record: GameRecord) -> float | None:
        """Keep the record and give the moment from which it counts, or None if it tells nothing new."""
        if isinstance(record, Update):
            return self._log.times[-1] if self._take_update(record) else None
        if isinstance(record, Evaluation):
            if not supersedes(record, self.evaluation()):
                return None
            self._evaluations = [*self._evaluations, record][-_MAX_EVALUATIONS:]
        elif any(known.id == record.id and known.seq >= record.seq for known in self._highlights):
            return None
        else:
            self._highlights = [*self._highlights, record][-_MAX_HIGHLIGHTS:]
        return time_of(record)

    def latest(self, moment: float = NOW) -> Update | None:
        count = self._log.count_until(moment)
        if count == len(self._log.times):
            return self._latest
        return _decode_update(self._log.line(count - 1)) if count else None

    def evaluation(self, moment: float = NOW) -> Evaluation | None:
        for evaluation in reversed(self._evaluations):
            if moment == NOW or time_of(evaluation) <= moment:
                return evaluation
        return None

    def highlights(self, moment: float = NOW) -> list[Highlight]:
        """List the highlights that stand, the earliest first."""
        by_id = {each.id: each for each in self._highlights if time_of(each) <= moment}
        return [each for each in by_id.values() if not each.withdrawn]

    def corrections(self, moment: float = NOW) -> list[Correction]:
        latest = self.latest(moment)
        return [each for each in self._corrections if latest and each.seq <= latest.seq][-MAX_CORRECTIONS:]

    def story(self, moment: float = NOW) -> GameStory:
        return game_story(_decode_curve(self._rows.all_lines())[: self._rows.count_until(moment)])

    def published(self, moment: float = NOW) -> list[Published]:
        rows = _decode_rows(self._rows.all_lines())[: self._rows.count_until(moment)]
        return [Published(*_published_of(row)) for row in rows]

    def version(self, moment: float) -> tuple[float, int]:
        """Give a value that changes whenever the story does, even if a new game takes the id."""
        return self._log.times[0], self._rows.count_until(moment)

    def is_over_and_incomplete(self) -> bool:
        """Tell whether the game has ended, and its first updates are missing."""
        latest = self._latest
        return latest is None or (latest.status == "final" and _decode_update(self._log.line(0)).seq > 1)

    def has_news_after(self, moment: float) -> bool:
        """Tell whether an update came after the moment."""
        return self._log.count_until(moment) < len(self._log.times)

    @property
    def size(self) -> int:
        corrections = len(self._corrections) * _RECORDS_BYTES // 50
        return _RECORDS_BYTES + corrections + self._rows.size + self._log.size

    def _take_update(self, update: Update) -> bool:
        if self._latest and _reuses_id(update, self._latest):
            self._start_afresh()
            self._highlights = [each for each in self._highlights if time_of(each) >= time_of(update)]
        latest, is_final = self._latest, update.status == "final"
        is_new = latest is None or update.seq > latest.seq
        if latest and not is_new and (update.kind != "heartbeat" or update.seq < latest.seq):
            return False
        self._latest = update
        self._log.append(update, time_of(update), is_final)
        if is_new:
            timed = update if update.received_at else replace(update, received_at=update.published_at)
            self._rows.append(_row_of(timed), self._log.times[-1], is_final)
            if latest and update.kind == "correction":
                self._note_correction(update, latest)
        return True

    def _note_correction(self, now: Update, before: Update) -> None:
        points = now.home_score - before.home_score, now.away_score - before.away_score
        if any(points) or before.status == "final" != now.status:
            self._corrections.append(Correction(now.seq, now.period, now.clock, now.text, *points))


def _reuses_id(update: Update, latest: Update) -> bool:
    """Tell whether a new game has taken the id of a settled one that snapshot-state has forgotten."""
    if update.seq != 1 or latest.status != "final":
        return False
    return update.published_at - latest.published_at > _ID_IS_FREE_AFTER
