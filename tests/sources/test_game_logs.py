from datetime import date

import polars as pl
import pytest

GAME = {"GAME_ID": "0022300001", "GAME_DATE": "2023-11-03"}
SIDES = [("IND", "IND vs. CLE", "W"), ("CLE", "CLE @ IND", "L")]


def team_log(**changes):
    rows = [
        GAME | {"TEAM_ABBREVIATION": team, "MATCHUP": matchup, "WL": wl, "MIN": 240, "PTS": points} | changes
        for (team, matchup, wl), points in zip(SIDES, (121, 116), strict=True)
    ]
    return pl.DataFrame(rows)


def player_log():
    """Eight players a side for 30 minutes each, who make it 116-124."""
    return pl.DataFrame(
        GAME
        | {"TEAM_ABBREVIATION": team, "MATCHUP": matchup, "WL": wl, "PLAYER_ID": f"{team}{n}", "MIN": 30}
        | {"PTS": fewest + n, "AST": 2, "PLUS_MINUS": 5 if wl == "W" else -5}
        for (team, matchup, wl), fewest in zip(SIDES, (12, 11), strict=True)
        for n in range(8)
    )


def results(told):
    return told.tables.games.select("away_team", "away_score", "home_team", "home_score").rows()


@pytest.mark.parametrize(
    "log", [player_log(), player_log().drop("PLAYER_ID"), pl.concat([player_log(), player_log()])]
)
def test_a_row_for_each_player_adds_up_to_the_teams(reading, log):
    told = reading(log)
    assert results(told) == [("CLE", 116, "IND", 124)]
    assert told.tables.box_scores.select("ast", "fga", "minutes").rows() == [(16, None, 48)] * 2


@pytest.mark.parametrize(
    "log",
    [
        player_log().slice(1),
        player_log().gather_every(8),
        player_log().drop("MIN"),
        player_log().drop("PLUS_MINUS").with_columns(pl.col("PTS").replace(12, None)),
        player_log().with_columns(PTS=pl.when(PLAYER_ID="IND0").then(9).otherwise("PTS")),
    ],
)
def test_some_of_the_players_give_no_result(reading, log):
    told = reading(log)
    assert results(told) == []
    assert "make no whole game" in told.notes[0]


@pytest.mark.parametrize(
    ("log", "why"),
    [
        (team_log(WL=None), "WL is blank"),
        (team_log(WL="NA"), "WL is blank"),
        (team_log(MIN=180).drop("WL"), "by their minutes"),
        (team_log().with_columns(pl.col("WL").reverse()), "points and WL disagree"),
    ],
)
def test_a_log_saved_during_a_game_gives_no_result(reading, log, why):
    told = reading(log)
    assert results(told) == []
    assert why in told.notes[0]


@pytest.mark.parametrize("minutes", [48, 53, 239, 265, None])
def test_a_log_with_no_wl_column_gives_its_whole_games(reading, minutes):
    assert results(reading(team_log(MIN=minutes).drop("WL"))) == [("CLE", 116, "IND", 121)]


def test_blank_rows_get_no_note_in_a_log_with_no_wl_column(reading):
    told = reading(team_log().drop("WL").write_csv() + ",,,,,\n")
    assert (results(told), told.notes) == ([("CLE", 116, "IND", 121)], [])


def test_a_note_gives_no_example_of_a_row_with_no_id(reading):
    told = reading(team_log().write_csv() + ",,,,L,,\n")
    assert told.notes == ["set aside, rows that do not say who was at home: 1"]


@pytest.mark.parametrize(("day", "code"), [(date(2007, 11, 3), "OKC"), (date(2023, 11, 3), "SEA")])
def test_a_former_code_names_its_franchise_only_in_its_own_years(reading, day, code):
    log = team_log(GAME_DATE=day, GAME_ID=f"002{day:%y}00001").with_columns(
        pl.col("TEAM_ABBREVIATION").replace("IND", "SEA")
    )
    tables = reading(log).tables
    assert tables.games["home_team"].item() == code
    assert set(tables.box_scores["team"]) == {"CLE", code}


@pytest.mark.parametrize("log", [team_log(), player_log()])
def test_a_plus_minus_that_is_no_number_costs_nothing(reading, log):
    assert results(reading(log.with_columns(PLUS_MINUS=pl.lit("(5)")))) == results(reading(log)) != []
