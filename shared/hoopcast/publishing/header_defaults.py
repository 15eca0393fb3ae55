"""Supplies what a header needs besides the feed's own facts: the prior, and the versions of the models."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import polars as pl
import structlog

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.game import MAX_MODELS, Header, Player
from hoopcast.game.prior import Prior
from hoopcast.history import games, model_versions, schedules
from hoopcast.history.connection import Connection, connect, reaching_postgres
from hoopcast.history.stored_lineups import load_player_rater
from hoopcast.models.registry import ModelSpec
from hoopcast.models.resolver import model_name, resolve
from hoopcast.models.versions import shipped_versions
from hoopcast.publishing.tonights_stakes import TonightsStakes
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import match_up_prior
from hoopcast.settings import Settings
from hoopcast.tables.game_tables import LINES, GameTables
from hoopcast.tables.injuries import INJURIES, LONGEST_WAIT, last_before_tip_off

_PROMOTIONS_INTERVALS = 2
_HISTORY_SECONDS = 600.0
_CHANGED_HISTORY_INTERVALS = 30
_FIRST_COPY_SECONDS = 5.0

log = structlog.get_logger(__name__)


class Line(NamedTuple):
    """This is a bookmaker's line. The margin is positive when the home team is favoured."""

    margin: float | None = None
    total: float | None = None


def running_models(connection: Connection | None, settings: Settings) -> tuple[str, ...]:
    """Return the promoted versions, or with no database the shipped ones, led by any `settings.model`."""
    default, league = settings.model, settings.league
    if connection:
        refs = model_versions.promoted(connection)
    else:
        refs = tuple(each.ref for each in shipped_versions(league))
    if default is None:
        return refs
    choice = ModelSpec.parse(default)
    if choice.options:
        raise HoopcastError(f"{default!r}: options are for `hoopcast train`; name the version that it stores")
    if connection:
        first = model_versions.load(connection, default).ref
    else:
        first = default if choice.version else resolve(default, league=league).ref
    return (first, *(ref for ref in refs if model_name(ref) != choice.name))[:MAX_MODELS]


def prior_of(header: Header, line: Line, starters: Sequence[Player], players: PlayerRater) -> Prior:
    lines = pl.DataFrame([(header.date, header.home_team, header.away_team, *line)], LINES, orient="row")
    return match_up_prior(header, None if line == Line() else lines, starters, players)


class HeaderDefaults:
    """Gives priors and models from the history as last read, and until then from what the package ships."""

    def __init__(self, settings: Settings) -> None:
        self._stakes = TonightsStakes()
        self._rerating = threading.Lock()
        self._players = PlayerRater(GameTables(league=settings.league))
        self._injuries_seen = INJURIES.to_frame()
        self._prior = _priors_from(self._players)
        self._settings = settings
        self._models: tuple[str, ...] = ()
        self._history_due = 0.0
        self._problem: Exception | None = None
        self._tried, self._closed = threading.Event(), threading.Event()
        if settings.postgres_dsn:
            threading.Thread(target=self._keep_current, name="header-defaults", daemon=True).start()
            self._tried.wait(_FIRST_COPY_SECONDS)
        try:
            if isinstance(self._problem, HoopcastError) and not isinstance(self._problem, UnavailableError):
                raise self._problem
            self._fallback = self._models or running_models(None, settings)
        except HoopcastError:
            self.close()
            raise

    @property
    def models(self) -> tuple[str, ...]:
        return self._models or self._fallback

    def prior(self, header: Header, line: Line, starters: tuple[Player, ...]) -> Prior:
        return self._stakes.added_to(self._prior(header, line, starters), header)

    def take_injuries(self, reports: pl.DataFrame) -> None:
        """Use these reports from now on, whether or not the history ever gets them."""
        with self._rerating:
            seen = last_before_tip_off(pl.concat([self._injuries_seen, reports]))
            self._injuries_seen = seen.filter(pl.col("date") >= pl.max("date") - LONGEST_WAIT)
            self._rate_by(self._players)
        self.refresh()  # The playoff stakes are simulated as the history is read.

    def refresh(self) -> None:
        """Read the history again soon, because it has changed. More changes are likely to follow."""
        soon = time.monotonic() + _CHANGED_HISTORY_INTERVALS * self._settings.poll_seconds
        self._history_due = min(self._history_due, soon)

    def close(self) -> None:
        self._closed.set()

    def _rate_by(self, players: PlayerRater) -> PlayerRater:
        """Take priors from `players` and the injuries seen, and return that rater. Hold the lock for it."""
        injuries = pl.concat([players.known.injuries, self._injuries_seen])
        informed = replace(players, known=replace(players.known, injuries=injuries))
        self._players, self._prior = players, _priors_from(informed)
        return informed

    def _keep_current(self) -> None:
        while not self._closed.is_set():
            try:
                self._read()
                self._problem = None
            except Exception as problem:  # a thread that died would freeze the ratings, and say nothing more
                if not self._problem:
                    log.warning("keeping the last ratings and promotions", reason=str(problem))
                self._problem = problem
                if isinstance(problem, UnavailableError):
                    self._history_due = 0.0
            self._tried.set()
            self._closed.wait(_PROMOTIONS_INTERVALS * self._settings.poll_seconds)

    def _read(self) -> None:
        with reaching_postgres(), connect(self._settings) as connection:
            self._models = running_models(connection, self._settings)
            if time.monotonic() >= self._history_due:
                self._history_due = time.monotonic() + _HISTORY_SECONDS
                players = load_player_rater(connection, games.load(connection, plays="none"))
                calendar = self._settings.league.calendar
                today = calendar.today()
                players = players.caught_up(today)
                with self._rerating:
                    players = self._rate_by(players)
                self._tried.set()  # Starting does not wait for the season to be simulated.
                self._stakes.update(today, players, schedules.load(connection, calendar.season_of(today)))


def _priors_from(players: PlayerRater) -> Callable[[Header, Line, tuple[Player, ...]], Prior]:
    """Cache priors, since a game asks at every poll, and again at tip-off, with no time to spare."""
    return lru_cache(maxsize=256)(partial(prior_of, players=players))
