import random
import sys

import msgspec
import pytest
from msgspec.structs import replace

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.game import Tick
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play, PlayColumns
from hoopcast.game.prior import Prior
from hoopcast.game.seconds import every_second
from hoopcast.messages.packed import PackedSnapshots
from hoopcast_snapshot_state.advance import advance
from tests.support.plays_topic import progress_of
from tests.support.simulated import overtime_game, simulate_game, so_far

GAME = replace(simulate_game(1), as_of=1000)
TICK = Tick(game_id=GAME.game_id, run=GAME.run)


def events_of(*records):
    return [event for progress in progress_of(records) for event in progress.events]


def with_plays(plays, as_of):
    return replace(so_far(GAME, 0), plays=plays, as_of=as_of)


def with_prior(game, margin):
    return replace(game, header=replace(game.header, prior=Prior(margin, "line")))


def test_each_play_takes_a_number_and_the_final_the_last():
    events = events_of(so_far(GAME, 40), so_far(GAME, 41), GAME)
    assert [event.seq for event in events] == list(range(1, len(GAME.plays) + 2))
    assert [event.text for event in events[:-1]] == [play.text for play in GAME.plays]
    assert (events[-1].kind, events[-1].status) == ("status", "final")


@pytest.mark.parametrize(
    ("latest", "record", "reason"),
    [
        (so_far(GAME, 40), so_far(GAME, 40), "not newer"),
        (so_far(GAME, 40), so_far(GAME, 30), "not newer"),
        (so_far(GAME, 40), replace(with_plays([], 50), status="scheduled"), "steps back to scheduled"),
    ],
)
def test_a_record_that_steps_back_changes_nothing(latest, record, reason):
    step = advance(advance(None, latest).state, record)
    assert (step.progress, step.state, step.ignored_because) == (None, None, reason)


def test_a_game_cannot_lose_all_its_plays():
    with pytest.raises(HoopcastError, match="whole game so far"):
        events_of(so_far(GAME, 40), with_plays([], 50))


def test_a_forgotten_play_is_a_correction_and_the_clock_stays():
    plays = GAME.plays[:60]
    basket = next(play for play in plays if play.kind == Kind.SHOT and play.points)
    unchecked = [replace(play, home_score=None, away_score=None) for play in plays]
    without = [play for play in unchecked if play.id != basket.id]
    before, after = progress_of([with_plays(without, 1), with_plays([*without, basket], 2)])
    assert [(event.kind, event.text) for event in after.events] == [("correction", basket.text)]
    old, new = before.snapshots.last(1).unpack(NBA), after.snapshots.last(1).unpack(NBA)
    assert new.clock == old.clock
    assert abs(new.lead - old.lead) == basket.points


def test_an_overturned_basket_takes_the_score_down():
    last = GAME.plays[39]
    three = Play("three", last.period, last.clock, Kind.SHOT, 3, "home")
    before, after = progress_of([with_plays([*GAME.plays[:40], three], 1), so_far(GAME, 40)])
    assert [(event.kind, event.text) for event in after.events] == [("correction", "A play was removed")]
    assert after.snapshots.unpack(NBA).home_score[-1] == before.snapshots.unpack(NBA).home_score[-1] - 3


def test_details_that_no_update_shows_are_not_a_correction():
    filled_in = [replace(play, player=7, provider_p_home=0.5) for play in GAME.plays[:40]]
    assert events_of(so_far(GAME, 40), with_plays(filled_in, 50))[-1].kind == "heartbeat"


def test_an_impossible_play_is_skipped_and_counted():
    impossible = [Play("a", 1, 700, Kind.SHOT, 7, "home"), Play("b", 9, 10, Kind.TIMEOUT, 0)]
    step = advance(None, with_plays(GAME.plays[:40] + impossible, 1))
    assert step.impossible_plays == 2
    assert step.progress.snapshots == advance(None, so_far(GAME, 40)).progress.snapshots


def test_a_tick_repeats_the_latest_event_only_while_the_game_is_live():
    scheduled = replace(so_far(GAME, 0), status="scheduled")
    progress = progress_of([TICK, scheduled, TICK, so_far(GAME, 9), replace(TICK, stale=True), GAME, TICK])
    assert [(each.events[-1].kind, each.stale) for each in progress] == [
        ("status", False),
        ("play", False),
        ("heartbeat", True),
        ("status", False),
    ]
    assert progress[2].events[0].seq == progress[1].events[-1].seq


def test_a_tied_final_is_still_live():
    assert {event.status for event in events_of(replace(GAME, home_score=99, away_score=99))} == {"live"}


def test_the_official_score_decides_and_may_change_after_the_final():
    changed = replace(GAME, home_score=90, away_score=91, as_of=1002)
    first, second = progress_of([GAME, replace(GAME, as_of=1001), changed])
    assert [(event.seq, event.kind, event.status) for event in second.events] == [
        (first.events[-1].seq + 1, "correction", "final")
    ]
    assert (second.snapshots.unpack(NBA).home_score[-1], second.snapshots.unpack(NBA).away_score[-1]) == (
        90,
        91,
    )
    assert (first.not_scored, second.seconds, second.length) == (None, None, None)
    assert "but its result is 91-90" in second.not_scored


def test_the_header_follows_the_line_until_tip_off_and_then_freezes():
    scheduled = replace(so_far(GAME, 0), status="scheduled")
    records = [scheduled, replace(scheduled, as_of=1), so_far(GAME, 5), so_far(GAME, 9)]
    progress = progress_of([with_prior(record, margin) for margin, record in enumerate(records)])
    assert [each.header.prior.expected_margin for each in progress] == [0, 1, 2, 2]


def test_a_postponed_game_keeps_its_numbers_when_it_is_played():
    called_off = [
        replace(with_plays([], at), status=status) for at, status in enumerate(["scheduled", "postponed"])
    ]
    events = events_of(*called_off, so_far(GAME, 2))
    assert [(event.seq, event.status) for event in events] == [
        (1, "scheduled"),
        (2, "postponed"),
        (3, "live"),
        (4, "live"),
    ]


@pytest.mark.parametrize(("plays", "late"), [(3, False), (200, True)])
def test_a_live_game_first_seen_well_under_way_is_marked(plays, late):
    live = replace(GAME, run="live", header=replace(GAME.header, origin="live"))
    assert [each.joined_late for each in progress_of([so_far(live, plays), live])] == [late, late]


@pytest.mark.parametrize("seed", range(5))
def test_seconds_are_the_backtests_however_the_plays_arrive(seed):
    game = replace(overtime_game(), as_of=1000)
    cuts = sorted(random.Random(seed).sample(range(1, len(game.plays)), 30))
    progress = progress_of([*(so_far(game, cut) for cut in cuts), game])
    seconds, *later = (each.seconds for each in progress if each.seconds)
    for each in later:
        seconds = seconds.followed_by(each)
    assert seconds == PackedSnapshots.pack(every_second(fold(PlayColumns.from_plays(game.plays, NBA))))
    assert progress[-1].length == len(seconds.unpack(NBA)) > 2880


def test_a_finished_game_is_remembered_in_under_a_kilobyte():
    header = replace(GAME.header, models=("hoopcast:0123abcd", "snapshot:0123abcd", "leader:0123abcd"))
    encoded = msgspec.json.encode(advance(None, replace(GAME, header=header)).state)
    assert sys.getsizeof(encoded) < 850  # which leaves room for its key and its slot in the dictionary
