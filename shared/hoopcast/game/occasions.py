"""Names a game's occasion as a headline would: `2016 Finals, game 7`."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from hoopcast.game.game import Stage
from hoopcast.game.league import League

_OF_THE_SEASON = {"preseason": "preseason", "regular": "regular season"}
_OF_THE_YEAR = {"all_star": "All-Star game", "play_in": "play-in", "playoffs": "playoffs"}


class SeriesGame(NamedTuple):
    """Holds a playoff game's round and its number in its series, both from 1."""

    round: int
    number: int


def occasion(league: League, season: str | None, stage: Stage, place: SeriesGame | None = None) -> str:
    """Name a game's occasion, as exactly as `season` and its `place` in the playoffs allow."""
    year = ""
    if season and stage in _OF_THE_YEAR:
        year = str(int(season[:4]) + league.calendar.spans_new_year)
    if stage == "playoffs" and place and place.round <= len(rounds := league.rounds(season)):
        words = [year, f"{rounds[place.round - 1].name}, game {place.number}"]
    elif stage == "cup_final":
        words = [(season or "")[:4], f"{league.cup} final"]
    else:
        words = [year or season or "", (_OF_THE_SEASON | _OF_THE_YEAR)[stage]]
    return " ".join(words).strip()


def _most_rounds(league: League) -> int:
    return max(len(rules.rounds) for rules in league.seedings)


def place_by_id(league: League, game_id: str) -> SeriesGame | None:
    """Read the place from NBA.com's id of a playoff game, which has held it since 2003."""
    rounds = _most_rounds(league)
    found = re.fullmatch(rf"{league.nba_id}4\d\d00([1-{rounds}])\d([1-7])", game_id)
    return found and SeriesGame(int(found[1]), int(found[2]))


def number_by_id(league: League, game_id: str | None) -> int | None:
    """Read a playoff game's number in its series from its id, if that is NBA.com's."""
    place = place_by_id(league, game_id or "")
    return place.number if place else None


def places_by_counting(
    league: League, season: str, games: Iterable[tuple[str, str, str]]
) -> dict[str, SeriesGame]:
    """Place one season's playoff games, given as id and teams in order of date, from its first game on.

    A game is left out if its teams have come through different numbers of rounds, as games are then missing,
    unless one of them had a bye.
    """
    rounds = league.rounds(season)
    reached: Counter[str] = Counter()
    round_of: dict[frozenset[str], int | None] = {}
    played: Counter[frozenset[str]] = Counter()
    places = {}
    for game_id, home, away in games:
        if (series := frozenset((home, away))) not in round_of:
            fewer, more = sorted((reached[home], reached[away]))
            is_sure = more < len(rounds) and (fewer == more or (not fewer and rounds[more - 1].byes > 0))
            round_of[series] = more + 1 if is_sure else None
            for team in series:
                reached[team] = round_of[series] or reached[team] + 1
        played[series] += 1
        if number := round_of[series]:
            places[game_id] = SeriesGame(number, played[series])
    return places
