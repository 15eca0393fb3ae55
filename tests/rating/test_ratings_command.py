import json

import pytest

from hoopcast.history.finals import add_final
from hoopcast.sources.files import read
from hoopcast.tables.convert import games_from_tables


def test_a_live_final_gets_its_stints_and_moves_the_ratings(run, database, data):
    (final,) = games_from_tables(read([data / "feeds" / "espn" / "summary_401809997.json"]), "live")
    assert add_final(database, final)
    assert database.execute("SELECT sum(finish - start) FROM stints").fetchone() == (2880,)

    listed = json.loads(run("ratings", "--team", "kings", "--date", "2025-11-02", "--json"))
    assert (listed["date"], listed["unmatched_names"]) == ("2025-11-02", 3)
    assert [team["team"] for team in listed["teams"]] == ["SAC"]
    sd = {player["name"]: player["sd"] for player in listed["players"]}
    assert sd["Maxime Raynaud"] > sd["Dennis Schröder"] > 0


def test_the_shipped_ratings_are_listed_with_an_empty_history(run, database):
    printed = run("ratings", "--top", "3")
    assert all(word in printed for word in ("2026-01-01", "OKC", "Nikola Jokić"))


def test_a_day_before_any_known_game_is_explained(run, database):
    with pytest.raises(SystemExit, match="no game before 2020-01-01 is known"):
        run("ratings", "--date", "2020-01-01")
