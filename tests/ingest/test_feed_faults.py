"""Each fault that the feeds' users have reported, played over HTTP and checked on the updates it gives."""

import msgspec
import pytest
from msgspec.structs import replace
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from hoopcast.game.league import NBA
from hoopcast.sources.espn.site_api import summary
from tests.support.feed_server import BLOCKED, BROKEN, EMPTY, NO_FILE, Reply
from tests.support.pipeline import forecasts_of, updates_of
from tests.support.recorded_games import EspnGame

# Rows of the ESPN game: a rebound at 42-29, and two rows later a basket that makes it 42-31.
REBOUND, BASKET, HALFTIME = 101, 104, 242


def polls(feed, outcome):
    labels = {"feed": feed, "document": "game", "outcome": outcome}
    return REGISTRY.get_sample_value("hoopcast_feed_polls_total", labels) or 0


def edited(plays, row, **changes):
    return [play | changes if number == row else play for number, play in enumerate(plays)]


def score(update):
    return update.home_score, update.away_score


def kinds(updates):
    return [update.kind for update in updates]


def moments(updates):
    return [(score(update), update.elapsed, update.p_home) for update in updates if update.kind == "play"]


def test_a_game_played_forward_gives_each_play_once_and_is_scored(watch, game):
    followed = watch(game, "scheduled")
    followed.poll(game.copy(0, "scheduled"), *map(game.copy, (1, 1, 58, 59, 300)), game.final())
    records = followed.records()
    forecasts = forecasts_of(records)
    updates = updates_of(records)
    assert [update.seq for update in updates] == list(range(1, len(updates) + 1))
    assert kinds(updates) == ["status", *["play"] * len(records[-1].plays), "status"]
    assert (updates[0].status, updates[-1].status, updates[-1].joined_late) == ("scheduled", "final", False)
    assert score(updates[-1]) == {"espn": (133, 135), "nba": (110, 107)}[game.feed]
    assert forecasts[-1].length == 48 * 60


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        pytest.param(REBOUND, {"homeScore": 12}, id="one row shows a lower score"),
        pytest.param(0, {"awayScore": 1}, id="the game opens above 0-0"),
    ],
)
def test_a_wrong_score_on_one_row_does_not_move_the_probability(watch, espn, row, shown):
    faulty = edited(espn.plays, row, **shown)
    followed = watch(espn)
    followed.poll(espn.copy(faulty[: row + 1]), espn.copy(faulty[:HALFTIME]))
    truth = summary(msgspec.json.encode(espn.copy(HALFTIME)), NBA).game
    last = followed.records()[-1]
    assert last.plays != truth.plays
    assert moments(followed.updates()) == moments(updates_of([replace(last, plays=truth.plays)]))


def test_an_overturned_basket_comes_off_the_score_as_a_correction(watch, espn):
    overturned = edited(espn.plays[: BASKET + 1], BASKET, scoringPlay=False, scoreValue=0, awayScore=29)
    followed = watch(espn)
    followed.poll(espn.copy(BASKET + 1), espn.copy(overturned))
    *_, before, after = followed.updates()
    assert (score(before), after.kind, score(after)) == ((42, 31), "correction", (42, 29))
    assert after.p_home > before.p_home


def test_a_deleted_play_is_believed_once_it_has_stayed_away_for_thirty_seconds(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(BASKET + 1))
    deleted_at = followed.clock.now
    followed.poll_for(40, espn.copy(BASKET))
    last = followed.updates()[-1]
    assert (last.kind, score(last)) == ("correction", (42, 29))
    assert last.received_at.timestamp() - deleted_at == pytest.approx(30, abs=2)


def test_a_forgotten_play_is_inserted_in_place_and_the_clock_stays(watch, espn):
    others = espn.plays[:REBOUND] + espn.plays[REBOUND + 1 : 200]
    forgotten = espn.plays[REBOUND] | {"id": f"{espn.game_id}999", "sequenceNumber": "999"}
    followed = watch(espn)
    followed.poll(espn.copy(others), espn.copy([*others, forgotten]))
    *_, before, after = followed.updates()
    assert (after.kind, after.text) == ("correction", forgotten["text"])
    assert (after.elapsed, score(after)) == (before.elapsed, score(before))


def test_an_older_copy_is_dropped(watch, game):
    followed, older = watch(game), polls(game.feed, "older")
    followed.poll(*map(game.copy, (HALFTIME, 200, HALFTIME, 200, 200, HALFTIME + 5)))
    assert set(kinds(followed.updates())) == {"play"}
    assert polls(game.feed, "older") - older == 3


def test_stale_copies_that_come_and_go_are_never_believed(watch, espn):
    followed = watch(espn)
    followed.poll(*map(espn.copy, (30, 20) * 12))
    assert followed.copies() == 1


def test_a_stale_copy_does_not_undo_an_edit(watch, espn):
    original, corrected = espn.plays[:120], edited(espn.plays[:120], REBOUND, text="Team rebound")
    followed = watch(espn)
    followed.poll(*map(espn.copy, (original, corrected, original, corrected)))
    assert [update.text for update in followed.updates() if update.kind == "correction"] == ["Team rebound"]


def test_a_result_changed_after_the_final_is_settled_again(watch, game):
    followed = watch(game)
    pauses = followed.poll(game.copy(100), game.final(), game.final(), game.final(score=(99, 98)))
    *_, first, second = followed.updates()
    assert (first.status, second.status, second.kind) == ("final", "final", "correction")
    assert (score(second), second.p_home) == ((99, 98), 1)
    assert min(pauses[1:]) >= 30


def test_looks_after_the_final_grow_rarer_and_end(watch, espn):
    followed, pauses = watch(espn), [0]
    while pauses[-1] is not None:
        pauses += followed.poll(espn.final())
    assert len(pauses) < 20
    assert sum(pauses[:-1]) > 24 * 3600
    assert followed.copies() == 1


def test_another_games_reply_is_set_aside_with_a_message(watch, game):
    followed = watch(game)
    with capture_logs() as logs:
        followed.poll(game.final(teams=("BOS", "NYK")))
    assert followed.records() == []
    assert [(line["log_level"], game.game_id in line["event"]) for line in logs] == [("warning", True)]


def test_the_line_is_the_prior_and_without_one_the_rating_is(watch, espn, data):
    unlined = EspnGame(data, "401585607")
    for each in (espn, unlined):
        followed = watch(each, "scheduled")
        followed.poll(each.copy(0, "scheduled"))
        priors = {record.game_id: record.header.prior for record in followed.records()}
    lined = priors[espn.game_id]
    assert (lined.source, lined.expected_margin, lined.line_total) == ("line", 6.5, 232.5)
    assert priors[unlined.game_id].source in ("rating", "players")
    assert priors[unlined.game_id].line_margin is None


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (BLOCKED, "blocked"),
        (Reply(BLOCKED.body), "blocked"),
        (EMPTY, "empty"),
        (Reply(b"{}"), "empty"),
        (NO_FILE, "no_file_yet"),
        (Reply(status=404), "no_file_yet"),
        (BROKEN, "server_error"),
        (Reply(b'{"header": {"id": "4018'), "unreadable"),
    ],
)
def test_a_failed_poll_names_its_cause_and_deletes_no_play(watch, game, reply, outcome):
    followed, before = watch(game), polls(game.feed, outcome)
    followed.poll(game.copy(20))
    with capture_logs() as logs:
        failures = len(followed.poll(*[reply] * 16))
    assert [line["outcome"] for line in logs] == [outcome]
    assert polls(game.feed, outcome) - before == failures
    assert followed.poller.state in ("stale", "unsettled")
    followed.poll(game.copy(25))
    assert followed.poller.state == "live"
    assert set(kinds(followed.updates())) == {"play"}


def test_a_block_names_the_other_feed(watch, game):
    followed = watch(game)
    with capture_logs() as logs:
        followed.poll(BLOCKED)
    assert {"espn": "--feed nba", "nba": "--feed espn"}[game.feed] in logs[0]["event"]


def test_a_reply_without_plays_never_deletes_them_however_long_it_lasts(watch, game):
    followed, before = watch(game), polls(game.feed, "empty")
    followed.poll(game.copy(20))
    followed.poll_for(60, game.copy([]))
    assert followed.copies() == 1
    assert polls(game.feed, "empty") > before


def test_a_postponed_game_is_not_scored(watch, game):
    followed = watch(game, "scheduled")
    followed.poll(game.copy(0, "scheduled"))
    followed.poller.relist(followed.listing("postponed"))
    assert followed.poll(game.copy(0, "postponed")) == [None]
    forecasts = forecasts_of(followed.records())
    assert [update.status for forecast in forecasts for update in forecast.updates] == [
        "scheduled",
        "postponed",
    ]
    assert 0 < forecasts[-1].updates[-1].p_home < 1
    assert forecasts[-1].length is None


def test_only_a_final_status_with_a_winner_settles(watch, game):
    followed = watch(game)
    followed.poll_for(34, game.copy(status="live", score=(110, 107)))
    followed.poll_for(34, game.final(score=(110, 110)))
    assert all(update.status == "live" and 0 < update.p_home < 1 for update in followed.updates())


def test_a_final_that_is_ahead_of_its_plays_waits_for_them(watch, game):
    followed = watch(game)
    followed.poll(game.copy(400), game.copy(410, "final"), game.final())
    *before, final = followed.records()
    assert [record.status for record in (*before, final)] == ["live", "live", "final"]
    assert followed.updates()[-1].kind == "status"


def test_a_final_whose_last_plays_never_come_settles_all_the_same(watch, espn):
    followed = watch(espn)
    followed.poll_for(40, espn.copy(410, "final"))
    last = followed.updates()[-1]
    assert (last.status, score(last)) == ("final", (133, 135))


def test_a_team_of_neither_side_leaves_possession_unknown_and_the_game_goes_on(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(edited(espn.plays[: BASKET + 1], REBOUND, team={"id": "2"})))
    *_, rebound, _, _, basket = followed.updates()
    assert (rebound.text, rebound.possession) == (espn.plays[REBOUND]["text"], None)
    assert (score(basket), basket.possession) == ((42, 31), "home")


def test_another_code_of_a_team_is_the_same_team(watch, espn, server):
    followed = watch(espn)
    server.serve(espn.scoreboard_path, {"events": [espn.event("live", teams=("BRK", "GS"))]})
    (listed,) = followed.run(followed.feeds["espn"].scoreboard(espn.date).read()).games
    followed.poller.relist(listed)
    followed.poll(espn.copy(20, teams=("BKN", "GSW")))
    assert {(update.home_team, update.away_team) for update in followed.updates()} == {("BKN", "GSW")}


def test_a_restart_in_mid_game_counts_no_play_twice(watch, game):
    first = watch(game)
    first.poll(game.copy(5), game.copy(200))
    first.records()
    second = watch(game)
    second.clock.now = first.clock.now
    second.poll(game.copy(200), game.copy(300))
    assert kinds(second.updates()) == ["play"] * len(second.records()[-1].plays)
    assert not second.updates()[-1].joined_late


def test_a_game_first_seen_under_way_is_caught_up_and_marked(watch, espn):
    followed = watch(espn)
    followed.poll(espn.copy(HALFTIME))
    updates = followed.updates()
    assert (updates[0].elapsed, updates[-1].elapsed) == (0, 24 * 60)
    assert (updates[-1].joined_late, updates[-1].pregame.source) == (True, "line")
