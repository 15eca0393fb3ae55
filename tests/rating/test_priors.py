import datetime as dt
from dataclasses import replace

import msgspec
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast.game.league import NBA
from hoopcast.game.prior import Prior
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.tables.game_tables import BOX_COUNTS, BOX_SCORES, LINES, GameTables
from tests.support.schedule import game, schedule

DAY = dt.date(2010, 1, 9)
TONIGHT = game(str(DAY))
EARLIER = game("2010-01-05", won_by=20)


def prior_of(asked, prior="line", *, lines=(), games=(), box_scores=()):
    known = GameTables(
        schedule(*games),
        lines=pl.DataFrame(lines, schema=LINES, orient="row"),
        box_scores=pl.DataFrame(box_scores, schema=BOX_SCORES),
    )
    (found,) = priors_from_table(priors_for(schedule(asked), known, prior))
    return found


@pytest.mark.parametrize(
    ("prior", "source", "as_of"),
    [("line", "line", DAY), ("rating", "rating", EARLIER["date"]), ("none", "home_court", None)],
)
def test_the_best_source_allowed_is_used_and_dated(prior, source, as_of):
    found = prior_of(TONIGHT, prior, lines=[(DAY, "BOS", "NYK", -7.0, 200.5)], games=[EARLIER])
    assert (found.source, found.as_of and NBA.calendar.game_date(found.as_of)) == (source, as_of)
    assert (found.expected_margin == -7) == (found.expected_total == 200.5) == (prior == "line")
    assert (found.line_margin, found.line_total) == (-7, 200.5)


@pytest.mark.parametrize(
    "line",
    [
        (DAY, "BOS", "MIA", 3.0, None),
        (EARLIER["date"], "BOS", "NYK", 3.0, None),
        (DAY, "BOS", "NYK", None, 200.0),
        (DAY, "BOS", "NYK", 200.0, 3.0),
        (DAY, "BOS", "NYK", float("nan"), float("nan")),
    ],
)
def test_a_game_with_no_usable_spread_gets_the_rating(line):
    assert prior_of(TONIGHT, lines=[line], games=[EARLIER]).source == "rating"


def test_a_pick_em_is_a_line():
    assert prior_of(TONIGHT, lines=[(DAY, "BOS", "NYK", 0.0, None)]).source == "line"


def test_a_line_quoted_from_the_other_side_is_turned_round():
    found = prior_of(TONIGHT | {"neutral": True}, lines=[(DAY, "NYK", "BOS", 4.0, 210.0)])
    assert (found.expected_margin, found.line_margin, found.line_total) == (-4, -4, 210)


@pytest.mark.parametrize("neutral", [False, True])
@pytest.mark.parametrize("day", [None, "2010-01-01"])
def test_with_no_date_or_no_earlier_game_there_is_only_the_court(day, neutral):
    court = msgspec.structs.replace(
        Prior.from_court(neutral, NBA), expected_total=day and 200
    )  # 2008-09's mean
    assert prior_of(game(day, neutral=neutral), games=[EARLIER]) == court


def test_absurd_results_still_give_a_legal_prior():
    routs = [game(str(DAY - dt.timedelta(days)), won_by=800) for days in range(1, 200)]
    assert prior_of(TONIGHT, games=routs).expected_margin == 60


def test_net_pie_is_from_this_seasons_earlier_box_scores():
    games = [game("2009-03-01", won_by=1), EARLIER, game(str(DAY), won_by=1)]
    box_scores = [
        dict.fromkeys(BOX_COUNTS, 0) | {"game_id": played["game_id"], "team": team, "pts": points}
        for played, score in zip(games, [(1, 99), (120, 80), (1, 99)], strict=True)
        for team, points in zip(("BOS", "NYK"), score, strict=True)
    ]
    assert prior_of(TONIGHT, games=games, box_scores=box_scores).net_pie == pytest.approx(60 - 40)


def test_no_games_have_no_priors():
    assert priors_from_table(priors_for(schedule(), GameTables())) == []


@pytest.mark.parametrize("day", [dt.date(1997, 1, 15), dt.date(2012, 10, 30), dt.date(2024, 12, 14)])
def test_a_prior_is_the_same_whatever_happened_that_day_and_after(logs, day):
    known = logs.where((pl.col("date") - day).abs() < dt.timedelta(days=300))
    games = known.games.sample(fraction=1, shuffle=True, seed=1)
    in_hindsight = priors_for(games, replace(known, games=games), "rating").filter(games["date"] == day)
    unplayed = games.filter(date=day).with_columns(home_score=None, away_score=None)
    assert not unplayed.is_empty()
    assert_frame_equal(priors_for(unplayed, known.where(pl.col("date") < day), "rating"), in_hindsight)
