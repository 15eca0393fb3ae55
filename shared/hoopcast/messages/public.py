"""Defines the public records that hoopcast writes. The one it reads, `Game`, is in `hoopcast.game.game`."""

import datetime as dt
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hoopcast.game.game import Origin, Stage, Status
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Probability, Side, Timestamp
from hoopcast.game.prior import InjuryEffect, PriorSource
from hoopcast.scoring import Interval as Interval

UpdateKind = Literal["play", "correction", "status", "heartbeat"]
HighlightKind = Literal["close_and_late", "upset_brewing", "comeback", "huge_play", "overtime", "final"]
Window = Literal["last_20", "last_100", "last_1000", "season"]


class Pregame(Struct, gc=False):
    """This is the forecast before tip-off."""

    p_home: Probability
    expected_margin: float
    source: PriorSource
    age_days: Annotated[int | None, Meta(description="From the line or the last game rated, to this game")]
    starts_at: Timestamp | None
    injuries: Annotated[
        InjuryEffect | None, Meta(description="Who is out; only while the game is scheduled and has no line")
    ] = None


class Projection(Struct, gc=False):
    """A projection is the final score to expect, with 80% intervals. The margin is the home team's."""

    margin: float
    margin_low: float
    margin_high: float
    total: float
    total_low: float
    total_high: float
    line_margin: float | None
    p_home_covers: Probability | None
    line_total: float | None
    p_over: Probability | None


class SeriesOdds(Struct, gc=False):
    """The odds give the series' score before this game, and the chance that this game's home team wins it."""

    home_wins: int
    away_wins: int
    p_home: Probability


class PlayoffChance(Struct, gc=False):
    """This is one team's chance of making the playoffs: as this game stands, and if it wins or loses it."""

    p_now: Probability
    p_after_win: Probability
    p_after_loss: Probability


class PlayoffOdds(Struct, gc=False):
    """The odds say what a regular-season game is worth to each team."""

    home: PlayoffChance
    away: PlayoffChance


class RevisedPlay(Struct, gc=False):
    """This is a play as it stands after a correction. Its fields mean what they do in an update."""

    play_number: int
    play_id: str
    play_kind: Kind
    side: Side | None
    player: str | None
    text: str
    period: int
    clock: float
    elapsed: float
    home_score: int
    away_score: int
    p_home: Probability
    p_change: Annotated[float, Meta(description="In `p_home` since the play before")]
    leverage: float
    happened_at: Timestamp | None


class Revision(Struct, gc=False):
    """After a correction, the game's first `plays_kept` plays stand, and `plays` follow them."""

    plays_kept: int
    withdrawn: Annotated[list[str], Meta(description="The `play_id` of each play that is taken back")]
    plays: list[RevisedPlay]


class Update(Struct, gc=False):
    """An update gives the game and each team's chance, after one play, correction or change of status."""

    game_id: str
    run: str
    seq: Annotated[int, Meta(description="Rises by one within a game and run; a heartbeat repeats it")]
    kind: UpdateKind
    status: Status
    origin: Origin
    date: dt.date | None
    home_team: str
    away_team: str
    home_score: int
    away_score: int
    period: int
    clock: Annotated[float, Meta(description="Seconds left in the period")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    possession: Side | None
    free_throws: Annotated[int, Meta(description="Still owed: positive to the home team")]
    text: Annotated[str, Meta(description="The play, in the feed's words")]
    p_home: Probability
    p_away: Probability
    p_change: Annotated[float, Meta(description="In `p_home` since the update before: what the play added")]
    leverage: Annotated[float, Meta(description="What the next possession can swing; the average is 1")]
    model: Annotated[str, Meta(description="`name:version`")]
    other_models: Annotated[dict[str, float], Meta(description="`p_home` by `name:version`")]
    pregame: Pregame
    projection: Projection | None
    series: SeriesOdds | None
    stale: Annotated[bool, Meta(description="The feed has given no good reply for 30 s")]
    joined_late: Annotated[bool, Meta(description="The game was well under way when first seen")]
    happened_at: Timestamp | None
    received_at: Timestamp | None
    published_at: Timestamp
    league: str = NBA.name
    stage: Stage = "regular"
    play_number: Annotated[int | None, Meta(description="The play's place in the game, from 1")] = None
    play_id: str | None = None
    play_kind: Kind | None = None
    side: Annotated[Side | None, Meta(description="Whose play it is")] = None
    player: Annotated[str | None, Meta(description="The name of the player who made the play")] = None
    revision: Annotated[Revision | None, Meta(description="What a correction changes")] = None
    provider: Annotated[str | None, Meta(description="The feed that the plays come from")] = None
    feed_p_home: Annotated[
        Probability | None, Meta(description="The feed's own probability, if it came with the play")
    ] = None
    playoffs: PlayoffOdds | None = None


class Highlight(Struct, kw_only=True, gc=False):
    """A highlight is a moment worth telling someone about, or its withdrawal. The figures are as of then."""

    id: Annotated[
        str, Meta(description="Unique across games and runs. A repeat or a withdrawal has the same")
    ]
    game_id: str
    run: str
    seq: Annotated[int, Meta(description="Of the update that gave it, or that withdrew it")]
    kind: HighlightKind
    withdrawn: Annotated[bool, Meta(description="A correction has undone the highlight with this `id`")] = (
        False
    )
    text: Annotated[str, Meta(description="A sentence for a push message. It may quote the feed")]
    side: Annotated[Side | None, Meta(description="The team that it is good news for")] = None
    upset: Annotated[bool, Meta(description="It is a final that a clear underdog won")] = False
    origin: Origin
    league: str = NBA.name
    stage: Stage = "regular"
    date: dt.date | None
    home_team: str
    away_team: str
    home_score: int
    away_score: int
    period: int
    clock: Annotated[float, Meta(description="Seconds left in the period")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    p_home: Probability
    p_change: Annotated[float, Meta(description="In `p_home`: what the play added")]
    pregame_p_home: Probability
    play_id: str | None = None
    received_at: Annotated[Timestamp | None, Meta(description="Of the update with this `seq`")]
    published_at: Annotated[Timestamp, Meta(description="Of the update with this `seq`")]


class Reliability(Struct):
    """For each tenth of `p_home`, this holds how many forecasts fell in it and their sum."""

    forecasts: list[int]
    p_home_sum: list[float]


class ModelScore(Struct):
    """A score says how one model did in one game."""

    model: Annotated[str, Meta(description="`name:version`, or the feed's name for its own probabilities")]
    basis: Annotated[
        Literal["seconds", "plays"], Meta(description="A feed is scored on the plays it forecast")
    ]
    brier: float
    log_loss: float
    default_brier: Annotated[float, Meta(description="The default model's, on the same seconds or plays")]
    trained_on_game: bool
    reliability: Reliability
    outside: Annotated[
        bool,
        Meta(description="From the outside-forecasts topic, and scored at the moments that they arrived"),
    ] = False


class RollingScore(Struct):
    """A rolling score says how one model has done lately in this run, across its versions."""

    model: str
    window: Window
    games: int
    games_trained_on: int
    brier: Interval
    log_loss: Interval
    versus_default: Annotated[Interval, Meta(description="Paired difference in Brier; below 0 is better")]


class BigPlay(Struct):
    """A big play is one of those that moved the probability most."""

    seq: int
    period: int
    clock: float
    text: str
    p_change: float
    play_id: str | None = None


class Evaluation(Struct):
    """An evaluation holds a settled game's scores, and the run's rolling scores with it counted."""

    game_id: str
    run: str
    seq: Annotated[int, Meta(description="Of the final update; for a game, the highest wins")]
    origin: Origin
    date: dt.date | None
    home_team: str
    away_team: str
    home_score: int
    away_score: int
    joined_late: bool
    not_scored: Annotated[str | None, Meta(description="Why `scores` is empty, if it is")]
    scores: Annotated[list[ModelScore], Meta(description="The default model first")]
    rolling: list[RollingScore]
    excitement: Annotated[float, Meta(description="Every play's `p_change`, added up without sign")]
    comeback: Annotated[float, Meta(description="The odds against the winner at its lowest point")]
    biggest_plays: list[BigPlay]
    evaluated_at: Annotated[Timestamp, Meta(description="For a run's rolling scores, the latest wins")]
    league: str = NBA.name
    stage: Stage = "regular"


class DeadLetter(Struct):
    """A dead letter is a record that could not be handled."""

    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    service: str
    reason: str
    failed_at: Timestamp


def supersedes(new: Evaluation, known: Evaluation | None) -> bool:
    """Tell whether `new` replaces `known`: the higher `seq` wins, and then the later `evaluated_at`."""
    return known is None or (new.seq, new.evaluated_at) > (known.seq, known.evaluated_at)
