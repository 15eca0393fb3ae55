"""The same code plays by another league's rules."""

import datetime as dt
from dataclasses import replace

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.admission import Fault
from hoopcast.game.clock import GameClock
from hoopcast.game.fold import fold
from hoopcast.game.league import LEAGUES, NBA, WNBA, FoulPenalty
from hoopcast.game.plays import PlayColumns
from hoopcast.game.seasons import Calendar, as_date
from hoopcast.game.seconds import every_second
from hoopcast.game.teams import Team, Teams
from hoopcast.tables.convert import games_from_tables, tables_from_games
from hoopcast.tables.verdicts import judge_tables
from hoopcast_snapshot_state.advance import advance
from tests.support.plays import basket, game, play

DAY = dt.date(2024, 7, 1)
SUMMERS = Calendar(first_game=dt.date(2020, 5, 1), first_month=5, spans_new_year=False, games_from={"": 20})
LAKES = replace(
    NBA,
    name="lakes",
    title="Lakes League",
    article="a",
    clock=GameClock(periods=4, period_seconds=600),
    penalty=FoulPenalty(allowed=1, allowed_in_overtime=1, late_seconds=0, allowed_late=1),
    teams=Teams([Team("ERI", "Erie", "Otters", 1, 101), Team("HUR", "Huron", "Loons", 2, 102)], [], SUMMERS),
    calendar=SUMMERS,
)
# A basket every 20 seconds, two in three by the home team.
PLAYS = [
    basket(f"{period} 0:{left}", "home" if left % 60 else "away")
    for period in (1, 2, 3, 4)
    for left in range(580, -1, -20)
]


@pytest.fixture(autouse=True)
def lakes(monkeypatch):
    monkeypatch.setitem(LEAGUES, LAKES.name, LAKES)


def final(**header):
    usual = {"home_team": "ERI", "away_team": "HUR", "league": "lakes", "origin": "live", "date": DAY}
    return game(PLAYS, status="final", score=(160, 80), **usual | header)


def test_a_game_of_ten_minute_quarters_is_scored_on_its_2400_seconds():
    progress = advance(None, final()).progress
    seconds = progress.seconds.unpack(LAKES)
    assert (progress.not_scored, progress.length) == (None, 2400)
    assert seconds.elapsed.tolist() == list(range(2400))
    assert (seconds.period[600], seconds.clock[600], seconds.lead[600]) == (2, 600, 20)
    assert progress.snapshots.unpack(LAKES).seconds_left[[0, -1]].tolist() == [2400, 0]


def test_tables_keep_the_league_and_admit_its_game():
    tables = tables_from_games([final()])
    assert tables.games["season"].to_list() == ["2024"]
    assert judge_tables(tables, DAY)["keeps"].to_list() == ["whole"]
    assert len(every_second(tables.fold())) == 2400
    assert next(games_from_tables(tables, "replay")).header.rules is LAKES


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ({"home_team": "BOS"}, "BOS is not a Lakes League team"),
        ({"league": "nba"}, "HUR is not an NBA team"),
        ({"league": "nba", "home_team": "BOS", "away_team": "NYK"}, "its quarters last ten minutes"),
    ],
)
def test_each_league_refuses_the_games_of_the_other(header, reason):
    [verdict] = judge_tables(tables_from_games([final(**header)]), DAY).to_dicts()
    assert verdict["fault"] == Fault.OTHER_LEAGUE
    assert reason in verdict["reason"]


def test_the_penalty_is_the_leagues():
    fouls = [play("1 9:00", "foul", "away"), play("1 8:00", "foul", "away")]
    assert [fold(PlayColumns.from_plays(fouls, league)).free_throws[-1] for league in (NBA, LAKES)] == [0, 2]


def test_plays_of_twenty_minute_halves_stay_in_order():
    halves = replace(LAKES, clock=GameClock(periods=2, period_seconds=1200, period_name="half"))
    folded = fold(PlayColumns.from_plays([basket("2 19:00", "home"), basket("1 0:30", "away")], halves))
    assert (folded.elapsed.tolist(), folded.lengths.tolist()) == ([0, 1170, 1260], [2400])


def test_a_header_names_a_known_league():
    with pytest.raises(ValueError, match="the league is 'fiba'"):
        final(league="fiba")


def test_seasons_are_listed_in_order_and_once_however_they_are_named():
    assert NBA.calendar.parse_seasons(["2018-19", "2016-17:2018-19"]) == ["2016-17", "2017-18", "2018-19"]
    assert WNBA.calendar.parse_seasons(2024) == ["2024"]
    assert WNBA.calendar.parse_seasons(range(2023, 2025)) == ["2023", "2024"]


def test_what_is_no_season_date_or_team_is_refused_by_name():
    assert (NBA.calendar.parse_season("2016-17"), WNBA.calendar.parse_season(2024)) == ("2016-17", "2024")
    with pytest.raises(HoopcastError, match="name one season, like 2016-17, and not 2"):
        NBA.calendar.parse_season("2016-17:2017-18")
    with pytest.raises(HoopcastError, match="name at least one season"):
        NBA.calendar.parse_seasons([])
    with pytest.raises(HoopcastError, match="20241225 is not a date"):
        as_date(20241225)
    with pytest.raises(HoopcastError, match="None names no team"):
        NBA.teams.find(None)
