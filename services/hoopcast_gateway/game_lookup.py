"""Finds the game that a request names, among those in memory or else in the history."""

from collections.abc import Callable

from hoopcast.errors import HoopcastError, NotFoundError, UnavailableError
from hoopcast.game.game import LIVE_RUN
from hoopcast.history.connection import Connection
from hoopcast_gateway.past.history_reader import GameRequest, HistoryReader
from hoopcast_gateway.tonight.game_timeline import GameTimeline
from hoopcast_gateway.tonight.store import RunStore


class AmbiguousError(HoopcastError):
    """Several runs have different games under one id."""


class GameLookup:
    def __init__(self, store: RunStore, history: HistoryReader) -> None:
        self._store, self._history = store, history

    async def in_memory(self, wanted: GameRequest) -> GameTimeline | None:
        """Find the game among those held, or give None if it is for the history to answer.

        With no run, an id means the live run's game, or else the history's, and only then another run's.
        """
        by_run = self._store.games_with_id(wanted.game_id)
        if game := by_run.get(wanted.run or LIVE_RUN):
            # Kafka deletes a game's first updates before its last.
            is_expiring = game.run == LIVE_RUN and game.is_over_and_incomplete()
            return None if is_expiring and await self._history.has_game(wanted.game_id) else game
        if wanted.run or not by_run or await self._history.has_game(wanted.game_id):
            return None
        latest = filter(None, (game.latest() for game in by_run.values()))
        if len({(update.home_team, update.away_team, update.date) for update in latest}) > 1:
            raise AmbiguousError(
                f"the runs {', '.join(by_run)} have different games with this id: choose with ?run="
            )
        return next(iter(by_run.values()))

    async def from_history(
        self, query: Callable[[Connection, GameRequest], object], wanted: GameRequest
    ) -> bytes:
        """Give the query's result as JSON. An error also says that the game is not in memory."""
        game, run = repr(wanted.game_id[:64]), repr(wanted.run[:64]) if wanted.run else None
        absent = f"there is no game {game} " + (f"in the run {run}" if run else "in any run")
        if wanted.run not in (None, LIVE_RUN) and not self._store.run(wanted.run):
            absent = f"there is no run {run} with the game {game}"
        try:
            if not await self._history.may_have(wanted.game_id, wanted.run or LIVE_RUN):
                raise NotFoundError("the history has none")
            return await self._history.games.json(query, wanted)
        except NotFoundError as error:
            raise NotFoundError(f"{absent}, and {error}") from None
        except UnavailableError as error:
            # With no database there is nowhere else to look, so asking again would not help.
            kind = UnavailableError if self._history.is_configured else NotFoundError
            raise kind(f"{absent}, and {error}") from None
