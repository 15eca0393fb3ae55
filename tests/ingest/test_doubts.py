"""Surprising replies, which wait for a second witness, checked on the records that ingest publishes."""

import random
from copy import deepcopy
from datetime import timedelta

import msgspec
import pytest

from hoopcast_ingest.live.live_score import LiveScore
from hoopcast_ingest.live.stale_filter import StaleFilter
from tests.ingest.test_feed_faults import BASKET, HALFTIME, edited, polls
from tests.support.feed_server import Reply
from tests.support.recorded_games import EspnGame
from tests.support.simulated import simulate_game, so_far

THIRD_QUARTER, FIVE_MINUTES_LEFT = 300, 430
AT_THE_END = {"period": {"number": 4}, "clock": {"displayValue": "5.0"}}


def statuses(records):
    return [record.status for record in records]


@pytest.mark.parametrize("with_last_row", [False, True])
def test_a_final_for_one_poll_with_time_left_is_not_published(watch, espn, with_last_row):
    early = espn.plays[:FIVE_MINUTES_LEFT]
    last = early[-1]["homeScore"], early[-1]["awayScore"]
    ending = [espn.plays[-1] | {"homeScore": last[0], "awayScore": last[1]}] * with_last_row
    followed = watch(espn)
    copies = espn.copy(early), espn.copy(early + ending, "final", score=last), espn.copy(early)
    assert followed.poll(*copies, espn.copy(FIVE_MINUTES_LEFT + 1)) == [0.8] * 4
    records = followed.records()
    assert set(statuses(records)) == {"live"}
    assert records[-1].plays[-1].id == espn.plays[FIVE_MINUTES_LEFT]["sequenceNumber"]


def test_a_false_final_that_lasted_is_reopened_by_the_next_play(watch, espn):
    followed = watch(espn)
    followed.poll_for(34, espn.copy(FIVE_MINUTES_LEFT, "final"))
    assert followed.poll(espn.copy(FIVE_MINUTES_LEFT + 5)) == [0.8]
    assert statuses(followed.records()) == ["live", "final", "live"]


def test_a_final_with_time_left_is_doubted_for_as_long_as_plays_keep_coming(watch, espn):
    followed = watch(espn)
    followed.poll(*(espn.copy(FIVE_MINUTES_LEFT + poll, "final") for poll in range(20)))
    assert set(statuses(followed.records())) == {"live"}


@pytest.mark.parametrize("mended_by", ["an edit", "a deletion", "an edit back", "nothing"])
def test_no_reply_after_a_play_that_jumps_the_clock_is_taken_for_older(watch, espn, mended_by):
    plays, row = espn.plays[:THIRD_QUARTER], THIRD_QUARTER - 1
    jumped = edited(plays, row, **AT_THE_END)
    script = {
        "an edit": [plays[:-1], jumped, plays],
        "a deletion": [plays[:-1], jumped, plays[:-1]],
        "an edit back": [plays, jumped, plays],
        "nothing": [jumped, jumped + espn.plays[THIRD_QUARTER : THIRD_QUARTER + 1]],
    }[mended_by]
    followed, before = watch(espn), polls("espn", "older")
    followed.poll(*map(espn.copy, script))
    assert polls("espn", "older") == before
    assert len(followed.records()) == len(script)


@pytest.mark.parametrize("witness", ["the game's reply", "the day's scoreboard"])
def test_a_basket_that_only_the_scoreboard_has_counts_within_ten_seconds(watch, espn, server, witness):
    followed = watch(espn)
    followed.poll_for(10, espn.copy(BASKET, score=(42, 29)))
    scored_at, told = followed.clock.now, (42, 31) if witness == "the game's reply" else (42, 29)
    if witness == "the day's scoreboard":
        server.serve(espn.scoreboard_path, {"events": [espn.event("live", score=(42, 31))]})
        followed.poller.relist(*followed.run(followed.feeds["espn"].scoreboard(espn.date).read()).games)
    followed.poll_for(12, espn.copy(BASKET, score=told))
    followed.poll(espn.copy(BASKET + 1, score=(42, 31)))
    _, counted, mended = followed.records()
    assert (counted.home_score, counted.away_score) == (42, 31)
    assert counted.as_of - scored_at <= 4
    assert mended.home_score is None


@pytest.mark.parametrize("omits_a_basket", [False, True])
def test_a_scoreboard_a_poll_ahead_or_behind_never_makes_the_score_fall_or_overshoot(omits_a_basket):
    game, rng, live_score = simulate_game(3), random.Random(3), LiveScore(3)
    baskets = [row for row, play in enumerate(game.plays) if play.points and play.side == "home"]
    omitted = game.plays[baskets[3]] if omits_a_basket else None

    def true_score(plays):
        return sum(play.points for play in game.plays[:plays] if play.side == "home")

    shown = []
    for poll in range(1, 600):  # a play comes every five polls
        copy = so_far(game, poll // 5)
        copy.plays = [
            msgspec.structs.replace(play, home_score=None, away_score=None)
            for play in copy.plays
            if play is not omitted
        ]
        copy.home_score = true_score((poll + rng.choice([-1, 0, 1])) // 5)
        home, _ = live_score.confirmed(copy, so_far(game, 0), 2.0 * poll)
        shown.append(home or sum(play.points for play in copy.plays if play.side == "home"))
        assert shown[-1] <= true_score(poll // 5)
        assert omits_a_basket or home is None
    assert shown == sorted(shown)
    assert shown[-1] == true_score(poll // 5)


def test_a_play_in_an_impossible_period_holds_up_no_later_reply():
    game, stale_filter = simulate_game(3), StaleFilter(30)
    mistyped, mended = so_far(game, 50), so_far(game, 51)
    mistyped.plays = [*mistyped.plays[:-1], msgspec.structs.replace(mistyped.plays[-1], period=44)]
    assert [stale_filter.consider(reply, 0) for reply in (mistyped, mended)] == [mistyped, mended]


def test_a_mistyped_statistic_does_not_keep_back_the_final(watch, espn):
    final = deepcopy(espn.final())
    statistics = final["boxscore"]["teams"][0]["statistics"]
    next(each for each in statistics if each["name"] == "assists")["displayValue"] = "2800"
    roster = final["boxscore"]["players"][0]["statistics"][0]
    roster["athletes"][0]["stats"][roster["keys"].index("minutes")] = "3100"
    followed = watch(espn)
    followed.poll(final)
    assert [record.status for record in followed.records()] == ["final"]


def test_the_sample_of_a_suspended_game_keeps_its_score_and_plays(watch, data):
    summary = msgspec.json.decode((data.parent / "samples/cases/suspended_live/summary.json").read_bytes())
    blanks = {"boxscore": {}, "winprobability": [], "pickcenter": []}
    game = EspnGame(data, "401585135", summary=blanks | summary)
    followed = watch(game)
    followed.poll(game.copy(40))
    followed.poller.relist(followed.listing("suspended"))
    assert followed.poll(Reply(msgspec.json.encode(summary))) == [30]
    last = followed.updates()[-1]
    assert (last.status, last.period, last.home_score, last.away_score) == ("postponed", 2, 50, 50)
    assert "correction" not in {update.kind for update in followed.updates()}


@pytest.mark.parametrize("plays_on_the_day", [HALFTIME + 1, 3], ids=["resumed", "played anew"])
def test_a_suspended_game_goes_on_at_once_on_another_day(watch, espn, plays_on_the_day):
    followed = watch(espn)
    followed.poll(espn.copy(3), espn.copy(HALFTIME), espn.copy(HALFTIME, "suspended"))
    espn.starts_at += timedelta(days=1)
    followed.clock.now += 24 * 3600
    followed.poller.relist(followed.listing("scheduled"))
    followed.poll(espn.copy(0, "scheduled"))
    followed.poller.relist(followed.listing("live"))
    followed.poll(espn.copy(plays_on_the_day), espn.copy(plays_on_the_day + 1))
    records = followed.records()
    assert statuses(records) == ["live", "live", "postponed", "postponed", "live", "live"]
    assert records[3].plays == records[1].plays
    assert records[-1].plays[-1].id == espn.plays[plays_on_the_day]["sequenceNumber"]
    assert records[-1].header.date == espn.date


def test_the_line_and_starters_that_come_with_the_first_play_are_used(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(0) | {"pickcenter": [], "boxscore": {}}, espn.copy(1))
    before, first = followed.records()
    assert (before.header.prior.source, first.header.prior.source) == ("rating", "line")
    assert sum(player.starter for player in first.players) == 10
    assert followed.updates()[-1].pregame.expected_margin == 6.5
