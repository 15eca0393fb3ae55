"""Players' win probability added, from the history and from real games."""

import datetime as dt
import json
from collections import Counter

import polars as pl
import pytest
from msgspec.structs import replace

from hoopcast import past_game, win_probabilities, wpa
from hoopcast.analysis.credit_from_curve import game_credit
from hoopcast.analysis.probability_table import probabilities, with_priors
from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA
from hoopcast.history import games
from hoopcast.messages.curve import game_story
from hoopcast.models.versions import shipped
from hoopcast.rating.players.people import with_people
from hoopcast.tables.convert import tables_from_games
from tests.past.test_past_games import follow
from tests.support.history import DAY, ESPN_ID, final, with_players
from tests.support.pipeline import updates_of

NEXT_DAY = DAY + dt.timedelta(days=1)


def test_one_person_is_one_row_under_his_full_name():
    seen = [
        ("nba", 1629029, "L. Doncic", "DAL"),
        ("espn", 3945274, "Luka Doncic", "LAL"),
        ("nba", 9000001, "N. Rookie", "BOS"),
        ("espn", 5, "Nate Rookie", "BOS"),
        ("nba", 9000002, "N. Rookie", "MIA"),
        ("nba", 9000003, "Elder", "MIA"),
        ("nba", 5, "", "MIA"),
    ]
    rows = pl.DataFrame(seen, ["provider", "player", "name", "team"], orient="row")
    people = with_people(rows, {("nba", 9000003): "Ed Elder"})
    assert people["name"].to_list() == [
        *["Luka Doncic"] * 2,
        *["Nate Rookie"] * 2,
        "N. Rookie",
        "Ed Elder",
        "nba 5",
    ]
    assert people["person"].n_unique() == 5
    assert with_people(rows.clear(), {}).is_empty()


def test_a_buzzer_beater_takes_its_own_swing(data):
    table = win_probabilities(data.with_name("samples") / "cases" / "clock_at_zero", prior="none")
    winner = table.filter(play_kind="shot").row(-1, named=True)
    assert (winner["side"], winner["clock"]) == ("away", 0)
    assert winner["p_home"] < 0.01
    assert winner["leverage"] == 0


def test_a_season_adds_up_its_games_whichever_feed_they_came_from(database, run):
    first, second = (
        with_players(final()),
        with_players(final(ESPN_ID, seed=2, provider="espn", date=NEXT_DAY)),
    )
    playoff = with_players(final("0042300101", seed=3, stage="playoffs", date=dt.date(2024, 4, 25)))
    games.store(database, tables_from_games([first, second, playoff]), "feed")

    for clutch in (False, True):
        expected = Counter()
        for game in (first, second):
            # With no prior in its header, a game is published with home court alone.
            players = game_credit(game_story(updates_of([game])).curve, NBA, clutch=clutch).players
            expected.update({player.name: player.wpa for player in players})
        season = wpa("2023-24", clutch=clutch, history=database)
        assert [row.wpa for row in season] == pytest.approx(sorted(expected.values())[::-1], abs=2e-4)
    assert [row.games for row in wpa(history=database)] == [2] * 10
    assert [row.games for row in wpa(stage="playoffs", history=database)] == [1] * 10

    told = past_game(first.game_id, history=database)
    one_game = wpa(game=first.game_id, history=database)
    assert [(row.name, row.wpa) for row in one_game] == [(row.name, row.wpa) for row in told.players]

    best = wpa(history=database)[0]
    (row,) = json.loads(run("wpa", "--season", "2023-24", "--top", "1", "--json"))["rows"]
    assert (row["name"], row["team"], row["wpa"]) == (best.name, best.team, best.wpa)
    assert "Player 11" in run("wpa", first.game_id)
    for asked, problem in [({"game": "x"}, "no game"), ({"season": "1999-00"}, "no game of 1999-00")]:
        with pytest.raises(HoopcastError, match=problem):
            wpa(**asked, history=database)


def test_updates_and_the_table_of_predict_name_each_play():
    game = with_players(final())
    names = {player.id: player.name for player in game.players}
    expected = [(play.id, play.kind, play.side, names.get(play.player)) for play in game.plays]
    updates = [update for update in updates_of([game]) if update.kind == "play"]
    assert [(each.play_id, each.play_kind, each.side, each.player) for each in updates] == expected
    tables = tables_from_games([game])
    (table,) = probabilities(with_priors(tables, tables, "none"), shipped("hoopcast"), "play")
    assert table.select("play_id", "play_kind", "side", "player").drop_nulls("play_id").rows() == expected


def test_a_games_players_are_those_of_its_page_when_another_feed_gave_the_same_play_ids(connection):
    mine = with_players(final("mine", provider="own"))
    follow(connection, replace(mine, run="live"))
    theirs = with_players(final())
    players = [replace(player, name=f"Other {player.id}") for player in theirs.players]
    games.store(connection, tables_from_games([replace(theirs, players=players)]), "an archive")
    told = past_game("mine", history=connection)
    assert (told.source, told.game.game_id) == ("published", theirs.game_id)
    assert [row.name for row in wpa(game="mine", history=connection)] == [row.name for row in told.players]
    assert {row.name for row in told.players} == {player.name for player in mine.players}
