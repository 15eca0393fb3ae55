import datetime as dt
import json

import pytest

from hoopcast.forecasts.season.absences import absences_ahead
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.tables.game_tables import GameTables
from tests.support.injuries import DAY, SHAI, report, row, write_table
from tests.support.schedule import game, schedule

MATCH_UP = ("okc", "den", "--date", DAY)


@pytest.fixture
def ask(run, database):
    return lambda *arguments: json.loads(run(*arguments, "--json"))


@pytest.fixture
def import_reports(run, database, tmp_path):
    rows = row("Gilgeous-Alexander, Shai"), row("Nobody, Known")
    return lambda: run("history", "import", write_table(tmp_path / "reports.csv", *rows))


def test_pregame_moves_with_a_report_and_names_who_is_out(ask, run, import_reports):
    before = ask("pregame", *MATCH_UP)
    import_reports()
    after = ask("pregame", *MATCH_UP)
    assert after["p_home"] < before["p_home"] - 0.05
    assert after["margin"] == pytest.approx(before["margin"] + after["injuries"]["margin_change"], abs=0.02)
    said = " ".join(run("pregame", *MATCH_UP).split())
    assert f"OKC {SHAI} out" in said
    assert "played for the team: Known Nobody." in said
    assert ask("pregame", *MATCH_UP, "--out", "Gilgeous")["margin"] == after["margin"]
    run("history", "undo")
    assert ask("pregame", *MATCH_UP) == before


def test_a_report_moves_the_next_game_of_a_series_and_no_other(ask, import_reports):
    def p_series(score):
        return ask("series", *MATCH_UP, "--score", score)["p_series"]

    def after_winning_game_one():
        sweep = ask("series", *MATCH_UP)["endings"]["4-0"]
        return sweep / ask("pregame", *MATCH_UP, "--playoffs")["p_home"]

    game_seven, rest = p_series("3-3"), after_winning_game_one()
    import_reports()
    assert p_series("3-3") == pytest.approx(ask("pregame", *MATCH_UP, "--playoffs")["p_home"], abs=1e-4)
    assert p_series("3-3") < game_seven - 0.05
    assert after_winning_game_one() == pytest.approx(rest, abs=1e-3)


@pytest.mark.parametrize(
    ("status", "reported", "returns", "missed"),
    [
        ("out", 0, None, [0]),
        ("out", 0, 4, [0, 2]),
        ("day_to_day", 0, 4, [0]),
        ("out", -1, 4, [0, 2]),
        ("out", -1, None, []),
        ("out", -2, 4, []),  # He played that night after all.
        ("out", 2, 4, []),  # This report is yet to be made.
    ],
)
def test_the_season_odds_lose_a_player_for_the_games_that_he_will_miss(status, reported, returns, missed):
    def day(ahead):
        return DAY + dt.timedelta(ahead)

    remaining = schedule(*(game(str(day(ahead)), "DEN", "OKC") for ahead in (0, 2, 4)), game(str(day(1))))
    known = GameTables(
        injuries=report("OKC", {SHAI: status}, day(reported), returns=returns and day(returns))
    )
    changes, absences = absences_ahead(DAY, PlayerRater(known), remaining)
    assert sorted(remaining["date"].filter(changes > 1)) == list(map(day, missed))  # Denver is at home.
    assert (changes != 0).sum() == len(missed)
    assert [(each.name, each.games) for each in absences] == [(SHAI, len(missed))] * bool(missed)
