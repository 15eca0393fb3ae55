"""A game's updates give its curve, biggest plays, excitement and comeback, as the game now stands."""

from collections.abc import Iterable
from heapq import nlargest
from operator import attrgetter
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from hoopcast.game.arrays import Floats
from hoopcast.game.plays import Kind, Side, Timestamp
from hoopcast.messages.internal import StoredUpdate
from hoopcast.messages.public import BigPlay, Revision, Update, UpdateKind
from hoopcast.scoring import LEAST

BIGGEST_PLAYS = 5
DECIMALS = 5  # A published probability is rounded to these.
_NOBODYS_PLAYS = (Kind.PERIOD_START, Kind.PERIOD_END)


class Point(Struct, gc=False):
    """A curve's point has some fields of an update, which mean what they do there."""

    seq: Annotated[int, Meta(description="Of the update that gave it. Revised plays have their correction's")]
    kind: UpdateKind
    period: int
    clock: Annotated[float, Meta(description="Seconds left in the period")]
    elapsed: Annotated[float, Meta(description="Seconds played")]
    home_score: int
    away_score: int
    p_home: float
    p_change: Annotated[float, Meta(description="For a play, in `p_home` since the play before")]
    text: str
    play_number: int | None = None
    play_id: str | None = None
    play_kind: Kind | None = None
    side: Side | None = None
    player: str | None = None
    received_at: Annotated[
        Timestamp | None, Meta(description="Null if computed. Revised plays have their correction's")
    ] = None


class CurveUpdate(Point, array_like=True, gc=False):
    """This is as much of an update as a curve needs, for whoever keeps many."""

    revision: Revision | None = None


class GameStory(Struct):
    """A story is a game's curve and what stands out in it, without the plays that were taken back."""

    curve: list[Point]
    biggest_plays: list[BigPlay]
    excitement: float  # Every play's `p_change`, added up without sign.
    comeback: float  # The odds against the team that leads, at its lowest point.


_point_fields = attrgetter(*Point.__struct_fields__)
_play_fields = attrgetter(*Point.__struct_fields__[2:-1])


def game_story(updates: Iterable[Update | StoredUpdate | CurveUpdate]) -> GameStory:
    """Tell a game from its updates, given once each and in order of `seq`.

    The curve has the updates before the first play, the plays that stand, and the updates since the last
    play. So a corrected game ends with the curve that it would have had without the mistake.
    """
    before: list[Point] = []
    plays: list[Point] = []
    since: list[Point] = []
    for update in updates:
        point = Point(*_point_fields(update))
        if point.kind == "play":
            _append_play(plays, point)
            since.clear()
        elif point.kind == "correction":
            _correct(plays, point, update.revision)
            since = [point]
        else:
            (before if point.kind == "status" and not (plays or since) else since).append(point)

    curve = before + plays + since
    home_leads = bool(curve) and curve[-1].home_score > curve[-1].away_score
    made = (p for p in plays if p.p_change and p.play_kind not in _NOBODYS_PLAYS)
    biggest = nlargest(BIGGEST_PLAYS, made, key=lambda p: abs(p.p_change))
    return GameStory(
        curve,
        [BigPlay(p.seq, p.period, p.clock, p.text, p.p_change, p.play_id) for p in biggest],
        excitement=total_swing(np.array([play.p_change for play in plays])),
        comeback=comeback_odds(np.array([play.p_home for play in plays]), home_leads),
    )


def total_swing(p_changes: Floats) -> float:
    """Give a game's excitement, from what each of its plays changed."""
    return round(float(np.abs(p_changes).sum()), DECIMALS)


def comeback_odds(p_home: Floats, home_leads: bool) -> float:
    """Give the odds against the team that leads, at its lowest point after any play."""
    lowest = max(float((p_home if home_leads else 1 - p_home).min()), LEAST) if len(p_home) else 0.5
    return round((1 - lowest) / lowest, 4)


def _append_play(plays: list[Point], play: Point) -> None:
    next_number = (plays[-1].play_number or 0) + 1 if plays else 1
    if play.play_number is None:
        play.play_number = next_number
    # An update's own change is since the update before, which may have been a correction.
    if plays and play.play_number == next_number:
        play.p_change = round(play.p_home - plays[-1].p_home, DECIMALS)
    plays.append(play)


def _correct(plays: list[Point], correction: Point, revision: Revision | None) -> None:
    if revision is None:  # The first release's corrections tell only the clock.
        while plays and plays[-1].elapsed > correction.elapsed:
            plays.pop()
        return
    while plays and (plays[-1].play_number or 0) > revision.plays_kept:
        plays.pop()
    for play in revision.plays:
        _append_play(plays, Point(correction.seq, "play", *_play_fields(play)))
        plays[-1].received_at = correction.received_at
