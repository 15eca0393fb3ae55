import datetime as dt

import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from hoopcast.game.game import TeamBox
from hoopcast.game.prior import Prior
from hoopcast.history import stored_tables
from hoopcast.history.finals import add_final, reopen
from hoopcast.history.games import load, store
from hoopcast.tables.convert import tables_from_games
from tests.support.history import (
    DAY,
    ESPN_ID,
    NBA_ID,
    final,
    four_plays,
    log_of,
    row_versions,
    undated,
    with_players,
)
from tests.support.simulated import so_far


def results(connection):
    return load(connection).games.select("home_score", "away_score").rows()


def score_of(game):
    return game.home_score, game.away_score


def test_a_real_final_joins_the_history_under_todays_team_codes(connection):
    then = {"date": dt.date(2010, 3, 17), "season": "2009-10"}
    assert add_final(connection, final(home_team="NJN", **then))
    stored, expected = load(connection), tables_from_games([final(home_team="BKN", **then)])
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
        "in 2072": final(date=dt.date(2072, 1, 2)),
        "in year 1": final(date=dt.date(1, 1, 1)),
        "18000-0": replace(game, home_score=18000, away_score=0),
        "four plays": four_plays(game),
        "no plays": replace(game, plays=[]),
        "no first half": replace(game, plays=[play for play in game.plays if play.period > 2]),
        "no second half": replace(game, plays=[play for play in game.plays if play.period <= 2]),
    }
    assert [fault for fault, game in unfit.items() if add_final(connection, game)] == []
    assert not any(row_versions(connection))


@pytest.mark.parametrize("second", [NBA_ID, ESPN_ID], ids=["same feed", "other feed"])
@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_final_wins_whatever_the_order_and_the_game_is_stored_once(connection, second, order):
    newer = final(second, seed=2, as_of=2, provider="nba" if second == NBA_ID else "espn")
    finals = [final(as_of=1), newer][::order]
    assert [add_final(connection, game) for game in finals * 2] == [True, order == 1, False, False]
    assert results(connection) == [score_of(newer)]
    assert_frame_equal(load(connection).plays, tables_from_games([newer]).plays)


@pytest.mark.parametrize("game_id", [NBA_ID, "test"])
@pytest.mark.parametrize("kind", ["four plays", "a whole game"])
def test_a_test_final_with_a_real_games_date_and_teams_changes_nothing(connection, game_id, kind):
    store(connection, undated(tables_from_games([final()])))
    store(connection, log_of(final()))
    before = row_versions(connection)
    for as_of in (1, 2):
        game = final(game_id, seed=2, as_of=as_of, neutral=True, stage="playoffs")
        assert not add_final(connection, four_plays(game) if kind == "four plays" else game)
    assert row_versions(connection) == before


def test_only_a_later_official_result_outranks_an_official_one(connection):
    add_final(connection, final(seed=2, as_of=1e9))
    store(connection, log_of(final()))
    store(connection, tables_from_games([final(seed=3)]))
    assert results(connection) == [score_of(final())]
    store(connection, log_of(final(ESPN_ID, seed=4, provider="espn")))
    assert results(connection) == [score_of(final(seed=4))]


@pytest.mark.parametrize("status", ["live", "postponed"])
def test_a_reopened_final_leaves_no_result_until_the_next_final(connection, status):
    early = final(as_of=10)
    add_final(connection, early)
    assert not reopen(connection, replace(early, status=status, as_of=9))
    assert reopen(connection, replace(early, status=status, as_of=11))
    assert not add_final(connection, early)
    assert not any(row_versions(connection))
    assert add_final(connection, final(seed=2, as_of=12))
    assert results(connection) == [score_of(final(seed=2))]


def test_a_live_record_reopens_neither_an_official_result_nor_another_game(connection):
    add_final(connection, final())
    tomorrows, other_feed = final(seed=2, date=DAY + dt.timedelta(1)), final(ESPN_ID, provider="espn")
    for game in (tomorrows, other_feed, final(origin="replay")):
        assert not reopen(connection, replace(game, status="live", as_of=2))
    store(connection, log_of(final()))
    reopen(connection, replace(final(), status="live", as_of=2))
    assert results(connection) == [score_of(final())]


def test_a_game_resumed_on_another_day_is_stored_once(connection):
    later = DAY + dt.timedelta(3)
    suspended = final()
    add_final(connection, replace(suspended, away_score=suspended.away_score + 1))
    add_final(connection, final(date=later, as_of=2))
    add_final(connection, suspended)
    assert load(connection).games.select("game_id", "date").rows() == [(NBA_ID, later)]


@pytest.mark.parametrize("game_id", [NBA_ID, ESPN_ID])
def test_a_final_dated_by_its_start_is_the_game_that_a_log_dates_by_its_end(connection, game_id):
    later = DAY + dt.timedelta(3)
    store(connection, log_of(final(date=later)))
    add_final(connection, final(game_id, provider="nba" if game_id == NBA_ID else "espn"))
    assert load(connection).games.select("game_id", "date").rows() == [(game_id, later)]


def test_a_newer_final_can_take_plays_away(connection):
    game = final()
    add_final(connection, game)
    add_final(connection, replace(game, as_of=2, plays=game.plays[:-1]))
    assert load(connection).plays.height == len(game.plays) - 1


@pytest.mark.parametrize(
    "stored", [tables_from_games([final()]), undated(tables_from_games([final()]))], ids=["dated", "not"]
)
def test_a_replay_never_overwrites_a_stored_game(connection, stored):
    store(connection, stored)
    before = row_versions(connection)
    assert not add_final(connection, final(seed=2, origin="replay", as_of=1e12))
    assert row_versions(connection) == before


def test_a_replay_gives_plays_to_a_log_with_its_result(connection):
    store(connection, log_of(final()))
    assert not add_final(connection, final(seed=2, origin="replay"))
    assert add_final(connection, final(origin="replay"))
    assert_frame_equal(load(connection).plays, tables_from_games([final()]).plays)


def test_another_providers_final_dates_the_undated_game_with_its_result(connection):
    store(connection, undated(tables_from_games([final()])))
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


@pytest.mark.parametrize("game", [final(), with_players(final(seed=2))], ids=["plays", "players"])
def test_a_games_only_copy_is_described_as_an_imported_one_is(connection, game):
    add_final(connection, game)
    streamed = stored_tables.select(connection, "game_copies", "")
    connection.execute("TRUNCATE games, game_copies CASCADE")
    store(connection, tables_from_games([game]))
    arrival = ["copy", "source", "place", "streamed", "as_of"]
    imported = stored_tables.select(connection, "game_copies", "")
    assert_frame_equal(streamed.drop(arrival), imported.drop(arrival))


def boxed(game, fga):
    counts = dict.fromkeys(TeamBox.__struct_fields__, fga)
    points = zip(["home", "away"], score_of(game), strict=True)
    return replace(game, box_scores=[TeamBox(**counts | {"side": side, "pts": pts}) for side, pts in points])


def line(margin):
    return Prior(margin, "line", line_margin=margin)


def test_a_live_final_keeps_its_box_score_and_line_until_an_import_gives_its_own(connection):
    add_final(connection, boxed(final(prior=line(4.5)), fga=80))
    add_final(connection, final(ESPN_ID, seed=2, as_of=2, provider="espn", prior=line(-9.0)))
    stored = load(connection)
    assert results(connection) == [score_of(final())]
    assert (stored.box_scores["fga"].to_list(), stored.lines["line_margin"].to_list()) == ([80, 80], [4.5])
    store(connection, tables_from_games([boxed(final(), fga=81)]))
    add_final(connection, boxed(final(as_of=3), fga=1))
    assert load(connection).box_scores["fga"].to_list() == [81, 81]
    add_final(connection, boxed(final(seed=3, as_of=4), fga=1))
    assert results(connection) == [score_of(final())]
