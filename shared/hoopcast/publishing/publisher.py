"""Publishes games from Python, for ingest and for feeds of your own alike."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from math import inf, nextafter
from typing import Self, cast, get_args

import msgspec
import polars as pl
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import (
    LATEST_AS_OF,
    LIVE_RUN,
    Game,
    Header,
    Origin,
    Player,
    Status,
    TeamBox,
    Tick,
    is_counted,
)
from hoopcast.game.occasions import number_by_id
from hoopcast.game.plays import Play
from hoopcast.game.status import has_started, status_of
from hoopcast.messages.plays_record import read_plays_record, require_league
from hoopcast.publishing.buffer import PlaysBuffer
from hoopcast.publishing.conventions import STALE_SECONDS, TICK_SECONDS, Stopwatch, new_run
from hoopcast.publishing.header_defaults import HeaderDefaults, Line
from hoopcast.settings import Settings
from hoopcast.streaming.topics import PLAYS, Topic
from hoopcast.telemetry import metrics

_FORGOTTEN_AFTER_SECONDS = 24 * 3600
_TICK_CHECK_SECONDS = 0.1
# Another publisher of the same game may have put an older copy over ours, and then stopped.
_SENT_AGAIN_AFTER_SECONDS = 60
_LAST_YEAR = datetime.fromtimestamp(LATEST_AS_OF, UTC).year


@dataclass
class _Published:
    """Describes the latest record of a game. All times but `as_of` are the stopwatch's."""

    run: str
    status: Status
    sent_at: float
    confirmed_at: float
    copied_at: float = 0.0
    as_of: float = 0.0
    fingerprint: int | None = None
    frozen_header: Header | None = None
    prior_counted: bool = False


class Publisher:
    """Sends games so far to the `plays` topic, and ticks for the live ones while there is nothing new.

    It adds the prior, the promoted model versions and `as_of`. It never waits for Postgres, nor for Kafka
    until it is closed. Different games may be published from different threads.
    """

    def __init__(self, settings: Settings | None = None, clock: Callable[[], float] = time.time) -> None:
        settings = settings or Settings.from_environment()
        self.runs: dict[Origin, str] = {origin: new_run(origin) for origin in get_args(Origin)}
        self._league = settings.league
        self._clock, self._stopwatch = clock, Stopwatch(clock)
        self._published: dict[str, _Published] = {}
        self._closed = threading.Event()
        self._defaults = HeaderDefaults(settings)
        try:
            self._buffer = PlaysBuffer(settings)
        except BaseException:
            self._defaults.close()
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
        box_scores: Sequence[TeamBox] = (),
        line: Line | None = None,
        fetched_at: float | None = None,
    ) -> None:
        """Send the whole game so far, if it has changed. Call it after every good poll of the feed.

        The scores are the official ones, `box_scores` are stored with a final, and `fetched_at` is in Unix
        seconds. Raises `HoopcastError`, and sends nothing, if the pipeline would refuse the record.
        """
        run, elapsed = self.runs.get(header.origin, LIVE_RUN), self._stopwatch()
        before = self._published.get(game_id)
        if before is None or before.run != run:
            before = _Published(run, "scheduled", elapsed, elapsed)
        frozen = before.frozen_header
        try:
            if not 0 <= (fetched_at or 0) < LATEST_AS_OF:
                raise HoopcastError("give fetched_at in Unix seconds")
            # A time from the future would outrank every copy until then.
            now = min(fetched_at or inf, self._clock())
            game = Game(
                game_id=game_id,
                run=run,
                header=header,
                status=status,
                as_of=0.0,
                plays=[],
                home_score=home_score,
                away_score=away_score,
                players=list(players),
                box_scores=list(box_scores),
            )
            # A bad header must not reach the ratings.
            read_plays_record(str(game_id).encode(), msgspec.json.encode(game))
            require_league(game, self._league)
            game.header = self._completed(game, frozen, line or Line(), now)
            if frozen:
                _require_same_game(game.header, frozen, before.status)
            # The plays are nearly all of a record, so they are encoded once, and decoded only if new.
            encoded_plays = msgspec.json.encode(list(plays))
            fingerprint = hash((msgspec.json.encode(game), encoded_plays))
            if fingerprint == before.fingerprint and elapsed - before.copied_at < _SENT_AGAIN_AFTER_SECONDS:
                before.confirmed_at = elapsed
                return
            as_of, received_at = max(now, nextafter(before.as_of, inf)), datetime.fromtimestamp(now, UTC)
            game = replace(game, plays=msgspec.Raw(encoded_plays), as_of=as_of, received_at=received_at)
            record = msgspec.json.encode(game)
            status = status_of(cast(Game, read_plays_record(game_id.encode(), record)))
        except (TypeError, UnicodeError, HoopcastError) as error:
            raise HoopcastError(f"game {game_id!r:.70} cannot be published: {error}") from None
        self._buffer.add(game_id, record)
        if run == LIVE_RUN and "final" in (status, before.status) and fingerprint != before.fingerprint:
            self._defaults.refresh()  # The evaluator is about to store this result, or to withdraw it.
        tips_off = status == "live" and plays and not before.prior_counted
        if tips_off and run == LIVE_RUN and is_counted(header.stage):
            metrics.PRIORS.labels(game.header.known_prior.source).inc()
        frozen = game.header if frozen or has_started(status, bool(plays)) else None
        counted = before.prior_counted or frozen is not None
        self._published[game_id] = _Published(
            run, status, elapsed, elapsed, elapsed, as_of, fingerprint, frozen, counted
        )

    def close(self) -> None:
        """Deliver what is left. Raises `UnavailableError` if the broker does not take it."""
        self._closed.set()
        self._defaults.close()
        self._buffer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _completed(self, game: Game, frozen: Header | None, line: Line, now: float) -> Header:
        """Give the header today's team codes, a date, and the prior and the models of its first play."""
        header, calendar = game.header, self._league.calendar
        # Some languages write the year 1 for a time that is not set.
        if header.starts_at and not calendar.first_game.year <= header.starts_at.year <= _LAST_YEAR:
            header = replace(header, starts_at=None)
        day = header.date or (frozen.date if frozen else None)
        if day is None and header.origin != "replay":
            day = calendar.game_date(header.starts_at) if header.starts_at else calendar.date_at(now)
        home_team, away_team = _teams(header, day)
        if home_team == away_team:
            raise HoopcastError(f"{home_team} cannot play itself")
        header = replace(header, home_team=home_team, away_team=away_team, date=day)
        if frozen:
            return replace(header, prior=frozen.prior, models=frozen.models)
        starters = tuple(player for player in game.players if player.starter)
        numbered = replace(header, series_game=header.series_game or number_by_id(self._league, game.game_id))
        prior = header.prior or self._defaults.prior(numbered, line, starters)
        return replace(header, prior=prior, models=header.models or self._defaults.models)

    def _keep_ticking(self) -> None:
        while not self._closed.wait(_TICK_CHECK_SECONDS):
            now = self._stopwatch()
            for game_id, sent in self._published.copy().items():
                quiet_for = now - sent.confirmed_at
                if quiet_for > _FORGOTTEN_AFTER_SECONDS:
                    del self._published[game_id]
                elif sent.status == "live" and now - sent.sent_at >= TICK_SECONDS:
                    sent.sent_at = now
                    tick = Tick(game_id=game_id, run=sent.run, stale=quiet_for >= STALE_SECONDS)
                    self._buffer.set_latest(PLAYS, game_id, msgspec.json.encode(tick))


class IngestPublisher(Publisher):
    """Adds what only live ingest needs, and is no part of the public interface."""

    def resume(self, game_id: str, *, is_live: bool, has_plays: bool) -> None:
        """Take up a real game. A live one gets ticks at once, and a prior is counted only at tip-off."""
        status: Status = "live" if is_live else "scheduled"
        elapsed = self._stopwatch()
        self._published.setdefault(
            game_id, _Published(LIVE_RUN, status, elapsed, elapsed, prior_counted=has_plays)
        )

    def set_latest(self, topic: Topic, key: str, value: bytes) -> None:
        self._buffer.set_latest(topic, key, value)

    def refresh_priors(self) -> None:
        self._defaults.refresh()

    def take_injuries(self, reports: pl.DataFrame) -> None:
        self._defaults.take_injuries(reports)


def _teams(header: Header, day: date | None) -> list[str]:
    """Give today's codes for the teams. Another league's keep their names, even if one is also ours."""
    given, teams = [header.home_team, header.away_team], header.rules.teams
    codes = [teams.code(team, day) for team in given]
    if not is_counted(header.stage) or set(codes) <= teams.codes:
        return [code if code in teams.codes else team for team, code in zip(given, codes, strict=True)]
    return given


def _require_same_game(header: Header, frozen: Header, status: Status) -> None:
    other_teams = (header.home_team, header.away_team) != (frozen.home_team, frozen.away_team)
    if other_teams or (status == "final" and header.date != frozen.date):
        raise HoopcastError(
            f"that is the id of {frozen.away_team} at {frozen.home_team} on {frozen.date},"
            " and each game needs its own"
        )
