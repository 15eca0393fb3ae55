"""Faults whose remedy takes snapshot-state and the evaluator together."""

import dataclasses
import random

import pytest
from msgspec.structs import replace

from hoopcast.streaming.topics import DEAD_LETTERS, EVALUATIONS
from tests.snapshot_state.outcomes import in_turn
from tests.support import edits
from tests.support.forking import forked
from tests.support.pipeline import PROCESSORS, decoded, drain, send
from tests.support.servers import own_topics
from tests.support.simulated import simulate_game, so_far

GAME = simulate_game(2)


def named(game_id, *records):
    return [replace(record, game_id=game_id) for record in in_turn(*records)]


def test_each_game_ends_with_the_clean_games_evaluation_even_if_kafka_lost_its_data(
    settings, kafka, database
):
    lost = dataclasses.replace(settings, topic_prefix=f"{settings.topic_prefix}-lost")
    with own_topics(lost), forked(lost, *PROCESSORS):
        send(lost, named("lost", *edits.edited_records(GAME, random.Random(0), 60, [edits.overturned])[:-3]))
        drain(lost)

    late = so_far(GAME, len(GAME.plays) - 30)
    ahead = [replace(play, period=4, clock=5) for play in GAME.plays[230:232]]
    games = {
        "clean": [GAME],
        "lost": [late, GAME],
        "reopened": [*edits.final_too_soon(late), late, GAME],
        "ahead": [replace(late, plays=GAME.plays[:230] + ahead), GAME],
        "abandoned": [*edits.abandoned(late, 150), so_far(GAME, 20), GAME],
        "switched": [edits.from_another_provider(late), GAME],
    }
    with forked(settings, *PROCESSORS):
        send(settings, [record for game_id, records in games.items() for record in named(game_id, *records)])
        drain(settings)

    evaluations = sorted(decoded(settings, EVALUATIONS), key=lambda each: (each.seq, each.evaluated_at))
    latest = {each.game_id: each for each in evaluations}
    assert (latest.keys(), decoded(settings, DEAD_LETTERS)) == (games.keys(), [])
    for each in latest.values():
        assert each.scores[0].brier == pytest.approx(latest["clean"].scores[0].brier), each.game_id
        assert each.excitement == pytest.approx(latest["clean"].excitement), each.game_id
    assert [bool(each.not_scored) for each in evaluations if each.game_id == "reopened"] == [
        False,
        True,
        False,
    ]
    assert database.execute("SELECT count(*) FROM scores WHERE model = 'hoopcast'").fetchone() == (
        len(games),
    )
