"""Defines the record of a whole game so far, which a feed gives and the `plays` topic holds."""

import datetime as dt
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hoopcast.game.league import LEAGUES, NBA, League
from hoopcast.game.plays import Play, PlayerId, Score, Side, Timestamp
from hoopcast.game.prior import Prior

LIVE_RUN = "live"
MAX_PLAYS = 2000
MAX_MODELS = 8
LATEST_AS_OF = 1e10  # the year 2286. A time in milliseconds would outrank every later record

Status = Literal["scheduled", "live", "final", "postponed"]
Origin = Literal["live", "replay", "simulated"]
Stage = Literal["preseason", "regular", "all_star", "play_in", "playoffs", "cup_final"]

# Exhibitions are left out of ratings, training, rolling scores, calibration and alerts.
COUNTED_STAGES: tuple[Stage, ...] = ("regular", "cup_final", "play_in", "playoffs")

# They end in `\Z` since Python's `$` lets a final newline through.
Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._:-]+\Z", max_length=64)]
Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]+\Z", max_length=32)]
Count = Annotated[int, Meta(ge=0, le=999)] | None
ModelRef = Annotated[str, Meta(pattern=r"^[a-z0-9-]+(:[a-z0-9]+)?\Z", max_length=64)]


class Header(Struct, frozen=True, omit_defaults=True):
    """A header holds what stays the same through a game. It is frozen with the first play."""

    home_team: Name
    away_team: Name
    origin: Origin
    date: Annotated[dt.date | None, Meta(description="In US Eastern time")] = None
    season: Annotated[str, Meta(pattern=r"^\d{4}(-\d\d)?\Z")] | None = None
    stage: Stage = "regular"
    neutral: bool = False
    starts_at: Timestamp | None = None
    provider: Annotated[Name | None, Meta(description="Whose game and player ids these are")] = None
    prior: Annotated[Prior | None, Meta(description="Home court, if left out")] = None
    models: Annotated[
        tuple[ModelRef, ...],
        Meta(max_length=MAX_MODELS, description="`name:version`, the default first; if none, those shipped"),
    ] = ()
    league: str = NBA.name
    series_game: Annotated[
        Annotated[int, Meta(ge=1, le=7)] | None,
        Meta(description="A playoff game's number in its series. A series score must agree with it"),
    ] = None

    def __post_init__(self) -> None:
        if self.home_team == self.away_team:
            raise ValueError("a team cannot play itself")
        if self.league not in LEAGUES:
            raise ValueError(f"the league is {self.league[:32]!r}, and must be {' or '.join(LEAGUES)}")
        if self.season and not self.rules.calendar.writes_seasons_like(self.season):
            raise ValueError(
                f"the {self.rules.title} writes a season like {self.rules.calendar.season_starting(2016)}"
            )

    @property
    def rules(self) -> League:
        """Give the league that the header names."""
        return LEAGUES[self.league]

    @property
    def known_prior(self) -> Prior:
        return self.prior or Prior.from_court(self.neutral, self.rules)

    @property
    def known_season(self) -> str | None:
        return self.season or (self.rules.calendar.season_of(self.date) if self.date else None)


class Player(Struct, frozen=True, omit_defaults=True, gc=False):
    """Someone on either roster."""

    id: PlayerId
    name: Annotated[str, Meta(max_length=100)]
    side: Side
    starter: bool = False
    minutes: Annotated[float, Meta(ge=0, le=999)] | None = None


class TeamBox(Struct, frozen=True, gc=False):
    """A box score holds one team's totals in a finished game. `minutes` is the game's length."""

    side: Side
    minutes: Count
    fgm: Count
    fga: Count
    fg3m: Count
    fg3a: Count
    ftm: Count
    fta: Count
    oreb: Count
    dreb: Count
    ast: Count
    stl: Count
    blk: Count
    tov: Count
    pf: Count
    pts: Count


class Game(Struct, omit_defaults=True, kw_only=True):
    """A record holds the whole game so far. Each record replaces the one before it."""

    game_id: Id
    run: Id = LIVE_RUN
    header: Header
    status: Status
    as_of: Annotated[
        float,
        Meta(lt=LATEST_AS_OF, description="Rises with each newer copy: the fetch time, in Unix seconds"),
    ]
    plays: Annotated[list[Play], Meta(max_length=MAX_PLAYS)]
    home_score: Annotated[
        Score | None, Meta(description="The official score. It decides a final, and corrects a live game")
    ] = None
    away_score: Score | None = None
    players: Annotated[list[Player], Meta(max_length=100)] = []
    box_scores: Annotated[list[TeamBox], Meta(max_length=2, description="Kept with an official final")] = []
    received_at: Timestamp | None = None

    @property
    def official_score(self) -> tuple[int, int] | None:
        """Give the home team's points and the visitors', if the record gives both."""
        home, away = self.home_score, self.away_score
        return None if home is None or away is None else (home, away)


class Tick(Struct, kw_only=True):
    """Nothing new in this game. It has no `plays` and no `as_of`, and becomes a heartbeat."""

    game_id: Id
    run: Id = LIVE_RUN
    stale: Annotated[bool, Meta(description="The feed has given no good reply for 30 s")] = False


def is_counted(stage: Stage) -> bool:
    """Tell whether a game was played to win, as an exhibition is not."""
    return stage in COUNTED_STAGES
