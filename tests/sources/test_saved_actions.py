import json

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.files import read


def actions(day=31, home="PHX", team_id=1610612756):
    plays = [
        ("period", "start", None, None, 0),
        ("2pt", "layup", home, "Made", 2),
        ("3pt", "", "HOU", "Missed", 2),
    ]
    return [
        {
            **dict.fromkeys(["actionNumber", "orderNumber"], number),
            **dict(
                zip(["actionType", "subType", "teamTricode", "shotResult", "scoreHome"], play, strict=True)
            ),
            "scoreAway": 0,
            "period": 1,
            "clock": f"PT{12 - number}M00.00S",
            "timeActual": f"2022-10-{day}T01:1{number}:00.5Z",
            "teamId": team_id if play[2] == home else None,
        }
        for number, play in enumerate(plays)
    ]


def test_games_with_no_id_are_named_for_their_eastern_date_and_teams(reading):
    tables = reading(json.dumps(actions() + actions(29, "DEN") + actions())).tables
    assert tables.games["game_id"].to_list() == ["2022-10-28-HOU-DEN", "2022-10-30-HOU-PHX"]
    assert tables.plays["side"].to_list() == [None, "home", "away"] * 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (actions() + actions(29, "DEN")[1:], "mixes the plays of several games"),
        (actions()[:1], "ends before a basket"),
        (actions(team_id=1611661317), "from the WNBA"),
        (actions(team_id=1612709889), "no NBA team"),
        ([action | {"timeActual": "1:10"} for action in actions()], "no timeActual"),
    ],
)
def test_actions_that_do_not_tell_their_game_are_refused(reading, rows, cause):
    with pytest.raises(HoopcastError, match=cause):
        reading(json.dumps(rows))


def test_a_saved_game_is_the_logs_game(data):
    path, log = data.parent / "samples/files/cdn_actions_by_pandas.csv.gz", data / "game_logs/2022-23.csv"
    alone, logged = read(path).games.drop("game_id"), read(log).games
    assert logged.join(alone, on=alone.columns).height == 1
    both = read([path, log])
    assert both.games.height == logged.height
    assert both.games.filter(pl.col("game_id").is_in(both.plays["game_id"].implode())).height == 1
