"""`make chaos`: a season leaves little behind in the processors, and none of its games is forgotten."""

import time

import psutil
import pytest
from msgspec.structs import replace

from hoopcast.game.convert import games_of
from hoopcast.streaming.topics import EVALUATIONS
from tests.support.pipeline import PROCESSORS, decoded, drain, send
from tests.support.processes import serving

pytestmark = [pytest.mark.chaos, pytest.mark.timeout(900)]

FIRST_GAMES = 100
# Resident size wanders by this much between lulls. Keeping each game's plays would add 100 MB.
ALLOCATOR_SLACK = 12_000_000


def test_memory_after_a_season_is_where_it_was_after_a_hundred_games(system, season):
    settings = system.settings
    games = [replace(game, run="season") for game in games_of(season, "replay") if game.plays]
    with serving(settings, *PROCESSORS) as services:

        def memory_after(games):
            send(settings, games)
            drain(settings, seconds=600)
            time.sleep(6)
            return {
                name: psutil.Process(each.process.pid).memory_info().rss for name, each in services.items()
            }

        early, late = memory_after(games[:FIRST_GAMES]), memory_after(games[FIRST_GAMES:])
        first = games[0]
        send(settings, [replace(first, as_of=first.as_of + 1, home_score=1, away_score=200)])
        drain(settings)

    for name in PROCESSORS:
        print(f"\n{name}: {early[name] / 1e6:.1f} MB after {FIRST_GAMES} games, then {late[name] / 1e6:.1f}")
    latest = max(decoded(settings, EVALUATIONS), key=lambda evaluation: evaluation.evaluated_at)
    assert (latest.game_id, latest.away_score) == (first.game_id, 200)
    assert {score.games for score in latest.rolling if score.window == "season"} == {len(games)}
    for name in PROCESSORS:
        assert late[name] - early[name] < 1024 * (len(games) - FIRST_GAMES) + ALLOCATOR_SLACK, name
