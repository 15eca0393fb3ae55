import datetime as dt

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoopcast.game.game import Player
from hoopcast.rating.players.identity import match_names
from hoopcast.rating.players.injuries import PLAYS
from hoopcast.rating.priors import priors_for, priors_from_table
from hoopcast.tables.game_tables import LINES, GameTables
from tests.support.injuries import DAY, JOKIC, SHAI, report
from tests.support.schedule import game, schedule

GAME = schedule(game(str(DAY), "OKC", "DEN", game_id=None, provider="espn"))
NEW_YEARS_EVE = dt.date(2025, 12, 31)


def prior_with(*reports, starters=(), **tables):
    known = GameTables(injuries=pl.concat([GameTables().injuries, *reports]), **tables)
    return priors_from_table(priors_for(GAME, known, starters=starters))[0]


@pytest.mark.parametrize(
    ("listed", "rated"),
    [
        ("Robert Williams III", "Robert Williams"),
        ("Nikola Jokic", "Nikola Jokić"),
        ("P. J. Washington", "PJ Washington"),
        ("Hansen Yang", "Yang Hansen"),
        ("Nic Claxton", "Nicolas Claxton"),
        ("Nicolas Claxton", "N. Claxton"),
        ("Skylar Diggins", "Skylar Diggins-Smith"),
        ("Cheyenne Parker-Tyus", "Cheyenne Parker"),
    ],
)
def test_a_name_matches_its_other_spellings(listed, rated):
    assert match_names([listed], {1: rated, 2: "Alex Caruso"}, [rated]).people == {listed: 1}


@pytest.mark.parametrize(
    ("listed", "roster", "elsewhere"),
    [
        (["Jaylin Williams"], ["Jalen Williams"], []),
        (["Jalen Williams"], ["J. Williams", "J. Williams"], []),
        (["Jalen Williams", "Jaylin Williams"], ["J. Williams"], []),
        (["Jaylin Williams"], ["J. Williams"], ["Jaylin Williams"]),
        (["Gary Payton II"], ["Gary Payton", "Gary Payton II"], []),
        (["Skylar Smith"], ["Skylar Diggins-Smith"], ["Skylar Smith"]),
    ],
)
def test_a_name_that_could_be_another_persons_matches_no_one(listed, roster, elsewhere):
    assert match_names(listed, dict(enumerate(roster)), roster + elsewhere) == ({}, set(range(len(roster))))


NAMES = st.lists(
    st.builds("{} {}".format, st.sampled_from(["J.", "Ja", "Jalen", "Jay", "Kai"]), st.sampled_from("AB")),
    unique=True,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(NAMES, NAMES)
def test_matches_are_one_to_one_whatever_the_order(listed, roster):
    people = match_names(listed, dict(enumerate(roster)), roster).people
    assert len(set(people.values())) == len(people)
    assert all(roster[people[name]] == name for name in set(listed) & set(roster))
    assert match_names(listed[::-1], dict(reversed(list(enumerate(roster)))), roster).people == people


def test_the_less_likely_a_star_is_to_play_the_more_his_team_loses():
    priors = [prior_with(report("OKC", {SHAI: status}, complete=False)) for status in PLAYS]
    margins, unreported = [prior.expected_margin for prior in priors], prior_with()
    assert margins == sorted(margins)
    assert margins[0] + 3 < margins[-1] < unreported.expected_margin
    out = priors[0]
    assert out.expected_margin - out.injuries.margin_change == pytest.approx(unreported.expected_margin)
    assert (out.source, unreported.injuries, priors[-1].injuries.absences) == ("players", None, ())
    (absence,) = out.injuries.absences
    assert (absence.name, absence.side) == (SHAI, "home")
    assert absence.margin_change == pytest.approx(out.injuries.margin_change, abs=0.01)


def test_only_the_last_report_before_tip_off_counts():
    morning, evening = report("OKC", {SHAI: "questionable"}, hour=11), report("OKC", {SHAI: "out"})
    too_late = report("OKC", {SHAI: "available"}, hour=20)
    assert prior_with(evening, too_late, morning) == prior_with(evening) != prior_with(morning)
    assert (
        prior_with(too_late)
        == prior_with(report("OKC", {SHAI: "out"}, DAY + dt.timedelta(1)))
        == prior_with()
    )


def test_a_regular_who_has_left_the_report_is_back():
    def denvers_gain(*reports):
        return -prior_with(*reports).injuries.margin_change

    was_out, was_unlisted = report("DEN", {JOKIC: "out"}, NEW_YEARS_EVE), report("DEN", {}, NEW_YEARS_EVE)
    assert denvers_gain(was_out, report("DEN", {})) > 1
    assert denvers_gain(was_out, report("DEN", {JOKIC: "out"})) < 0
    assert denvers_gain(report("DEN", {})) > denvers_gain(report("DEN", {JOKIC: "out"})) + 3
    assert denvers_gain(was_out, report("DEN", {}, complete=False)) == 0
    assert denvers_gain(was_unlisted, report("DEN", {})) == 0  # He was missing for some other reason.


def test_a_name_that_is_not_matched_is_told_and_brings_no_namesake_back():
    was_out = report("DEN", {JOKIC: "out"}, NEW_YEARS_EVE)
    effect = prior_with(was_out, report("DEN", {"Joker Jokic": "out", SHAI: "out"})).injuries
    assert (effect.unmatched, effect.margin_change) == (("Joker Jokic", SHAI), 0)


def test_the_starters_overrule_a_report_and_an_absence_is_not_counted_twice():
    def five(last):
        names = ["Chet Holmgren", "Jalen Williams", "Luguentz Dort", "Cason Wallace", last]
        return [
            Player(id=number + 1, name=name, side="home", starter=True) for number, name in enumerate(names)
        ]

    out = report("OKC", {SHAI: "out"}, complete=False)
    plays, sits = (prior_with(out, starters=five(name)).injuries for name in (SHAI, "Alex Caruso"))
    assert (plays.margin_change, plays.absences) == (0, ())
    assert abs(sits.margin_change) < 0.5
    assert [each.name for each in sits.absences] == [SHAI]


def test_a_report_moves_the_team_rating_on_opening_night():
    day = dt.date(2025, 10, 21)
    games, known = (
        schedule(game(str(day), "OKC", "HOU")),
        GameTables(injuries=report("OKC", {SHAI: "out"}, day)),
    )
    (without,), (told,) = (priors_from_table(priors_for(games, each)) for each in (GameTables(), known))
    assert told.source == without.source == "rating"
    assert told.expected_margin - without.expected_margin == pytest.approx(told.injuries.margin_change)
    assert told.injuries.margin_change < -2


def test_a_line_already_knows_who_is_out():
    lines = pl.DataFrame([(DAY, "OKC", "DEN", 4.5, None)], LINES, orient="row")
    prior = prior_with(report("OKC", {SHAI: "out"}), lines=lines)
    assert (prior.source, prior.expected_margin, prior.injuries) == ("line", 4.5, None)
