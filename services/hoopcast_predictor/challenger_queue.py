"""Queues the calls for one challenger's process, and notes how quick it has been."""

import threading
from concurrent.futures import Future
from itertools import islice

from msgspec.structs import replace

from hoopcast.game.prior import Prior
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion
from hoopcast_predictor.challenger_process import ChallengerProcess, Reply, Request

# A model is quick once this many calls in a row have each taken no more than their allowance.
_QUICK_CALLS = 3
_QUICK_SECONDS, _QUICK_SECONDS_PER_ROW = 0.002, 0.000_005
_MAX_WAITING_ROWS = 5_000_000  # a season at full speed
_IDLE_SECONDS = 3600
_RESTART_SECONDS = 1

_Calls = dict[Future[Reply], Request]  # oldest first


def quick_seconds(rows: int) -> float:
    """Give the longest that a call for so many rows may take, and still count as quick."""
    return _QUICK_SECONDS + _QUICK_SECONDS_PER_ROW * rows


class ChallengerQueue:
    """A thread passes calls to the process. Those of one game that have piled up are made as one."""

    def __init__(self, version: ModelVersion) -> None:
        self._version = version
        self._calls: _Calls = {}  # until they are answered
        self._waiting_rows = self._quick_calls = 0
        self._changed = threading.Condition()
        self._running = self._closed = False
        self._process: ChallengerProcess | None = None

    @property
    def is_quick(self) -> bool:
        """Tell whether a new call can be expected to be answered at once."""
        return self._quick_calls >= _QUICK_CALLS and not self._calls

    def start(self) -> None:
        """Start the process, unless it is running. It stops by itself after an hour with no call."""
        with self._changed:
            if not (self._running or self._closed):
                self._running = True
                threading.Thread(target=self._work, name="challenger", daemon=True).start()

    def submit(self, request: Request) -> Future[Reply]:
        reply: Future[Reply] = Future()
        with self._changed:
            if self._waiting_rows + request.rows > _MAX_WAITING_ROWS:
                reply.set_result(Reply(problem="slow", detail="it is too far behind to be scored"))
            else:
                self._calls[reply] = request
                self._waiting_rows += request.rows
                self.start()
                self._changed.notify()
        return reply

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if process := self._process:
            process.kill()

    def _work(self) -> None:
        self._warm_up()
        while calls := self._next_calls():
            self._answer(calls)

    def _warm_up(self) -> None:
        """Load and time the model, so that a quick one is in its first game's first update."""
        league = self._version.league
        tip_off = Snapshots.from_columns(league, period=1, clock=league.clock.period_seconds)
        request = Request.from_snapshots(tip_off, PriorColumns.from_priors(Prior.from_court(False, league)))
        for _ in range(_QUICK_CALLS + 1):
            if not self._calls:
                self._ask(request)

    def _next_calls(self) -> _Calls:
        """Give the oldest call and every later one with its prior, or nothing once the thread should end."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._calls or self._closed, _IDLE_SECONDS) or self._closed:
                self._stop_process()
                self._running = False
                return {}
            prior = next(iter(self._calls.values())).prior
            return dict(islice((call for call in self._calls.items() if call[1].prior == prior), 1000))

    def _answer(self, calls: _Calls) -> None:
        first, *_ = requests = calls.values()
        packed = b"".join(request.snapshots.packed for request in requests)
        rows = sum(request.rows for request in requests)
        reply = self._ask(replace(first, snapshots=replace(first.snapshots, packed=packed), rows=rows))
        with self._changed:
            for call in calls:
                del self._calls[call]
            self._waiting_rows -= rows
        start, row_bytes = 0, len(reply.p_home) // rows
        for call, request in calls.items():
            end = start + request.rows * row_bytes
            call.set_result(replace(reply, p_home=reply.p_home[start:end]))
            start = end

    def _ask(self, request: Request) -> Reply:
        try:
            self._process = self._process or ChallengerProcess(self._version)
            reply = self._process.ask(request)
        except OSError as error:
            reply = Reply(problem="error", detail=str(error))
            self._quick_calls = 0
            self._stop_process()
            with self._changed:
                self._changed.wait_for(lambda: self._closed, _RESTART_SECONDS)
        is_quick = not reply.problem and reply.seconds <= quick_seconds(request.rows)
        self._quick_calls = self._quick_calls + 1 if is_quick else 0
        return reply

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()
