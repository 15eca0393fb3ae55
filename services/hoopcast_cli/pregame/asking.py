"""From what was typed to the games to forecast."""

import asyncio
import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import GAMES, LINES, Archive
from hoopcast.game.convert import archive_of
from hoopcast.game.record import Game
from hoopcast.game.seasons import game_date, season_of
from hoopcast.game.teams import find_team
from hoopcast.ratings.results import BETWEEN_LEAGUE_TEAMS
from hoopcast.settings import Settings

_FIRST_YEAR, _LAST_YEAR = 1946, 2200


def day_of(date: dt.date | None) -> dt.date:
    """Today, unless a date is given."""
    day = date or game_date(dt.datetime.now(dt.UTC))
    if not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        raise HoopcastError(f"{day} is out of range: give a date from {_FIRST_YEAR} to {_LAST_YEAR}")
    return day


def pair_of(teams: Sequence[str]) -> tuple[str, str] | None:
    if not teams:
        return None
    if len(teams) != 2:
        raise HoopcastError(
            'name two teams, the home team first, and quote a name of two words: BOS "New York"'
        )
    home, away = map(find_team, teams)
    if home == away:
        raise HoopcastError(f"{home} cannot play itself: name two teams")
    return home, away


def refuse(reason: str, **options: object) -> None:
    """An option that would do nothing is an error."""
    for name, value in options.items():
        if value is not None and value is not False and value != ():
            raise HoopcastError(f"{'a match-up' if name == 'teams' else f'--{name}'} {reason}")


def games_asked(
    pair: tuple[str, str] | None, day: dt.date, known: Archive, *, neutral: bool = False, playoffs: bool
) -> tuple[pl.DataFrame, Archive]:
    """A match-up or the day's games, and `known` with the lines that go with them.

    A match-up that the history has takes its stage and court from there.
    """
    if not pair:
        return _games_on(day, known)
    sides = {"date": day, "home_team": pair[0], "away_team": pair[1]}
    usual = {"game_id": "asked", "season": season_of(day), "stage": "regular", "neutral": False}
    game = next(known.games.filter(**sides).iter_rows(named=True), usual | sides)
    game |= ({"neutral": True} if neutral else {}) | ({"stage": "playoffs"} if playoffs else {})
    # A line for these teams at the other court is another game's.
    lines = known.lines if game["neutral"] else known.lines.remove(date=day, home_team=pair[1])
    return pl.DataFrame([game], GAMES), replace(known, lines=lines)


def _games_on(day: dt.date, known: Archive) -> tuple[pl.DataFrame, Archive]:
    """From the history if it reaches that day, and otherwise from ESPN."""
    if day < day_of(None) and (known.games["date"] >= day).any() and (known.games["date"] <= day).any():
        return known.games.filter(BETWEEN_LEAGUE_TEAMS, date=day), known
    listed = [game for game in asyncio.run(_scoreboard(day)) if game.status != "postponed"]
    offered = [
        (header.date, header.home_team, header.away_team, header.prior.line_margin, header.prior.line_total)
        for game in listed
        if (header := game.header).prior
    ]
    lines = pl.concat([known.lines, pl.DataFrame(offered, LINES, orient="row")])
    return archive_of(listed).games.filter(BETWEEN_LEAGUE_TEAMS, date=day), replace(known, lines=lines)


async def _scoreboard(day: dt.date) -> list[Game]:
    from hoopcast_ingest.live.documents import PollError, open_session
    from hoopcast_ingest.live.feeds import Espn

    try:
        async with open_session() as session:
            return await Espn(session, Settings.from_environment()).scoreboard(day).read()
    except PollError as error:
        raise HoopcastError(f"cannot ask ESPN for the games of {day}: {error}; or name two teams") from None
