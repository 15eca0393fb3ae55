"""A playoff game has the right series score or none, whichever games the history lacks."""

import datetime as dt
from dataclasses import replace
from itertools import combinations

import polars as pl
import pytest

from hoopcast.game.game import Header
from hoopcast.game.league import NBA, WNBA
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.stakes import series_before
from hoopcast.rating.priors import match_up_prior
from hoopcast.tables.game_tables import GameTables
from tests.support.schedule import game, schedule

# The home team wins each game, so tonight's hosts stand at these scores before games 1 to 7.
SCORES = [(0, 0), (1, 0), (0, 2), (1, 2), (2, 2), (2, 3), (3, 3)]
DAYS = pl.date_range(dt.date(2024, 4, 14), dt.date(2024, 5, 2), eager=True)
SERIES = schedule(
    *(
        game(str(day), host, guest, won_by=5, stage="playoffs", game_id=f"004230010{number}")
        for number, day in enumerate(DAYS[6::2], start=1)
        for host, guest in [("NYK", "BOS") if number in (3, 4, 6) else ("BOS", "NYK")]
    )
)
# Other teams play every night, so that no missing game leaves a day empty.
OTHERS = schedule(game(str(DAYS[0]), won_by=5), *(game(str(day), "MIA", "ORL", won_by=5) for day in DAYS))


def without(*numbers):
    return pl.concat([OTHERS, SERIES.filter(~pl.int_range(1, 8).is_in(numbers))])


def scores(asked, known):
    found = series_before(asked, known, pl.Series([2.0] * asked.height), NBA)
    return [each and (each["home_wins"], each["away_wins"]) for each in found]


@pytest.mark.parametrize("missing", [*combinations(range(1, 7), 1), (1, 2), (1, 3), (3, 4), (5, 6)])
def test_a_game_whose_id_has_its_number_gets_no_score_after_a_missing_game(missing):
    assert scores(SERIES, without(*missing)) == SCORES[: missing[0]] + [None] * (7 - missing[0])


@pytest.mark.parametrize(("missing", "shown_from"), [(1, 3), (2, 3), (3, 5), (4, 5), (5, 6), (6, 7)])
def test_with_no_numbers_the_next_change_of_court_shows_a_missing_game(missing, shown_from):
    unnumbered = SERIES.with_columns(game_id=pl.lit("401") + pl.col("game_id"))
    assert scores(unnumbered, without()) == SCORES
    assert set(scores(unnumbered, without(missing))[shown_from - 1 :]) == {None}


@pytest.mark.parametrize("number", [2, 4])
def test_a_live_game_is_checked_against_its_headers_number_and_the_log_says_so(number, caplog):
    day, home, away = SERIES.select("date", "home_team", "away_team").row(number - 1)
    header = Header(home, away, "live", day, stage="playoffs", series_game=number)
    whole = PlayerRater(GameTables(without().filter(pl.col("date") < day)))
    series = match_up_prior(header, None, (), whole).series
    assert ((series.home_wins, series.away_wins), caplog.messages) == (SCORES[number - 1], [])

    holed = replace(whole, known=GameTables(without(number - 1).filter(pl.col("date") < day)))
    assert match_up_prior(header, None, (), holed).series is None
    assert caplog.messages == [
        f"{away} at {home} has no series score: its number does not follow the games of the series that the"
        " history has"
    ]


@pytest.mark.parametrize(
    ("league", "day", "away", "reason"),
    [
        (NBA, dt.date(2026, 4, 20), "NYK", "the history does not lead up to it"),
        (WNBA, dt.date(2005, 9, 1), "NYL", "the playoff rules have no such round"),
    ],
)
def test_with_an_empty_history_the_log_says_why_there_is_no_score(league, day, away, reason, caplog):
    header = Header("IND", away, "live", day, stage="playoffs", league=league.name)
    assert match_up_prior(header, None, (), PlayerRater(GameTables(league=league))).series is None
    assert caplog.messages == [f"{away} at IND has no series score: {reason}"]
