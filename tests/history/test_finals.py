import datetime as dt

import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from hoopcast.game.convert import archive_of
from hoopcast.history.games import add_final, load, store
from tests.support.history import DAY, ESPN_ID, NBA_ID, final, log_of, row_versions, undated
from tests.support.simulated import so_far


def results(connection):
    return load(connection).games.select("home_score", "away_score").rows()


def test_a_real_final_joins_the_history_under_todays_team_codes(connection):
    assert add_final(connection, final(home_team="NJN"))
    stored, expected = load(connection), archive_of([final(home_team="BKN")])
    assert_frame_equal(stored.games, expected.games)
    assert_frame_equal(stored.plays, expected.plays)


def test_only_a_whole_real_and_dated_final_with_a_winner_is_added(connection):
    game = final()
    unfit = {
        "simulated": final(origin="simulated"),
        "undated": final(date=None),
        "unknown team": final(home_team="Globetrotters"),
        "one team under two codes": final(home_team="NJN", away_team="BKN"),
        "live": so_far(game, len(game.plays)),
        "tied": replace(game, home_score=100, away_score=100),
        "no plays": replace(game, plays=[]),
        "no first half": replace(game, plays=[play for play in game.plays if play.period > 2]),
        "no second half": replace(game, plays=[play for play in game.plays if play.period <= 2]),
    }
    assert [fault for fault, game in unfit.items() if add_final(connection, game)] == []
    assert not any(row_versions(connection))


@pytest.mark.parametrize(
    "second", [final(), final(ESPN_ID, provider="espn")], ids=["same feed", "other feed"]
)
def test_the_newest_final_wins_whatever_the_order(connection, second):
    first = final(as_of=1)
    store(connection, log_of(first))
    changed = replace(second, as_of=2, home_score=150, away_score=149)
    added = [add_final(connection, game) for game in (first, changed, first, changed)]
    assert added == [True, True, False, False]
    assert results(connection) == [(150, 149)]
    assert load(connection).box_scores.height == 2


def test_a_newer_final_can_take_plays_away(connection):
    game = final()
    add_final(connection, game)
    add_final(connection, replace(game, as_of=2, plays=game.plays[:-1]))
    assert load(connection).plays.height == len(game.plays) - 1


@pytest.mark.parametrize(
    "stored", [archive_of([final()]), undated(archive_of([final()]))], ids=["dated", "not"]
)
def test_a_replay_never_overwrites_a_stored_game(connection, stored):
    store(connection, stored)
    before = row_versions(connection)
    assert not add_final(connection, final(seed=2, origin="replay", as_of=1e12))
    assert row_versions(connection) == before


def test_a_replay_gives_plays_to_a_log_which_keeps_its_result(connection):
    store(connection, log_of(replace(final(), home_score=150, away_score=149)))
    assert add_final(connection, final(origin="replay"))
    assert results(connection) == [(150, 149)]
    assert load(connection).plays.height == len(final().plays)


def test_another_providers_final_dates_the_undated_game_with_its_result(connection):
    store(connection, undated(archive_of([final()])))
    add_final(connection, final(ESPN_ID, provider="espn", origin="replay"))
    assert load(connection).games.select("game_id", "date").rows() == [(NBA_ID, DAY)]


def test_a_feed_that_uses_an_id_again_loses_no_game(connection):
    tomorrow = DAY + dt.timedelta(1)
    add_final(connection, final())
    add_final(connection, final(seed=2, date=tomorrow))
    add_final(connection, final(seed=3, date=tomorrow, as_of=2))
    assert load(connection).games["game_id"].to_list() == [NBA_ID, f"{NBA_ID}:{tomorrow}"]
    assert results(connection) == [(game.home_score, game.away_score) for game in (final(), final(seed=3))]


def test_a_final_joins_the_season_of_its_date_whatever_its_header_says(connection):
    add_final(connection, final(season="2023-25"))
    assert load(connection).games["season"].to_list() == ["2023-24"]
