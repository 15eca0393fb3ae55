"""The NBA's processors and the WNBA's, side by side on one Kafka and one Postgres."""

import dataclasses

import polars as pl
import pytest
from msgspec.structs import replace

from hoopcast.game.league import NBA, WNBA
from hoopcast.game.seconds import every_second
from hoopcast.history import predictions
from hoopcast.history.connection import connect
from hoopcast.history.migrations import migrate
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import shipped
from hoopcast.scoring import brier
from hoopcast.streaming.topics import DEAD_LETTERS, EVALUATIONS, PROBABILITIES
from hoopcast.tables.convert import games_from_tables
from tests.support.forking import forked
from tests.support.history import final
from tests.support.pipeline import PROCESSORS, decoded, drain, send
from tests.support.servers import own_topics
from tests.support.simulated import so_far


@pytest.fixture
def wnba(settings):
    wnba = dataclasses.replace(settings, league=WNBA)
    with connect(wnba) as connection:
        migrate(connection)
    return wnba


def test_each_league_scores_its_own_games_as_offline_and_sets_the_others_aside(
    kafka, settings, wnba, wnba_season
):
    season = wnba_season("2023")
    overtime = season.plays.filter(pl.col("period") > 4)["game_id"][0]
    tables = season.where(pl.col("game_id").is_in([*season.games["game_id"][:3], overtime]))
    theirs = [replace(game, as_of=1000) for game in games_from_tables(tables, "live")]
    ours = replace(final(theirs[0].game_id), run="live")
    with own_topics(wnba), forked(settings, *PROCESSORS), forked(wnba, *PROCESSORS, instance="wnba"):
        send(wnba, [ours, *(so_far(game, plays) for plays in (30, 31, 200) for game in theirs), *theirs])
        send(settings, [theirs[1], ours])
        drain(settings)
        drain(wnba)
        found = {
            each.league: [decoded(each, topic) for topic in (PROBABILITIES, EVALUATIONS, DEAD_LETTERS)]
            for each in (settings, wnba)
        }

    for each, games, other in ((settings, [ours], WNBA), (wnba, theirs, NBA)):
        updates, evaluations, dead_letters = found[each.league]
        assert {record.league for record in updates + evaluations} == {each.league.name}
        reasons = [letter.reason for letter in dead_letters]
        assert [f"--league {other.name}" in reason for reason in reasons] == [True], reasons
        with connect(each) as connection:
            assert connection.execute("SELECT count(*) FROM games").fetchone() == (len(games),)

    updates, evaluations, _ = found[WNBA]
    assert {each.elapsed for each in updates if each.status == "final"} == {2400, 2700}
    seconds = every_second(tables.fold())
    p_home = shipped("hoopcast", WNBA).p_home(
        seconds, PriorColumns.from_priors(*(g.header.known_prior for g in theirs))
    )
    offline = {
        game.game_id: brier(p_home[seconds.game == number], game.home_score > game.away_score)
        for number, game in enumerate(theirs)
    }
    assert {each.game_id: each.scores[0].brier for each in evaluations} == pytest.approx(offline, abs=1e-6)


def test_one_leagues_lock_does_not_hold_up_the_other(connection, wnba):
    with connect(wnba) as other, connection.transaction(), other.transaction():
        other.execute("SET lock_timeout = '2s'")
        for each in (connection, other):
            predictions.lock_scoring(each, "live", "1")
        held = connection.execute(
            "SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = ANY(%s)",
            [[connection.info.backend_pid, other.info.backend_pid]],
        )
        assert held.rowcount == 2
