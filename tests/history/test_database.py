import threading

import polars as pl
import pytest

import hoopcast
from hoopcast.database import open_history
from hoopcast.errors import HoopcastError
from hoopcast.history.games import load, store
from hoopcast.servers.cleanup import sure_cleanup
from hoopcast.tables.convert import tables_from_games
from tests.support.history import DAY, NBA_ID, final, log_of


def test_python_removes_undoes_backs_up_and_restores(settings, connection, tmp_path):
    store(connection, log_of(final()))
    with open_history(settings.postgres_dsn) as history:
        history.backup(str(tmp_path / "saved"))
        with pytest.raises(HoopcastError, match="at least one"):
            history.remove()
        assert [row.effect for row in history.remove(NBA_ID).rows] == ["taken out"]
        assert (history.status().removed, len(history.log())) == ([NBA_ID], 1)
        history.undo()
        assert history.games("2023-24").games["game_id"].to_list() == [NBA_ID]
        history.remove(NBA_ID)
        history.restore(tmp_path / "saved", replace=True)
        assert history.player_rater().known.games.height == 1


def write_line(path, spread):
    path.write_text(f"date,home,away,whos_favored,spread,total\n{DAY},ORL,TOR,home,{spread},221.5\n")
    return path


def expected_margin(history):
    return hoopcast.past_game(NBA_ID, history=history).pregame.expected_margin


def test_priors_follow_the_files_that_a_failed_import_did_store(settings, connection, tmp_path):
    store(connection, tables_from_games([final()]))
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    with open_history(settings=settings) as history:
        history.import_files(write_line(tmp_path / "lines.csv", 3.5))
        with pytest.raises(HoopcastError, match=r"other\.csv"):
            history.import_files(write_line(tmp_path / "lines.csv", 9.5), tmp_path / "other.csv")
        assert history.games().lines["line_margin"].to_list() == [9.5]
        assert expected_margin(history) == 9.5


def test_a_restore_leaves_no_outdated_prior(settings, connection, tmp_path):
    store(connection, tables_from_games([final()]))
    with open_history(settings=settings) as history:
        history.import_files(write_line(tmp_path / "lines.csv", 3.5))
        connection.execute("UPDATE lines SET line_margin = 9.5")
        history.backup(tmp_path / "saved")
        history.restore(tmp_path / "saved", replace=True)
        assert expected_margin(history) == 9.5


def test_clean_up_works_off_the_main_thread():
    done = []

    def work():
        with sure_cleanup() as cleanup:
            cleanup.callback(done.append, True)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert done


@pytest.mark.parametrize("was_used", [True, False])
def test_a_history_used_after_its_block_says_so(settings, tmp_path, was_used):
    with open_history(settings=settings) as history:
        if was_used:
            history.status()
    for call in (
        history.games,
        lambda: hoopcast.find_games(DAY, history=history),
        lambda: history.backup(tmp_path / "saved"),
        lambda: history.restore(tmp_path / "saved", replace=True),
    ):
        with pytest.raises(HoopcastError, match="the history is closed: use it inside its `with"):
            call()


def test_paths_ids_and_seasons_come_alone_or_in_lists(settings, connection, tmp_path):
    store(connection, log_of(final()))
    path = write_line(tmp_path / "lines.csv", 3.5)
    with open_history(settings=settings) as history:
        for paths in ([path], (str(path),), tmp_path.glob("*.csv")):
            assert [file.lines for file in history.import_files(paths)] == [1]
        assert [row.game_id for row in history.remove([NBA_ID], dry_run=True).rows] == [NBA_ID]
    for seasons in ("2023-24", ["2023-24"], "2023-24:2023-24"):
        assert load(connection, seasons, plays="none").games["game_id"].to_list() == [NBA_ID]
    assert load(connection, []).games.is_empty()


def test_an_argument_of_the_wrong_kind_is_refused_with_its_cause(settings):
    with open_history(settings=settings) as history:
        for cause, call in {
            "'2024' is not a season: write it like 2016-17": lambda: history.games(2024),
            "'2023' is not a season": lambda: history.pull([2023]),
            "plays must be one of all, fold, none": lambda: history.games(plays=True),
            "paths of files.*type DataFrame": lambda: history.import_files(pl.DataFrame({"a": ["b"]})),
            "id as text.*type int": lambda: history.remove(22300001),
        }.items():
            with pytest.raises(HoopcastError, match=cause):
                call()
