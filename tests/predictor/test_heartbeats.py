import datetime as dt
import random

import pytest
from msgspec.structs import replace

from hoopcast.game.game import Tick
from hoopcast.models.versions import shipped
from hoopcast_predictor import heartbeats
from hoopcast_predictor.heartbeats import LatestUpdates
from tests.snapshot_state.outcomes import in_turn
from tests.support.edits import edited_records, final_too_soon
from tests.support.pipeline import NOW, predict
from tests.support.plays_topic import progress_of
from tests.support.simulated import simulate_game, so_far

GAME = replace(simulate_game(2), received_at=NOW)
TICK = Tick(game_id=GAME.game_id, run=GAME.run, stale=True)
VERSIONS = [shipped("hoopcast"), shipped("leader")]
LATER = NOW + dt.timedelta(seconds=4)


def remembering(*records):
    latest = LatestUpdates()
    for progress in records:
        latest.remember(progress, predict(progress, VERSIONS)[0][-1])
    return latest


@pytest.mark.parametrize("seed", range(3))
def test_a_remembered_heartbeat_is_the_one_that_the_models_give(seed):
    records = [each for record in edited_records(GAME, random.Random(seed), 15) for each in (record, TICK)]
    latest, repeated = LatestUpdates(), 0
    for progress in progress_of(records):
        updates, heartbeat = predict(progress, VERSIONS)[0], latest.heartbeat(progress, LATER)
        if updates[0].kind == "heartbeat":
            assert [heartbeat] == [replace(update, published_at=LATER) for update in updates]
            repeated += 1
        else:
            assert heartbeat is None
            latest.remember(progress, updates[-1])
    assert repeated > 10


def test_a_heartbeat_repeats_what_the_reopening_of_a_final_changed():
    live = so_far(GAME, 300)
    _, reopening, tick = progress_of([*in_turn(*final_too_soon(live), live), TICK])
    (correction,), _ = predict(reopening, VERSIONS)
    assert remembering(reopening).heartbeat(tick, NOW).p_change == correction.p_change != 0
    (after_a_restart,), _ = predict(tick, VERSIONS)
    assert after_a_restart == remembering(reopening).heartbeat(tick, NOW)


def test_an_update_of_another_number_epoch_or_run_is_not_repeated():
    earlier, later, tick = progress_of([so_far(GAME, 10), so_far(GAME, 11), TICK])
    assert remembering(later).heartbeat(tick, NOW).seq == 11
    for other in (earlier, replace(later, epoch=1), replace(later, run="other")):
        assert remembering(other).heartbeat(tick, NOW) is None


def test_games_that_end_or_are_too_many_are_forgotten(monkeypatch):
    monkeypatch.setattr(heartbeats, "_MAX_GAMES", 2)
    live, tick, final = progress_of([so_far(GAME, 10), TICK, replace(GAME, as_of=11)])
    others = [replace(live, game_id=name) for name in "ab"]
    assert remembering(live, others[0]).heartbeat(tick, NOW)
    assert remembering(live, *others).heartbeat(tick, NOW) is None
    assert remembering(live, final).heartbeat(tick, NOW) is None
