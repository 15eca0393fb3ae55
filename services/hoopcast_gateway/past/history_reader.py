"""The history is read without ever holding up the event loop.

A game's report takes tens of milliseconds of Python and a season's tables take seconds, so each kind of query
has a process of its own, with a short queue.
"""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, ParamSpec, TypeVar, TypeVarTuple

import msgspec
import structlog

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.game import LIVE_RUN
from hoopcast.history import listings, published
from hoopcast.history.connection import Connection, connect, connection_parameters, reaching_postgres
from hoopcast.settings import Settings
from hoopcast.telemetry import metrics
from hoopcast.telemetry.logs import configure_logs
from hoopcast_gateway.delay import NOW, HeldBack

MAX_WAITING = 64
_SEASON_NICENESS = 5
_ASK_AGAIN_SECONDS = 2
_UNREADABLE = "the history cannot be read"

Arguments = TypeVarTuple("Arguments")
Options = ParamSpec("Options")
Result = TypeVar("Result")

log = structlog.get_logger(__name__)
_worker = threading.local()


class GameRequest(msgspec.Struct, frozen=True):
    """Names one game, and the moment as of which a client wants it."""

    game_id: str
    run: str | None = None
    moment: float = NOW
    names_a_time: bool = False
    held_back: HeldBack = {}


class Worker:
    """A worker is a process or thread with its own connection. It starts when it is first needed."""

    def __init__(self, settings: Settings, start: Callable[[], Executor], timeout: float) -> None:
        self._settings, self._start, self._timeout = settings, start, timeout
        self._executor: Executor | None = None
        self._waiting = 0
        self._failures = metrics.POSTGRES_FAILURES.labels("past games")
        self._cause: str | None = None

    async def library_json(
        self, function: Callable[Options, object], *args: Options.args, **kwargs: Options.kwargs
    ) -> bytes:
        """Give as JSON the result of a public call of the library, which gets the connection as `history`."""
        return await self.json(_with_history, partial(function, *args, **kwargs))

    async def json(self, query: Callable[[Connection, *Arguments], object], *args: *Arguments) -> bytes:
        """Give the result of `call` as JSON, encoded in the worker to spare the event loop."""
        return await self.call(_as_json, query, args)

    async def call(self, query: Callable[[Connection, *Arguments], Result], *args: *Arguments) -> Result:
        """Call `query` in a read-only transaction, or raise `UnavailableError` with the reason why not."""
        if not self._settings.postgres_dsn:
            raise UnavailableError(
                f"{_UNREADABLE}: the gateway has no database, as HOOPCAST_POSTGRES_DSN is not set"
            )
        if self._waiting >= MAX_WAITING:
            raise UnavailableError(
                f"{_UNREADABLE}: too many requests are waiting for it, so try again in a moment"
            )
        executor = self._executor = self._executor or self._start()
        self._waiting += 1
        try:
            job = executor.submit(_read, self._settings, query, args)
            result: Result = await asyncio.wait_for(asyncio.wrap_future(job), self._timeout)
        except TimeoutError:
            raise self._failed(f"it gave no answer in {self._timeout:g} s") from None
        except BrokenExecutor:
            if executor is self._executor:
                self.stop()
            raise self._failed("the process that reads it stopped, and will be started again") from None
        except UnavailableError as error:
            raise self._failed(str(error)) from None
        finally:
            self._waiting -= 1
        self._cause = None
        return result

    @property
    def is_started(self) -> bool:
        return self._executor is not None

    def stop(self) -> None:
        executor, self._executor = self._executor, None
        if isinstance(executor, ProcessPoolExecutor):
            # It may be waiting for a server that is away, and it has nothing to save.
            for process in list((executor._processes or {}).values()):
                process.kill()
        elif executor:
            executor.submit(_disconnect)
        if executor:
            executor.shutdown(wait=False)

    def _failed(self, cause: str) -> UnavailableError:
        self._failures.inc()
        if cause != self._cause:
            log.warning(_UNREADABLE, reason=cause)
        self._cause = cause
        # What libpq adds names the database's host and user, which are not the public's to know.
        public = cause.partition(":")[0] if cause.startswith("Postgres") else cause
        return UnavailableError(f"{_UNREADABLE}: {public}")


class HistoryReader:
    def __init__(self, settings: Settings) -> None:
        if settings.postgres_dsn:
            connection_parameters(settings)  # A malformed DSN stops the service now.
        self.is_configured = bool(settings.postgres_dsn)
        self.games = Worker(settings, lambda: _process(settings, niceness=0), timeout=20)
        self.seasons = Worker(settings, lambda: _process(settings, _SEASON_NICENESS), timeout=90)
        self._lookups = Worker(settings, lambda: ThreadPoolExecutor(1), timeout=2)
        self._away_until = 0.0

    async def has_game(self, game_id: str) -> bool:
        """Tell at once whether the history has this game. While it is away, it has none."""
        if time.monotonic() >= self._away_until:
            with suppress(HoopcastError):
                return await self._lookups.call(_has_game, game_id)
            self._away_until = time.monotonic() + _ASK_AGAIN_SECONDS
        return False

    async def may_have(self, game_id: str, run: str) -> bool:
        """Tell whether the history may have the game, so that no process is started for one that it lacks."""
        return self.games.is_started or await self._lookups.call(_may_have, game_id, run)

    def stop(self) -> None:
        for worker in (self.games, self.seasons, self._lookups):
            worker.stop()


def _as_json(connection: Connection, query: Callable[..., object], args: Any) -> bytes:
    return msgspec.json.encode(query(connection, *args))


def _with_history(connection: Connection, function: Callable[..., object]) -> object:
    return function(history=connection)


def _has_game(connection: Connection, game_id: str) -> bool:
    return bool(listings.stored_id(connection, game_id) or published.run_game(connection, LIVE_RUN, game_id))


def _may_have(connection: Connection, game_id: str, run: str) -> bool:
    if run == LIVE_RUN and listings.seasons(connection, listings.GameFilter()):
        return True
    return (game_id + run).isprintable() and published.run_game(connection, run, game_id) is not None


def _process(settings: Settings, niceness: int) -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_process, (settings, niceness))


def _start_process(settings: Settings, niceness: int) -> None:
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_gateway, daemon=True).start()
    configure_logs("gateway", settings)
    # Spares every later collection a walk through all that is imported, which would pause an answer.
    import_module("hoopcast_gateway.past.game_queries")
    gc.freeze()


def _end_with_the_gateway() -> None:
    if gateway := multiprocessing.parent_process():
        gateway.join()
        os._exit(0)


def _read(settings: Settings, query: Callable[..., Any], args: Any) -> Any:
    # A connection that has lain idle may have been lost to a restart, so it gets a second try.
    if getattr(_worker, "connection", None):
        with suppress(UnavailableError):
            return _in_transaction(query, args)
        _disconnect()
    _worker.connection = connect(settings)
    return _in_transaction(query, args)


def _in_transaction(query: Callable[..., Any], args: Any) -> Any:
    with reaching_postgres(), _worker.connection.transaction():
        _worker.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        return query(_worker.connection, *args)


def _disconnect() -> None:
    if connection := vars(_worker).pop("connection", None):
        connection.close()
