"""When a live game is polled next, and what a poll keeps from the one before."""

import random
from copy import deepcopy

import msgspec
import pytest

from benchmarks.poll_counts import count_polls, recorded_games
from hoopcast.game.league import NBA
from hoopcast.sources.espn import site_api
from hoopcast.sources.espn.summary_plays import SummaryPlays
from hoopcast_ingest.live.pacing import RequestBudget
from tests.support.feed_server import BROKEN, Reply
from tests.support.recorded_games import EspnGame

SECOND_QUARTER, HALFTIME, CLOSE_FINISH = 150, 242, 450


def test_the_pause_follows_what_is_at_stake(watch, espn):
    timeout = next(n for n, play in enumerate(espn.plays, 1) if "Timeout" in play["type"]["text"])
    copies = [espn.copy(plays) for plays in (timeout, SECOND_QUARTER, HALFTIME, CLOSE_FINISH)]
    assert watch(espn).poll(*copies) == [5, 2, 5, 0.8]


def test_a_restart_in_a_close_finish_polls_fast_but_not_a_feed_that_fails(watch, espn):
    fast, failed = watch(espn).poll(espn.copy(CLOSE_FINISH), BROKEN)
    assert (fast, failed >= 2) == (0.8, True)


def test_a_decided_game_is_polled_slowly(watch, data):
    rout = EspnGame(data, "401585607")
    assert watch(rout).poll(rout.copy(len(rout.plays) - 4)) == [5]


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Cache-Control": "max-age=2"}, 1),
        ({"Cache-Control": "public, max-age=2", "Age": "1"}, 0.8),
        ({"Cache-Control": "max-age=600"}, 2),
        ({"Cache-Control": "max-age=soon", "Age": "-1"}, 0.8),
    ],
)
def test_a_copy_is_not_asked_for_while_its_cache_keeps_it(watch, espn, headers, pause):
    reply = Reply(msgspec.json.encode(espn.copy(CLOSE_FINISH)), headers=headers)
    assert watch(espn).poll(reply) == [pause]


def test_a_basket_that_is_missing_at_halftime_is_counted_within_ten_seconds(watch, espn):
    followed, last = watch(espn), espn.plays[HALFTIME - 1]
    score = last["homeScore"], last["awayScore"]
    pauses = followed.poll(espn.copy(HALFTIME, score=score))
    pauses += followed.poll(*[espn.copy(HALFTIME, score=(score[0] + 2, score[1]))] * 3)
    assert pauses == [5, 2, 2, 5]
    assert followed.records()[-1].official_score == (score[0] + 2, score[1])


def test_no_night_costs_more_than_a_poll_every_interval_and_a_finish_waits_half_as_long(data):
    games = recorded_games(data)
    three_overtimes = max(games, key=lambda game: game.plays[-1].period)
    alone, alone_fixed = (count_polls([three_overtimes], paced=paced) for paced in (True, False))
    assert alone.count <= alone_fixed.count
    paced, fixed = (count_polls(games, paced=paced) for paced in (True, False))
    assert paced.count < fixed.count
    assert sum(paced.clutch_waits) < sum(fixed.clutch_waits) / 2


def test_one_nights_savings_are_not_the_next_nights():
    budget = RequestBudget()
    budget.add(500, now=0)
    budget.add(1, now=20 * 3600)
    assert budget.saved == 1


def test_keeping_plays_between_polls_changes_no_answer(espn):
    rng, polled, told = random.Random(1), SummaryPlays(), deepcopy(espn.copy(40))
    plays, teams = told["plays"], told["header"]["competitions"][0]["competitors"]

    def exchange_scores():
        for play in plays:
            play["homeScore"], play["awayScore"] = play["awayScore"], play["homeScore"]

    def exchange_sides():
        teams[0]["homeAway"], teams[1]["homeAway"] = teams[1]["homeAway"], teams[0]["homeAway"]

    edits = [
        lambda: plays.insert(rng.randrange(len(plays) + 1), deepcopy(rng.choice(espn.plays[:80]))),
        lambda: plays.pop(rng.randrange(len(plays))),
        lambda: rng.choice(plays).update(text=str(rng.random())),
        lambda: rng.choice(told["winprobability"][:40]).update(homeWinPercentage=rng.random()),
        exchange_scores,
        exchange_sides,
        lambda: None,
    ]
    for _ in range(150):
        rng.choice(edits)()
        reply = msgspec.json.encode(told)
        assert site_api.summary(reply, NBA, polled=polled) == site_api.summary(reply, NBA)
