"""Defines what is known of a game before tip-off."""

from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

from hoopcast.game.league import League
from hoopcast.game.plays import Probability, Side, Timestamp

LARGEST_MARGIN = 60
LOWEST_TOTAL, HIGHEST_TOTAL = 50, 400

PriorSource = Literal["line", "players", "rating", "home_court", "neutral_court"]
InjuryStatus = Literal["out", "doubtful", "questionable", "day_to_day", "probable", "available"]
Margin = Annotated[float, Meta(ge=-LARGEST_MARGIN, le=LARGEST_MARGIN)]
Total = Annotated[float, Meta(ge=LOWEST_TOTAL, le=HIGHEST_TOTAL)]
SeriesWins = Annotated[int, Meta(ge=0, le=3)]


class Series(Struct, frozen=True):
    """This is a playoff series as it stands before this game, seen from this game's home team."""

    home_wins: SeriesWins
    away_wins: SeriesWins
    p_home_after_win: Probability
    p_home_after_loss: Probability


class PlayoffStakes(Struct, frozen=True):
    """The stakes are each team's chance of making the playoffs, after a win and after a loss."""

    p_home_after_win: Probability
    p_home_after_loss: Probability
    p_away_after_win: Probability
    p_away_after_loss: Probability


class ReportedAbsence(Struct, frozen=True):
    """A player on an injury report changes the home team's margin this much, against his being fit."""

    name: str
    side: Side
    status: InjuryStatus
    margin_change: float


class InjuryEffect(Struct, frozen=True):
    """The last injury reports before tip-off added this to the margin that earlier games alone give."""

    margin_change: float
    reported_at: Timestamp
    absences: Annotated[tuple[ReportedAbsence, ...], Meta(description="Those that matter, the largest first")]
    unmatched: Annotated[tuple[str, ...], Meta(description="Listed names that fit no one rated on the team")]


class Prior(Struct, frozen=True, omit_defaults=True):
    """A prior is what is known before tip-off. Margins are the home team's points less the visitors'."""

    expected_margin: Margin
    source: PriorSource
    as_of: Annotated[Timestamp | None, Meta(description="When the line was read, or the last game rated")] = (
        None
    )
    net_pie: Annotated[float, Meta(ge=-100, le=100, description="Home less away, season so far")] = 0.0
    expected_total: Total | None = None
    line_margin: Annotated[Margin | None, Meta(description="Positive when home is favoured")] = None
    line_total: Total | None = None
    series: Series | None = None
    playoffs: PlayoffStakes | None = None
    injuries: InjuryEffect | None = None

    @classmethod
    def from_court(cls, neutral: bool, league: League) -> Self:
        return cls(0.0, "neutral_court") if neutral else cls(league.home_court_points, "home_court")
