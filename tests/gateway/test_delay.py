"""A delay, or a moment, holds back everything that came after it."""

import time
from datetime import datetime, timedelta
from random import Random

import pytest
from msgspec.structs import replace

from hoopcast_gateway.delay import NOW
from hoopcast_gateway.tonight import event_log
from hoopcast_gateway.tonight.event_log import EventLog
from tests.gateway.records import ago, evaluation, highlight, update, whole_game
from tests.gateway.test_events import listen, seqs
from tests.gateway.test_store import after
from tests.support.processes import eventually


@pytest.mark.parametrize("seed", range(20))
def test_a_delayed_client_gets_each_record_once_when_due_wherever_it_is_cut_off(seed):
    chance, log, times, got = Random(seed), EventLog(), [], []
    last_id = log.last_id(970)
    for now in range(1000, 1100):
        for _ in range(chance.randint(0, 3)):
            times.append(now - chance.choice([0, 0.5, 10, 30, 45]))
            log.append(len(times) - 1, times[-1])
        log.trim(now)
        due = log.after(last_id, now - 30)
        taken = due[: chance.randint(0, len(due))] if chance.random() < 0.4 else due
        got += [number for _, number in taken]
        if taken == due:
            last_id = log.last_id(now - 30)
            assert sorted(got) == [number for number, time in enumerate(times) if time <= now - 30]
        elif taken:
            last_id = taken[-1][0]


def test_a_client_whose_records_were_dropped_or_whose_delay_has_changed_starts_afresh(monkeypatch):
    monkeypatch.setattr(event_log, "MAX_DELAYED_RECORDS", 2)
    log = EventLog()
    waiting = log.last_id(100)
    for number in range(5):
        log.append(number, 101 + number)
    log.trim(106)
    assert log.after(waiting, 102) is None
    assert [number for _, number in log.after(log.last_id(103), 105)] == [3, 4]
    assert log.after(log.last_id(105), 104) is None
    assert log.after(log.last_id(NOW), 105) is None


def test_a_game_at_any_moment_is_the_game_that_was_held_then():
    start = ago(hours=3)
    updates = [
        replace(each, received_at=start + timedelta(seconds=number), kind=kind)
        for number, each in enumerate(whole_game())
        for kind in [each.kind, "heartbeat"][: 1 + (number % 7 == 3)]
    ]
    whole = after(*updates).run("demo").games["g"]
    for count in (0, 1, 62, 63, 64, 65, 200, len(updates) - 1):
        moment = updates[count].received_at.timestamp()
        then = after(*(u for u in updates if u.received_at.timestamp() <= moment)).run("demo").games["g"]
        assert (whole.latest(moment), whole.story(moment)) == (then.latest(), then.story())
    assert whole.latest(start.timestamp() - 1) is None


def test_a_highlight_stands_from_its_play_until_its_withdrawal():
    told = highlight(seq=2, received_at=ago(seconds=40))
    withdrawn = replace(told, seq=3, withdrawn=True, received_at=ago(seconds=20))
    game = after(told, withdrawn, told).run("demo").games["g"]
    assert [game.highlights(time.time() - delay) for delay in (50, 30, 10)] == [[], [told], []]


def test_no_answer_and_no_event_comes_before_its_time(gateway):
    # The feed's own time and the time of publishing are no guide.
    gateway.send(update(1, received_at=ago(seconds=100)))
    gateway.holds(1)
    final = update(2, status="final", received_at=None, happened_at=ago(hours=1), home_score=987)
    gateway.send(final, highlight(seq=2, received_at=None, published_at=final.published_at), evaluation())
    eventually(lambda: gateway.get("/api/highlights") and gateway.get("/api/scores")["rolling"])

    before = f"at={ago(seconds=60):%Y-%m-%dT%H:%M:%SZ}"
    for query in ("delay=60", before):
        report = gateway.get(f"/api/games/g?{query}")
        assert (report["latest"]["seq"], report["evaluation"], report["highlights"]) == (1, None, [])
        assert report["game"]["home_score"] != 987
        assert [point["seq"] for point in gateway.get(f"/api/games/g/curve?{query}")] == [1]
        assert [game["seq"] for game in gateway.get(f"/api/games?{query}")] == [1]
        assert gateway.get(f"/api/highlights?{query}") == gateway.get(f"/api/scores?{query}")["rolling"] == []
    assert datetime.fromisoformat(gateway.get("/api/games/g/curve")[1]["received_at"]) == final.published_at

    delay = (ago() - final.published_at).total_seconds() + 1.5
    client = listen(gateway, f"?delay={delay}")
    state = next(client)
    assert (seqs(state), state.data["highlights"], state.data["scores"]["rolling"]) == ([1], [], [])
    names = [next(client).name]
    assert (ago() - final.published_at).total_seconds() >= delay
    names += [next(client).name for _ in range(3)]
    assert sorted(names) == ["evaluation", "highlight", "scores", "update"]
