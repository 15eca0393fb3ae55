"""Holds back the last plays of a game under way while their clock is in doubt.

Many feeds list plays by the clock, which hides that one came too early. So the place at which a doubted
play arrived is remembered, and the fold is given it there, where the plays after it can show it wrong.
"""

from collections.abc import Sequence

from hoopcast.game.clock_errors import MOST_PLAYS_AHEAD, STOPPAGES, surprising_gap
from hoopcast.game.plays import Kind, Play
from hoopcast.messages.internal import Arrival, GameState


def plays_to_publish(plays: Sequence[Play], elapsed: Sequence[float], state: GameState | None) -> int:
    """Count the plays that are not in doubt. They are given in order of the clock.

    A play that jumps the clock waits for a second one to reach it. So do a few that the game goes on behind.
    """
    held = state.held_plays if state else {}

    def jumps(row: int) -> bool:
        return elapsed[row] - elapsed[row - 1] > surprising_gap(elapsed[row - 1], row)

    count = len(plays)
    if not (held or any(map(jumps, range(max(count - MOST_PLAYS_AHEAD, 1), count)))):
        return count
    known = {*state.hashes.ids, *held} if state and state.hashes else set()

    def in_doubt(first: int, end: int) -> bool:
        last = range(first, end)
        if all(held.get(plays[row].id) == elapsed[row] for row in last):
            return elapsed[first] > elapsed[first - 1]
        # A translator may make up the start of a period, so that is no witness.
        alone = sum(plays[row].kind != Kind.PERIOD_START for row in last) <= 1
        overtaken = plays[first - 1].id not in known and all(plays[row].id in known for row in last)
        return (alone or overtaken) and jumps(first)

    for _ in range(2):  # New doubts may lie behind those that are already held.
        firsts = range(max(count - MOST_PLAYS_AHEAD, 1), count)
        fewer = next((first for first in firsts if in_doubt(first, count)), count)
        were_held = all(play.id in held for play in plays[fewer:count])
        count = fewer
        if not were_held:
            break
    opens_early = count < len(plays) and plays[count - 1].kind == Kind.PERIOD_START and plays[count - 2].clock
    return (
        count - 1 if opens_early and count > 1 and plays[count - 1].id not in known - held.keys() else count
    )


def note_arrivals(doubted: Sequence[Play], last_believed: str, state: GameState | None) -> dict[str, Arrival]:
    """Note where each doubted play came: after the play it was published behind, or else the latest."""
    ids = state.hashes.ids if state and state.hashes else []
    published_after = dict(zip(ids[1:], ids, strict=False))
    return {
        play.id: Arrival(play.period, play.clock, published_after.get(play.id, last_believed))
        for play in doubted
        if play.kind not in STOPPAGES
    }


def unchanged_arrivals(plays: Sequence[Play], state: GameState | None) -> dict[str, Arrival]:
    """Keep the remembered arrivals of the plays that still have the clock that was doubted."""
    if not (state and state.arrivals):
        return {}
    clocks = {play.id: (play.period, play.clock) for play in plays}
    return {key: each for key, each in state.arrivals.items() if clocks.get(key) == (each.period, each.clock)}


def in_order_of_arrival(plays: list[Play], arrivals: dict[str, Arrival]) -> list[Play]:
    if not arrivals:
        return plays
    place = {play.id: (row, 0) for row, play in enumerate(plays)}
    for play in plays:
        if (arrival := arrivals.get(play.id)) and arrival.after in place:
            row, behind = place[arrival.after]
            place[play.id] = min(place[play.id], (row, behind + 1))
    return sorted(plays, key=lambda play: place[play.id])
