import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast.history.connection import connect
from hoopcast.history.games import load
from hoopcast.history.imports import import_files
from hoopcast.sources.files import read
from hoopcast_cli.up.supervisor import HOOPCAST, environment_of
from tests.support.history import row_versions
from tests.support.processes import eventually

NEUTRAL_COURT = "22400147"
REPLIES = (
    *("espn/scoreboard.json", "espn/summary_401585607.json", "nba_scoreboards/*_postponed.json"),
    *("nba_live/*_0022100748.json", "nba_live*/*_0022500775.json", "nba_stats/*"),
)


def some_games(source, column, ids, folder):
    """Write the rows of the games whose ids hold any of `ids`."""
    path = folder / f"{source.parent.name}_{source.name}"
    chosen = pl.col(column).str.contains_any(ids)
    if source.suffix == ".csv":
        pl.scan_csv(source, infer_schema=False).filter(chosen).sink_csv(path)
    else:
        pl.scan_parquet(source).filter(chosen).sink_parquet(path)
    return path


@pytest.fixture(scope="module")
def files(data, tmp_path_factory):
    """A log, and a few of its games in two forms."""
    folder = tmp_path_factory.mktemp("files")
    few = [NEUTRAL_COURT[:-1]]
    return [
        some_games(data / "game_logs/2024-25.csv", "GAME_ID", [NEUTRAL_COURT[:-2], "22400001"], folder),
        some_games(data / "plays_v2/2024-25.parquet", "GAME_ID", few, folder),
        some_games(data / "plays_v3/2024-25.parquet", "gameId", few, folder),
    ]


@pytest.fixture(scope="module")
def replies(data, tmp_path_factory):
    """A folder with a feed's reply of each kind, early polls among them, and logs of their games."""
    folder = tmp_path_factory.mktemp("replies")
    for pattern in REPLIES:
        found = list((data / "feeds").glob(pattern))
        assert found, pattern
        for path in found:
            (folder / f"{path.parent.name}_{path.name}").symlink_to(path)
    logs = tmp_path_factory.mktemp("logs")
    games = {"2023-24": "2230097", "2021-22": "2210074"}
    return [folder] + [
        some_games(data / f"game_logs/{season}.csv", "GAME_ID", [ids], logs) for season, ids in games.items()
    ]


def assert_holds(connection, paths):
    """The history is what reading the files in memory gives."""
    stored, expected = load(connection), read(paths).where(pl.col("home_score").is_not_null())
    for name in ("games", "box_scores", "players"):
        assert_frame_equal(getattr(stored, name), getattr(expected, name), check_row_order=False)
    assert_frame_equal(*(each.plays.sort("game_id", maintain_order=True) for each in (stored, expected)))


@pytest.mark.parametrize("order", [1, -1])
def test_files_in_either_order_give_what_reading_them_gives_and_again_change_nothing(
    connection, files, replies, order
):
    paths = [*files, *replies][::order]
    list(import_files(connection, paths))
    assert_holds(connection, paths)
    before = row_versions(connection)
    assert [
        file.path for file in import_files(connection, paths) if file.games_changed or file.lines_changed
    ] == []
    assert row_versions(connection) == before


def test_two_imports_at_once_store_each_game_once(settings, connection, files):
    def run(paths):
        with connect(settings) as own:
            return list(import_files(own, paths))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [files, files[::-1]]))
    assert_holds(connection, files)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_file_leaves_nothing_and_the_next_import_finishes(
    settings, connection, files, interruption
):
    log, plays, _ = files
    list(import_files(connection, [log]))
    before = row_versions(connection)
    with connect(settings) as obstacle, obstacle.transaction():
        obstacle.execute("LOCK imported_files")  # It is written last, so the plays are in by then.
        command = subprocess.Popen(
            [*HOOPCAST, "history", "import", plays], env=environment_of(settings), stderr=subprocess.PIPE
        )
        waiting = (
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'"
        )
        eventually(lambda: connection.execute(waiting).rowcount)
        command.send_signal(interruption)
        assert b"Traceback" not in command.communicate()[1]
    assert command.returncode != 0
    assert row_versions(connection) == before
    list(import_files(connection, [plays]))
    assert_holds(connection, [log, plays])


def test_an_edited_file_replaces_what_it_gave_and_a_repeat_restores_what_was_deleted(
    connection, data, tmp_path
):
    lines = pl.read_csv(data / "lines.csv", n_rows=1)
    for total in (200.0, 210.0, 200.0):
        lines.with_columns(total=total).write_csv(tmp_path / "lines.csv")
        list(import_files(connection, [tmp_path]))
        assert load(connection).lines["line_total"].item() == total
    connection.execute("DELETE FROM lines")
    assert [file.lines_changed for file in import_files(connection, [tmp_path])] == [1]


def test_the_report_says_what_was_taken_set_aside_and_missing(database, run, data, tmp_path):
    folder = tmp_path / "season"
    folder.mkdir()
    (folder / "notes\x1b[2J.txt").write_text("no games here")
    (folder / "log.csv").symlink_to(data / "game_logs/2009-10.csv")
    paths = [data / "possessions/2009-10.parquet", folder]
    report = run("history", "import", *paths)
    assert "the plays are missing for 0020900212\n" in report
    assert "notes [2J.txt\n  set aside" in report
    assert "Took 2 of 3 files" in report

    again = json.loads(run("history", "import", *paths, "--json"))
    assert (again["games_changed"], again["missing_plays"]) == (0, ["0020900212"])

    (season,) = json.loads(run("history", "status", "--json"))["seasons"]
    assert (season["season"], season["games"], season["with_plays"]) == ("2009-10", 1312, 1229)
