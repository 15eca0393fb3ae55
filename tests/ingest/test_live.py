"""The whole of live ingest: the scoreboard, a task for each game, the history and the recording."""

import gzip
import math
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from structlog.testing import capture_logs

from hoopcast.game.game import Game
from hoopcast.history import games
from hoopcast.streaming.topics import EVALUATIONS, PROBABILITIES
from hoopcast_ingest.replay.planning import plan_replay
from tests.ingest.conftest import copies, history_after
from tests.support.feed_server import BLOCKED, BROKEN, EMPTY, HANGS, Reply
from tests.support.forking import forked
from tests.support.pipeline import PROCESSORS, decoded, drain, updates_of
from tests.support.plays_topic import published
from tests.support.processes import eventually, serving
from tests.support.recorded_games import EspnGame


def test_a_game_is_followed_to_its_final_stored_and_recorded(
    live_with_history, follow_until, game, server, connection
):
    live = replace(live_with_history, feed=game.feed, record=live_with_history.home / "tonight")
    script = [game.copy(0, "scheduled"), game.copy(50), game.copy(20), game.final()]
    game.list_on(server, "scheduled")
    game.play_on(server, *script)
    follow_until(live, lambda: copies(live, "final"))
    (final,) = copies(live, "final")

    assert games.load(connection).games.is_empty()
    history = history_after(live, connection)
    assert sorted(history.box_scores["pts"]) == sorted([final.home_score, final.away_score])
    assert history.players["minutes"].sum() >= 479
    assert history.lines["line_margin"].to_list() == ([6.5] if game.feed == "espn" else [])
    assert published(live)[0].status == "scheduled"
    assert len(copies(live, "live")) == 1
    ((_, replayed),) = plan_replay(live, [live.record], speed=math.inf).whole_games()
    replayed = msgspec.json.decode(replayed, type=Game)
    assert (replayed.plays, replayed.home_score) == (final.plays, final.home_score)
    polls = {gzip.decompress(path.read_bytes()) for path in (live.record / ".polls").iterdir()}
    older = script[2] if game.feed == "espn" else script[2][1]
    assert msgspec.json.encode(older) in polls


@pytest.mark.parametrize("status", ["scheduled", "live"])
def test_the_nbas_feed_gets_espns_line(live, follow_until, espn, nba, server, status):
    server.serve(espn.scoreboard_path, {"events": [espn.event(status, teams=("CHA", "ATL"))]})
    espn.play_on(server, espn.copy(9, teams=("CHA", "ATL")))
    nba.list_on(server, status)
    nba.play_on(server, nba.copy(9, status))
    (first,) = follow_until(replace(live, feed="nba"), lambda: copies(live, status))
    assert (first.header.prior.source, first.header.prior.expected_margin) == ("line", 6.5)


def test_the_nbas_feed_goes_on_without_espn(live, follow_until, nba, server):
    server.serve("/espn/scoreboard", BLOCKED)
    nba.list_on(server, "live")
    nba.play_on(server, nba.copy(9))
    (first,) = follow_until(replace(live, feed="nba"), lambda: copies(live, "live"))
    assert first.header.prior.source in ("rating", "players")


def test_games_that_hang_fail_or_ask_for_patience_delay_no_other(live, follow_until, espn, server):
    troubles = {"1": HANGS, "2": Reply(b"[" * 10**5), "3": Reply(status=429, headers={"Retry-After": "600"})}
    events = [espn.event("live") | {"id": game_id} for game_id in (*troubles, espn.game_id)]
    server.serve(espn.scoreboard_path, {"events": events})
    for game_id, reply in troubles.items():
        server.serve(f"/espn/summary?event={game_id}", reply)
    espn.play_on(server, espn.copy(9), espn.copy(19), espn.final())
    follow_until(live, lambda: copies(live, "final"))
    assert [len(server.asked(f"/espn/summary?event={game_id}")) for game_id in "13"] == [1, 1]


def test_a_malformed_game_on_the_scoreboard_is_said_once_and_stops_no_other(live, follow_until, espn, server):
    server.serve(espn.scoreboard_path, {"events": [{"id": "1"}, espn.event("live")]})
    espn.play_on(server, espn.copy(50))
    with capture_logs() as logs:
        follow_until(live, lambda: copies(live, "live") and len(server.asked(espn.scoreboard_path)) > 2)
    assert sum("game 1 has the wrong shape" in line["event"] for line in logs) == 1


def test_the_scoreboard_is_polled_a_third_as_often_as_a_live_game(live, follow_until, espn, server):
    espn.list_on(server, "live")
    espn.play_on(server, espn.copy(9))
    began = time.monotonic()
    follow_until(live, lambda: len(server.asked(espn.scoreboard_path)) > 12)
    assert time.monotonic() - began >= 12 * 3 * live.poll_seconds


def test_a_game_is_followed_by_id_after_it_has_left_the_scoreboard(live, follow_until, nba, server):
    server.serve(nba.scoreboard_path, *({"scoreboard": {"games": day}} for day in ([nba.event("live")], [])))
    nba.play_on(server, nba.copy(9))

    def final_after_midnight():
        if len(server.asked(nba.scoreboard_path)) > 2:
            nba.play_on(server, nba.final())
        return copies(live, "final")

    assert follow_until(replace(live, feed="nba"), final_after_midnight)


def test_a_start_after_midnight_finds_the_game_that_began_yesterday(live, follow_until, data, server):
    late = EspnGame(data, starts_at=datetime.now(UTC) - timedelta(days=1))
    late.list_on(server, "live")
    late.play_on(server, late.copy(450))
    (copy,) = follow_until(live, lambda: copies(live, "live"))
    assert copy.header.date == late.date


def test_yesterdays_scoreboard_is_read_again_until_its_games_are_mended(live, follow_until, data, server):
    late = EspnGame(data, starts_at=datetime.now(UTC) - timedelta(days=1))
    other = late.event("postponed") | {"id": "1"}
    server.serve(late.scoreboard_path, {"events": [other, None]}, {"events": [other, late.event("live")]})
    late.play_on(server, late.copy(450))
    (copy,) = follow_until(live, lambda: copies(live, "live"))
    assert copy.game_id == late.game_id


def test_at_midnight_the_new_days_games_are_found(live, follow_until, data, server, clock):
    tomorrows = EspnGame(data, starts_at=datetime.now(UTC) + timedelta(days=1))
    tomorrows.list_on(server, "scheduled")

    def after_midnight():
        if server.requests:
            clock.now = tomorrows.starts_at.timestamp()
        return copies(live, "scheduled")

    assert follow_until(replace(live, poll_seconds=0.005), after_midnight)[0].header.date == tomorrows.date


def test_a_game_left_open_is_settled_by_a_restart_days_later(live, follow_until, espn, server, clock):
    espn.list_on(server, "live")
    espn.play_on(server, espn.copy(9))
    follow_until(live, lambda: copies(live, "live") and list(live.home.glob("unsettled/*.json")))
    clock.now += 4 * 24 * 3600
    espn.play_on(server, espn.final())
    assert follow_until(live, lambda: copies(live, "final"))


def test_a_postponed_game_is_followed_again_when_it_is_played(live, follow_until, nba, server):
    nba.list_on(server, "postponed", "live")
    nba.play_on(server, nba.copy(3))
    follow_until(replace(live, feed="nba", poll_seconds=0.005), lambda: copies(live, "live"))
    assert [(update.seq, update.status) for update in updates_of(published(live))[:2]] == [
        (1, "postponed"),
        (2, "live"),
    ]


def test_live_games_flow_while_postgres_is_down(live, follow_until, espn, server, nowhere):
    espn.list_on(server, "live")
    espn.play_on(server, espn.copy(9), espn.final())
    away = replace(live, postgres_dsn=f"postgresql://hoopcast@{nowhere}/hoopcast")
    assert follow_until(away, lambda: copies(live, "final"))


def test_two_ingests_on_a_faulty_feed_end_in_one_result_with_no_conflicting_seq(
    live_with_history, espn, server
):
    live, plays = live_with_history, espn.plays
    late = [*plays[:101], *plays[102:150]]
    edited = [*plays[:50], plays[50] | {"text": "Under review"}, *plays[51:260]]
    espn.list_on(server, "scheduled")
    espn.play_on(server, espn.copy(0, "scheduled"))
    with (
        forked(live, *PROCESSORS),
        serving(live, "ingest"),
        serving(live, "ingest", instance="second") as second,
    ):
        eventually(lambda: len(copies(live, "scheduled")) >= 2)
        script = [3, 90, late, BROKEN, 200, 90, EMPTY, edited, 200, [*plays[:96], *plays[97:330]], 400, 470]
        espn.play_on(
            server, *(step if isinstance(step, Reply) else espn.copy(step) for step in script), espn.final()
        )
        eventually(lambda: len(copies(live, "final")) == 2)
        drain(live)
        second["ingest"].process.stop()
        assert '"event": "stopped"' in second["ingest"].process.log.read_text()

    updates = [update for update in decoded(live, PROBABILITIES) if update.kind != "heartbeat"]
    assert [update.seq for update in updates] == list(range(1, len(updates) + 1))
    assert "correction" in {update.kind for update in updates}
    (evaluation,) = decoded(live, EVALUATIONS)
    assert (evaluation.home_score, evaluation.away_score, evaluation.not_scored) == (133, 135, None)
    assert {rolling.games for rolling in evaluation.rolling} == {1}
