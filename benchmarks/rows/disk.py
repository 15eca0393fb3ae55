"""What one live game leaves on the broker's disk, in the `plays` topic."""

import time
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from benchmarks.lab import Lab
from benchmarks.table import Row
from hoopcast.game.game import Game, Tick
from hoopcast.publishing import Publisher
from hoopcast.publishing.conventions import TICK_SECONDS
from hoopcast.settings import Settings
from hoopcast.sources.files import read
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import PLAYS
from hoopcast.tables.convert import games_from_tables
from tests.support.plays_topic import written

FEEDS = {
    "ESPN": ["espn/summary_401809997.json"],
    "NBA.com": ["nba_live/playbyplay_0022500775.json", "nba_live/boxscore_0022500775.json"],
}
SENDING_SECONDS = 0.02  # Records that went in one batch would share its overhead, as live ones do not.


def measure(lab: Lab) -> Iterator[Row]:
    for feed, names in FEEDS.items():
        (game,) = games_from_tables(read([lab.data / "feeds" / name for name in names]), "live")
        game, settings = replace(game, plays=game.plays[: lab.size(None, quick=20)]), lab.new_settings()
        follow(game, settings)
        records, files = written(settings), lab.folder.glob(f"kafka/data/{PLAYS.name(settings)}-*/*")
        # The indexes are sparse files, so their length says nothing.
        megabytes = sum(file.stat().st_blocks * 512 for file in files) / 1e6
        yield Row(
            "A live game on the `plays` topic",
            f"{feed}, {len(game.plays)} plays in {len(records):,} records and ticks",
            f"{megabytes:.1f} MB on the broker's disk",
            f"Its JSON: {sum(len(record.value) for record in records) / 1e6:.0f} MB",
            "5 MB",
            megabytes <= 5,
        )


def follow(game: Game, settings: Settings) -> None:
    """Poll the game on a clock that runs as its plays happened, and find at most one new play each time."""
    times = [play.happened_at.timestamp() if play.happened_at else 0 for play in game.plays]
    now = ticked_at = min(filter(None, times))
    count, tick = 0, msgspec.json.encode(Tick(game_id=game.game_id))
    with Publisher(settings, clock=lambda: now) as publisher, Producer(settings) as ticker:
        while count < len(times):
            is_new = times[count] <= now
            count += is_new
            publisher.publish(game.game_id, game.header, "live", game.plays[:count], players=game.players)
            if is_new:
                ticked_at = now
                time.sleep(SENDING_SECONDS)
            elif (
                now - ticked_at >= TICK_SECONDS
            ):  # The publisher's own thread cannot keep up with this clock.
                ticked_at = now
                ticker.send(PLAYS, game.game_id, tick)
                ticker.flush()
            now += settings.poll_seconds
