"""Reads the replies of The Odds API (version 4): each game's spreads and totals at several bookmakers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from statistics import median

import polars as pl
from msgspec import Raw, Struct, field

from hoopcast.game.league import LEAGUES, League
from hoopcast.game.plays import Timestamp
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError, name_of
from hoopcast.sources.polling import responses
from hoopcast.sources.translation.assemble import named_lines, tables_from_lines
from hoopcast.tables.game_tables import LINES, GameTables

_LEAGUES = {league.odds_api_key: name_of(league) for league in LEAGUES.values()}


class _Outcome(Struct):
    name: str
    point: float | None = None


class _Market(Struct):
    key: str
    outcomes: list[_Outcome]
    last_update: Timestamp | None = None

    def __post_init__(self) -> None:
        # An editor may leave wide letters, spaces or invisible marks in it.
        self.key = re.sub(r"\W", "", unicodedata.normalize("NFKC", self.key)).lower()


class _Bookmaker(Struct):
    key: str
    markets: list[_Market]
    last_update: Timestamp | None = None


class _Event(Struct):
    id: str
    sport_key: str
    commence_time: Timestamp
    home_team: str | None = None
    away_team: str | None = None
    sport_title: str = ""
    bookmakers: list[_Bookmaker] = field(default_factory=list)


def translate(events: Sequence[Raw], notes: ImportWarnings, league: League) -> GameTables:
    """Give each game's line, which is the median of each bookmaker's last offer before tip-off."""
    copies, garbled = defaultdict(list), []
    for encoded in events:
        event = responses.decode(bytes(encoded), _Event, "The Odds API's reply")
        if (sport := event.sport_key.removesuffix("_preseason")) != league.odds_api_key:
            title = repr((event.sport_title or event.sport_key)[:40])
            raise OtherLeagueError(_LEAGUES.get(sport, title), league)
        copies[event.id].append(event)
        keys = (market.key for bookmaker in event.bookmakers for market in bookmaker.markets)
        garbled += [key[:30] for key in keys if not (key and key.isascii())]
    notes.add("set aside, offers in a market whose key cannot be read", garbled)
    rows = pl.DataFrame([_line(game, league) for game in copies.values()], LINES, orient="row")
    rows = named_lines(rows, league)
    no_offer = pl.col("line_margin").is_null() & pl.col("line_total").is_null()
    rows = notes.set_aside(rows, no_offer, "games with no spread or total from before tip-off")
    return tables_from_lines(rows, notes, league)


def _line(copies: list[_Event], league: League) -> tuple[object, ...]:
    game = copies[-1]
    # A start is often moved by some minutes as the game begins, so the earliest on its day is the safe one.
    day = league.calendar.game_date(game.commence_time)
    tip_off = min(
        copy.commence_time for copy in copies if league.calendar.game_date(copy.commence_time) == day
    )
    handicap = _median_offer(copies, "spreads", game.home_team, tip_off)
    margin = None if handicap is None else 0.0 - handicap
    return day, game.home_team, game.away_team, margin, _median_offer(copies, "totals", "Over", tip_off)


def _median_offer(copies: list[_Event], market_key: str, name: str | None, before: datetime) -> float | None:
    offers = sorted(
        (made, bookmaker.key, outcome.point)
        for copy in copies
        for bookmaker in copy.bookmakers
        for market in bookmaker.markets
        if market.key == market_key
        and (made := market.last_update or bookmaker.last_update)
        and made < before
        for outcome in market.outcomes
        if outcome.name == name and outcome.point is not None
    )
    latest = {bookmaker: point for _, bookmaker, point in offers}
    return median(latest.values()) if latest else None
