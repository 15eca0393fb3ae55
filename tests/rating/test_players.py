"""The shipped ratings, advancing through the first weeks of 2024-25 played again a year later."""

import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast.analysis.probability_table import probabilities, with_priors
from hoopcast.game.game import Header, Player
from hoopcast.game.league import NBA
from hoopcast.history import games as stored_games
from hoopcast.history import stored_lineups
from hoopcast.history.coverage import status
from hoopcast.models.versions import shipped
from hoopcast.publishing.header_defaults import Line, prior_of
from hoopcast.rating.players import plus_minus
from hoopcast.rating.players.injuries import absence_cost
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.players.storage import shipped_players
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.tables.game_tables import LINES, GameTables
from hoopcast.tables.lineups import Lineups
from tests.support.schedule import game, schedule

DAY = dt.date(2025, 10, 27)
TONIGHT, EARLIER = pl.col("date") == DAY, pl.col("date") < DAY


@pytest.fixture(scope="module")
def autumn(first_weeks):
    return first_weeks(years_on=1).where(pl.col("date") <= DAY + dt.timedelta(days=2))


def tonight(known, players=None):
    return priors_for(known.games.filter(TONIGHT), known, "rating", players)


def never(after, until):
    raise AssertionError("line-ups were read")


def test_a_rating_knows_nothing_of_its_own_day_but_the_starters(autumn):
    so_far = autumn.where(EARLIER | TONIGHT)
    begun = pl.col("game_id").is_in(autumn.games.filter(TONIGHT)["game_id"].implode())
    first_quarters = replace(
        so_far,
        games=so_far.games.with_columns(pl.when(~begun).then(pl.col("home_score", "away_score"))),
        plays=so_far.plays.filter(~begun | (pl.col("period") == 1)),
    )
    in_hindsight = priors_for(autumn.games, autumn, "rating").filter(autumn.games["date"] == DAY)
    assert set(in_hindsight["source"]) == {"players"}
    assert_frame_equal(tonight(first_quarters), in_hindsight)

    def curves(known):
        rows = probabilities(with_priors(known.where(TONIGHT), known, "line"), shipped("hoopcast"), "play")
        return pl.concat(rows).filter(period=1)

    assert_frame_equal(curves(first_quarters), curves(autumn))


def test_from_earlier_games_alone_it_knows_nothing_of_its_own_day(autumn):
    unplayed = priors_for(autumn.games.filter(TONIGHT), autumn.where(EARLIER), "rating")
    assert_frame_equal(tonight(autumn, PlayerRater(autumn, starters=False)), unplayed)
    assert (tonight(autumn)["expected_margin"] != unplayed["expected_margin"]).all()


def test_a_live_game_gets_the_prior_of_the_backtest(autumn):
    known = autumn.where(EARLIER)
    players = PlayerRater(GameTables(known.games), Lineups.from_tables(known).between).caught_up(DAY)
    first = autumn.games.filter(TONIGHT).row(0, named=True)
    starters = Lineups.from_tables(autumn.where(TONIGHT)).appearances.filter(
        "starter", game_id=first["game_id"]
    )
    header = Header(first["home_team"], first["away_team"], "live", DAY, provider="nba")
    listed = [Player(*row, starter=True) for row in starters.select("player", "name", "side").iter_rows()]
    live, offline = prior_of(header, Line(), listed, players), priors_from_table(tonight(autumn))[0]
    assert (live.source, live.expected_margin) == ("players", offline.expected_margin)


def test_another_providers_ids_give_the_same_margins(autumn):
    theirs = GameTables(
        games=autumn.games.with_columns(provider=pl.lit("espn")),
        plays=autumn.plays.with_columns(pl.col("^.*player$") + 1),
        players=autumn.players.with_columns(pl.col("player") + 1),
    )
    np.testing.assert_allclose(
        tonight(theirs)["expected_margin"], tonight(autumn)["expected_margin"], atol=0.01
    )


def test_results_without_their_plays_bring_back_the_team_rating(first_weeks):
    weeks, last_night = first_weeks(years_on=1), pl.col("date") == pl.max("date")
    logs = replace(weeks, plays=weeks.where(last_night).plays)
    assert set(priors_for(logs.games.filter(last_night), logs, "rating")["source"]) == {"rating"}


@pytest.mark.parametrize(
    ("years", "source"), [(-1, "home_court"), (0, "players"), (1, "players"), (2, "rating")]
)
def test_the_shipped_ratings_serve_only_the_season_after_them(autumn, years, source):
    alone = autumn.where(TONIGHT)
    moved = replace(alone, games=alone.games.with_columns(pl.col("date").dt.offset_by(f"{years}y")))
    assert set(priors_for(moved.games, moved, "rating")["source"]) == {source}


def test_with_no_starters_last_seasons_rosters_are_not_trusted():
    assert priors_for(schedule(game("2025-10-21")), GameTables())["source"].item() == "rating"


def test_a_summer_makes_ratings_less_certain():
    june, october = (PlayerRater(GameTables()).on(dt.date(2025, month, 25)).table() for month in (6, 10))
    assert october["sd"].mean() > june["sd"].mean()
    assert october["rating"].std() < june["rating"].std()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("day", [dt.date.min, dt.date(2010, 1, 9), dt.date.max])
def test_on_a_day_far_from_any_stints_no_player_is_rated(day):
    assert PlayerRater(GameTables(schedule(game("2010-01-05", won_by=3)))).on(day) is None


def test_a_day_of_stints_teaches_the_same_however_it_is_divided(autumn, monkeypatch):
    in_parts = tonight(autumn)["expected_margin"]
    monkeypatch.setattr(plus_minus, "_STINTS_AT_ONCE", 10_000)
    np.testing.assert_allclose(tonight(autumn)["expected_margin"], in_parts, atol=0.002)


def test_games_with_lines_never_read_lineups():
    games = schedule(game("2020-01-01", won_by=3), game("2020-01-05"), game("2020-01-05", "MIA", "ORL"))
    known = GameTables(
        games, lines=pl.DataFrame([(dt.date(2020, 1, 5), "BOS", "NYK", 3.0, None)], LINES, orient="row")
    )
    found = priors_for(games, known, "line", PlayerRater(known, never))
    assert found["source"].to_list() == ["home_court", "line", "rating"]


def test_an_absence_costs_in_proportion_to_the_player():
    ratings = shipped_players(NBA)[0]
    star, reserve = (absence_cost(ratings, "DEN", "MIN", [name]) for name in ("Jokic", "Peyton Watson"))
    assert -10 < star < -4
    assert abs(reserve) < 1.5
    assert absence_cost(ratings, "MIN", "DEN", ["Jokic"]) == pytest.approx(-star)
    assert absence_cost(ratings, "DEN", "MIN", []) == 0


def test_a_star_who_rested_before_the_playoffs_is_expected_back_for_them():
    fit = shipped_players(NBA)[0]
    careers = fit.careers.copy()
    careers["missed"][fit.people.names.index("Nikola Jokić")] = 2
    opening = replace(fit, careers=careers, in_playoffs=np.zeros_like(fit.in_playoffs))
    under_way = replace(opening, in_playoffs=np.ones_like(fit.in_playoffs))
    costs = [absence_cost(each, "DEN", "MIN", ["Jokic"], playoffs=True) for each in (fit, opening, under_way)]
    assert costs[1] == pytest.approx(costs[0], abs=1)
    assert costs[2] > costs[1] / 2


def test_the_history_keeps_the_lineups_of_whatever_plays_it_holds(connection, autumn):
    known = autumn.where(pl.col("date") < dt.date(2025, 10, 24))
    stored_games.store(connection, replace(known, plays=known.plays.filter(pl.col("period") < 4)))
    assert len(status(connection).seasons[0].missing_stints) == known.games.height

    stored_games.store(connection, known)
    found, rebuilt = stored_lineups.load(connection, dt.date.min, DAY), Lineups.from_tables(known)
    assert (status(connection).seasons[0].with_stints, status(connection).seasons[0].missing_stints) == (
        known.games.height,
        [],
    )
    assert_frame_equal(found.stints, rebuilt.stints, check_row_order=False)
    assert_frame_equal(found.appearances, rebuilt.appearances, check_row_order=False)
