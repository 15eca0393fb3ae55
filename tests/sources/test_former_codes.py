import polars as pl
import pytest

V2 = {"GAME_ID": "", "EVENTNUM": [1, 2], "EVENTMSGTYPE": 1, "EVENTMSGACTIONTYPE": 1, "PERIOD": 1}
V2 |= {"PCTIMESTRING": "11:00", "HOMEDESCRIPTION": "Layup", "VISITORDESCRIPTION": "Layup"}
V2 |= {"PERSON1TYPE": [4, 5], "PLAYER1_TEAM_ABBREVIATION": ["SEA", "BOS"]}
ACTION = {"gameId": "", "period": 1, "clock": "11:00", "teamTricode": ["SEA", "BOS"], "subType": "Layup"}
ACTION |= {"scoreHome": 2, "scoreAway": [0, 2], "description": "Layup (2 PTS)"}
V3 = ACTION | {"actionId": [1, 2], "actionType": "Made Shot", "location": ["h", "v"]}
CDN = ACTION | {"actionNumber": [1, 2], "orderNumber": [1, 2], "actionType": "2pt", "shotResult": "Made"}
POSSESSIONS = {"gameId": "", "period": 1, "startTime": ["12:00", "11:40"], "endTime": ["11:40", "11:20"]}
POSSESSIONS |= {"startScoreDifferential": [0, -2], "fg2m": 1, "fg3m": 0}
POSSESSIONS |= {"team": ["SEA", "BOS"], "htm": "SEA", "vtm": "BOS"}


@pytest.mark.parametrize("columns", [V2, V3, CDN, POSSESSIONS], ids=["v2", "v3", "cdn", "possessions"])
@pytest.mark.parametrize(("year", "code"), [(2005, "OKC"), (2023, "SEA")])
def test_an_old_code_in_plays_names_its_franchise_only_in_its_own_years(reading, columns, year, code):
    game = {next(iter(columns)): f"002{year % 100:02}00001", "gameDate": f"{year}-11-01"}
    tables = reading(pl.DataFrame(columns | game)).tables
    assert tables.games.select("home_team", "away_team").rows() == [(code, "BOS")]
    assert tables.plays["side"].to_list() == ["home", "away"]
