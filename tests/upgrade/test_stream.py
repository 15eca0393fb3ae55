"""An upgrade at half-time: today's services go on from the release's topics, state and replay plan."""

import json
import secrets
from dataclasses import replace

import pytest

from hoopcast.history.connection import connect
from hoopcast.streaming.admin import admin
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import EVALUATIONS, PLAYS, PROBABILITIES
from hoopcast_cli.up.supervisor import environment_of
from tests.support.pipeline import PROCESSORS, decoded, drain
from tests.support.processes import eventually, serving


@pytest.fixture
def settings(unused, kafka):
    prefix = f"test-{secrets.token_hex(4)}"
    settings = replace(unused, kafka_brokers=kafka, topic_prefix=prefix, topic_partitions=2)
    yield settings
    with admin(settings) as cluster:
        cluster.client.delete_topics([name for name in cluster.client.list_topics() if prefix in name])


@pytest.mark.timeout(600)
def test_a_game_at_half_time_is_finished_and_scored(use_the_release, settings, run, monkeypatch, capsys):
    left = use_the_release("stream", settings)
    assert all(left["unread"].values())
    expected, finished = left["evaluation"], left["finished"]
    before = decoded(settings, PROBABILITIES)

    for variable, value in environment_of(settings).items():
        monkeypatch.setenv(variable, value)
    run("migrate")
    with_plan = replace(settings, replay=left["plan"]["folder"])
    with serving(with_plan, "ingest", *PROCESSORS, instance="upgrade"):
        with Producer(settings) as writer:
            # A feed repeats its finals, and the state of a settled game must still say that it is old news.
            for record in [finished, *left["still to come"]]:
                writer.send(PLAYS, record["game_id"], json.dumps(record).encode())
        eventually(lambda: len({each.game_id for each in decoded(settings, EVALUATIONS)}) == 3, 240)
        drain(settings)

    updates = decoded(settings, PROBABILITIES)
    assert [each for each in updates if each.game_id == finished["game_id"]] == [
        each for each in before if each.game_id == finished["game_id"]
    ]
    game = [each for each in updates if each.game_id == expected["game_id"]]
    assert [each.seq for each in game] == list(range(game[0].seq, expected["seq"] + 1))
    assert "correction" not in {each.kind for each in game}
    assert {each.model for each in game} == {expected["scores"][0]["model"]}
    last = game[-1].status, game[-1].home_score, game[-1].away_score
    assert last == ("final", expected["home_score"], expected["away_score"])

    evaluations = {each.game_id: each for each in decoded(settings, EVALUATIONS)}
    scored = evaluations[expected["game_id"]]
    assert {each.model: each.brier for each in scored.scores} == pytest.approx(
        {each["model"]: each["brier"] for each in expected["scores"]}, abs=1e-6
    )
    assert {each.games for each in scored.rolling} == {2}
    assert [bool(each.scores) for each in evaluations.values() if each.run == left["plan"]["run"]] == [True]
    with connect(settings) as connection:
        stored = "SELECT seq FROM predictions WHERE game_id = %s ORDER BY seq"
        assert [seq for (seq,) in connection.execute(stored, [scored.game_id])] == [each.seq for each in game]
        assert connection.execute("SELECT FROM games WHERE game_id = %s", [scored.game_id]).rowcount == 1

    capsys.readouterr()  # The services' logs were printed when they stopped.
    letters = json.loads(run("dead-letters", "--json"))
    assert len(letters) == 1
    assert letters == left["dead-letters"]
