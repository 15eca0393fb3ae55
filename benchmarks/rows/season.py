"""A season replayed, from plays in to scores stored."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.client import PATIENCE_SECONDS, consumer, send_all
from benchmarks.lab import SEASON
from benchmarks.peers.running import quix
from benchmarks.processes import MOST_SECONDS, Cost, run
from benchmarks.records import in_clock_order, play_by_play
from benchmarks.table import Row, growth
from hoopcast.history.connection import connect
from hoopcast.settings import Settings
from hoopcast.streaming.topics import PLAYS
from tests.support.processes import eventually

WORK = "A replay, plays in to scores stored"


@dataclass(frozen=True)
class Replay:
    settings: Settings
    command: Cost
    games: int
    plays: int
    seconds: float  # from the first `plays` record to the last game stored

    @property
    def rate(self):
        return self.plays / self.seconds


def measure(lab):
    small, large = replays(lab)
    shared = lab.size(60, quick=10)
    theirs, their_rate = on_quix(lab, shared, stages=("fold", "forecast", "store"))
    for replay in (small, large):
        yield Row(
            WORK,
            f"{replay.games:,} games, {replay.plays:,} plays",
            f"{replay.seconds:.1f} s, {replay.rate:,.0f} plays/s. The whole command: {replay.command}",
            f"Quix Streams, on the first {shared} games: {their_rate:,.0f} plays/s",
            "under 30 s, and three times its rate",
            replay.seconds < 30 and replay.rate > 3 * their_rate,
        )
    p_home, brier = largest_differences(large.settings, theirs)
    yield Row(
        "The same answers on both",
        f"{shared} games",
        f"probabilities within {p_home:.0e}, Brier scores within {brier:.0e}",
        "Quix Streams",
        "equal to five places",
        max(p_home, brier) < 1e-5,
    )
    shared = lab.size(400, quick=20)
    _, ceiling = on_quix(lab, shared, stages=("count", "guess", "store"))
    versus = f"Quix Streams with no fold and no model, on {shared} games: {ceiling:,.0f} plays/s"
    yield Row(WORK, f"{large.games:,} games", f"{large.rate:,.0f} plays/s", versus)
    yield growth("a replay", "plays", (small.plays, large.plays), (small.command, large.command))


@cache
def replays(lab):
    """A tenth of the season, and all of it. Their topics are kept for the gateway."""
    return [replay(lab, games) for games in lab.size((131, 1312), quick=(2, 20))]


def replay(lab, games):
    settings = lab.new_settings()
    options = ("--games", games, "--speed", "max", "--exit-when-done", "--json")
    command = run(settings, "up", "--replay", *lab.files_of(SEASON), *options)
    assert command.report["games"] == games, command.report
    with consumer(settings, PLAYS) as client:
        began = min(record.timestamp()[1] for record in client.consume(games, PATIENCE_SECONDS)) / 1000
    with connect(settings) as connection:
        (plays,) = connection.execute("SELECT count(*) FROM predictions WHERE kind = 'play'").fetchone()
        (ended,) = connection.execute("SELECT max(updated_at) FROM run_games").fetchone()
    return Replay(settings, command, games, plays, ended.timestamp() - began)


def on_quix(lab, count, stages):
    """Its settings, and its plays a second once a tenth of the games have warmed it up."""
    settings, games = lab.new_settings(), [in_clock_order(game) for game in lab.games(count)]
    with quix(settings, linger_ms=50, stages=stages), connect(settings) as connection:

        def scored():
            return connection.execute("SELECT count(*) FROM quix_scores").fetchone()[0]

        def rate(some):
            plays = [each for game in some for each in play_by_play(game, 0, len(game.plays))]
            wanted, began = scored() + len(some), time.perf_counter()
            send_all(settings, PLAYS, ((each.game_id, each.value) for each in plays))
            eventually(lambda: scored() == wanted, MOST_SECONDS)
            return len(plays) / (time.perf_counter() - began)

        rate(games[: count // 10])
        return settings, rate(games[count // 10 :])


def largest_differences(ours, theirs):
    """In any play's probability, and in any game's Brier score."""
    with connect(ours) as mine, connect(theirs) as other:
        briers = dict(other.execute("SELECT game_id, brier FROM quix_scores").fetchall())
        p_home = other.execute("SELECT p_home FROM quix_predictions ORDER BY game_id, number").fetchall()
        our_briers = dict(
            mine.execute("SELECT game_id, brier FROM scores WHERE model = 'hoopcast'").fetchall()
        )
        our_p_home = mine.execute(
            "SELECT p_home FROM predictions WHERE kind = 'play' AND game_id = ANY(%s) ORDER BY game_id, seq",
            [list(briers)],
        ).fetchall()
    return (
        np.abs(np.subtract(our_p_home, p_home)).max(),
        max(abs(our_briers[game_id] - brier) for game_id, brier in briers.items()),
    )
