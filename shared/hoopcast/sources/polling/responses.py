"""Turns a feed's JSON reply into a game, by the steps that both feeds share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game, Header, Player, Status, TeamBox
from hoopcast.game.plays import Play, Side
from hoopcast.sources.notes import ImportWarnings
from hoopcast.sources.translation import parsers
from hoopcast.sources.translation.assemble import IMPOSSIBLE_PLAYS
from hoopcast.tables.game_tables import BOX_COUNTS

Shape = TypeVar("Shape")
RosterEntry = tuple[parsers.Cell, str | None, Side | None, bool, float | None]  # as `Player` has them

Counts = tuple[Side, Mapping[str, int | None]]  # a team's `BOX_COUNTS`

_TIMES_AS_MANY = 4


class EmptyReplyError(HoopcastError):
    """The reply is well formed, and holds nothing."""


class Camel(msgspec.Struct, rename="camel", kw_only=True, gc=False):
    """Declares part of a reply in camelCase, with only the fields that are read."""


@dataclass(frozen=True)
class Report:
    """Holds one game as a feed gives it, and what was repaired or set aside."""

    game: Game
    notes: ImportWarnings


def decode(reply: bytes, shape: type[Shape], what: str) -> Shape:
    """Decode JSON as a `shape`. An error names `what` it is, and the likely cause."""
    reply = reply.removeprefix(b"\xef\xbb\xbf").strip()
    if not reply:
        raise EmptyReplyError(f"{what} is empty")
    if reply.startswith(b"<"):
        raise HoopcastError(f"{what} is a web page, not JSON: the request was probably blocked")
    try:
        return msgspec.json.decode(reply, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise HoopcastError(f"{what} has the wrong shape: {error}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HoopcastError(f"{what} is not whole JSON: {error}") from None


def listing(
    game_id: str, header: Header, status: Status, home_score: int | None, away_score: int | None
) -> Game:
    """Make a game with no plays. It is final only with a winner. A suspended one keeps its score."""
    if status == "final" and (home_score is None or away_score is None or home_score == away_score):
        status = "live"
    if status == "scheduled" or (status == "postponed" and not (home_score or away_score)):
        home_score = away_score = None
    return Game(
        game_id=game_id,
        header=header,
        status=status,
        as_of=0.0,
        plays=[],
        home_score=home_score,
        away_score=away_score,
    )


def are_another_games(teams: Sequence[object], sides: Mapping[object, Side]) -> bool:
    """Tell whether more than a few plays name a team on neither side, given each play's team or None."""
    return len(teams) - sum(map(teams.count, {None, *sides})) > len(teams) / 10 + 1


def check_clocks(clocks: Sequence[parsers.Cell], notes: ImportWarnings) -> None:
    """Note a few clocks that cannot be read, and refuse many."""
    unreadable = [str(cell) for cell in clocks if cell and parsers.seconds(cell) is None]
    parsers.note_or_refuse(unreadable, len(clocks), "a play", "clock", notes)


def report(
    listed: Game,
    plays: list[Play],
    roster: Iterable[RosterEntry],
    counts: Iterable[Counts],
    periods: int,
    notes: ImportWarnings,
) -> Report:
    """Give the game its possible plays, in order of the clock. Only a final has minutes and box scores."""
    clock, final = listed.header.rules.clock, listed.status == "final"
    last, longest = clock.max_periods, clock.period_seconds
    kept = [play for play in plays if play.id and 1 <= play.period <= last and 0 <= play.clock <= longest]
    notes.add(f"set aside, {IMPOSSIBLE_PLAYS}", [listed.game_id] * (len(plays) - len(kept)))
    kept.sort(key=attrgetter("clock"), reverse=True)
    kept.sort(key=attrgetter("period"))
    if _has_scores_exchanged(kept):
        notes.add("games whose plays show home and away scores the wrong way round", [listed.game_id])
        # These are copies, since a reader may keep its plays for the next poll.
        kept = [replace(play, home_score=play.away_score, away_score=play.home_score) for play in kept]
    players: dict[int, Player] = {}
    for written, name, side, starter, minutes in roster:
        if (number := parsers.player_id(written)) and name and side:
            players.setdefault(number, Player(number, name, side, starter, minutes if final else None))
    length = int(clock.period_end[min(max(periods, clock.periods), last)]) // 60 if periods else None
    boxes = [TeamBox(side, length, *map(box.get, BOX_COUNTS)) for side, box in counts] if final else []
    by_id = [players[number] for number in sorted(players)]
    return Report(replace(listed, plays=kept, players=by_id, box_scores=boxes), notes)


def without_repeats(game_id: str, plays: list[Play], notes: ImportWarnings) -> list[Play]:
    """Keep the first of the plays that share an id."""
    if len({play.id for play in plays}) == len(plays):
        return plays
    first = {play.id: play for play in reversed(plays)}
    notes.add("set aside, repeated rows", [game_id] * (len(plays) - len(first)))
    return [play for play in plays if first[play.id] is play]


def _has_scores_exchanged(plays: list[Play]) -> bool:
    """Tell whether each team's baskets keep raising the other's score."""
    right = exchanged = 0
    for before, play in pairwise(plays):
        if play.points and (was := _lead(before)) is not None and (lead := _lead(play)) is not None:
            gain = lead - was if play.side == "home" else was - lead
            right += gain == play.points
            exchanged += gain == -play.points
    return exchanged > _TIMES_AS_MANY * right + 1


def _lead(play: Play) -> int | None:
    return None if play.home_score is None or play.away_score is None else play.home_score - play.away_score
