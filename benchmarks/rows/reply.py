"""ESPN's reply in the fourth quarter, from its bytes to a `plays` record."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median

import msgspec

from benchmarks.lab import Lab
from benchmarks.table import Row
from hoopcast.game.league import NBA
from hoopcast.publishing import Publisher
from hoopcast.sources.espn import site_api
from hoopcast.sources.espn.summary_plays import SummaryPlays
from hoopcast_ingest.live.live_score import LiveScore
from hoopcast_ingest.live.stale_filter import StaleFilter
from tests.support.recorded_games import EspnGame

WORK = "ESPN's reply, bytes to `plays` record"


def measure(lab: Lab) -> Iterator[Row]:
    replies = [
        fourth_quarter(EspnGame(lab.data, path.stem.removeprefix("summary_")), lab.size(80, quick=3))
        for path in sorted(lab.data.glob("feeds/espn/summary_*.json"))
    ]
    times: dict[str, list[float]] = {}
    with Publisher(replace(lab.new_settings(), postgres_dsn=None)) as publisher:
        for game in replies:
            ways = ways_to_read(publisher)
            for reply in game:
                for name, read in ways.items():
                    began = time.thread_time()
                    read(reply)
                    times.setdefault(name, []).append(time.thread_time() - began)
    theirs, size = median(times.pop("json.loads")), median(len(reply) for game in replies for reply in game)
    for name, seconds in times.items():
        ours = median(seconds)
        yield Row(
            WORK,
            f"{size / 1000:.0f} KB, {name}",
            f"{ours * 1000:.2f} ms, {ours / theirs:.2f} of it",
            f"`json.loads`: {theirs * 1000:.2f} ms",
            "half its time",
            ours <= theirs / 2,
        )


def fourth_quarter(game: EspnGame, polls: int) -> list[bytes]:
    """The last replies of a game, each with one play more, and with the news that ESPN sends too."""
    replies = []
    for count in range(len(game.plays) - polls, len(game.plays)):
        last = game.plays[count - 1]
        copy = game.copy(count, score=(last["homeScore"], last["awayScore"]))
        copy["winprobability"] = copy["winprobability"][:count]
        replies.append(msgspec.json.encode(game.whole | copy))
    return replies


def ways_to_read(publisher: Publisher) -> dict[str, Callable[[bytes], object]]:
    polled, followed, stale, score = SummaryPlays(), SummaryPlays(), StaleFilter(30), LiveScore(3)

    def publish(reply: bytes) -> None:
        game = stale.consider(site_api.summary(reply, NBA, polled=followed).game, time.monotonic())
        home, away = score.confirmed(game, game, time.monotonic())
        publisher.publish(
            game.game_id,
            game.header,
            "live",
            game.plays,
            home_score=home,
            away_score=away,
            players=game.players,
        )

    return {
        "json.loads": json.loads,
        "after the poll before": lambda reply: msgspec.json.encode(
            site_api.summary(reply, NBA, polled=polled).game
        ),
        "with no play kept from the poll before": lambda reply: msgspec.json.encode(
            site_api.summary(reply, NBA).game
        ),
        "after the poll before, with ingest's and the publisher's checks": publish,
    }
