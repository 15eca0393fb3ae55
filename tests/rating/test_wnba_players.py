"""The WNBA's shipped player ratings, advancing through 2023 played again in later years."""

import datetime as dt
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from hoopcast.database import open_history
from hoopcast.forecasts.rankings import ratings
from hoopcast.game.league import WNBA
from hoopcast.history import games
from hoopcast.rating.players import storage
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.priors import priors_for
from hoopcast.tables.game_tables import GameTables

EXPANSION = "CLE"


@pytest.fixture(scope="module")
def again(wnba_season):
    def first_half_in(year, **renamed):
        half = wnba_season("2023").where(pl.col("date") < dt.date(2023, 7, 13))
        moved = pl.col("date").dt.offset_by(f"{year - 2023}y")
        teams = pl.col("home_team", "away_team").replace(renamed)
        return replace(half, games=half.games.with_columns(moved, teams, season=pl.lit(str(year))))

    return first_half_in


def sources_of(team, known):
    theirs = known.games.filter(pl.any_horizontal(pl.col("home_team", "away_team") == team)).sort("date")
    return priors_for(theirs, known, "rating", PlayerRater(known, starters=False))["source"].to_list()


def test_an_expansion_team_is_rated_by_its_players_once_they_have_been_seen(again):
    known = again(2024, LVA=EXPANSION)
    sources = sources_of(EXPANSION, known)
    assert (set(sources[:14]), set(sources[14:])) == ({"rating"}, {"players"})
    best = PlayerRater(known).on(dt.date(2024, 7, 13)).table().filter(team=EXPANSION)["name"][:3]
    assert "A'ja Wilson" in best


def test_a_new_teams_name_has_no_bearing_on_the_ratings(again):
    first, last = (PlayerRater(again(2024, LVA=code)).on(dt.date(2024, 6, 1)) for code in ("AAA", "ZZZ"))
    np.testing.assert_allclose(first.table()["rating"], last.table()["rating"], atol=0.001)
    assert storage.from_arrays(storage.to_arrays(last)).table().equals(last.table())


def test_newcomers_are_rated_less_surely_than_known_players(again):
    known = again(2024)
    star = known.players.filter(name="A'ja Wilson")["player"][0]
    renumbered = pl.col("^.*player$").replace(star, 7)
    rookie = replace(
        known, plays=known.plays.with_columns(renumbered), players=known.players.with_columns(renumbered)
    )
    tables = (
        PlayerRater(rookie).on(dt.date(2024, 5, 25)).table(),
        PlayerRater(known).on(dt.date(2024, 5, 25)).table(),
    )
    new, old = (table.filter(name="A'ja Wilson").row(0, named=True) for table in tables)
    assert new["sd"] > old["sd"]
    assert new["rating"] < old["rating"]


@pytest.mark.parametrize(("year", "source"), [(2024, "players"), (2027, "rating")])
def test_after_seasons_with_no_plays_the_newer_team_ratings_are_used_for_a_while(again, year, source):
    sources = sources_of("NYL", again(year))
    assert (sources[5], sources[-1]) == (source, "players")


def test_the_shipped_ratings_end_with_the_last_plays(again):
    known = again(2024)
    early = known.where(pl.col("date") <= dt.date(2024, 5, 21))
    assert PlayerRater(replace(known, plays=early.plays)).rebuilt().day == dt.date(2024, 5, 21)


def test_ratings_lists_the_leagues_players_or_says_how_to_get_them(database, run):
    listed = json.loads(run("ratings", "--league", "wnba", "--date", "2023-10-19", "--json"))
    assert (len(listed["teams"]), listed["players"][0]["name"]) == (12, "A'ja Wilson")
    assert max(player["minutes"] for player in listed["players"]) < 40
    advice = " ".join(run("ratings", "--league", "wnba", "--date", "2026-06-01").split())
    assert "`hoopcast history pull 2024:2026 --league wnba`" in advice


def test_a_team_that_the_release_does_not_list_can_be_asked_for(settings, again):
    results = GameTables(again(2024, LVA=EXPANSION).games, league=WNBA)
    with open_history(settings=replace(settings, league=WNBA)) as history:
        games.store(history.connection, results)
        assert ratings(dt.date(2024, 7, 1), team="cle", history=history).teams["team"].to_list() == [
            EXPANSION
        ]
