"""The three processors, as real processes on the real broker and database."""

import datetime as dt
import signal
from contextlib import closing
from dataclasses import replace as with_fields
from random import Random

import msgspec
import pytest
from kafka import KafkaProducer
from msgspec.structs import replace

from hoopcast.analysis.datasets import season_dataset
from hoopcast.analysis.training import fit
from hoopcast.game.game import MAX_MODELS, MAX_PLAYS
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play
from hoopcast.history import games, model_versions
from hoopcast.messages.plays_record import MAX_GAME_BYTES
from hoopcast.models.registry import NAMES, ModelSpec
from hoopcast.models.versions import shipped
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import (
    DEAD_LETTERS,
    EVALUATIONS,
    PLAYS,
    PROBABILITIES,
    SNAPSHOTS,
)
from hoopcast.tables.convert import tables_from_games
from hoopcast_ingest.simulator.night import simulate_night
from tests.support.edits import edited_records, misspelt
from tests.support.forking import forked
from tests.support.pipeline import PROCESSORS, decoded, drain, send
from tests.support.plays_topic import written
from tests.support.processes import eventually, get, log_of
from tests.support.servers import own_topics
from tests.support.simulated import simulate_game, so_far

GAME = replace(simulate_game(5), as_of=1000)
DAY = dt.date(2026, 1, 5)


@pytest.fixture
def processors(kafka, settings):
    with forked(settings, *PROCESSORS) as services:
        yield services


def with_header(game_id, **header):
    return replace(GAME, game_id=game_id, header=replace(GAME.header, **header))


def test_bad_records_become_dead_letters_that_stop_nothing_and_can_be_sent_again(
    processors, settings, connection, run, monkeypatch
):
    later = with_fields(shipped("leader"), seasons=("1999-00",))
    with Producer(settings) as writer:
        writer.send(PLAYS, GAME.game_id, b"{broken \x1b[2J")
        writer.send(PLAYS, "wrong", msgspec.json.encode(GAME))
        writer.send(PLAYS, GAME.game_id, None)
    send(settings, [with_header("early", models=(later.ref,)), GAME])
    drain(settings)

    assert [evaluation.game_id for evaluation in decoded(settings, EVALUATIONS)] == [GAME.game_id]
    letters = decoded(settings, DEAD_LETTERS)
    assert sorted((letter.service, letter.reason.split(":")[0][:21]) for letter in letters) == [
        ("predictor", "there is no version '"),
        ("snapshot-state", "the key must be the g"),
        ("snapshot-state", "the record is not val"),
        ("snapshot-state", "the record is not val"),
    ]
    assert b"{broken \x1b[2J" in [letter.value for letter in letters]
    assert (
        'hoopcast_dead_letters_total{topic="plays"} 3.0' in get(processors["snapshot-state"], "/metrics")[1]
    )
    monkeypatch.setenv("HOOPCAST_KAFKA_BROKERS", settings.kafka_brokers)
    monkeypatch.setenv("HOOPCAST_TOPIC_PREFIX", settings.topic_prefix)
    assert "wrong" in run("dead-letters")

    model_versions.save(connection, later)
    assert run("dead-letters", "--game", "early", "--resend") == "Sent 1 again.\n"
    drain(settings)
    assert {each.game_id: each.scores[0].model for each in decoded(settings, EVALUATIONS)}[
        "early"
    ] == later.ref


def test_a_record_too_large_for_a_dead_letter_stops_nothing(kafka, settings):
    with closing(
        KafkaProducer(bootstrap_servers=kafka, compression_type="gzip", max_request_size=2**25)
    ) as raw:
        raw.send(PLAYS.name(settings), b"x" * 20_000_000, GAME.game_id.encode()).get()
    send(settings, [GAME])
    with forked(settings, "snapshot-state"):
        eventually(lambda: written(settings, SNAPSHOTS))
    (letter,) = decoded(settings, DEAD_LETTERS)
    assert (letter.value, letter.reason.endswith("(too large to keep here)")) == (None, True)


def test_only_a_real_dated_final_joins_the_history(processors, settings, connection):
    real = replace(with_header("real", origin="live", date=DAY), run="live")
    unfinished = replace(with_header("unfinished", origin="live", date=dt.date(2026, 1, 6)), run="live")
    simulated = with_header("simulated", date=dt.date(2026, 1, 7))
    send(settings, [real, so_far(unfinished, 400), simulated, with_header("undated", origin="replay")])
    drain(settings)
    history = games.load(connection)
    assert (history.games["game_id"].to_list(), history.plays.height) == (["real"], len(GAME.plays))


def test_a_reopened_final_leaves_the_scores_and_the_history_until_the_game_ends(
    processors, settings, connection
):
    game = replace(with_header("real", origin="live", date=DAY), run="live")
    records = [game, replace(so_far(game, 300), as_of=1001), replace(game, as_of=1002)]
    stored = []
    for record in records:
        send(settings, [record])
        drain(settings)
        results = games.load(connection).games["home_score"].count()
        stored.append((results, connection.execute("SELECT FROM scores").rowcount))
    assert stored == [(1, 3), (0, 0), (1, 3)]
    evaluations = decoded(settings, EVALUATIONS)
    assert [bool(each.not_scored) for each in evaluations] == [False, True, False]
    assert evaluations[0].seq < evaluations[1].seq < evaluations[2].seq


def test_a_game_is_scored_though_kafka_loses_everything_in_the_middle_of_it(kafka, settings, connection):
    game = replace(with_header("real", origin="live", date=DAY), run="live")
    with forked(settings, *PROCESSORS):
        send(settings, edited_records(game, Random(0), 60, [misspelt])[:-1])
        drain(settings)
    [(seq_before,)] = connection.execute("SELECT seq FROM run_games")

    emptied = with_fields(settings, topic_prefix=f"{settings.topic_prefix}-emptied")
    with own_topics(emptied), forked(emptied, *PROCESSORS, instance="later"):
        send(emptied, [game])
        drain(emptied)
        (evaluation,) = decoded(emptied, EVALUATIONS)
    assert evaluation.seq < seq_before
    assert (len(evaluation.scores), {score.games for score in evaluation.rolling}) == (3, {1})


def test_services_report_health_log_json_and_stop_cleanly_without_repeating_output(processors, settings):
    send(settings, [so_far(GAME, 100)])
    drain(settings)
    for service in processors.values():
        assert (get(service, "/health/live"), get(service, "/health/ready")) == ((200, "ok\n"), (200, "ok\n"))
        service.process.send(signal.SIGTERM)
    for service in processors.values():
        service.process.wait_or_kill()
        assert log_of(service)[-1]["event"] == "stopped"
        service.launch()
    send(settings, [GAME])
    drain(settings)
    assert [update.seq for update in decoded(settings, PROBABILITIES)] == list(range(1, len(GAME.plays) + 2))


def test_the_largest_legal_game_passes_through_every_model(processors, settings, connection):
    tables = tables_from_games(
        replace(game, header=replace(game.header, date=DAY)) for game in simulate_night(0, 12, NBA)
    )
    sample = season_dataset(
        "2025-26", tables.games.with_columns(expected_margin=2.0, net_pie=0.0), tables.plays, NBA
    )
    versions = [fit(ModelSpec.parse(name), [sample] * 2) for name in NAMES] + [shipped("hoopcast")]
    for version in versions:
        model_versions.save(connection, version)
    refs = [version.ref for version in versions]
    game = largest_legal_game(refs)
    assert (len(refs), len(msgspec.json.encode(game))) == (
        MAX_MODELS,
        pytest.approx(MAX_GAME_BYTES, abs=2500),
    )

    send(settings, [game])
    drain(settings)
    assert decoded(settings, DEAD_LETTERS) == []
    assert len(decoded(settings, PROBABILITIES)) == MAX_PLAYS + 1
    (evaluation,) = decoded(settings, EVALUATIONS)
    assert [score.model for score in evaluation.scores] == [*refs, "feed"]
    assert sum(evaluation.scores[0].reliability.forecasts) == 4 * 720 + 8 * 300


def largest_legal_game(refs):
    """Twelve periods, 2,000 plays, the longest names, and text up to the last kilobyte."""
    plays = [
        Play(
            str(n),
            1 + n * 12 // MAX_PLAYS,
            250 - n * 12 % MAX_PLAYS / 8,
            Kind.SHOT,
            0,
            "home",
            provider_p_home=0.5,
        )
        for n in range(MAX_PLAYS)
    ]
    plays[-1] = replace(plays[-1], points=2)
    game = with_header("g" * 64, home_team="h" * 32, away_team="a" * 32, models=tuple(refs))
    game = replace(game, run="r" * 64, plays=plays, home_score=2, away_score=0)
    room = (MAX_GAME_BYTES - len(msgspec.json.encode(game)) - 500) // MAX_PLAYS - len(',"text":""')
    return replace(game, plays=[replace(play, text="x" * room) for play in plays])
