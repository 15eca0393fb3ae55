"""Holds the rules by which each league seeds and plays its playoffs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from hoopcast.errors import HoopcastError

PLAY_IN_TEAMS, PLAY_IN_PLACES = 4, 2  # in each conference

TieBreak = Literal[
    "division_winner_of_several",  # in a tie of more than two teams
    "head_to_head",
    "division_winner",
    "division_record",  # if the teams share one
    "conference_record",
    "against_contenders",  # the teams of their conference that play on after the regular season
    "against_other_contenders",  # those of the other conference, in a tie of two teams
    "against_winning_teams",  # those that won at least half their games
    "head_to_head_points",
    "points",
]


class NoConferenceError(HoopcastError):
    """A team has joined a league of several conferences, and the rules do not say which it is in."""


class Round(NamedTuple):
    """Describes one round of the playoffs."""

    name: str
    pattern: str  # the games in each stretch at one court, starting with the team that has home court
    byes: int = 0  # the top seeds that wait for a later round


@dataclass(frozen=True, eq=False)
class Seeding:
    """These rules seed and play the playoffs from the `first` season on."""

    first: str
    # Each one's divisions, as today's codes with spaces between. A lone conference has every team.
    conferences: Mapping[str, tuple[str, ...]]
    rounds: tuple[Round, ...]
    tie_breaks: tuple[TieBreak, ...]
    places: int = 8  # in the playoffs, for each conference
    sure_places: int = 0  # a division's winner is among this many top seeds
    play_in: bool = False
    reseeds: bool = False  # whether the best seed left meets the worst; for a lone conference only

    @property
    def direct_places(self) -> int:
        """Count the places that need no play-in."""
        return self.places - PLAY_IN_PLACES * self.play_in

    @property
    def contenders(self) -> int:
        """Count the teams of each conference that play on after the regular season."""
        return self.direct_places + PLAY_IN_TEAMS * self.play_in

    @property
    def playoff_teams(self) -> int:
        return self.places * len(self.conferences)

    def conference_of(self, team: str) -> str:
        for name, divisions in self.conferences.items():
            if len(self.conferences) == 1 or team in " ".join(divisions).split():
                return name
        raise NoConferenceError(
            f"{team} is in no conference that this release knows, so the playoffs cannot be seeded:"
            " upgrade hoopcast"
        )


def _amended(rules: Seeding, *changes: Mapping[str, Any]) -> tuple[Seeding, ...]:
    """List `rules`, and what each of `changes` in turn made of them."""
    return tuple(accumulate(changes, lambda before, change: replace(before, **change), initial=rules))


_FIVE, _SEVEN = "2-2-1", "2-2-1-1-1"


def _nba_rounds(first: str, last: str) -> tuple[Round, ...]:
    middle = Round("conference semifinals", _SEVEN), Round("conference finals", _SEVEN)
    return Round("first round", first), *middle, Round("Finals", last)


_FOUR_DIVISIONS = {
    "East": ("BKN BOS MIA NYK ORL PHI WAS", "ATL CHA CHI CLE DET IND MIL NOP TOR"),
    "West": ("DAL DEN HOU MEM MIN SAS UTA", "GSW LAC LAL OKC PHX POR SAC"),
}
_SIX_DIVISIONS = {
    "East": ("BKN BOS NYK PHI TOR", "CHI CLE DET IND MIL", "ATL CHA MIA ORL WAS"),
    "West": ("DEN MIN OKC POR UTA", "GSW LAC LAL PHX SAC", "DAL HOU MEM NOP SAS"),
}
_NBA_FIRST: tuple[TieBreak, ...] = ("division_winner_of_several", "head_to_head", "division_winner")
_NBA_LAST: tuple[TieBreak, ...] = ("against_contenders", "against_other_contenders", "points")
_NBA_RECORDS: tuple[TieBreak, ...] = ("division_record", "conference_record")
_NBA_USUAL = (*_NBA_FIRST, *_NBA_RECORDS, *_NBA_LAST)

NBA_SEEDINGS = _amended(
    Seeding(
        "",
        _FOUR_DIVISIONS,
        _nba_rounds(_FIVE, _SEVEN),
        (*_NBA_FIRST, *reversed(_NBA_RECORDS), *_NBA_LAST),
        sure_places=2,
    ),
    {"first": "1984-85", "rounds": _nba_rounds(_FIVE, "2-3-2")},
    {"first": "2002-03", "rounds": _nba_rounds(_SEVEN, "2-3-2")},
    {"first": "2004-05", "conferences": _SIX_DIVISIONS, "tie_breaks": _NBA_USUAL, "sure_places": 3},
    {"first": "2006-07", "sure_places": 4},
    {"first": "2008-09", "tie_breaks": ("division_winner", "head_to_head", *_NBA_RECORDS, *_NBA_LAST)},
    {"first": "2013-14", "rounds": _nba_rounds(_SEVEN, _SEVEN)},
    {"first": "2015-16", "tie_breaks": _NBA_USUAL, "sure_places": 0},
    {"first": "2020-21", "play_in": True},
)

_WNBA_LAST: tuple[TieBreak, ...] = ("against_winning_teams", "head_to_head_points", "points")
_SEMIFINALS, _FINALS = Round("semifinals", _FIVE), Round("Finals", _FIVE)

# Before 2010 the lower seed opened a series at home, and teams that no longer exist took part.
WNBA_SEEDINGS = _amended(
    Seeding(
        "2010",
        {"East": ("ATL CHI CON IND NYL WAS",), "West": ("DAL LAS LVA MIN PHX SEA",)},
        (Round("conference semifinals", "1-1-1"), Round("conference finals", "1-1-1"), _FINALS),
        ("head_to_head", "conference_record", *_WNBA_LAST),
        places=4,
    ),
    {
        "first": "2016",
        "conferences": {"League": ()},
        "rounds": (Round("first round", "1", 4), Round("second round", "1", 2), _SEMIFINALS, _FINALS),
        "tie_breaks": ("head_to_head", *_WNBA_LAST),
        "places": 8,
        "reseeds": True,
    },
    {"first": "2022", "rounds": (Round("first round", "2-1"), _SEMIFINALS, _FINALS), "reseeds": False},
    {"first": "2025", "rounds": (Round("first round", "1-1-1"), _SEMIFINALS, Round("Finals", _SEVEN))},
)
