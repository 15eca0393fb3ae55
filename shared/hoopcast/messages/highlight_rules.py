"""Finds a game's highlights in its updates. The predictor and `hoopcast.highlights` both call `advance`.

Nothing here reads a clock or a server. docs/results/highlights.md tells how the thresholds were chosen.
"""

import datetime as dt
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hoopcast.game.game import Status
from hoopcast.game.league import League
from hoopcast.game.plays import Kind, Side
from hoopcast.messages.format_numbers import FORMAT, decoder
from hoopcast.messages.public import HighlightKind, RevisedPlay, Update, UpdateKind

LATE_SECONDS = 180
CLOSE_POINTS = 3
CLOSE_CHANCE = 0.3  # The least that each team must have.
UNDERDOG_CHANCE = 0.25  # The most that an underdog has before tip-off.
BREWING_CHANCE = 0.7
COMEBACK_POINTS_A_MINUTE = 0.375  # Of regulation: 18 points in 48 minutes, and 15 in 40.
HUGE_CHANGE = 0.25
FRESH_SECONDS = 60  # In a live game, a play further behind the game clock than this is old news.
QUOTED_CHARACTERS = 100

# These describe how a game stands, so a later play can still tell them, and the result outdates them.
_LASTING: tuple[HighlightKind, ...] = ("close_and_late", "upset_brewing")


class Matchup(NamedTuple):
    """Holds what the rules and the sentences need to know of a game before it begins."""

    league: League
    home_team: str
    away_team: str
    pregame_p_home: float
    is_live: bool = False
    joined_late: bool = False
    date: dt.date | None = None  # for the teams' names of the day

    def is_underdog(self, side: Side) -> bool:
        return chance_of(side, self.pregame_p_home) <= UNDERDOG_CHANCE


class TableUpdate(Struct, gc=False):
    """Holds as much of an update as the rules read, for a row of `predict`'s table."""

    seq: int
    kind: UpdateKind
    status: Status
    play_number: int | None
    play_id: str | None
    play_kind: str | None
    text: str
    period: int
    clock: float
    elapsed: float
    home_score: int
    away_score: int
    p_home: float
    p_change: float
    revision: None = None


class Moment(Struct, array_like=True, frozen=True, gc=False):
    """Holds a highlight as it was first found."""

    kind: HighlightKind
    side: Side | None
    seq: int
    play_number: int
    play_id: str | None
    play_text: str
    period: int
    clock: float
    elapsed: float
    home_score: int
    away_score: int
    p_home: float
    p_change: float
    deficit: int  # The points that a comeback made up.
    is_told: bool  # Old news is remembered, so that it is never told.


class HighlightState(Struct, kw_only=True):
    """Holds all that is remembered of a game. It changes only with a highlight, or with a large lead."""

    format: int = FORMAT
    epoch: int = 0
    version: int = 0  # The `seq` of the last update that is counted in it.
    moments: list[tuple[int, Moment]] = []  # Each has the number of the play on which it rests.
    record_leads: list[tuple[int, int]] = []  # The play's number and the home margin, at each widest lead.


decode_highlight_state = decoder(HighlightState)


class Change(NamedTuple):
    """Names a moment to publish or to withdraw, because of the update with this `seq`."""

    seq: int
    withdrawn: bool
    moment: Moment


AnyUpdate = Update | TableUpdate
_Play = AnyUpdate | RevisedPlay


def chance_of(side: Side, p_home: float) -> float:
    return p_home if side == "home" else 1 - p_home


def advance(
    state: HighlightState | None, matchup: Matchup, updates: Sequence[AnyUpdate], epoch: int = 0
) -> tuple[list[Change], HighlightState | None]:
    """Give what to publish for the updates of one `plays` record, and the new state if it has changed.

    Updates that the state has already counted give nothing, so a record may come twice.
    """
    state = state or HighlightState(epoch=epoch)
    if (epoch, updates[-1].seq) <= (state.epoch, state.version):
        return [], None
    search = _Search(state, matchup, updates)
    if epoch != state.epoch:  # The numbering has begun again, and every play comes again with it.
        search.undo_after(-1, updates[0].seq)
    for update in updates:
        if epoch != state.epoch or update.seq > state.version:
            search.take(update)

    after = replace(state, epoch=epoch, moments=search.moments, record_leads=search.record_leads)
    if after == state:
        return [], None
    before = {moment for _, moment in state.moments}
    changes = [Change(seq, True, moment) for moment, seq in search.undone.items() if moment in before]
    changes += [Change(moment.seq, False, moment) for _, moment in after.moments if moment not in before]
    told = sorted((change for change in changes if change.moment.is_told), key=lambda change: change.seq)
    return told, replace(after, version=updates[-1].seq)


def _fresh_from(matchup: Matchup, updates: Sequence[AnyUpdate]) -> float:
    """Give the elapsed time from which these updates are news. All of a replay is."""
    first = updates[0]
    if not matchup.is_live:
        return -inf
    is_backlog = matchup.joined_late and (first.play_number == 1 or first.seq == 1)
    is_over = first.kind == "correction" and first.status == "final"
    return inf if is_backlog or is_over else updates[-1].elapsed - FRESH_SECONDS


class _Search:
    """Goes through updates, and keeps the moments that stand and those that were undone."""

    def __init__(self, state: HighlightState, matchup: Matchup, updates: Sequence[AnyUpdate]) -> None:
        self.moments, self.record_leads = list(state.moments), list(state.record_leads)
        self.undone: dict[Moment, int] = {}  # Each has the `seq` that undid it.
        self._matchup, self._fresh_from, self._seq = matchup, _fresh_from(matchup, updates), 0
        self._is_over = matchup.is_live and updates[-1].status == "final"
        clock = matchup.league.clock
        self._periods, self._regulation = clock.periods, clock.regulation
        self._comeback_points = round(COMEBACK_POINTS_A_MINUTE * clock.regulation / 60)
        self._recount()

    def take(self, update: AnyUpdate) -> None:
        self._seq = update.seq
        if "final" in self._kinds:
            self._undo_kind("final")
        if update.kind == "play":
            self._take_play(update)
            return
        if revision := update.revision:
            self.undo_after(revision.plays_kept, update.seq)
            for play in revision.plays:
                self._take_play(play)
        if update.status == "final":
            if update.period <= self._periods:  # The plays said that it was tied, and the result does not.
                self._undo_kind("overtime")
            # A corrected result is news only to those who were told the wrong one.
            was_told = any(each.kind == "final" and each.is_told for each in self.undone)
            is_news = was_told or (update.kind == "status" and self._fresh_from < inf)
            self._found("final", _leader(update), update, is_news=is_news)

    def undo_after(self, plays_kept: int, seq: int) -> None:
        """Take back all that rests on later plays. What is found again before the end still stands."""
        self.record_leads = [record for record in self.record_leads if record[0] <= plays_kept]
        self._undo([moment for number, moment in self.moments if number > plays_kept], seq)

    def _undo_kind(self, kind: HighlightKind) -> None:
        self._undo([moment for _, moment in self.moments if moment.kind == kind], self._seq)

    def _undo(self, moments: list[Moment], seq: int) -> None:
        self.undone |= dict.fromkeys(moments, seq)
        self.moments = [each for each in self.moments if each[1] not in moments]
        self._recount()

    def _recount(self) -> None:
        self._kinds = {moment.kind for _, moment in self.moments}
        leads = [0, *(lead for _, lead in self.record_leads)]
        self._deficit: dict[Side, int] = {"home": -min(leads), "away": max(leads)}

    def _take_play(self, play: _Play) -> None:
        lead, kinds = play.home_score - play.away_score, self._kinds
        if abs(play.p_change) >= HUGE_CHANGE:
            self._found("huge_play", "home" if play.p_change > 0 else "away", play)
        if (self.record_leads or abs(lead) >= self._comeback_points) and lead and "comeback" not in kinds:
            self._follow_lead(play, lead)
        if play.period < self._periods:
            return
        if play.clock > 0 and lead and "upset_brewing" not in kinds:
            leader = _leader(play)
            if self._matchup.is_underdog(leader) and chance_of(leader, play.p_home) >= BREWING_CHANCE:
                self._found("upset_brewing", leader, play)
        is_close = abs(lead) <= CLOSE_POINTS and CLOSE_CHANCE <= play.p_home <= 1 - CLOSE_CHANCE
        if is_close and 0 < play.clock <= LATE_SECONDS and "close_and_late" not in kinds:
            self._found("close_and_late", None, play)
        goes_on = play.period > self._periods or (not lead and play.play_kind == Kind.PERIOD_END)
        if goes_on and 0 <= play.elapsed - self._regulation <= FRESH_SECONDS and "overtime" not in kinds:
            self._found("overtime", None, play)

    def _follow_lead(self, play: _Play, lead: int) -> None:
        leader: Side = "home" if lead > 0 else "away"
        trailer: Side = "away" if lead > 0 else "home"
        if self._deficit[leader]:
            self._found("comeback", leader, play, self._deficit[leader])
        elif abs(lead) > self._deficit[trailer]:
            self.record_leads.append((play.play_number or 0, lead))
            self._deficit[trailer] = abs(lead)

    def _found(
        self,
        kind: HighlightKind,
        side: Side | None,
        play: _Play,
        deficit: int = 0,
        is_news: bool | None = None,
    ) -> None:
        number = play.play_number or 0
        if is_news is None:
            is_news = play.elapsed >= self._fresh_from
        moment = Moment(
            *(kind, side, self._seq, number, play.play_id),
            play.text[: QUOTED_CHARACTERS + 1] if kind == "huge_play" else "",
            *(play.period, play.clock, play.elapsed, play.home_score, play.away_score),
            *(play.p_home, play.p_change, deficit, is_news),
        )
        if earlier := next((each for each in self.undone if _is_same(each, moment)), None):
            del self.undone[earlier]
            moment = earlier
        elif kind in _LASTING and (self._is_over or not is_news):
            return
        self.moments.append((number, moment))
        self._kinds.add(kind)


def _leader(play: _Play) -> Side:
    return "home" if play.home_score > play.away_score else "away"


def _is_same(earlier: Moment, found: Moment) -> bool:
    """Tell whether what was said of `earlier` is borne out by `found`, which a correction led to."""
    if (earlier.kind, earlier.side) != (found.kind, found.side):
        return False
    same_score = (earlier.home_score, earlier.away_score) == (found.home_score, found.away_score)
    if found.kind == "huge_play":  # Another feed has other ids for the same plays.
        return earlier.period == found.period and (same_score or earlier.play_id == found.play_id)
    return same_score or found.kind != "final"
