import json
from datetime import date

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.files import read, read_each

REVIEWS = """Date,Rot,VH,Team,Close,ML
1022,501,V,NewOrleans,229.5,230
1022,502,H,Toronto,6.5,-280
101,503,V,LALakers,3,-150
101,504,H,LAClippers,224,130
229,505,V,Utah,pk,-110
229,506,H,NewYork,NL,NL
1011,701,N,LALakers,5.5,-230
1011,702,N,Miami,214,190
"""


@pytest.mark.parametrize("order", [list, sorted])
def test_sportsbook_reviews_rows_are_paired_and_dated_within_their_season(saved, order):
    header, *rows = REVIEWS.splitlines()
    assert read(saved("\n".join([header, *order(rows)]), "nba odds 2019-20.csv")).lines.rows() == [
        (date(2019, 10, 22), "TOR", "NOP", 6.5, 229.5),
        (date(2020, 1, 1), "LAC", "LAL", -3, 224),
        (date(2020, 2, 29), "NYK", "UTA", 0, None),
        (date(2020, 10, 11), "MIA", "LAL", -5.5, 214),
    ]


@pytest.mark.parametrize("name", ["odds.csv", "odds 2011-12-25.csv", "odds 2019-22.csv"])
def test_sportsbook_reviews_year_is_never_guessed(saved, name):
    with pytest.raises(HoopcastError, match="put the season in the file's name"):
        read(saved(REVIEWS, name))
    with_season = "".join(
        f"{'2019-20' if n else 'Season'},{row}\n" for n, row in enumerate(REVIEWS.splitlines())
    )
    assert read(saved(with_season, name)).lines["date"][0] == date(2019, 10, 22)


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("6.5,-280", "6.5,280", "the moneyline contradicts"),
        ("1022,502,H,Toronto,6.5,-280\n", "", "no opponent"),
        ("1022,502", ",502", "no date or no opponent: 2"),
    ],
)
def test_a_doubtful_sportsbook_reviews_game_costs_no_other(saved, old, new, note):
    [told] = read_each(saved(REVIEWS.replace(old, new), "2019-20.csv"))
    assert told.tables.lines["home_team"].to_list() == ["LAC", "NYK", "MIA"]
    assert note in told.notes[0]


def test_a_real_sportsbook_reviews_season_agrees_with_the_kaggle_lines(data, logs):
    lines = read(data.parent / "samples/files/sportsbookreviewsonline_2021-22.xlsx").lines
    assert lines.join(logs.lines, on=lines.columns, nulls_equal=True).height == lines.height - 1 == 1322


def offer(bookmaker, at, handicap, total=220):
    spreads = [{"name": "Utah Jazz", "point": -handicap}, {"name": "Boston Celtics", "point": handicap}]
    markets = {
        "spreads": spreads,
        "totals": [{"name": "Over", "point": total}],
        "h2h": [{"name": "Utah Jazz"}],
    }
    return {
        "key": bookmaker,
        "last_update": f"2025-01-10T{at}:00Z",
        "markets": [{"key": key, "outcomes": outcomes} for key, outcomes in markets.items()],
    }


def event(*offers):
    return {
        "id": "a1",
        "sport_key": "basketball_nba",
        "commence_time": "2025-01-10T01:00:00Z",
        "home_team": "Boston Celtics",
        "away_team": "Utah Jazz",
        "bookmakers": offers,
    }


@pytest.mark.parametrize(
    "wrap", [lambda one: [one], lambda one: one, lambda one: {"data": [one]}, lambda one: {"data": one}]
)
def test_the_odds_api_gives_the_median_of_the_offers_before_tip_off(reading, wrap):
    game = event(offer("a", "00:10", -6), offer("b", "00:59", -7, 222), offer("c", "01:30", 15, 180))
    assert reading(json.dumps(wrap(game))).tables.lines.rows() == [(date(2025, 1, 9), "BOS", "UTA", 6.5, 221)]


def test_of_several_polls_the_last_before_tip_off_counts(reading):
    polls = [event(offer("a", at, handicap)) for at, handicap in (("00:50", -8), ("00:10", -6), ("02:00", 3))]
    assert reading("\n".join(map(json.dumps, polls))).tables.lines["line_margin"].to_list() == [8]


def test_odds_taken_after_tip_off_are_no_line(reading):
    told = reading(json.dumps([event(offer("a", "01:00", -6))]))
    assert told.tables.lines.is_empty()
    assert "from before tip-off: 1 (2025-01-09 UTA at BOS)" in told.notes[0]


def test_a_real_reply_is_refused_as_the_wnbas_and_read_once_relabelled(data, reading):
    reply = (data.parent / "wnba/feeds/odds_api.json").read_text()
    with pytest.raises(HoopcastError, match="WNBA"):
        reading(reply)
    for old, new in (("_wnba", "_nba"), ("Dream", "Hawks"), ("Seattle Storm", "Utah Jazz")):
        reply = reply.replace(old, new)
    assert reading(reply).tables.lines.rows() == [(date(2026, 7, 9), "ATL", "UTA", 12, 169)]


def test_an_old_code_names_its_franchise_only_in_its_own_years(reading):
    told = reading("date,home,away,whos_favored,spread\n2008-01-01,sea,ny,home,2\n2024-06-01,sea,ny,home,2\n")
    assert told.tables.lines.select("date", "home_team").rows() == [(date(2008, 1, 1), "OKC")]


def test_a_close_that_is_no_number_is_noted_and_control_codes_stay_out_of_notes(saved):
    [told] = read_each(
        saved(REVIEWS.replace("229.5", "#REF!").replace("Utah", "\x1b[32mUtah"), "2019-20.csv")
    )
    assert told.notes[0] == "rows whose `Close` is not a number, by `Rot`: 1 (501)"
    assert told.tables.lines.height == 3
    assert "\x1b" not in "".join(told.notes)


@pytest.mark.parametrize(("key", "margin"), [("\u200bSpreads", 6), ("\uff53preads", 6), ("spr\xe9ads", None)])
def test_a_market_key_with_odd_characters_is_read_or_noted(reading, key, margin):
    told = reading(json.dumps(event(offer("a", "00:10", -6))).replace('"spreads"', json.dumps(key)))
    assert told.tables.lines["line_margin"].to_list() == [margin]
    assert any("key cannot be read" in note for note in told.notes) == (margin is None)
