"""These records describe the history's games, and the gateway serves them as they are."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from hoopcast.game.game import Origin, Stage, Status
from hoopcast.game.league import League
from hoopcast.game.occasions import SeriesGame, occasion, place_by_id
from hoopcast.game.teams import TeamName
from hoopcast.messages.credit import PlayerCredit, SeasonCredit
from hoopcast.messages.curve import Point
from hoopcast.messages.public import BigPlay, Evaluation, Highlight, Pregame, Update

MAX_CORRECTIONS = 10


class GameSummary(Struct):
    """A summary names a game and gives its result."""

    game_id: str
    date: dt.date | None
    home_team: Annotated[str, Meta(description="The franchise's code of today")]
    away_team: str
    home_score: int
    away_score: int
    season: str | None
    stage: Stage
    occasion: Annotated[str, Meta(description="Such as `2016 Finals, game 7`")]
    home_name: TeamName
    away_name: TeamName
    overtimes: Annotated[int | None, Meta(description="Null if the game's length is not known")]
    has_plays: Annotated[bool, Meta(description="False if only the result is known, so there is no curve")]


class GameList(Struct):
    """This is one page of the games that were asked for, in order of date."""

    rows: list[GameSummary]
    total: Annotated[int, Meta(description="On all pages")]
    next_offset: Annotated[int | None, Meta(description="Of the next page, if there is one")]
    previous_date: Annotated[dt.date | None, Meta(description="Given a date, the last before it with games")]
    next_date: dt.date | None


class PlayerList(Struct):
    """This is one page of a season's players, from the most win probability added to the least."""

    rows: list[SeasonCredit]
    total: Annotated[int, Meta(description="On all pages")]
    next_offset: Annotated[int | None, Meta(description="Of the next page, if there is one")]


class SeasonSummary(Struct):
    """A summary says how much of a season the history has."""

    season: str
    games: int
    games_with_plays: int
    first_date: dt.date | None
    last_date: dt.date | None


class RankedGame(GameSummary):
    """Games are ranked by these two figures, which mean what they do in an evaluation."""

    excitement: float
    comeback: float


class BestGames(Struct):
    """These are a season's most exciting games and its greatest comebacks, each from the best down."""

    season: str
    most_exciting: list[RankedGame]
    comebacks: list[RankedGame]


class Correction(Struct, gc=False):
    """This correction changed the score or reopened a final."""

    seq: int
    period: int
    clock: float
    text: str
    home_points: Annotated[int, Meta(description="Added to the home score; negative if taken away")]
    away_points: int


class GameReport(Struct):
    """A report says where a game's curve comes from, and what stands out in it so far."""

    game: Annotated[GameSummary | None, Meta(description="Null before the game's first update")] = None
    status: Status | None = None
    run: Annotated[str | None, Meta(description="The run that published the curve, if one did")] = None
    origin: Origin | None = None
    source: Annotated[
        Literal["published", "computed"] | None,
        Meta(description="Whether the curve is as a run published it, or computed later"),
    ] = None
    model: Annotated[str | None, Meta(description="`name:version`")] = None
    pregame: Pregame | None = None
    biggest_plays: list[BigPlay] = []
    excitement: Annotated[float | None, Meta(description="Every play's `p_change`, without sign")] = None
    comeback: Annotated[float | None, Meta(description="The odds against the leader at its lowest")] = None
    players: Annotated[list[PlayerCredit], Meta(description="The best first")] = []
    player_of_the_game: PlayerCredit | None = None
    highlights: Annotated[list[Highlight], Meta(description="Those that stand, in a published curve")] = []
    corrections: list[Correction] = []
    latest: Annotated[Update | None, Meta(description="Null if no update was published")] = None
    evaluation: Annotated[Evaluation | None, Meta(description="From the history, without `rolling`")] = None


class PastGame(GameReport):
    """This is a game's report with its curve. With no plays that is empty, and what follows is null."""

    game: GameSummary
    status: Status
    curve: list[Point] = []


def summary_from_facts(
    league: League,
    facts: Sequence[Any],
    overtimes: int | None,
    has_plays: bool,
    place: SeriesGame | None = None,
) -> GameSummary:
    """Describe a game from the first eight fields of its summary, and any `place` in the playoffs."""
    game_id, _, home, away, _, _, season, stage = facts
    names = (league.teams.name_in(league.teams.code(team, season), season) for team in (home, away))
    named = occasion(league, season, stage, place or place_by_id(league, game_id))
    fields: tuple[Any, ...] = (*facts, named, *names, overtimes, has_plays)
    return GameSummary(*fields)


def summary_from_update(update: Update, league: League) -> GameSummary:
    """Describe a game as this update leaves it."""
    facts = [getattr(update, name) for name in GameSummary.__struct_fields__[:6]]
    facts += [update.date and league.calendar.season_of(update.date), update.stage]
    overtimes = max(update.period - league.clock.periods, 0)
    return summary_from_facts(league, facts, overtimes, has_plays=update.elapsed > 0 or update.kind == "play")
