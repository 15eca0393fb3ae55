"""Counting the polls of recorded games on a simulated clock, on which each play appears when it happened."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from random import Random

from msgspec.structs import replace

from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.game.plays import Play
from hoopcast.sources.espn import site_api
from hoopcast.sources.nba import live_data
from hoopcast_ingest.live.pacing import Pacer, RequestBudget

INTERVAL = 2.0
# Games tip off about ten minutes after their listed time, and a night's are listed half an hour apart.
_LATE_START_SECONDS, _BETWEEN_STARTS_SECONDS = 600, 1800
_SCOREBOARD_SECONDS = 6


@dataclass
class Polls:
    """How many there were, and the seconds for which each play waited for one."""

    count: int = 0
    waits: list[float] = field(default_factory=list)
    clutch_waits: list[float] = field(default_factory=list)


def recorded_games(data: Path) -> list[Game]:
    """Every game that is recorded whole, with the time of each play."""
    summaries = sorted(data.glob("feeds/espn/summary_*"))
    games = [site_api.summary(path.read_bytes(), NBA).game for path in summaries]
    for box in sorted(data.glob("feeds/nba_live/boxscore_*")):
        plays = box.with_name(box.name.replace("boxscore", "playbyplay"))
        games.append(live_data.game(plays.read_bytes(), box.read_bytes(), NBA).game)
    return [game for game in games if game.status == "final"]


def count_polls(games: list[Game], *, paced: bool) -> Polls:
    """Follow the games as one night, each from its listed time to its last play."""
    polls, budget = Polls(), RequestBudget()
    followed = (
        _follow(game, number * _BETWEEN_STARTS_SECONDS, Pacer(INTERVAL, budget) if paced else None, polls)
        for number, game in enumerate(games)
    )
    polls.count = sum(1 for _ in heapq.merge(*followed))
    return polls


def is_clutch(play: Play, game: Game) -> bool:
    lead = abs((play.home_score or 0) - (play.away_score or 0))
    return play.period >= game.header.rules.clock.periods and play.clock <= 300 and lead <= 5


def _follow(game: Game, listed_at: float, pacer: Pacer | None, polls: Polls) -> Iterator[float]:
    """Yield the time of each poll. A basket on the scoreboard cuts a pause short, under either policy."""
    plays = [play for play in game.plays if play.happened_at]
    # A play that was entered late has a late time, and must not hold back those after it.
    times = list(
        accumulate((play.happened_at.timestamp() for play in reversed(plays) if play.happened_at), min)
    )
    times = [time - times[-1] + listed_at + _LATE_START_SECONDS for time in reversed(times)]
    # The feeds give some times in whole seconds, which would fall in step with the polls.
    times = sorted(time + Random(number).random() for number, time in enumerate(times))
    wakes = [
        time - time % _SCOREBOARD_SECONDS + _SCOREBOARD_SECONDS
        for time, play in zip(times, plays, strict=True)
        if play.points
    ]
    now, seen, changed_at = listed_at, 0, listed_at
    while seen < len(plays):
        yield now
        for number in range(seen, seen := bisect_right(times, now)):
            changed_at = now
            polls.waits.append(now - times[number])
            if is_clutch(plays[number], game):
                polls.clutch_waits.append(now - times[number])
        so_far = replace(game, plays=plays[:seen], status="live" if seen else "scheduled")
        quiet_for = now - changed_at
        pause = (
            pacer.pause(so_far, now, quiet_for=quiet_for, fresh_for=0, in_doubt=False) if pacer else INTERVAL
        )
        now = min([now + pause, *wakes[bisect_right(wakes, now) :][:1]])
