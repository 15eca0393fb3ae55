"""A game that goes on from the other feed, and what ingest says of its feeds."""

import shutil
from dataclasses import replace
from datetime import timedelta
from functools import partial

import msgspec
import pytest

from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.sources.espn import site_api as espn_replies
from hoopcast.sources.polling.http import open_session
from hoopcast.streaming.topics import FEED_STATUS, FOLLOWED_GAMES
from tests.ingest.conftest import copies, history_after
from tests.support.feed_server import BLOCKED, BROKEN, HANGS
from tests.support.pipeline import decoded, updates_of
from tests.support.plays_topic import published
from tests.support.rendered_games import as_espn, as_nba, stored_games


@pytest.fixture(scope="module")
def stored(data, tmp_path_factory):
    return stored_games(data, tmp_path_factory.mktemp("games"), ["0022400100"])[0]


@pytest.fixture
def espn(stored):
    return as_espn(stored)


@pytest.fixture
def nba(stored):
    return as_nba(stored)


@pytest.fixture
def both(server, espn, nba):
    for game in (espn, nba):
        game.list_on(server, "live")
        game.play_on(server, game.copy(100))


def providers(records):
    return [record.header.provider for record in records if isinstance(record, Game)]


def test_both_renderings_give_the_stored_games_probabilities(watch, espn, nba):
    for game in (espn, nba):
        followed = watch(game)
        followed.poll(game.final())
        records = followed.records()
    from_espn, from_nba = sorted(records, key=lambda record: record.header.provider)
    from_nba.header = from_espn.header
    assert [each.p_home for each in updates_of([from_espn])] == [
        each.p_home for each in updates_of([from_nba])
    ]


@pytest.mark.parametrize(("failure", "soonest", "latest"), [(BROKEN, 30, 30), (BLOCKED, 2, 4)])
def test_the_other_feed_is_asked_after_thirty_seconds_or_two_refusals(
    watch, espn, nba, failure, soonest, latest
):
    followed = watch(espn)
    followed.poller.relist(followed.listing("live", nba))
    followed.poll(espn.copy(50))
    began, waited = followed.clock.now, 0
    espn.play_on(followed.server, failure)
    while followed.run(followed.poller.poll("espn")) and not followed.poller.is_wanted("nba"):
        waited += 2
        followed.clock.now = began + waited
    assert soonest <= waited <= latest


def test_a_switch_keeps_the_id_makes_one_correction_and_does_not_flap(watch, espn, nba, server):
    followed = watch(espn)
    poller = followed.poller
    poller.relist(followed.listing("live", nba))
    followed.poll(espn.copy(100), BLOCKED, BLOCKED)
    espn.play_on(server, espn.copy(200))
    for copy in (nba.copy(60), nba.copy(110), BLOCKED, BLOCKED, nba.copy(120), nba.final()):
        nba.play_on(server, copy)
        followed.run(poller.poll("nba"))
        assert poller.is_wanted("espn") == (poller.followed.feed == "espn")
    records = followed.records()
    assert providers(records) == ["espn", "nba", "nba", "nba"]
    assert {record.game_id for record in records} == {espn.game_id}
    assert [update.kind for update in followed.updates()].count("correction") <= 1


def test_a_feed_that_has_the_other_team_at_home_is_turned_round(watch, espn, stored, server):
    header, turn = stored.header, msgspec.structs.replace
    other = {"home": "away", "away": "home", None: None}
    nba = as_nba(
        turn(
            stored,
            header=turn(header, home_team=header.away_team, away_team=header.home_team),
            plays=[
                turn(play, side=other[play.side], home_score=None, away_score=None) for play in stored.plays
            ],
            home_score=stored.away_score,
            away_score=stored.home_score,
        )
    )
    followed = watch(espn)
    followed.poller.relist(followed.listing("live", nba))
    followed.poll(espn.copy(100), BLOCKED, BLOCKED)
    nba.play_on(server, nba.final())
    followed.run(followed.poller.poll("nba"))
    final = followed.records()[-1]
    assert (final.header.home_team, final.home_score) == (header.home_team, stored.home_score)
    assert [play.side for play in final.plays] == [play.side for play in stored.plays]


@pytest.mark.usefixtures("both")
@pytest.mark.parametrize("failure", [BLOCKED, HANGS])
def test_a_game_that_changes_feeds_is_stored_once(
    live, follow_until, espn, nba, server, connection, clock, failure, monkeypatch
):
    monkeypatch.setattr("hoopcast_ingest.live.startup.open_session", partial(open_session, timeout=1))

    def final_after_a_failure():
        if copies(live, "live"):
            espn.play_on(server, failure)
            nba.play_on(server, nba.final())
            clock.now += 1
        return copies(live, "final")

    follow_until(live, final_after_a_failure)
    assert history_after(live, connection).games.select("game_id", "provider").rows() == [
        (espn.game_id, "nba")
    ]
    assert {record.game_id for record in published(live)} == {espn.game_id}


@pytest.mark.usefixtures("both")
def test_a_feed_blocked_from_the_start_gives_way_and_adds_no_game_later(
    live, follow_until, espn, nba, server
):
    server.serve(espn.scoreboard_path, BLOCKED)
    follow_until(live, lambda: copies(live, "live") and decoded(live, FEED_STATUS)[-1].state == "following")
    status = decoded(live, FEED_STATUS)[-1]
    assert (status.feed, status.games_today) == ("nba", 1)
    assert status.message.startswith("1 game today, from NBA.com. ESPN: the feed has blocked")

    espn.list_on(server, "live")
    asked = len(server.asked(espn.scoreboard_path))
    follow_until(live, lambda: len(server.asked(espn.scoreboard_path)) > asked + 2)
    assert {record.game_id for record in published(live)} == {nba.game_id}
    assert set(providers(published(live))) == {"nba"}


@pytest.mark.usefixtures("both")
@pytest.mark.parametrize("disk", ["kept", "new"])
def test_changing_the_feed_in_mid_game_ends_the_game_under_its_id(
    live, follow_until, espn, nba, server, disk
):
    follow_until(live, lambda: copies(live, "live") and decoded(live, FOLLOWED_GAMES))
    if disk == "new":
        shutil.rmtree(live.home)
    nba.play_on(server, nba.final())
    (final,) = follow_until(replace(live, feed="nba"), lambda: copies(live, "final"))
    assert (final.game_id, final.header.provider) == (espn.game_id, "nba")
    assert {record.game_id for record in published(live)} == {espn.game_id}


@pytest.mark.usefixtures("both")
def test_a_scoreboard_that_fails_from_the_start_gives_way_in_time(
    live, follow_until, espn, nba, server, clock
):
    def followed():
        clock.now += 1
        return copies(live, "live")

    server.serve(espn.scoreboard_path, BROKEN)
    assert follow_until(live, followed)[0].game_id == nba.game_id
    assert decoded(live, FEED_STATUS)[0].state == "unreachable"


def test_the_released_list_of_open_games_is_followed_on_either_feed(live, follow_until, espn, nba, server):
    (listed,) = espn_replies.scoreboard(msgspec.json.encode({"events": [espn.event("live")]}), NBA).games
    (live.home / "unsettled").mkdir(parents=True)
    (live.home / f"unsettled/{live.topic_prefix}.espn.json").write_bytes(msgspec.json.encode([listed]))
    nba.list_on(server, "final")
    nba.play_on(server, nba.final())
    (final,) = follow_until(replace(live, feed="nba"), lambda: copies(live, "final"))
    assert final.game_id == espn.game_id


def test_a_final_that_is_taken_back_leaves_the_history(live, follow_until, espn, server, connection, clock):
    espn.list_on(server, "live")
    espn.play_on(server, espn.final())
    was_stored = []

    def withdrawn():
        clock.now += 5
        if is_stored := history_after(live, connection).games.height:
            was_stored.append(True)
            espn.play_on(server, espn.copy(410))
        return was_stored and not is_stored

    assert follow_until(live, withdrawn)


def test_a_day_without_games_says_when_the_next_are_every_minute(live, follow_until, espn, server, clock):
    days = [espn.date + timedelta(days=ahead) for ahead in (-1, 3, 4)]
    server.serve(
        "/espn/scoreboard", {"events": [], "leagues": [{"calendar": [f"{day}T07:00Z" for day in days]}]}
    )

    def said_twice():
        said = decoded(live, FEED_STATUS)
        clock.now += 60 * (len(said) == 1)
        return said[1:] and said

    first, second, *_ = follow_until(live, said_twice)
    assert (first.state, first.next_games_on) == (second.state, second.next_games_on) == ("no_games", days[1])
    assert f"The next are on {days[1]:%A}" in first.message
    assert published(live) == []


def test_feeds_that_refuse_us_are_named_with_what_to_do(live, follow_until, nba, server):
    server.serve(nba.scoreboard_path, BLOCKED)
    refused = replace(live, user_agent="hoopcast/0.1.0")
    follow_until(refused, lambda: any("NBA.com" in each.message for each in decoded(live, FEED_STATUS)))
    said = decoded(live, FEED_STATUS)
    assert {each.state for each in said} == {"refused"}
    assert all(word in said[-1].message for word in ("ESPN", "HOOPCAST_USER_AGENT", "hoopcast doctor"))


def test_no_network_is_not_taken_for_no_games(live, follow_until, nowhere):
    (said,) = follow_until(replace(live, espn_url=f"http://{nowhere}/"), lambda: decoded(live, FEED_STATUS))
    assert said.state == "unreachable"
    assert "check the network" in said.message


def test_another_leagues_address_gives_no_game_and_says_why(live, follow_until, espn, server):
    server.serve(espn.scoreboard_path, {"events": [espn.event("live") | {"uid": "s:40~l:59~e:1"}]})
    (said,) = follow_until(live, lambda: decoded(live, FEED_STATUS))
    assert "WNBA" in said.message
    assert published(live) == []
