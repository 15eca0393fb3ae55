"""A backlog, which the evaluator takes many records at a time."""

import datetime as dt
import random

import msgspec
import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from hoopcast.history import stored_tables
from hoopcast.history.connection import connect
from hoopcast.history.finals import add_final, follow
from hoopcast.history.games import load
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin
from hoopcast.streaming.producer import Producer
from hoopcast.streaming.topics import DEAD_LETTERS, EVALUATIONS, FORECASTS
from hoopcast_evaluator.settle import record_all
from hoopcast_predictor.forecast import outline
from tests.support.forking import forked
from tests.support.history import DAY, final, four_plays, with_players
from tests.support.pipeline import decoded, forecasts_of
from tests.support.processes import eventually, get
from tests.support.servers import new_database
from tests.support.simulated import simulate_game


@pytest.mark.parametrize("seed", range(3))
def test_finals_that_come_together_are_stored_as_they_are_one_at_a_time(
    postgres, migrated_template, connection, seed
):
    rng, teams = random.Random(seed), ["BOS", "NYK", "MIA", "CHI", "DEN", "UTA"]

    def replayed(number):
        home, away = rng.sample(teams, 2)
        day = DAY - dt.timedelta(rng.randrange(3))
        game = final(f"g{rng.randrange(12)}", seed=number, home_team=home, away_team=away, date=day)
        game = replace(game, header=replace(game.header, origin="replay"))
        return with_players(game) if number % 2 else game

    def stored(connection):
        copies = stored_tables.select(connection, "game_copies", "ORDER BY game_id, date")
        return load(connection), copies.drop("copy", "place")

    games = [replayed(number) for number in range(8)]
    games[2] = four_plays(games[2])
    with new_database(postgres, like=migrated_template) as dsn, connect(Settings(postgres_dsn=dsn)) as other:
        follow(other, games[:5])
        follow(other, games[4:])
        together, their_copies = stored(other)
    for game in games:
        add_final(connection, game)
    alone, copies = stored(connection)
    assert alone.games.height >= 4
    assert_frame_equal(their_copies, copies)
    for table in ("games", "plays", "players"):
        assert_frame_equal(getattr(together, table), getattr(alone, table))


def test_each_evaluation_of_a_batch_counts_all_of_it_and_a_repeat_gives_one(connection):
    forecasts = forecasts_of([simulate_game(seed) for seed in range(3)])
    evaluations = record_all(connection, [*forecasts, forecasts[0]])
    assert [each.game_id for each in evaluations] == [each.game_id for each in forecasts]
    assert {score.games for each in evaluations for score in each.rolling} == {3}


def test_a_backlog_is_taken_in_batches_and_all_committed(kafka, settings):
    (forecast,) = forecasts_of([simulate_game(0)])
    with Producer(settings) as producer:
        for game_id in "abcdef":
            producer.send(FORECASTS, game_id, msgspec.json.encode(replace(forecast, game_id=game_id)))
    with forked(settings, "evaluator"), admin(settings) as cluster:
        eventually(lambda: cluster.lag("evaluator", FORECASTS) == 0)
    evaluations = decoded(settings, EVALUATIONS)
    assert sorted(each.game_id for each in evaluations) == list("abcdef")
    assert len({each.evaluated_at for each in evaluations}) < len(evaluations)


def test_a_bad_record_in_a_backlog_stops_no_other_and_a_game_settled_again_counts_once(kafka, settings):
    forecasts = forecasts_of([simulate_game(seed) for seed in range(6)])
    records = [(each.game_id, msgspec.json.encode(each)) for each in forecasts]
    records.insert(3, (forecasts[3].game_id, b"{"))

    def handled(records):
        with Producer(settings) as producer, admin(settings) as cluster:
            for key, value in records:
                producer.send(FORECASTS, key, value)
            producer.flush()
            eventually(lambda: cluster.lag("evaluator", FORECASTS) == 0)
        return decoded(settings, EVALUATIONS)

    with forked(settings, "evaluator") as services:
        evaluations = handled(records)
        late = replace(outline(forecasts[0]), late=True)
        assert len(handled([(late.game_id, msgspec.json.encode(late))])) == len(evaluations) + 1
        _, metrics = get(services["evaluator"], "/metrics")
    assert sorted(each.game_id for each in evaluations) == sorted(each.game_id for each in forecasts)
    assert [each.value for each in decoded(settings, DEAD_LETTERS)] == [b"{"]
    assert 'hoopcast_games_settled_total{outcome="scored"} 6.0' in metrics
