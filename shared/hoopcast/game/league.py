"""Holds everything that differs between leagues, as one value that travels with their games."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from hoopcast.errors import HoopcastError
from hoopcast.game.clock import GameClock
from hoopcast.game.seasons import NBA_CALENDAR, WNBA_CALENDAR, Calendar
from hoopcast.game.seeding import NBA_SEEDINGS, WNBA_SEEDINGS, Round, Seeding
from hoopcast.game.teams import NBA_TEAMS, WNBA_TEAMS, Teams


class FoulPenalty(NamedTuple):
    """Tells how many team fouls a period allows before each one gives two free throws."""

    allowed: int
    allowed_in_overtime: int
    late_seconds: int  # with no more than this left in a period, only `allowed_late` more are free
    allowed_late: int
    last: str = "9999"  # the last season of this rule


class TimeoutLimit(NamedTuple):
    """A team keeps at most `most` timeouts once `clock` seconds are left in `period`."""

    period: int
    clock: int
    most: int
    after_taken: int = 0  # The limit waits for the mandatory timeouts of the period, by either team.


class TimeoutRules(NamedTuple):
    """Tells how many timeouts a team gets, from the `first` season on."""

    first: str
    in_game: int
    in_overtime: int  # in each one
    limits: tuple[TimeoutLimit, ...] = ()  # in order of time


@dataclass(frozen=True, eq=False, repr=False)
class League:
    """Holds a league's rules, teams and calendar, and the names that providers and deployments give it."""

    name: str  # as records and settings spell it
    title: str  # as people write it
    article: str  # the one that goes before its title
    cup: str  # its tournament within the season
    clock: GameClock
    penalty: FoulPenalty  # today's
    timeouts: tuple[TimeoutRules, ...]  # the oldest first
    teams: Teams
    calendar: Calendar
    seedings: tuple[Seeding, ...]  # the oldest first
    has_papers: bool  # whether the papers that hoopcast replicates studied it
    home_court_points: float
    typical_points: int  # of one team in a game of recent seasons
    possible_scores: range  # of one team in a finished game
    possible_totals: range  # that a line or a forecast may name
    espn_id: str
    espn_path: str  # in the addresses of ESPN's API and of sportsdataverse's archives
    nba_id: str  # the first two digits of NBA.com's game ids
    live_data_url: str  # of its own feed, which has one layout in every league
    odds_api_key: str
    topic_prefix: str
    schema: str  # in Postgres
    earlier_penalties: tuple[FoulPenalty, ...] = ()  # the oldest first

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.title

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # Leagues are compared by identity, which a copy in another process must keep.
        return choose_league, (self.name,)

    @property
    def suffix(self) -> str:
        """Give the ending that sets its topics and files apart. The NBA's have none."""
        return self.topic_prefix.removeprefix(NBA.topic_prefix)

    @property
    def option(self) -> str:
        """Give what a command that a message suggests must end with, to run in this league."""
        return "" if self is NBA else f" --league {self.name}"

    def seeding(self, season: str) -> Seeding:
        if season < (first := self.seedings[0].first):
            raise HoopcastError(
                f"the {self.title}'s playoff rules are known from {first} on, not in {season}"
            )
        return [rules for rules in self.seedings if rules.first <= season][-1]

    def rounds(self, season: str | None) -> tuple[Round, ...]:
        """List the rounds of a season's playoffs, or none if its rules are not known."""
        return self.seeding(season).rounds if season and season >= self.seedings[0].first else ()

    def penalty_in(self, season: str | None) -> FoulPenalty:
        """Give the rule of a season, or today's."""
        return next((rule for rule in self.earlier_penalties if season and season <= rule.last), self.penalty)

    def timeouts_in(self, season: str | None) -> TimeoutRules:
        """Give the rules of a season, or the newest ones."""
        return next(rules for rules in reversed(self.timeouts) if season is None or rules.first <= season)


NBA = League(
    name="nba",
    title="NBA",
    article="an",
    cup="NBA Cup",
    clock=GameClock(periods=4, period_seconds=720),
    penalty=FoulPenalty(allowed=4, allowed_in_overtime=3, late_seconds=120, allowed_late=1),
    timeouts=(
        # Six full timeouts and a short one in each half, counted together since plays do not tell them apart.
        TimeoutRules("", 8, 3, (TimeoutLimit(3, 720, 7), TimeoutLimit(4, 720, 4), TimeoutLimit(4, 120, 3))),
        TimeoutRules("2017-18", 7, 2, (TimeoutLimit(4, 720, 4), TimeoutLimit(4, 180, 2, after_taken=2))),
    ),
    teams=NBA_TEAMS,
    calendar=NBA_CALENDAR,
    seedings=NBA_SEEDINGS,
    has_papers=True,
    home_court_points=2.5,
    typical_points=114,
    # The records are 18 points, in 1950, and 186; an All-Star team has scored 211.
    possible_scores=range(18, 251),
    possible_totals=range(50, 401),
    espn_id="46",
    espn_path="nba",
    nba_id="00",
    live_data_url="https://cdn.nba.com/static/json/liveData/",
    odds_api_key="basketball_nba",
    topic_prefix="hoopcast",
    schema="hoopcast",
)

WNBA = League(
    name="wnba",
    title="WNBA",
    article="a",
    cup="Commissioner's Cup",
    clock=GameClock(periods=4, period_seconds=600),
    penalty=FoulPenalty(allowed=4, allowed_in_overtime=3, late_seconds=120, allowed_late=1),
    earlier_penalties=(FoulPenalty(4, 3, late_seconds=60, allowed_late=1, last="2015"),),
    timeouts=(
        # A half has two full timeouts and a short one, and overtime one of each. A short one may carry over.
        TimeoutRules("", 6, 3, (TimeoutLimit(3, 600, 4),)),
        # Five, and one that only advances the ball. No source gives a limit by period, or overtime's number.
        TimeoutRules("2024", 6, 3),
    ),
    teams=WNBA_TEAMS,
    calendar=WNBA_CALENDAR,
    seedings=WNBA_SEEDINGS,
    has_papers=False,
    home_court_points=2.5,
    typical_points=83,
    possible_scores=range(18, 201),
    possible_totals=range(50, 351),
    espn_id="59",
    espn_path="wnba",
    nba_id="10",
    live_data_url="https://cdn.wnba.com/static/json/liveData/",
    odds_api_key="basketball_wnba",
    topic_prefix="hoopcast-wnba",
    schema="hoopcast_wnba",
)

LEAGUES = {league.name: league for league in (NBA, WNBA)}


def choose_league(named: League | str | None = None, *, held: League | None = None) -> League:
    """Give the league that a caller `named`, else the one `held` by its history, else HOOPCAST_LEAGUE's."""
    if named is None:
        return held or _called(os.environ.get("HOOPCAST_LEAGUE") or NBA.name, "HOOPCAST_LEAGUE")
    league = named if isinstance(named, League) else _called(named, "the league")
    if held not in (None, league):
        raise HoopcastError(
            f"the history is the {held!r}'s, not the {league.title}'s: open it with league={league.name!r}"
        )
    return league


def _called(name: str, what: str) -> League:
    if league := LEAGUES.get(str(name).strip().lower()):
        return league
    raise HoopcastError(f"{what} is {str(name)[:32]!r}, and must be {' or '.join(LEAGUES)}")


@dataclass(frozen=True, slots=True)
class InLeague:
    """Gives a table of games its `league`. That is in a slot, so `vars()` lists only the columns."""

    league: League = field(default=NBA, kw_only=True, repr=False)
