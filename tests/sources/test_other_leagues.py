"""Another league's game is never read as the NBA's, whatever is left to tell it by."""

import json

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.sources.espn import site_api
from hoopcast.sources.files import read
from hoopcast.sources.nba import live_data
from hoopcast.sources.notes import OtherLeagueError


def event(uid="", home=("5", "IND"), away=("19", "CHI"), day="2025-07-06"):
    """By default the Fever and the Sky, whose codes are the Pacers' and the Bulls'."""
    competitors = [
        {"homeAway": side, "score": score, "team": {"id": espn_id, "abbreviation": code}}
        for side, score, (espn_id, code) in [("home", "80", home), ("away", "70", away)]
    ]
    status = {"type": {"name": "STATUS_FINAL", "state": "post", "completed": True}}
    competition = {"date": f"{day}T17:00Z", "status": status, "competitors": competitors}
    return {"id": "1", "uid": uid, "season": {"type": 2}, "competitions": [competition]}


def schedule(*games):
    shared = {"season_type": 2, "home_score": 80, "away_score": 70, "neutral_site": False}
    shared |= {"status_type_completed": True, "status_type_name": "STATUS_FINAL"}
    names = ("game_date", "home_abbreviation", "away_abbreviation", "uid")
    return pl.DataFrame(
        shared | {"game_id": n} | dict(zip(names, game, strict=True)) for n, game in enumerate(games, 1)
    )


@pytest.mark.parametrize(
    ("game", "league"),
    [
        (event("s:40~l:59~e:1"), "from the WNBA"),
        (event("s:40~l:69~e:1"), "from the G League"),
        (event() | {"league": {"id": "55", "name": "FIBA World Cup"}}, "FIBA World Cup"),
        (event(), "from the WNBA, .* use --league wnba"),
        (event(home=("150", "DUKE"), away=("153", "UNC"), day="2025-02-16"), "other teams than the NBA's"),
    ],
)
def test_espns_replies_are_refused_with_the_leagues_name(game, league):
    with pytest.raises(OtherLeagueError, match=league):
        site_api.summary(json.dumps({"header": game}).encode(), NBA)
    with pytest.raises(OtherLeagueError, match=league):
        site_api.scoreboard(json.dumps({"events": [game]}).encode(), NBA)


def test_an_empty_scoreboard_of_another_league_is_refused():
    with pytest.raises(OtherLeagueError, match="WNBA"):
        site_api.scoreboard(b'{"leagues": [{"id": "59"}], "events": []}', NBA)


def test_the_length_of_its_periods_gives_a_game_away():
    summary = {"header": event(home=("11", "IND"), away=("4", "CHI"))}
    assert site_api.summary(json.dumps(summary).encode(), NBA).game.header.home_team == "IND"
    summary["format"] = {"regulation": {"periods": 4, "clock": 600.0}}
    with pytest.raises(OtherLeagueError, match="4 periods of 10 minutes"):
        site_api.summary(json.dumps(summary).encode(), NBA)


@pytest.mark.parametrize(("game_id", "league"), [("1022300001", "WNBA"), ("2022300001", "G League")])
def test_the_nbas_replies_are_refused_by_their_id(game_id, league):
    game = {"gameId": game_id, "gameStatus": 1, "gameTimeUTC": "2023-06-01T23:00:00Z", "actions": []}
    game |= {"homeTeam": {"teamTricode": "IND"}, "awayTeam": {"teamTricode": "CHI"}}
    for translate, reply in [
        (live_data.scoreboard, {"scoreboard": {"games": [game]}}),
        (live_data.actions, {"game": game}),
        (lambda box, league: live_data.game(None, box, league), {"game": game}),
    ]:
        with pytest.raises(OtherLeagueError, match=league):
            translate(json.dumps(reply).encode(), NBA)


def test_a_file_of_two_leagues_keeps_the_nbas_games(reading):
    told = reading(
        schedule(("2025-04-06", "IND", "CHI", "s:40~l:46~e:1"), ("2025-07-06", "IND", "CHI", "s:40~l:59~e:2"))
    )
    assert told.tables.games["game_id"].to_list() == ["1"]
    assert told.notes == ["set aside, games from the WNBA: 1 (2): use --league wnba for those"]


def test_a_file_with_only_codes_is_told_by_its_strange_teams(reading):
    games = [("2025-07-06", "IND", away, None) for away in ("CHI", "ATL", "SEA", "LV", "CON", "LA")]
    with pytest.raises(HoopcastError, match="other teams than the NBA's"):
        reading(schedule(*games))


@pytest.mark.parametrize(
    ("file", "league"),
    [
        ("samples/cases/espn_wnba_as_nba/scoreboard.json", "WNBA"),
        ("samples/cases/espn_ten_minute_quarters/summary.json", "women's college"),
        ("samples/cases/espn_college_halves/summary.json", "from men's college"),
        ("samples/files/espn_womens_college.json.gz", "women's college"),
        ("samples/files/espn_hockey.json.gz", "NHL"),
        ("wnba/feeds/espn_scoreboard.json", "WNBA"),
        ("wnba/feeds/espn_summary.json", "WNBA"),
        ("wnba/plays_v2/2020.parquet", "WNBA"),
        ("wnba/sportsdataverse/schedule_2026.parquet", "WNBA"),
        ("wnba/sportsdataverse/team_box_2026.parquet", "WNBA"),
    ],
)
def test_real_files_are_refused_with_the_leagues_name(data, file, league):
    with pytest.raises(HoopcastError, match=league):
        read([data.parent / file])
