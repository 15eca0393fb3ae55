"""A database that the release filled opens whole. This part needs no Kafka."""

import json
from collections import Counter

from hoopcast.history import games, model_versions
from hoopcast.history.checked_days import checked_days
from hoopcast.history.connection import connect

# The tables and views that the release's docs offer to users. They may gain columns.
DOCUMENTED = (
    *("games", "plays", "players", "stints", "appearances", "box_scores", "lines"),
    *("model_versions", "promotions", "past_snapshots"),
    *("predictions", "rolling_scores", "game_summaries", "game_scores", "latest_runs", "calibration"),
)


def rows_of(connection, table, columns="*"):
    cursor = connection.execute(f"SELECT {columns} FROM {table}")
    # The last digits of a view's mean depend on the order in which Postgres adds up the rows.
    rows = (repr([round(each, 10) if isinstance(each, float) else each for each in row]) for row in cursor)
    return ", ".join(f'"{column.name}"' for column in cursor.description), Counter(rows)


def narrowed(value, like):
    """`value` without the fields that `like` lacks."""
    if isinstance(like, dict):
        return {name: narrowed(value[name], like[name]) for name in like}
    if isinstance(like, list):
        return [narrowed(*pair) for pair in zip(value, like, strict=True)]
    return value


def test_every_table_and_command_gives_what_it_gave(use_the_release, unused, run, monkeypatch, tmp_path):
    left = use_the_release("database", unused)
    with connect(unused) as connection:
        before = {table: rows_of(connection, table) for table in DOCUMENTED}
        days = {day for (day,) in connection.execute("SELECT date FROM checked_days")}
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", unused.postgres_dsn)

    run("migrate")

    with connect(unused) as connection:
        for table, (columns, rows) in before.items():
            _, after = rows_of(connection, table, columns)
            assert rows, table
            assert not rows - after, table
            # An upgrade brings its own shipped models.
            assert not after - rows or table in ("model_versions", "past_snapshots"), table
        assert checked_days(connection) == days
        tables = games.load(connection)
        assert (tables.games.height, tables.plays.height) == (31, before["plays"][1].total())
        for version in left["models list"]:
            assert model_versions.load(connection, version["ref"]).ref == version["ref"]
    status = json.loads(run("history", "status", "--json"))
    assert narrowed(status, left["history status"]) == left["history status"]
    (trained,) = (version for version in left["models list"] if version["trained_at"])
    (listed,) = (version for version in json.loads(run("models", "list", "--json")) if version["trained_at"])
    assert narrowed(listed, trained) == trained
    assert listed["role"] == "default"

    again = json.loads(run("history", "import", tmp_path / "log.csv", tmp_path / "lines.csv", "--json"))
    assert (again["games_changed"], again["lines_changed"], again["plays"]) == (0, 0, status["plays"])
    retrained = json.loads(run("train", "--model", "snapshot", "--seasons", "2022-23", "--json"))
    assert (retrained["games"], retrained["left_out"]) == (30, 0)
    assert json.loads(run("models", "rollback", "--json"))["default"].startswith("hoopcast:")
