import datetime as dt
import json

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.league import NBA, WNBA
from hoopcast.sources.espn import site_api
from hoopcast.sources.espn.injuries import injuries_in
from hoopcast.sources.files import read, read_each
from tests.support.injuries import DAY, eastern, row, write_table


@pytest.fixture
def reading(tmp_path):
    return lambda *rows: next(read_each(write_table(tmp_path / "reports.csv", *rows)))


def test_a_teams_rows_of_one_time_are_one_report_with_given_names_first(reading):
    rows = row("Williams III, Robert"), row("Nene", "Probable"), row("Nene", at="2026-01-02 11:30:00")
    evening, morning = reading(*rows).tables.injuries.to_dicts()
    assert [(each["name"], each["status"]) for each in evening["players"]] == [
        ("Robert Williams III", "out"),
        ("Nene", "probable"),
    ]
    assert (evening["team"], evening["date"], evening["complete"]) == ("OKC", DAY, True)
    assert (morning["reported_at"], morning["tip_off"]) == (eastern(DAY, 11, 30), eastern(DAY, 20))


def test_a_list_that_is_not_yet_submitted_is_no_report(reading):
    found = reading(row("", ""), row("Jokic, Nikola", team="Denver Nuggets"))
    assert (found.tables.injuries["team"].to_list(), found.notes) == (["DEN"], [])


@pytest.mark.parametrize("status", ["", "Resting"])
def test_a_player_with_no_usable_status_is_not_taken_to_be_fit(reading, status):
    found = reading(row("Dort, Luguentz", status), row("Caruso, Alex"))
    assert found.tables.injuries["complete"].to_list() == [False]
    assert found.notes[0].startswith("set aside, rows")


def test_a_table_of_other_statuses_is_refused(reading):
    with pytest.raises(HoopcastError, match="'q' in column status is not a known status: Out, Doubtful"):
        reading(row("Dort, Luguentz", "Q"), row("Caruso, Alex", "O"))


@pytest.mark.parametrize(
    ("tip_off", "hours_that_count"),
    [
        ("08:00 (ET)", [10, 11, 17]),
        ("8:00 PM", [10, 11, 17]),
        ("20:00:00", [10, 11, 17]),
        ("05:30 (ET)", [10, 11]),
        ("12:00 (ET)", [10, 11]),
        ("11:00 (ET)", [10]),
        ("TBD", [10]),
        ("", [10]),
    ],
)
def test_only_a_report_before_tip_off_is_kept(reading, tip_off, hours_that_count):
    times = f"{DAY} 10:30", f"{DAY} 11:30", f"{DAY} 17:30", "2026-01-03 00:30"
    found = reading(*(row("Caruso, Alex", at=time, tip_off=tip_off) for time in times))
    assert found.tables.injuries["reported_at"].to_list() == [eastern(DAY, h, 30) for h in hours_that_count]
    assert f"at or after tip-off: {4 - len(hours_that_count)}" in found.notes[-1]


@pytest.mark.parametrize(
    "at",
    [
        "2026-01-02T17:30:00.000",
        "January 2, 2026 5:30 PM",
        "2026-01-02T22:30:00Z",
        "2026-01-02 17:30-05:00",
        1767375000000,
    ],
)
def test_a_reports_time_is_read_however_it_is_written(reading, at):
    (reported_at,) = reading(row("Caruso, Alex", at=f'"{at}"')).tables.injuries["reported_at"]
    assert reported_at == eastern(DAY, 17, 30)


def test_a_report_with_no_time_of_day_is_refused(reading):
    with pytest.raises(HoopcastError, match="in column report_et is not a date with its time"):
        reading(row("Caruso, Alex", at=DAY))


def test_a_table_is_read_by_its_own_league_alone(tmp_path):
    path = write_table(tmp_path / "reports.csv", row("Wilson, A'ja", team="Las Vegas Aces"))
    assert read(path, WNBA).injuries["team"].to_list() == ["LVA"]
    with pytest.raises(HoopcastError, match="it is from the WNBA"):
        read(path)


def test_the_real_reports_are_read_whole(data):
    path = data.parent / "recent/injury_reports.parquet"
    reports, rows = read(path).injuries, pl.read_parquet(path).filter(pl.col("status") != "")
    hour, minute = (pl.col("game_time").str.slice(at, 2).cast(int) for at in (0, 3))
    in_time = rows.filter(
        pl.col("report_et") < pl.col("game_date").dt.combine(pl.time(hour % 12 + 12, minute))
    )
    assert reports["players"].list.len().sum() == in_time.height > 80_000


@pytest.fixture
def summary(data):
    return (data / "feeds/espn/summary_401809997.json").read_bytes()


def test_espns_list_is_read_only_before_tip_off(summary):
    game = site_api.summary(summary, NBA).game.header
    bucks, kings = injuries_in(summary, game, game.starts_at - dt.timedelta(hours=1)).to_dicts()
    assert [(each["name"], each["status"], str(each["returns"])) for each in bucks["players"]] == [
        ("Giannis Antetokounmpo", "day_to_day", "2025-11-03"),
        ("Kevin Porter Jr.", "out", "2025-11-28"),
    ]
    assert (bucks["team"], bucks["complete"], kings["team"], kings["complete"]) == ("MIL", True, "SAC", False)
    assert injuries_in(summary, game, game.starts_at).is_empty()


def test_an_odd_entry_of_espns_does_not_lose_the_others(summary):
    game, told = site_api.summary(summary, NBA).game.header, json.loads(summary)
    first, second = told["injuries"][0]["injuries"]
    first["status"], second["athlete"]["displayName"], second["details"] = "Traded", "Kevin\0\nPorter", None
    told["injuries"][1]["team"]["abbreviation"] = "BOS"
    (bucks,) = injuries_in(json.dumps(told).encode(), game, game.starts_at - dt.timedelta(hours=1)).to_dicts()
    assert ([each["name"] for each in bucks["players"]], bucks["complete"]) == (["Kevin Porter"], False)
