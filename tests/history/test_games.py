import datetime as dt
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from msgspec import structs
from polars.testing import assert_frame_equal

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Player
from hoopcast.game.plays import Kind, Play
from hoopcast.history.coverage import status
from hoopcast.history.games import load, store
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import LINES, GameTables
from tests.support.history import DAY, ESPN_ID, NBA_ID, final, log_of, row_versions, undated
from tests.support.simulated import so_far

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\n\0"), max_size=12)
SCORE, PLAYER = st.none() | st.integers(0, 999), st.none() | st.integers(1, 2**31 - 1)
MOMENT = st.datetimes(
    dt.datetime.fromisoformat("1990-01-01"),
    dt.datetime.fromisoformat("2100-01-01"),
    timezones=st.just(dt.UTC),
)
ANY_PLAY = st.builds(
    Play,
    id=TEXT.filter(bool),
    period=st.integers(1, 99),
    clock=st.floats(0, 720),
    kind=st.sampled_from(Kind),
    points=st.integers(0, 9),
    side=st.sampled_from(["home", "away", None]),
    home_score=SCORE,
    away_score=SCORE,
    shot_value=st.integers(0, 3),
    free_throws_left=st.integers(0, 2),
    text=TEXT,
    player=PLAYER,
    second_player=PLAYER,
    third_player=PLAYER,
    happened_at=st.none() | MOMENT,
    provider_p_home=st.none() | st.floats(0, 1),
)


def empty_out(connection):
    connection.execute(
        "DELETE FROM game_plays; DELETE FROM box_scores; DELETE FROM players; DELETE FROM games"
    )
    connection.execute("DELETE FROM other_ids")


def assert_holds(connection, plays):
    assert_frame_equal(load(connection).plays, plays, check_exact=True)
    view = connection.execute(f"SELECT {', '.join(plays.columns)} FROM plays ORDER BY game_id, number")
    assert view.fetchall() == plays.rows()


@hypothesis_settings(
    derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.lists(ANY_PLAY, min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_plays_come_back_as_they_went_in_and_the_view_shows_them(connection, each_games_plays):
    empty_out(connection)
    tables = tables_from_games(
        structs.replace(final(str(number), date=DAY + dt.timedelta(number)), plays=plays)
        for number, plays in enumerate(each_games_plays)
    )
    store(connection, tables)
    assert_holds(connection, tables.plays)


def test_the_view_names_every_kind_of_play(connection):
    tables = tables_from_games(
        [structs.replace(final(), plays=[Play(kind, 1, 1.0, kind, 0) for kind in Kind])]
    )
    store(connection, tables)
    assert_holds(connection, tables.plays)


def test_awkward_text_is_stored_as_text(connection):
    name = '\\.\n"O\'Neal",\\N\0'
    game = structs.replace(
        final(), plays=[Play("1", 1, 1.0, Kind.OTHER, 0, text=name)], players=[Player(1, name, "home")]
    )
    store(connection, tables_from_games([game]))
    stored = load(connection)
    assert stored.plays["text"].item() == stored.players["name"].item() == '\\. "O\'Neal",\\N '
    assert store(connection, tables_from_games([game])).games == 0


def test_the_folds_columns_alone_fold_to_the_same_snapshots(connection):
    tables = tables_from_games([final("b", seed=1), final("a", seed=2, date=DAY + dt.timedelta(1))])
    store(connection, tables)
    light = load(connection, plays="fold")
    assert "text" not in light.plays.columns
    np.testing.assert_equal(vars(light.fold()), vars(tables.fold()))


def test_copies_from_two_providers_make_one_game_in_any_order(connection):
    game = final()
    official = structs.replace(game, home_score=game.home_score + 50)
    plays, espn = undated(tables_from_games([game])), tables_from_games([final(ESPN_ID, provider="espn")])
    for copies in permutations([plays, log_of(official), espn]):
        empty_out(connection)
        for copy in copies:
            store(connection, copy)
        stored = load(connection)
        assert_frame_equal(stored.games, tables_from_games([official]).games)
        assert_frame_equal(stored.plays, plays.plays)
        assert stored.box_scores["pts"].to_list() == [official.home_score, official.away_score]
        before = row_versions(connection)
        assert [store(connection, copy).games for copy in copies] == [0, 0, 0]
        assert row_versions(connection) == before


def test_undated_plays_find_their_game_under_another_providers_id(connection):
    store(connection, log_of(final()))
    store(connection, tables_from_games([final(ESPN_ID, provider="espn")]))
    store(connection, undated(tables_from_games([so_far(final(), 50)])))
    assert connection.execute("SELECT game_id FROM games").fetchall() == [(ESPN_ID,)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_game_that_no_log_dates_is_known_by_its_result(connection, order):
    for copy in [undated(tables_from_games([final()])), tables_from_games([final(ESPN_ID, provider="espn")])][
        ::order
    ]:
        store(connection, copy)
    assert load(connection).games.select("game_id", "date").rows() == [(NBA_ID, DAY)]


@pytest.mark.parametrize("order", [1, -1])
def test_on_a_neutral_court_the_sides_come_from_the_plays(connection, order):
    game = final(neutral=True)
    swapped = final(home_team="TOR", away_team="ORL", neutral=True)
    swapped = structs.replace(swapped, home_score=game.away_score, away_score=game.home_score)
    for copy in [log_of(swapped), undated(tables_from_games([final()]))][::order]:
        store(connection, copy)
    assert_frame_equal(load(connection).games, tables_from_games([game]).games)


@pytest.mark.parametrize("order", [1, -1])
def test_plays_under_another_games_id_are_set_aside(connection, order, caplog):
    for copy in [log_of(final()), undated(tables_from_games([final(home_team="BOS")]))][::order]:
        store(connection, copy)
    stored = load(connection)
    assert stored.games["home_team"].to_list() == ["ORL"]
    assert stored.plays.is_empty()
    assert NBA_ID in caplog.text


def test_an_edited_play_replaces_the_stored_one(connection):
    game = final()
    store(connection, tables_from_games([game]))
    edited = structs.replace(game, plays=[structs.replace(game.plays[0], text="edited"), *game.plays[1:]])
    assert store(connection, tables_from_games([edited])).games == 1
    assert load(connection).plays["text"][0] == "edited"


def test_a_game_is_not_loaded_until_it_is_over(connection):
    store(connection, tables_from_games([so_far(final(), 50)]))
    assert load(connection).games.is_empty()
    assert status(connection).without_result == [NBA_ID]
    store(connection, tables_from_games([final()]))
    store(connection, tables_from_games([so_far(final(), 50)]))
    assert load(connection).plays.height == len(final().plays)


def test_a_later_line_wins_but_a_blank_erases_nothing(connection):
    def after(*line):
        changes = store(connection, GameTables(lines=pl.DataFrame([(DAY, *line)], LINES, orient="row")))
        return changes.lines, *load(connection).lines.drop("date").rows()

    assert after("ORL", "TOR", 6.5, 210.0) == (1, ("ORL", "TOR", 6.5, 210.0))
    assert after("ORL", "TOR", 7.0, None) == (1, ("ORL", "TOR", 7.0, 210.0))
    assert after("ORL", "TOR", None, 210.0) == (0, ("ORL", "TOR", 7.0, 210.0))
    assert after("TOR", "ORL", None, 211.0) == (1, ("TOR", "ORL", -7.0, 211.0))


def test_a_missing_season_is_an_error_that_names_it(connection):
    store(connection, log_of(final()))
    assert load(connection, ["2023-24"], plays="none").games.height == 1
    with pytest.raises(HoopcastError, match="no games of 2019-20, 2021-22:2022-23:"):
        load(connection, ["2019-20", "2021-22", "2022-23", "2023-24"], plays="none")
    with pytest.raises(HoopcastError, match="no plays of 2023-24"):
        load(connection, ["2023-24"])
