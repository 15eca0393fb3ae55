from datetime import date

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA


@pytest.mark.parametrize(
    ("provided", "code"),
    [
        ("NJN", "BKN"),
        ("SEA", "OKC"),
        ("CHH", "CHA"),
        ("NOK", "NOP"),
        ("VAN", "MEM"),
        ("gs", "GSW"),
        ("utah", "UTA"),
        ("WSH", "WAS"),
        (1610612738, "BOS"),
        ("19", "ORL"),
    ],
)
def test_every_code_and_id_of_a_franchise_gives_its_code_of_today(provided, code):
    assert NBA.teams.code(provided) == code


def test_no_alias_belongs_to_two_teams():
    assert len(NBA.teams.codes) == 30
    for team in NBA.teams:
        aliases = (team.code, team.name, team.nickname, team.nba_id, team.espn_id, *team.also_known_as)
        assert {NBA.teams.code(alias) for alias in aliases} == {team.code}


def test_a_guest_club_keeps_its_own_code():
    assert NBA.teams.code("Mel") == "MEL"


@pytest.mark.parametrize("typed", ["bos", "Celtics", " boston ", "Boston Celtics", "celt"])
def test_a_person_may_type_a_code_a_city_or_a_name(typed):
    assert NBA.teams.find(typed) == "BOS"


@pytest.mark.parametrize(
    ("typed", "code"),
    [(" mel ", "MEL"), ("sea", "SEA"), ("SuperSonics", "OKC"), ("van", "MEM"), ("ny", "NYK")],
)
def test_a_code_that_only_the_games_know_means_the_team_that_played_them(typed, code):
    assert NBA.teams.find(typed, {"MEL", "SEA", "NY"}.__contains__) == code


def test_a_city_with_two_teams_names_both():
    with pytest.raises(HoopcastError, match=r"more than one team: use one of LAC, LAL$"):
        NBA.teams.find("Los Angeles")


def test_an_unknown_team_lists_the_codes():
    with pytest.raises(HoopcastError, match="'Globetrotters' names no team: use one of ATL"):
        NBA.teams.find("Globetrotters")


@pytest.mark.parametrize(
    ("provided", "when", "code"),
    [
        ("SEA", date(2008, 4, 13), "OKC"),
        ("SEA", date(2024, 6, 1), "SEA"),
        ("sea", "2008-09", "SEA"),
        ("NJ", "2011-12", "BKN"),
        ("VAN", "2001-02", "VAN"),
        ("NOK", "2005-06", "NOP"),
        ("NOK", "2004-05", "NOK"),
        ("GS", date(2024, 6, 1), "GSW"),
    ],
)
def test_a_former_name_counts_only_in_its_own_years(provided, when, code):
    assert NBA.teams.code(provided, when) == code
