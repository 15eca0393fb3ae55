import errno
import math
import secrets
import threading
import time
from dataclasses import replace
from itertools import pairwise

import msgspec
import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.fold import fold
from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play, PlayColumns
from hoopcast.game.seconds import every_second
from hoopcast.history import games
from hoopcast.messages.plays_record import read_plays_record
from hoopcast.models.versions import shipped
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.settings import Settings
from hoopcast.sources import files
from hoopcast.streaming.producer import Producer
from hoopcast_ingest.replay.plan import Pace, Plan, Position
from hoopcast_ingest.replay.planning import plan_demo, plan_replay
from hoopcast_ingest.replay.sending import Timeline, send
from tests.support.plays_topic import progress_of, published, written
from tests.support.processes import eventually, serving
from tests.support.simulated import overtime_game, simulate_game


@pytest.fixture
def alone(tmp_path):
    """Settings with no database."""
    return Settings(home=tmp_path)


@pytest.fixture(scope="module")
def few_plays(data, tmp_path_factory):
    """A file with the plays of a few games from the middle of a season."""
    path = tmp_path_factory.mktemp("plays") / "few.parquet"
    plays = pl.read_parquet(data / "plays_v2/2016-17.parquet")
    plays.filter(pl.col("GAME_ID").cast(pl.Float64).is_between(21600500, 21600504)).write_parquet(path)
    return path


def listed(plan, started_at=0.0):
    return list(Timeline(plan).records(started_at))


def decoded(plan):
    return [read_plays_record(record.game_id.encode(), record.value) for record in listed(plan)]


def test_at_full_speed_each_game_is_one_final_record(alone):
    plan = plan_demo(alone, games=3, speed=math.inf)
    assert [(game.game_id, game.run, game.status) for game in decoded(plan)] == [
        (game_id, plan.run, "final") for game_id in plan.game_ids
    ]


@pytest.mark.parametrize("speed", [0.5, 1, 50, 10_000])
def test_a_paced_game_closes_the_same_seconds_as_the_whole_game(tmp_path, speed):
    game = overtime_game()
    late_entry = game.plays[100]
    game = msgspec.structs.replace(game, plays=[*game.plays[:100], *game.plays[101:], late_entry])
    progress = progress_of(decoded(Plan.create(tmp_path, "paced", [game], Pace(speed))))

    whole = every_second(fold(PlayColumns.from_plays(game.plays, NBA)))
    closed = [step.seconds.unpack(NBA) for step in progress if step.seconds]
    for column in ("home_score", "away_score", "possession", "free_throws"):
        assert [value for seconds in closed for value in getattr(seconds, column)] == getattr(
            whole, column
        ).tolist()
    events = [event for step in progress for event in step.events]
    assert "correction" not in {event.kind for event in events}
    assert (events[0].status, events[-1].status) == ("scheduled", "final")


def test_at_real_speed_a_live_game_has_a_record_every_five_seconds(tmp_path):
    records = listed(Plan.create(tmp_path, "paced", [simulate_game(2)], Pace(1)))
    assert max(later.due - earlier.due for earlier, later in pairwise(records)) < 5
    assert records[-1].due == pytest.approx(48 * 60)


def test_an_impossible_play_does_not_keep_the_final_waiting(tmp_path):
    game = simulate_game(2)
    game.plays.append(Play("stray", period=11, clock=5, kind=Kind.OTHER, points=0))
    assert listed(Plan.create(tmp_path, "paced", [game], Pace(1)))[-1].due == pytest.approx(48 * 60)


def test_a_game_past_the_limits_is_sent_whole_and_stops_no_other(tmp_path):
    too_long, sound = simulate_game(1), simulate_game(2)
    too_long.plays *= 10
    records = listed(Plan.create(tmp_path, "paced", [too_long, sound], Pace(100)))
    assert sum(record.game_id == too_long.game_id for record in records) == 1
    assert msgspec.json.decode(records[-1].value, type=Game).status == "final"


@pytest.fixture
def same_night(monkeypatch):
    monkeypatch.setattr(secrets, "randbelow", lambda _: 1)


def test_the_demo_has_several_games_live_in_seconds_and_a_final_in_a_minute(alone, same_night):
    plan = plan_demo(alone)
    timed = [(record.due, game) for record, game in zip(listed(plan), decoded(plan), strict=True)]
    assert len({game.game_id for due, game in timed if due < 10 and game.status == "live"}) >= 4
    assert min(due for due, game in timed if game.status == "final") < 65


def test_a_plan_opened_again_lists_the_same_records(alone):
    plan = plan_demo(alone, games=2)
    assert listed(Plan.open(plan.folder), 1e9) == listed(plan, 1e9)


def test_each_plan_is_a_run_of_its_own(alone, same_night):
    assert plan_demo(alone, games=1).run != plan_demo(alone, games=1).run


def test_the_chosen_model_leads_the_header(settings):
    (game,) = decoded(plan_demo(replace(settings, model="snapshot"), games=1, speed=math.inf))
    assert game.header.models == tuple(shipped(name).ref for name in ("snapshot", "hoopcast", "leader"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speed": 0}, "speed of 0"),
        ({"speed": math.nan}, "speed of nan"),
        ({"games": 0}, "one or more"),
        ({"games": 10**9}, "at most"),
    ],
)
def test_a_demo_that_cannot_be_played_says_why(alone, options, message):
    with pytest.raises(HoopcastError, match=message):
        plan_demo(alone, **options)


@pytest.mark.parametrize("model", ["oracle", "snapshot:0000"])
def test_a_model_that_does_not_exist_is_named(settings, model):
    with pytest.raises(HoopcastError, match=model):
        plan_demo(replace(settings, model=model))


def test_a_plan_that_was_cut_short_is_not_taken_for_the_one_before_it(tmp_path):
    def until_the_disk_is_full():
        yield simulate_game(2)
        raise OSError(errno.ENOSPC, "No space left on device")

    Plan.create(tmp_path, "earlier", [simulate_game(1)], Pace(1))
    with pytest.raises(HoopcastError, match="No space left"):
        Plan.create(tmp_path, "later", until_the_disk_is_full(), Pace(1))
    assert not Plan.is_in(tmp_path)


def test_a_demo_on_the_users_brokers_needs_its_own_prefix(alone, nowhere):
    with pytest.raises(HoopcastError, match="HOOPCAST_TOPIC_PREFIX"):
        plan_demo(replace(alone, kafka_brokers=nowhere))


def test_files_without_plays_are_no_replay(alone, data):
    with pytest.raises(HoopcastError, match="no plays to replay"):
        plan_replay(alone, [data / "game_logs/2016-17.csv"])


def test_a_replay_has_the_backtests_priors_from_the_files_or_else_the_history(
    alone, settings, connection, data, few_plays
):
    logs = [data / "game_logs/2016-17.csv", data / "lines.csv"]
    from_files = decoded(plan_replay(alone, [few_plays, *logs], games=3, speed=math.inf))
    games.store(connection, files.read(logs))
    from_history = decoded(plan_replay(settings, [few_plays], games=3, speed=math.inf))

    known = games.load(connection, plays="none")
    priors = dict(
        zip(known.games["game_id"], priors_from_table(priors_for(known.games, known, "line")), strict=True)
    )
    assert [game.header for game in from_files] == [game.header for game in from_history]
    assert [game.header.prior for game in from_history] == [priors[game.game_id] for game in from_history]
    assert [(game.header.origin, game.header.prior.source) for game in from_history] == [
        ("replay", "line")
    ] * 3


@pytest.mark.usefixtures("kafka")
def test_a_restarted_ingest_sends_all_that_is_due_and_not_yet_acknowledged(settings):
    plan = plan_demo(settings, games=1, speed=10)
    position = Position(started_at=time.time() - 3600, acknowledged=200)
    plan.remember(position)
    with Producer(settings) as writer:
        send(plan, writer, threading.Event())
    assert plan.is_sent()
    assert [record.value for record in written(settings)] == [
        record.value for record in listed(plan, position.started_at)[200:] if record.status
    ]


@pytest.mark.usefixtures("kafka")
def test_a_killed_ingest_goes_on_with_the_same_list(settings):
    plan = plan_demo(settings, games=3, speed=800)
    with serving(replace(settings, replay=plan.folder), "ingest") as services:
        eventually(lambda: plan.position() and plan.position().acknowledged)
        services["ingest"].process.kill()
        services["ingest"].launch()
        eventually(plan.is_sent)
    sent = {record.value for record in written(settings)}
    assert sent == {record.value for record in listed(plan, plan.position().started_at)}


@pytest.mark.usefixtures("kafka")
def test_a_variable_alone_starts_the_demo(settings):
    with serving(replace(settings, demo=True), "ingest"):
        first, *_ = eventually(lambda: published(settings))
    assert first.header.origin == "simulated"
    assert Plan.open(settings.home / "replays/demo").run == first.run
