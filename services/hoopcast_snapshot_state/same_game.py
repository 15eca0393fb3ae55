"""Decides whether a record is a newer copy of the game that is remembered under its id."""

from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game, Header
from hoopcast.messages.internal import GameState

# An `as_of` may be this far ahead of its record's Kafka timestamp before it counts as from the future.
_CLOCK_SKEW_SECONDS = 2
# A copy from the future that is this far behind another is from another wrong clock, and is not just older.
_OLDEST_COPY_SECONDS = 3600


def is_newer(state: GameState, as_of: float, timestamp: float) -> bool:
    """Tell whether a copy is newer. Times from the future are ranked only among themselves."""
    taken = [seen for seen in (state.as_of, state.future_as_of) if seen is not None]
    if _is_future(as_of, timestamp):
        return not any(0 <= seen - as_of < _OLDEST_COPY_SECONDS for seen in taken)
    return all(as_of > seen for seen in taken if not _is_future(seen, timestamp))


def with_as_of(state: GameState, as_of: float, timestamp: float) -> GameState:
    """Note in the state that it has taken a copy with this `as_of`."""
    state = replace(state, version=state.version + 1)
    return replace(state, future_as_of=as_of) if _is_future(as_of, timestamp) else replace(state, as_of=as_of)


def check_is_same_game(state: GameState, record: Game, continues_its_plays: bool) -> None:
    """Raise `HoopcastError` if the record reuses the id of another game.

    A game that was stopped part-way may go on, or start again, on another date.
    """
    if not state.has_started:
        return
    first, second = state.header, record.header
    other_date = bool(first.date and second.date and first.date != second.date)
    final = state.status == "final"
    if _teams(first) != _teams(second):
        reused = final or other_date or not continues_its_plays
    else:
        was_played_out = final and (
            state.closed_seconds >= first.rules.clock.regulation or not state.has_plays
        )
        reused = was_played_out and other_date and not continues_its_plays
    if reused:
        raise HoopcastError(
            f"the id {record.game_id} belongs to {_describe(first)}, and this record is of "
            f"{_describe(second)}: give each game an id of its own"
        )


def _is_future(as_of: float, timestamp: float) -> bool:
    return as_of > timestamp + _CLOCK_SKEW_SECONDS


def _teams(header: Header) -> tuple[str, str]:
    return header.rules.teams.code(header.home_team), header.rules.teams.code(header.away_team)


def _describe(header: Header) -> str:
    return f"{header.away_team} at {header.home_team}" + (f" on {header.date}" if header.date else "")
