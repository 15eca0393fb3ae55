import gzip
import json
from datetime import date

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.sources.files import read
from hoopcast.sources.nba import league_schedule
from hoopcast.sources.notes import ImportWarnings


def game(number, day, status, home="BOS", score=0):
    return {
        "gameId": f"00224{number:05}",
        "gameStatus": status,
        "gameDateEst": f"2024-11-{day:02}T00:00:00Z",
        "homeTeam": {"teamTricode": home, "score": score},
        "awayTeam": {"teamTricode": "NYK", "score": score // 2},
    }


def schedule(*games):
    return json.dumps({"leagueSchedule": {"gameDates": [{"games": [one]} for one in games]}}).encode()


SEASON = schedule(
    game(1, 1, 1), game(1, 9, 3, score=140), game(2, 10, 2, score=40), game(3, 11, 1), game(4, 12, 1, home="")
)


def test_only_finished_games_give_results_and_they_are_official(reading):
    tables = reading(SEASON).tables
    assert tables.games.select("date", "home_score", "away_score").rows() == [(date(2024, 11, 9), 140, 70)]
    assert tables.official().all()


def test_games_still_to_come_are_listed_with_no_score():
    games = league_schedule.games(SEASON, notes := ImportWarnings(), NBA)
    assert games["home_score"].to_list() == [140, None, None]
    assert notes == ["set aside, games whose teams are not yet known: 1 (0022400004)"]


def test_a_schedule_of_no_games_is_an_error(reading):
    with pytest.raises(HoopcastError, match="lists no games"):
        reading(schedule())


def test_a_finished_season_agrees_with_the_game_logs(data, logs):
    games = read(data.parent / "recent/schedules/2024-25_finished.json.gz").games
    both = logs.games.filter(season="2024-25").join(games, on=["game_id", "date", "stage", "neutral"])
    assert both.height == logs.games.filter(season="2024-25").height > 1300
    for one in both.iter_rows(named=True):
        logged, listed = (
            {one[f"{side}_team{copy}"]: one[f"{side}_score{copy}"] for side in ("home", "away")}
            for copy in ("", "_right")
        )
        assert logged == listed


def test_a_season_not_begun_lists_its_games(data):
    reply = gzip.decompress((data.parent / "recent/schedules/2023-24_before_it_began.json.gz").read_bytes())
    games = league_schedule.games(reply, ImportWarnings(), NBA).filter(stage="regular")
    assert (games.height, games["home_score"].count()) == (1200, 0)
