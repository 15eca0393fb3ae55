"""`hoopcast up` with no arguments, following a feed on loopback."""

import signal

from tests.support.feed_server import feed_server
from tests.support.recorded_games import NbaGame


def test_todays_game_is_followed_scored_and_recorded(up, kafka, settings, data, tmp_path):
    game = NbaGame(data)
    with feed_server() as server:
        game.list_on(server, "live")
        game.play_on(server, game.copy(40))
        live = up(server.as_feeds_of(settings), "--feed", "nba", "--record", tmp_path / "replies", "--json")
        live.wait_for("1 game today")
        live.wait_for("to win (live)")
        game.play_on(server, game.final())
        live.wait_for("ATL 107 at CHA 110")

        live.popen.send_signal(signal.SIGTERM)
        summary = live.summary()

    assert (summary["run"], summary["games"]) == ("live", 1)
    assert list((tmp_path / "replies").rglob("*playbyplay*"))
    assert live.left_running() == []
