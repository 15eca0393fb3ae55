"""The one way into the pipeline from Python."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf, nextafter
from typing import Self

import msgspec
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.convert import archive_of
from hoopcast.game.plays import Play
from hoopcast.game.record import LATEST_AS_OF, LIVE_RUN, Game, Header, Origin, Player, Status, Tick
from hoopcast.game.seasons import game_date
from hoopcast.game.teams import CODES, team_code
from hoopcast.publishing.knowledge import Line
from hoopcast.publishing.last_copy import LastCopy
from hoopcast.publishing.outbox import Outbox
from hoopcast.publishing.records import STALE_SECONDS, TICK_SECONDS, as_received, new_run
from hoopcast.settings import Settings

_FORGOTTEN_AFTER_SECONDS = 24 * 3600
_GLANCE_SECONDS = 0.1
# Another publisher of the same game may have put an older copy over ours, and then stopped.
_SENT_AGAIN_AFTER_SECONDS = 60


@dataclass
class _Sent:
    """What is remembered of the latest record of a game."""

    run: str
    live: bool
    sent_at: float
    confirmed_at: float
    as_of: float = 0.0
    fingerprint: int | None = None
    frozen_header: Header | None = None


class Publisher:
    """Sends games so far to the `plays` topic, and ticks for the live ones while there is nothing new.

    It adds the prior, the promoted model versions and `as_of`. It never waits for Postgres, nor for Kafka
    until it is closed. Different games may be published from different threads.
    """

    def __init__(self, settings: Settings | None = None, clock: Callable[[], float] = time.time) -> None:
        settings = settings or Settings.from_environment()
        self.runs: dict[Origin, str] = {
            "live": LIVE_RUN,
            "replay": new_run("replay"),
            "simulated": new_run("simulated"),
        }
        self._clock = clock
        self._sent: dict[str, _Sent] = {}
        self._closed = threading.Event()
        self.knowledge = LastCopy(settings)
        try:
            self._outbox = Outbox(settings)
        except BaseException:
            self.knowledge.close()
            raise
        threading.Thread(target=self._keep_ticking, name="ticks", daemon=True).start()

    def publish(
        self,
        game_id: str,
        header: Header,
        status: Status,
        plays: Sequence[Play] = (),
        *,
        home_score: int | None = None,
        away_score: int | None = None,
        players: Sequence[Player] = (),
        line: Line | None = None,
        fetched_at: float | None = None,
    ) -> None:
        """Send the whole game so far, if it has changed. Call it after every good poll of the feed.

        The scores are the official ones of a final, and `fetched_at` is in Unix seconds. Raises
        `HoopcastError`, and sends nothing, if the pipeline would refuse the record.
        """
        now, run = fetched_at or self._clock(), self.runs.get(header.origin, LIVE_RUN)
        if not 0 <= now < LATEST_AS_OF:
            raise HoopcastError(f"game {game_id!r} cannot be published: give fetched_at in Unix seconds")
        game = Game(
            game_id=game_id,
            run=run,
            header=header,
            status=status,
            as_of=0.0,
            plays=list(plays),
            home_score=home_score,
            away_score=away_score,
            players=list(players),
        )
        before = self._sent.get(game_id)
        if before is None or before.run != run:
            before = _Sent(run, live=False, sent_at=now, confirmed_at=now)
        frozen = before.frozen_header if status != "scheduled" else None
        game.header = frozen or self._completed(game, line or Line(), now)
        received, fingerprint = as_received(game), hash(msgspec.json.encode(game))
        if fingerprint == before.fingerprint and now - before.as_of < _SENT_AGAIN_AFTER_SECONDS:
            before.confirmed_at = now
            return
        game.as_of = max(now, nextafter(before.as_of, inf))
        game.received_at = datetime.fromtimestamp(now, UTC)
        self._outbox.add(game_id, msgspec.json.encode(game))
        frozen = game.header if plays or status in ("live", "final") else None
        self._sent[game_id] = _Sent(run, _is_live(received), now, now, game.as_of, fingerprint, frozen)

    def expect(self, game_id: str) -> None:
        """Tick for a real game that is known to be live, though no copy of it has come yet."""
        now = self._clock()
        self._sent.setdefault(game_id, _Sent(LIVE_RUN, live=True, sent_at=now, confirmed_at=now))

    def close(self) -> None:
        """Deliver what is left. Raises `UnavailableError` if the broker does not take it."""
        self._closed.set()
        self.knowledge.close()
        self._outbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _completed(self, game: Game, line: Line, now: float) -> Header:
        """The header with today's team codes, a date, the prior and the models, unless it has its own."""
        as_received(replace(game, plays=[]))  # a bad header must not reach the ratings
        header = game.header
        day = header.date
        if day is None and header.origin != "replay":
            day = game_date(header.starts_at or datetime.fromtimestamp(now, UTC))
        home_team, away_team = _code(header.home_team), _code(header.away_team)
        if home_team == away_team:
            raise HoopcastError(f"game {game.game_id!r} cannot be published: {home_team} cannot play itself")
        header = replace(header, home_team=home_team, away_team=away_team, date=day)
        starters = tuple(player for player in game.players if player.starter)
        prior = header.prior or self.knowledge.prior(header, line, starters)
        return replace(header, prior=prior, models=header.models or self.knowledge.models)

    def _keep_ticking(self) -> None:
        while not self._closed.wait(_GLANCE_SECONDS):
            now = self._clock()
            for game_id, sent in self._sent.copy().items():
                quiet_for = now - sent.confirmed_at
                if quiet_for > _FORGOTTEN_AFTER_SECONDS:
                    del self._sent[game_id]
                elif sent.live and now - sent.sent_at >= TICK_SECONDS:
                    sent.sent_at = now
                    tick = Tick(game_id=game_id, run=sent.run, stale=quiet_for >= STALE_SECONDS)
                    self._outbox.add_tick(game_id, msgspec.json.encode(tick))


def _is_live(game: Game) -> bool:
    """Whatever the feed calls it, a game is live from its first play until it has a winner."""
    if game.status == "final":
        return archive_of([game]).games["home_score"].item() is None
    return game.status == "live" or (game.status == "scheduled" and bool(game.plays))


def _code(team: str) -> str:
    return code if (code := team_code(team)) in CODES else team
