from datetime import UTC, datetime, timedelta

import pytest

from hoopcast.history import games
from hoopcast.history.checked_days import checked_days
from hoopcast.history.patience import PatientDatabase
from hoopcast_ingest.live.catch_up import CatchUp
from hoopcast_ingest.live.feeds import Espn
from hoopcast_ingest.live.scoreboards import today
from tests.support.feed_server import BROKEN, NO_FILE
from tests.support.recorded_games import EspnGame


@pytest.fixture
def catch_up(settings, server, session, run, clock):
    """One pass by a new ingest whose ratings end five days ago."""

    def once():
        espn, database = Espn(session, server.as_feeds_of(settings)), PatientDatabase(settings, "test")
        rated_until = today(clock()) - timedelta(days=5)
        server.requests.clear()
        return run(CatchUp(espn, database, rated_until, lambda: None, 0.001, clock).run())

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
