import asyncio
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import psutil
import pytest

from hoopcast.game.league import NBA
from hoopcast.history import games
from hoopcast.history.checked_days import checked_days
from hoopcast.sources.feed_clients import Espn
from hoopcast_ingest.catch_up.daily import CatchUp
from tests.support.feed_server import BLOCKED, BROKEN, HANGS, NO_FILE, Reply
from tests.support.processes import eventually
from tests.support.recorded_games import EspnGame
from tests.support.season_archive import RECORDED, serve_archive


@pytest.fixture
def catch_up(settings, server, session, run, clock):
    """One pass by a new ingest whose ratings end five days ago."""

    def once():
        espn = Espn(session, replace(server.as_feeds_of(settings), poll_seconds=0.001))
        rated_until = NBA.calendar.date_at(clock()) - timedelta(days=5)
        server.requests.clear()
        return run(CatchUp(espn, rated_until, lambda: None, clock).run())

    return once


def played(data, server, game_id, days_ago):
    game = EspnGame(data, game_id, starts_at=datetime.now(UTC) - timedelta(days=days_ago))
    game.list_on(server, "final")
    game.play_on(server, game.final())
    return game


def test_missed_games_are_stored_whole_and_the_latest_first(catch_up, data, server, connection):
    older, newer = played(data, server, "401809997", 4), played(data, server, "401585607", 2)
    assert catch_up()
    assert [asked.path for asked in server.asked("/espn/summary")] == [newer.path, older.path]
    stored = games.load(connection)
    assert stored.games.select("date", "home_score").rows() == [(older.date, 133), (newer.date, 111)]
    assert (stored.plays["game_id"].n_unique(), stored.box_scores.height) == (2, 4)
    assert stored.lines["line_margin"].to_list() == [6.5]


def test_a_restart_asks_again_only_for_yesterday(catch_up, data, server):
    yesterday = played(data, server, "401809997", 1)
    played(data, server, "401585607", 3)
    catch_up()
    assert catch_up()
    assert [asked.path for asked in server.requests] == [yesterday.scoreboard_path]


def test_a_result_that_has_changed_is_fetched_again(catch_up, data, server, connection):
    game = played(data, server, "401809997", 1)
    catch_up()
    server.serve(game.scoreboard_path, {"events": [game.event("final", score=(136, 135))]})
    game.play_on(server, game.final(score=(136, 135)))
    catch_up()
    assert games.load(connection).games["home_score"].to_list() == [136]


def test_a_newer_stored_game_hides_no_gap(catch_up, data, server, connection):
    played(data, server, "401585607", 2)
    missed = played(data, server, "401809997", 4)
    server.serve(missed.scoreboard_path, BROKEN)
    assert not catch_up()
    missed.list_on(server, "final")
    assert catch_up()
    assert games.load(connection).games.height == 2


def test_a_game_without_a_summary_gives_its_result_and_is_tried_again(catch_up, data, server, connection):
    game = played(data, server, "401809997", 3)
    game.play_on(server, NO_FILE, BROKEN, game.final())
    assert not catch_up()
    assert games.load(connection).games["away_score"].to_list() == [135]
    assert game.date not in checked_days(connection)
    assert catch_up()
    assert games.load(connection).box_scores.height == 2


def test_a_day_with_a_malformed_game_gives_the_others_and_is_tried_again(catch_up, data, server, connection):
    game = played(data, server, "401809997", 3)
    server.serve(game.scoreboard_path, {"events": [{"id": "1"}, game.event("final")]})
    assert not catch_up()
    assert games.load(connection).games["away_score"].to_list() == [135]
    assert game.date not in checked_days(connection)


def test_a_postponed_game_is_no_result(catch_up, data, server, connection):
    played(data, server, "401809997", 3).list_on(server, "postponed")
    assert catch_up()
    assert games.load(connection).games.is_empty()


def winter(day):
    return date(2026, 1, day)


@pytest.fixture
def after_a_gap(settings, server, session):
    """A new ingest on 21 January 2026 whose ratings end with the year before, unless it is told a day."""
    served = replace(
        server.as_feeds_of(settings),
        archive_url=f"http://127.0.0.1:{server.server_port}/archives",
        poll_seconds=0.001,
    )
    noon = datetime(2026, 1, 21, 17, tzinfo=UTC).timestamp()

    def start(rated_until=date(2025, 12, 31)):
        return CatchUp(Espn(session, served), rated_until, lambda: None, lambda: noon)

    return start


def played_on(data, server, day, game_id=RECORDED):
    game = EspnGame(data, game_id, starts_at=datetime(2026, 1, day, 20, tzinfo=UTC))
    game.list_on(server, "final")
    game.play_on(server, game.final())
    return game


def days_asked(server):
    return [int(asked.path[-2:]) for asked in server.asked("/espn/scoreboard")]


def test_a_long_gap_comes_from_the_archive_and_only_what_that_lacks_from_espn(
    after_a_gap, run, data, server, connection
):
    without_plays, later = played_on(data, server, 5), played_on(data, server, 18, "401809997")
    listed = [(day, winter(day), "ORL", "TOR") for day in range(1, 17) if day not in (5, 9)]
    listed += [(int(RECORDED), winter(5), "ORL", "TOR"), (99, winter(12), "BOS", "NYK")]
    serve_archive(server, without_plays.plays, listed, without_plays=[int(RECORDED)], unfinished=[99])

    assert run(after_a_gap().run())

    assert len(server.asked("/archives")) == 3
    assert [asked.path for asked in server.asked("/espn/summary")] == [later.path, without_plays.path]
    assert days_asked(server) == [20, 19, 18, 17, 16, 12, 9, 5]
    stored = games.load(connection)
    assert stored.games.height == stored.plays["game_id"].n_unique() == 16
    assert checked_days(connection) == {winter(day) for day in range(1, 20)}

    server.requests.clear()
    assert run(after_a_gap().run())
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(b"<html>Sign in</html>")])
def test_without_the_archive_a_long_gap_is_fetched_game_by_game(
    after_a_gap, run, data, server, connection, reply
):
    played_on(data, server, 5)
    server.serve("/archives/espn_nba_schedules/nba_schedule_2026.parquet", reply)
    assert run(after_a_gap().run())
    assert server.asked("/archives")
    assert days_asked(server) == list(range(20, 0, -1))
    assert games.load(connection).box_scores.height == 2


def test_a_short_gap_downloads_no_archive(after_a_gap, run, server):
    assert run(after_a_gap(winter(15)).run())
    assert not server.asked("/archives")


def test_the_summer_after_the_ratings_end_downloads_no_archive(after_a_gap, run, server):
    server.serve("/espn/scoreboard", BLOCKED)
    run(after_a_gap(date(2025, 6, 22)).run())
    assert {asked.path[-12:] for asked in server.asked("/archives")} == {"2026.parquet"}


def test_with_espn_blocked_the_archive_still_serves_and_is_pulled_once_a_day(
    after_a_gap, run, data, server, connection
):
    listed = [(day, winter(day), "ORL", "TOR") for day in (1, 2, 3)]
    serve_archive(server, EspnGame(data, RECORDED).plays, listed)
    server.serve("/espn/scoreboard", BLOCKED)
    catch_up = after_a_gap()
    assert [run(catch_up.run()), run(catch_up.run())] == [False, False]
    assert games.load(connection).games.height == 3
    assert (len(server.asked("/archives")), set(days_asked(server))) == (3, {20})


def test_an_archive_that_hangs_holds_up_neither_other_tasks_nor_a_stop(after_a_gap, run, server):
    server.serve("/archives/espn_nba_schedules/nba_schedule_2026.parquet", HANGS)

    async def stopped_in_mid_download():
        others = set(psutil.Process().children())
        task = asyncio.create_task(after_a_gap().run())
        await asyncio.to_thread(eventually, lambda: server.asked("/archives"))
        (child,) = set(psutil.Process().children()) - others
        assert child.nice() > psutil.Process().nice()
        task.cancel()
        await asyncio.wait([task], timeout=10)
        return child

    assert not run(stopped_in_mid_download()).is_running()
