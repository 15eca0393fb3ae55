"""Filling a gap in the history from a season's archive, made of one recorded game and served on loopback."""

import asyncio
import datetime as dt
from collections.abc import Iterator

from benchmarks.interfaces import duration, timed
from benchmarks.lab import Lab
from benchmarks.processes import run
from benchmarks.table import Row, growth
from hoopcast.settings import Settings
from hoopcast.sources.feed_clients import Espn
from hoopcast.sources.polling.http import open_session
from hoopcast_ingest.catch_up.daily import CatchUp
from tests.support.feed_server import feed_server
from tests.support.recorded_games import EspnGame
from tests.support.season_archive import RECORDED, serve_archive

SEASON, FIRST_DAY = "2023-24", dt.date(2023, 10, 24)
TEAMS = ("ATL", "BOS", "CHI", "CLE", "DAL", "DEN", "DET", "HOU", "IND", "MIA", "MIL", "ORL", "POR", "TOR")


def measure(lab: Lab) -> Iterator[Row]:
    plays, counts, pulls = EspnGame(lab.data, RECORDED).plays, [], []
    for days in lab.size((17, 170), quick=(8, 10)):
        dates = [FIRST_DAY + dt.timedelta(days=day) for day in range(days)]
        fixtures = [(date, *TEAMS[at : at + 2]) for date in dates for at in range(0, len(TEAMS), 2)]
        with feed_server() as server:
            serve_archive(server, plays, [(401_000_000 + n, *game) for n, game in enumerate(fixtures)])
            seconds = timed(asyncio.run, catch_up(server.as_feeds_of(lab.new_settings()), dates))
            asked = len(server.requests)
            pulls.append(run(server.as_feeds_of(lab.new_settings()), "history", "pull", SEASON))
        counts.append(len(fixtures))
        yield Row(
            "Catching up from an archive",
            f"{len(fixtures):,} games",
            f"Live ingest {duration(seconds)}, in {asked} requests. `history pull` {pulls[-1]}",
        )
    yield growth("`history pull`", "games", counts, pulls)


async def catch_up(settings: Settings, missed: list[dt.date]) -> None:
    """Run what a new ingest runs, two days after the last of the `missed` days."""
    now = dt.datetime.combine(missed[-1] + dt.timedelta(days=2), dt.time(17), dt.UTC).timestamp()
    async with open_session(settings) as session:
        rated_until = missed[0] - dt.timedelta(days=1)
        complete = await CatchUp(Espn(session, settings), rated_until, lambda: None, lambda: now).run()
    assert complete, "some days are still missing"
