import subprocess
import sys
from datetime import date
from random import Random

import pytest
from msgspec.structs import replace

from hoopcast.messages.public import BigPlay, Reliability
from hoopcast.streaming.reader import Record
from hoopcast.streaming.topics import EVALUATIONS, PROBABILITIES
from hoopcast.telemetry import metrics
from hoopcast_gateway.tonight import store as limits
from hoopcast_gateway.tonight.accuracy import Calibration
from hoopcast_gateway.tonight.run import MAX_TONIGHT
from hoopcast_gateway.tonight.store import RunStore
from tests.gateway.records import ago, evaluation, feed_status, on_the_wire, update, whole_game


def after(*records, store=None):
    store = store or RunStore()
    store.take([Record(topic, 0, 0, key, value) for topic, key, value in map(on_the_wire, records)])
    return store


def game_after(*records):
    return after(*records).run("demo").games["g"]


def scores_after(*records):
    return after(*records).run("demo").scores()


def test_a_curve_has_a_point_for_each_update():
    updates = whole_game()
    shown = [(p.seq, p.elapsed, p.p_home, p.home_score, p.text) for p in game_after(*updates).story().curve]
    assert shown == [(u.seq, u.elapsed, u.p_home, u.home_score, u.text) for u in updates]


@pytest.mark.parametrize("seed", range(5))
def test_repeats_and_heartbeats_leave_a_game_as_it_would_have_been(seed):
    chance, updates, sent = Random(seed), whole_game(), []
    for place, each in enumerate(updates[:-1]):
        sent += [each, replace(each, kind="heartbeat")][: chance.randint(1, 2)]
        if chance.random() < 0.05:
            sent += sent[chance.randint(place // 2, place) :][:40]
    game = game_after(*sent, updates[-1], *sent[-9:])
    assert game.story().curve == game_after(*updates).story().curve
    assert game.latest() == updates[-1]


def test_a_heartbeat_brings_the_stale_flag():
    assert game_after(update(1), update(1, kind="heartbeat", stale=True)).latest().stale


def test_a_game_first_heard_of_in_a_heartbeat_is_shown():
    assert [point.seq for point in game_after(update(9, kind="heartbeat")).story().curve] == [9]


def test_a_correction_that_turns_the_clock_back_takes_the_later_points_away():
    game = game_after(update(1), update(2), update(3), update(4, kind="correction", elapsed=2.0))
    assert [point.seq for point in game.story().curve] == [1, 2, 4]


@pytest.mark.parametrize("order", [1, -1])
def test_a_changed_result_replaces_the_first_in_whatever_order_they_come(order):
    both = [evaluation(seq=500, home_won=True, brier=0.1), evaluation(seq=501, home_won=False, brier=0.6)]
    scores = scores_after(*both[::order])
    assert scores.calibration == [Calibration("hoopcast", 1, [0.75], [0.0])]
    assert scores.rolling[0].brier.mean == 0.6


def test_the_rolling_scores_are_the_latest_evaluated_and_not_the_latest_read():
    scores = scores_after(
        evaluation(brier=0.2), evaluation(game_id="h", brier=0.3, evaluated_at=ago(seconds=1))
    )
    assert scores.rolling[0].brier.mean == 0.2


def test_reliability_counts_every_forecast_of_a_model_across_its_versions():
    scores = scores_after(
        evaluation(game_id="a", forecasts=300, models=["hoopcast:1"]),
        evaluation(game_id="b", home_won=False, models=["hoopcast:2", "hoopcast:3"]),
        evaluation(game_id="c", models=[], not_scored="its plays are not whole"),
    )
    assert scores.calibration == [
        Calibration("hoopcast", 2, [0.75], [0.75]),
        Calibration("hoopcast:3", 1, [0.75], [0.0]),
    ]


def test_runs_of_one_game_never_mix():
    store = after(update(1), update(2), evaluation(), update(1, run="again", text="Anew"))
    assert [point.text for point in store.run("again").games["g"].story().curve] == ["Anew"]
    assert store.run("again").scores().rolling == []
    assert len(store.run("demo").games["g"].story().curve) == 2


def test_the_default_run_is_the_most_recently_active():
    store = after(
        update(1, run="first", published_at=ago(hours=3)),
        update(2, run="first", published_at=ago(hours=1)),
        update(1, run="live", published_at=ago(hours=2)),
    )
    assert store.run(None).name == "first"


@pytest.mark.parametrize("order", [1, -1])
def test_a_late_evaluation_does_not_make_its_run_the_default_whichever_topic_is_read_first(order):
    old = [update(published_at=ago(hours=3)), evaluation()]
    assert after(*old[::order], update(run="since", published_at=ago(hours=1))).run(None).name == "since"


@pytest.mark.parametrize(("older", "shown"), [("older", "newer"), ("live", "live")])
def test_two_active_runs_do_not_take_turns(older, shown):
    store = after(update(1, run=older), update(1, run="newer"))
    for seq, run in enumerate([older, "newer", older], start=2):
        assert after(update(seq, run=run), store=store).run(None).name == shown


def test_tonight_leaves_out_last_night_and_keeps_games_listed_this_morning():
    run = after(
        update(game_id="last-night", status="final", published_at=ago(hours=20)),
        update(game_id="abandoned", published_at=ago(days=2)),
        update(game_id="late", status="scheduled", published_at=ago(hours=16)),
        update(game_id="early", status="final"),
    ).run(None)
    assert [game.game_id for game in run.tonight()] == ["late", "early"]


def test_a_live_game_is_not_crowded_out_of_tonight_by_finals():
    finals = [update(game_id=f"f{n}", status="final") for n in range(2 * MAX_TONIGHT)]
    tonight = after(update(published_at=ago(seconds=4)), *finals).run(None).tonight()
    assert (len(tonight), tonight[0].game_id) == (MAX_TONIGHT, "g")


def test_a_long_replay_forgets_its_own_oldest_games_and_not_the_live_ones(monkeypatch):
    store = after(*whole_game(run="live"))
    monkeypatch.setattr(limits, "MAX_BYTES", 4.5 * store.run("live").size)
    for number in range(8):
        after(*whole_game(game_id=str(number)), store=store)
    assert list(store.run("demo").games) == ["5", "6", "7"]
    assert list(store.run("live").games) == ["g"]


def test_old_runs_are_forgotten_but_never_the_live_one():
    store = after(update(run="live"), *(update(run=str(number)) for number in range(20)))
    assert [summary.run for summary in store.summaries()] == [*map(str, range(19, 12, -1)), "live"]


def test_an_endless_text_is_cut():
    endless = "x" * 900_000
    game = game_after(update(text=endless), evaluation(biggest_plays=[BigPlay(1, 1, 700, endless, 0.1)]))
    assert game.latest().text == game.evaluation().biggest_plays[0].text == "x" * limits.MAX_TEXT


def short_bins():
    whole = evaluation()
    return replace(whole, scores=[replace(whole.scores[0], reliability=Reliability([1], [0.5]))])


@pytest.mark.parametrize(
    ("topic", "value"),
    [
        (PROBABILITIES, b""),
        (PROBABILITIES, b'{"game_id": "\xff"}'),
        (PROBABILITIES, b'{"unknown": ' + b"[" * 100_000),
        (PROBABILITIES, on_the_wire(update(p_home=7.0))[2]),
        (EVALUATIONS, b"null"),
        (EVALUATIONS, on_the_wire(short_bins())[2]),
    ],
    ids=["empty", "not UTF-8", "nested", "out of range", "null", "short bins"],
)
def test_a_malformed_record_is_counted_and_passed_over(topic, value):
    counter, store = metrics.RECORDS_IGNORED.labels("malformed"), RunStore()
    before = counter._value.get()
    store.take([Record(topic, 0, 0, None, value), Record(PROBABILITIES, 0, 1, *on_the_wire(update(2))[1:])])
    assert counter._value.get() == before + 1
    assert [point.seq for point in store.run(None).games["g"].story().curve] == [2]


@pytest.mark.parametrize("order", [1, -1])
def test_at_equal_seq_the_later_evaluation_wins(order):
    both = [evaluation(models=[], not_scored="no forecast", evaluated_at=ago(seconds=5)), evaluation()]
    assert game_after(*both[::order]).evaluation() == both[1]


def test_exhibitions_and_reopened_games_are_not_in_the_reliability_diagram():
    reopened = evaluation(seq=501, models=[], not_scored="taken back")
    assert scores_after(evaluation(), reopened, evaluation(game_id="h", stage="preseason")).calibration == []


def test_an_id_that_comes_again_long_after_its_final_is_a_new_game():
    game = game_after(update(9, status="final", published_at=ago(days=9)), evaluation(), update(1))
    assert ([point.seq for point in game.story().curve], game.evaluation()) == ([1], None)


@pytest.mark.parametrize(
    ("replayed", "checked", "shown"),
    [(3600, 50, None), (5, 1, "demo"), (30, 100, "demo"), (3600, 600, "demo")],
    ids=["an old replay", "a replay under way", "a replay since", "ingest has stopped"],
)
def test_a_replay_that_has_ended_gives_way_to_live_ingest(replayed, checked, shown):
    store = after(update(published_at=ago(seconds=replayed)), feed_status(checked_at=ago(seconds=checked)))
    assert getattr(store.run(None), "name", None) == shown


def test_each_window_has_the_diagram_of_its_own_games():
    last_season = [evaluation(game_id=f"a{n}", date=date(2024, 3, 1), home_won=False) for n in range(15)]
    this_season = [evaluation(game_id=f"b{n}", date=date(2024, 11, 1)) for n in range(15)]
    windows = scores_after(*this_season, *last_season).calibration_by_window
    shown = {window: (diagram.games, diagram.home_won) for window, [diagram] in windows.items()}
    assert shown == {
        "last_20": (20, [0.75]),
        "last_100": (30, [0.5]),
        "last_1000": (30, [0.5]),
        "season": (15, [1.0]),
    }


def test_a_run_has_a_title_that_a_person_can_read():
    replayed = {"run": "replay-1a2b", "origin": "replay", "date": date(2016, 6, 19)}
    store = after(update(run="live"), update(**replayed))
    replay, live = (summary.title for summary in store.summaries())
    assert (live, replay.partition(" (")[0]) == ("Live games", "Replay of LAL at BOS, 19 Jun 2016")


def test_the_gateways_own_process_leaves_the_analysis_to_its_readers():
    code = "import sys, hoopcast_gateway.service; print(*{'polars', 'scipy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
