"""Declares the parts of ESPN's replies that are read."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Raw, field

from hoopcast.game.game import Id, Name
from hoopcast.game.plays import Score, Side
from hoopcast.sources.polling.responses import Camel
from hoopcast.sources.translation.parsers import Cell


class Team(Camel):
    id: str
    abbreviation: Name
    uid: str = ""


class Competitor(Camel):
    home_away: Side
    team: Team
    score: Score | None = None


class StatusType(Camel):
    name: str
    state: str
    completed: bool = False


class Status(Camel):
    type: StatusType


class TeamOdds(Camel):
    favorite: bool | None = None


class Odds(Camel):
    spread: float | None = None  # the home side's handicap
    over_under: float | None = None
    home_team_odds: TeamOdds = field(default_factory=TeamOdds)
    away_team_odds: TeamOdds = field(default_factory=TeamOdds)


class Note(Camel):
    headline: str = ""


class CompetitionType(Camel):
    abbreviation: str | None = None


class Competition(Camel):
    date: str
    status: Status
    competitors: list[Competitor]
    neutral_site: bool = False
    odds: list[Odds] | None = None
    notes: list[Note] = field(default_factory=list)
    type: CompetitionType | None = None

    def __post_init__(self) -> None:
        if sorted(competitor.home_away for competitor in self.competitors) != ["away", "home"]:
            raise ValueError("a game needs a home team and an away team")
        if self.starts_at.tzinfo is None:
            raise ValueError("the date has no time zone")

    @property
    def starts_at(self) -> datetime:
        return datetime.fromisoformat(self.date)

    @property
    def sides(self) -> dict[Side, Competitor]:
        return {competitor.home_away: competitor for competitor in self.competitors}


class Season(Camel):
    type: int


class League(Camel):
    id: str = ""
    name: str = ""
    abbreviation: str = ""


class Identity(Camel):
    """Names an event's league. Every sport's events have this much in common."""

    uid: str = ""
    league: League = field(default_factory=League)


class Event(Identity, kw_only=True):
    id: Id
    season: Season
    competitions: Annotated[list[Competition], Meta(min_length=1)]
    game_note: str = ""


class Regulation(Camel):
    periods: int | None = None
    clock: float | None = None  # seconds in a period


class Format(Camel):
    regulation: Regulation = field(default_factory=Regulation)


class AnySummary(Camel):
    header: Identity


class Day(Camel, kw_only=True):
    leagues: list[League] = field(default_factory=list)
    events: list[Raw]


class Part(Camel):
    """Stands for any of the small objects that wrap one value."""

    id: str | None = None
    name: str = ""
    text: str | None = None
    number: int | None = None
    display_name: str | None = None
    display_value: str | None = None


class Participant(Camel):
    athlete: Part = field(default_factory=Part)


class Play(Camel):
    id: str
    sequence_number: str
    type: Part = field(default_factory=Part)
    period: Part = field(default_factory=Part)
    clock: Part = field(default_factory=Part)
    team: Part | None = None
    text: str | None = None
    home_score: Cell = None
    away_score: Cell = None
    scoring_play: bool = False
    shooting_play: bool = False
    score_value: int | None = None
    points_attempted: int | None = None
    participants: list[Participant] = field(default_factory=list)
    wallclock: str | None = None


class Forecast(Camel):
    play_id: str | None = None
    home_win_percentage: float | None = None


class TeamTotals(Camel):
    team: Team
    statistics: list[Part] = field(default_factory=list)


class Athlete(Participant):
    starter: bool = False
    stats: list[str] = field(default_factory=list)


class Athletes(Camel):
    names: list[str] = field(default_factory=list)
    athletes: list[Athlete] = field(default_factory=list)


class Roster(Camel):
    team: Team
    statistics: list[Athletes] = field(default_factory=list)


class BoxScore(Camel):
    teams: list[TeamTotals] = field(default_factory=list)
    players: list[Roster] = field(default_factory=list)


class Summary(Camel):
    header: Event
    format: Format = field(default_factory=Format)
    plays: list[Raw] = field(default_factory=list)  # each a `Play`, decoded only if it is new
    boxscore: BoxScore = field(default_factory=BoxScore)
    winprobability: list[Forecast] = field(default_factory=list)
    pickcenter: list[Odds] = field(default_factory=list)
