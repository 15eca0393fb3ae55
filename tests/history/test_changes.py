import datetime as dt
import json
import os
import pty
import random
from dataclasses import replace

import polars as pl
import pytest
from msgspec import structs
from polars.testing import assert_frame_equal

from hoopcast.errors import HoopcastError
from hoopcast.history import play_arrays, stored_lineups, stored_priors, stored_tables, undo
from hoopcast.history.coverage import status
from hoopcast.history.finals import add_final
from hoopcast.history.games import load, store
from hoopcast.history.imports import _begin, import_files
from hoopcast.sources.merge import merge
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import LINES, GameTables
from hoopcast.tables.lineups import Lineups
from tests.support.history import DAY, ESPN_ID, NBA_ID, final, log_of, row_versions, undated, with_players
from tests.support.simulated import so_far


def line(*row):
    return GameTables(lines=pl.DataFrame([row], LINES, orient="row"))


def together(all_tables):
    parts = zip(*(vars(tables).values() for tables in all_tables), strict=True)
    return GameTables(*map(pl.concat, parts))


def copies_of_game(number):
    """Copies that disagree on the id, the date, the sides, the result, the plays and the line."""
    day, seed = DAY + dt.timedelta(number), number + 1
    nba = with_players(final(f"nba{number}", date=day, seed=seed))
    espn = final(f"espn{number}", date=day, seed=seed, provider="espn")
    corrected = structs.replace(espn, home_score=espn.home_score + 30)
    return [
        undated(tables_from_games([nba])),
        undated(tables_from_games([so_far(nba, 50)])),
        tables_from_games([espn]),
        log_of(nba),
        log_of(corrected),
        log_of(nba).with_sides_swapped(pl.Series([nba.game_id])),
        line(day, "ORL", "TOR", 6.5, None),
        line(day, "TOR", "ORL", None, 210.0),
        line(day, "TOR", "ORL", 2.0, 200.0),
    ]


def assert_is_merge_of(connection, all_tables):
    stored, expected = (
        stored_tables.select_games(connection, "true", [], play_arrays.COLUMNS),
        merge(all_tables),
    )
    stored = replace(stored, lines=load(connection, plays="none").lines)
    for name in ("games", "box_scores", "players", "lines"):
        assert_frame_equal(getattr(stored, name), getattr(expected, name), check_row_order=False)
    assert_frame_equal(*(each.plays.sort("game_id", maintain_order=True) for each in (stored, expected)))
    counted = expected.where(pl.col("date").is_not_null() & pl.col("home_score").is_not_null())
    found = stored_lineups.load(connection, dt.date.min, dt.date.max)
    assert_frame_equal(found.stints, Lineups.from_tables(counted).stints, check_row_order=False)


def remaining(imports, removals):
    """A model of the history: each file's games, at the first import that gave them, less those removed."""
    seen, all_tables = set(), []
    for number, (name, tables) in imports.items():
        removed = {game_id for taken in removals.values() for of, game_id in taken if of == number}
        kept = [game for game in tables.games["game_id"] if game not in removed and (name, game) not in seen]
        seen |= {(name, game) for game in kept}
        part = tables.where(pl.col("game_id").is_in(kept))
        all_tables.append(replace(part, lines=part.lines.clear()) if name in seen else part)
        seen.add(name)
    return all_tables


@pytest.mark.parametrize("seed", range(3))
def test_any_imports_removals_and_undos_leave_the_merge_of_what_remains(connection, seed):
    chance = random.Random(seed)
    games = [copies_of_game(number) for number in range(2)]
    files = [together([chance.choice(copies) for copies in games]) for _ in range(7)]
    imports, removals = {}, {}
    for _ in range(20):
        stored = [game_id for (game_id,) in connection.execute("SELECT game_id FROM games ORDER BY 1")]
        step = chance.choices(["import", "remove", "undo"], [5, 2 * bool(stored), 2 * bool(imports)])[0]
        if step == "import":
            name, number = chance.randrange(len(files)), _begin(connection, "import", "")
            store(connection, files[name], str(name), change=number, restores_removed=True)
            imports[number] = (name, files[name])
        elif step == "remove":
            game_id = chance.choice(stored)
            # The copies that go are those whose merge is this game.
            others = [id for id in stored if id != game_id and id[-1] == game_id[-1]]
            going = [f"{provider}{game_id[-1]}" for provider in ("nba", "espn")] if not others else [game_id]
            gone = {(of, id) for taken in removals.values() for of, id in taken}
            undo.remove(connection, [game_id])
            removals[undo.find_change(connection).number] = {
                (of, id) for of in imports for id in going
            } - gone
        else:
            number = chance.choice([*imports, *removals])
            undo.undo(connection, number)
            (imports if number in imports else removals).pop(number)
        assert_is_merge_of(connection, remaining(imports, removals))
    for number in chance.sample([*imports, *removals], len(imports) + len(removals)):
        undo.undo(connection, number)
    stored_priors.refresh(connection)  # `History.undo` ends with this.
    assert filled_tables(connection) == ["migrations"]


def filled_tables(connection):
    names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'hoopcast'").fetchall()
    return [name for (name,) in names if connection.execute(f"SELECT FROM {name} LIMIT 1").rowcount]


def test_plays_are_stored_once_however_many_files_hold_them(connection):
    for source in ("one", "another"):
        store(connection, tables_from_games([final()]), source)
    store(connection, log_of(final()), "log")
    assert "spare_plays" not in filled_tables(connection)


def score(connection, game_id=NBA_ID, day=DAY):
    row = ["live", f"{day} ORL TOR", "hoopcast", "1", game_id, day, "2023-24", 0.1, 0.3, 0.1, False]
    connection.execute(f"INSERT INTO scores VALUES ({', '.join(['%s'] * len(row))})", row)


def games_scored(connection):
    return connection.execute("SELECT max(games) FROM rolling_scores").fetchone()[0]


def test_a_removal_takes_the_scores_and_its_undo_brings_all_back(connection):
    store(connection, tables_from_games([final()]))
    add_final(connection, final(ESPN_ID, provider="espn"))
    score(connection, ESPN_ID)
    score(connection, "another", DAY + dt.timedelta(1))
    before = row_versions(connection)
    planned = undo.remove(connection, [ESPN_ID], dry_run=True)
    assert (row_versions(connection), games_scored(connection)) == (before, 2)

    assert undo.remove(connection, [ESPN_ID]) == planned
    assert [(row.effect, row.game_id) for row in planned.rows] == [("taken out", NBA_ID)]
    assert (load(connection).games.height, games_scored(connection)) == (0, 1)

    assert [row.effect for row in undo.undo(connection).rows] == ["brought back"]
    assert_frame_equal(load(connection).plays, tables_from_games([final()]).plays)
    assert games_scored(connection) == 2


def test_a_removed_game_comes_back_by_an_import_and_not_from_a_feed_or_the_stream(connection):
    store(connection, tables_from_games([final()]), "file")
    undo.remove(connection, [NBA_ID])
    assert store(connection, log_of(final(ESPN_ID, provider="espn"))).games == 0
    assert not add_final(connection, final(origin="replay"))
    assert status(connection).removed == [NBA_ID, ESPN_ID]
    assert store(connection, tables_from_games([final()]), "file", restores_removed=True).games == 1


def test_removing_a_false_final_does_not_keep_the_true_one_out(connection):
    add_final(connection, final("test", seed=2))
    undo.remove(connection, ["test"])
    assert add_final(connection, final(as_of=2))


def test_an_unknown_id_removes_nothing(connection):
    store(connection, log_of(final()))
    with pytest.raises(HoopcastError, match="no game 'typo'"):
        undo.remove(connection, [NBA_ID, "typo"])
    assert load(connection).games.height == 1
    with pytest.raises(HoopcastError, match="no import, pull or removal to undo"):
        undo.undo(connection)


def write_log(path, home_points, day=DAY):
    rows = [f"{NBA_ID},{day},ORL,ORL vs. TOR,{home_points}", f"{NBA_ID},{day},TOR,TOR @ ORL,96"]
    path.write_text("\n".join(["GAME_ID,GAME_DATE,TEAM_ABBREVIATION,MATCHUP,PTS", *rows]))
    return path


@pytest.mark.parametrize("fault", [{"home_points": 18000}, {"home_points": 111, "day": "2072-01-02"}])
def test_a_file_or_folder_of_impossible_games_is_refused(connection, tmp_path, fault):
    for path in (write_log(tmp_path / "log.csv", **fault), tmp_path):
        with pytest.raises(HoopcastError, match="impossible date or score"):
            list(import_files(connection, [path]))
    assert filled_tables(connection) == ["migrations"]


def test_the_commands_say_what_they_will_change(database, run, tmp_path):
    run("history", "import", write_log(tmp_path / "right.csv", 111))
    run("history", "import", write_log(tmp_path / "wrong.csv", 90))
    assert [row["number"] for row in json.loads(run("history", "log", "--json"))["rows"]] == [2, 1]

    said = run("history", "undo", "--dry-run")
    assert "wrong.csv" in said
    assert f"games changed: 1\n    {NBA_ID}, TOR at ORL on {DAY}, 96-111" in said
    assert load(database).games["home_score"].item() == 90
    undone = json.loads(run("history", "undo", "--json"))
    assert (undone["undoing"]["number"], undone["rows"][0]["home_score"], undone["dry_run"]) == (
        2,
        111,
        False,
    )
    assert load(database).games["home_score"].item() == 111

    assert "games taken out: 1" in run("history", "remove", NBA_ID, "--yes")
    assert json.loads(run("history", "status", "--json"))["removed"] == [NBA_ID]


@pytest.mark.parametrize(("answer", "games_left"), [(b"\n", 1), (b"y\n", 0)])
def test_on_a_terminal_a_removal_asks_first(database, run, monkeypatch, capsys, answer, games_left):
    store(database, log_of(final()))
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        keys.write(answer)
        monkeypatch.setattr("sys.stdin", stdin)
        if games_left:
            with pytest.raises(SystemExit, match="nothing was changed"):
                run("history", "remove", NBA_ID)
        said = capsys.readouterr().out if games_left else run("history", "remove", NBA_ID)
    assert "taken out" in said
    assert load(database).games.height == games_left
