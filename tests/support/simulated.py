"""Simulated games, cut to what a test needs."""

from functools import cache
from itertools import count

from msgspec.structs import replace

from hoopcast.game.league import NBA
from hoopcast_ingest.simulator.night import simulate_night


def simulate_game(seed):
    return simulate_night(seed, 1, NBA)[0]


def so_far(game, plays):
    """The game as a feed had it after its first `plays` plays."""
    return replace(
        game, status="live", as_of=plays, plays=game.plays[:plays], home_score=None, away_score=None
    )


@cache
def overtime_game():
    return next(game for game in map(simulate_game, count()) if game.plays[-1].period > NBA.clock.periods)
