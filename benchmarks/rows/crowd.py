"""Many games at once, at real speed."""

import random
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from benchmarks.client import Asker, Question, answers, consumer
from benchmarks.lab import SEASON, Lab
from benchmarks.processes import MOST_SECONDS, processors, up
from benchmarks.records import game_so_far, in_clock_order
from benchmarks.table import Delays, Row
from hoopcast.game.game import Game, Tick
from hoopcast.game.league import NBA
from hoopcast.game.plays import PlayColumns
from hoopcast.publishing.conventions import TICK_SECONDS
from tests.support.pipeline import drain


def measure(lab: Lab) -> Iterator[Row]:
    few, many = lab.size((100, 1000), quick=(10, 20))
    seconds = lab.size(15, quick=8)
    for games, when, method in [
        (few, "in Q4", in_the_fourth),
        (many, "in Q4", in_the_fourth),
        (many, "from tip-off, by `up --replay`", from_tip_off),
    ]:
        delays = Delays(method(lab, games, seconds))
        yield Row(
            "Games at once, at real speed",
            f"{games:,} {when}",
            str(delays),
            target="p99 under 100 ms",
            met=delays.p99 < 100,
        )


def from_tip_off(lab: Lab, games: int, seconds: float) -> list[float]:
    """A replay stamps each record with when it was due, so a late ingest is counted too."""
    settings = lab.new_settings()
    delays: dict[tuple[str, float], float] = {}
    with up(settings, "--replay", *lab.files_of(SEASON), "--games", games), consumer(settings) as client:
        plays = (
            (now, each.game_id, each.received_at.timestamp())
            for now, each in answers(client)
            if each.kind == "play" and each.received_at
        )
        # The first seconds go in starting the services and announcing every game.
        timed_from = next(plays)[0] + 10
        for now, game_id, due in plays:
            if due > timed_from + seconds:
                break
            if due > timed_from:
                delays.setdefault((game_id, due), now - due)
    return list(delays.values())


def in_the_fourth(lab: Lab, games: int, seconds: float) -> list[float]:
    """When records are at their largest, which a replay takes 36 minutes to reach."""
    settings, rng = lab.new_settings(), random.Random(0)
    so_far: list[Question] = []
    to_come: list[Question] = []
    for game in map(in_clock_order, lab.games(games)):
        start = NBA.clock.regulation - rng.uniform(2 * seconds, NBA.clock.period_seconds)
        columns = PlayColumns.from_plays(game.plays, NBA)
        dues = NBA.clock.elapsed(columns.period, columns.clock) - start
        so_far += game_so_far(game, 0, int((dues <= 0).sum()))
        to_come += stretch(game, dues, seconds, first_tick=rng.uniform(0, TICK_SECONDS))
    with processors(settings), consumer(settings) as client:
        asker = Asker(settings, client)
        asker.ask(so_far)
        drain(settings, MOST_SECONDS)
        asker.skip_answers()
        return asker.ask(sorted(to_come, key=lambda question: question.due))


def stretch(game: Game, dues: NDArray[Any], seconds: float, first_tick: float) -> Iterator[Question]:
    """A record for each moment that has plays, and a tick whenever the game has been quiet."""
    tick = msgspec.json.encode(Tick(game_id=game.game_id, run=game.run))
    for due in [*np.unique(dues[(dues > 0) & (dues < seconds)]).tolist(), seconds]:
        quiet = np.arange(first_tick, due, TICK_SECONDS).tolist()
        yield from (Question(moment, game.game_id, None, tick) for moment in quiet)
        if due < seconds:
            yield from game_so_far(game, int((dues < due).sum()), int((dues <= due).sum()), due)
        first_tick = due + TICK_SECONDS
