import threading

import pytest

import hoopcast
from hoopcast.database import open_history
from hoopcast.errors import HoopcastError
from hoopcast.history.games import store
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
