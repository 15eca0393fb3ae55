"""`hoopcast up`, from an empty database, through a night on which each game meets a fault of its feed."""

import json
import signal
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.error import HTTPError
from urllib.request import urlopen

import msgspec
import polars as pl
import pytest

from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.history import games
from hoopcast.history.connection import connect
from hoopcast.messages.packed import unpack_probabilities
from hoopcast.scoring import brier
from hoopcast.sources.espn import site_api as espn_replies
from hoopcast.sources.nba import live_data
from hoopcast.streaming.topics import DEAD_LETTERS, EVALUATIONS, PROBABILITIES
from tests.support.feed_server import BLOCKED, feed_server
from tests.support.pipeline import decoded, drain, forecasts_of, send, updates_of
from tests.support.plays_topic import published
from tests.support.processes import eventually
from tests.support.rendered_games import as_espn, as_nba, stored_games
from tests.support.servers import new_database

INTERVAL = 0.1
# Its play 361 is six minutes ahead of those around it, for good.
CLOCK_RUNS_AHEAD = "0022400750"
POINT = ("period", "clock", "home_score", "away_score", "text", "p_home")


class Night:
    """ESPN's scoreboards, which follow whatever each game's script shows."""

    def __init__(self, server, settings):
        self.server, self.settings = server, settings
        self._events, self._lock = defaultdict(dict), threading.Lock()

    def list(self, game, event):
        with self._lock:
            day = self._events[game.scoreboard_path]
            day[game.game_id] = event
            self.server.serve(game.scoreboard_path, {"events": list(day.values())})

    def api(self, path):
        try:
            with urlopen(f"http://127.0.0.1:{self.settings.gateway_port}/api/{path}") as reply:
                return json.load(reply)
        except HTTPError:
            return None


class Script:
    """One game on both feeds, and what the gateway says of it."""

    def __init__(self, night, stored, starts_at=None, season_type=2):
        self.night, self.server = night, night.server
        self.espn, self.nba = as_espn(stored, starts_at, season_type), as_nba(stored, starts_at)
        self.plays, self.game_id = self.espn.plays, self.espn.game_id
        self.last_feed = self.espn
        night.list(self.espn, self.espn.event("scheduled", odds=False))
        self.espn.play_on(self.server, self.espn.copy(0, "scheduled") | {"pickcenter": []})

    def copy(self, plays, status="live", score=None):
        plays = plays if isinstance(plays, list) else self.plays[:plays]
        return self.espn.copy(plays, status, score=score or score_after(plays))

    def show(self, *copies):
        """Serve each copy for one poll, and the last until further notice."""
        self.night.list(self.espn, copies[0]["header"])
        self.espn.play_on(self.server, *copies)
        asked = len(self.server.asked(self.espn.path))
        eventually(lambda: len(self.server.asked(self.espn.path)) >= asked + len(copies))
        self.night.list(self.espn, copies[-1]["header"])

    def wait_for(self, **fields):
        def shown():
            latest = (self.night.api(f"games/{self.game_id}") or {}).get("latest") or {}
            return fields.items() <= latest.items() or time.sleep(0.2)

        try:
            eventually(shown, seconds=60)
        except AssertionError:
            pytest.fail(f"{fields} never showed in {self.night.api(f'games/{self.game_id}')}")

    def row_at(self, period, minutes_left):
        start = f"{minutes_left - 1}:"
        return next(
            row
            for row, play in enumerate(self.plays)
            if play["period"]["number"] == period and play["clock"]["displayValue"].startswith(start)
        )

    def basket_after(self, row, points):
        return next(
            later
            for later, play in enumerate(self.plays)
            if later >= row and play["scoringPlay"] and play["scoreValue"] == points
        )

    def finish(self):
        self.show(self.espn.final())

    def last_record(self):
        records = published(self.night.settings)
        return [each for each in records if isinstance(each, Game) and each.game_id == self.game_id][-1]

    def clean_game(self):
        encode, game = msgspec.json.encode, self.last_feed
        if game is self.espn:
            return espn_replies.summary(encode(game.final()), NBA).game
        box, play_by_play = map(encode, game.final())
        return live_data.game(play_by_play, box, NBA).game


def score_after(plays):
    return (plays[-1]["homeScore"], plays[-1]["awayScore"]) if plays else (0, 0)


def untied_row(game):
    start = game.row_at(4, 5)
    return next(row for row in range(start, len(game.plays)) if len(set(score_after(game.plays[:row]))) == 2)


def final_for_one_poll(game):
    row = untied_row(game)
    game.show(game.copy(row), game.copy(row, "final"), game.copy(row + 1))


def final_that_lasts_and_is_taken_back(game):
    row = untied_row(game)
    game.show(game.copy(row, "final"))
    game.wait_for(status="final")
    game.show(game.copy(row + 9))
    game.wait_for(status="live")


def clock_jumps_for_one_poll(game):
    row = game.row_at(3, 6)
    jumped = game.plays[row] | {"period": {"number": 4}, "clock": {"displayValue": "5.0"}}
    game.show(game.copy(row), game.copy([*game.plays[:row], jumped]), game.copy(row + 1), game.copy(row + 30))


def clock_runs_ahead_for_good(game):
    in_event_order = sorted(game.plays, key=lambda play: int(play["sequenceNumber"]))
    row = next(row for row, play in enumerate(in_event_order) if play["sequenceNumber"] == "361")
    game.show(*(game.copy(in_event_order[:end]) for end in range(row, row + 100, 9)))


def suspended_and_resumed_next_day(game):
    row = game.row_at(2, 6)
    home, away = score_after(game.plays[:row])
    game.show(game.copy(row), game.copy(row, "suspended"))
    game.wait_for(status="postponed", home_score=home, away_score=away)
    game.espn.starts_at = datetime.now(UTC)
    game.show(game.copy(row + 1))


def abandoned_and_played_anew(game):
    first_attempt = [
        play | {"sequenceNumber": f"9{play['sequenceNumber']}", "team": game.plays[0].get("team")}
        for play in game.plays[:200]
    ]
    game.show(game.copy(first_attempt), game.copy(first_attempt, "postponed"))
    game.wait_for(status="postponed")
    game.show(game.copy(3))
    game.wait_for(status="live", period=1)


def three_is_overturned(game):
    row = game.row_at(4, 3)
    home, away = score_after(game.plays[:row])
    three = game.plays[game.basket_after(0, 3)] | {"sequenceNumber": "9999", "text": "Under review"}
    three |= {name: game.plays[row - 1][name] for name in ("period", "clock")}
    three |= {"team": game.espn.event("live")["competitions"][0]["competitors"][0]["team"]}
    game.show(game.copy([*game.plays[:row], three | {"homeScore": home + 3, "awayScore": away}]))
    game.wait_for(home_score=home + 3)
    game.show(game.copy(row + 3))


def basket_is_omitted(game):
    row = game.basket_after(150, 2)
    home, away = score_after(game.plays[: row + 1])
    game.show(game.copy(row), game.copy(row, score=(home, away)))
    game.wait_for(home_score=home, away_score=away)


def live_before_the_first_play(game):
    game.show(game.copy(0) | {"pickcenter": []})
    game.wait_for(status="live")
    game.show(game.copy(1))


def feed_is_blocked(game):
    game.nba.list_on(game.server, "live")
    game.nba.play_on(game.server, game.nba.copy(260))
    game.show(game.copy(250))
    game.wait_for(status="live")
    game.espn.play_on(game.server, BLOCKED)
    eventually(lambda: len(game.server.asked(game.nba.path)) > 1)
    game.last_feed = game.nba
    game.nba.play_on(game.server, game.nba.final())


def record_from_the_future(game):
    game.show(game.copy(100))
    game.wait_for(status="live")
    send(game.night.settings, [msgspec.structs.replace(game.last_record(), as_of=time.time() + 3600)])


def id_is_used_again_next_day(game):
    game.finish()
    game.wait_for(status="final")
    final, other = game.last_record(), msgspec.structs.replace
    header = other(final.header, home_team="UTA", away_team="POR", date=final.header.date + timedelta(days=1))
    send(game.night.settings, [other(final, header=header, as_of=time.time())])


def preseason(game):
    game.show(game.copy(100))


FAULTS = {
    "0022400100": final_for_one_poll,
    "0022400101": final_that_lasts_and_is_taken_back,
    "0022400102": clock_jumps_for_one_poll,
    CLOCK_RUNS_AHEAD: clock_runs_ahead_for_good,
    "0022400103": suspended_and_resumed_next_day,
    "0022400104": abandoned_and_played_anew,
    "0022400105": three_is_overturned,
    "0022400106": basket_is_omitted,
    "0022400107": live_before_the_first_play,
    "0022400108": feed_is_blocked,
    "0022400109": preseason,
    "0022400110": record_from_the_future,
    "0022400111": id_is_used_again_next_day,
}


# Seconds that closed while these faults showed keep what was said of them, so the score may differ.
SHOWN_FOR_A_WHILE = (three_is_overturned, basket_is_omitted)


def play_through(fault, game):
    fault(game)
    if fault not in (feed_is_blocked, id_is_used_again_next_day):
        game.finish()
    clean = game.clean_game()
    game.wait_for(status="final", home_score=clean.home_score, away_score=clean.away_score)


def check_against_the_clean_game(game, header, fault):
    clean = msgspec.structs.replace(game.clean_game(), header=header)
    updates, curve = updates_of([clean]), game.night.api(f"games/{game.game_id}/curve")
    expected = [[getattr(each, name) for name in POINT] for each in updates if each.kind == "play"]
    found = [[point[name] for name in POINT] for point in curve if point["kind"] == "play"]
    assert (found, curve[-1]["p_home"]) == (expected, updates[-1].p_home), fault.__name__
    assert header.prior.line_margin == 3.5, fault.__name__

    evaluation = game.night.api(f"games/{game.game_id}")["evaluation"]
    assert "Under review" not in {play["text"] for play in evaluation["biggest_plays"]}
    if fault not in (*SHOWN_FOR_A_WHILE, preseason):
        p_home = unpack_probabilities(forecasts_of([clean])[0].seconds[0].p_home)
        clean_brier = brier(p_home, clean.home_score > clean.away_score)
        assert evaluation["scores"][0]["brier"] == pytest.approx(clean_brier, abs=1e-6), fault.__name__


def check_what_is_printed_and_recorded(live, scripts, recording):
    for game in (script.clean_game() for script in scripts.values()):
        score = f"{game.header.away_team} {game.away_score} at {game.header.home_team} {game.home_score}"
        live.wait_for(f"Final     {score}")
    assert "to win (live)" in live.printed

    live.popen.send_signal(signal.SIGTERM)
    summary = live.summary()

    assert (summary["run"], summary["games"]) == ("live", len(scripts) - 1)
    assert list(recording.rglob("*playbyplay*"))
    assert live.left_running() == []


def test_every_game_ends_with_the_clean_games_curve_and_one_score(
    up, kafka, settings, postgres, data, tmp_path
):
    yesterday = datetime.now(UTC) - timedelta(days=1)
    with feed_server() as server, new_database(postgres) as empty:
        settings = replace(server.as_feeds_of(settings), postgres_dsn=empty, poll_seconds=INTERVAL)
        night = Night(server, settings)
        scripts = {
            fault: Script(
                night,
                stored,
                starts_at=yesterday if fault is suspended_and_resumed_next_day else None,
                season_type=1 if fault is preseason else 2,
            )
            for fault, stored in zip(FAULTS.values(), stored_games(data, tmp_path, list(FAULTS)), strict=True)
        }
        live = up(replace(settings, feed="nba"), "--feed", "espn", "--record", tmp_path / "replies", "--json")
        live.wait_for("games today, from ESPN")
        with ThreadPoolExecutor(len(scripts)) as threads:
            list(threads.map(play_through, scripts, scripts.values()))
        drain(settings)

        records = [each for each in published(settings) if isinstance(each, Game) and each.plays]
        headers = {each.game_id: each.header for each in reversed(records)}
        assert set(headers) == {game.game_id for game in scripts.values()}
        assert all("an id of its own" in letter.reason for letter in decoded(settings, DEAD_LETTERS))
        assert decoded(settings, DEAD_LETTERS)
        for fault, game in scripts.items():
            check_against_the_clean_game(game, headers[game.game_id], fault)

        updates, evaluations = decoded(settings, PROBABILITIES), decoded(settings, EVALUATIONS)

        def told(fault, kind):
            return [each for each in updates if each.game_id == scripts[fault].game_id and each.kind == kind]

        assert len(told(feed_is_blocked, "correction")) == 1
        assert [each.status for each in told(final_for_one_poll, "status")].count("final") == 1
        scored = [each.game_id for each in evaluations if each.scores]
        assert sorted(set(scored) | {scripts[preseason].game_id}) == sorted(headers)
        assert len(scored) == len(set(scored))
        assert max(rolling.games for each in evaluations for rolling in each.rolling) == len(scripts) - 1
        with connect(settings) as connection:
            stored = games.load(connection).games.filter(
                pl.col("date") <= NBA.calendar.today(), stage="regular"
            )
        assert sorted(stored["game_id"]) == sorted(set(headers) - {scripts[preseason].game_id})
        check_what_is_printed_and_recorded(live, scripts, tmp_path / "replies")
