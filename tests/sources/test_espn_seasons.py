"""There is no sample of these files, so the tables are built from a summary, with the documented columns."""

from datetime import date, timedelta

import polars as pl
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.sources.files import read
from tests.support.season_archive import flattened

GAME = {"game_id": 401585607, "season_type": 2, "game_date": date(2024, 3, 17)}
COUNTS = ["assists", "blocks", "steals", "fouls", "turnovers", "offensive_rebounds", "defensive_rebounds"] + [
    f"{shots}_{count}"
    for shots in ("field_goals", "three_point_field_goals", "free_throws")
    for count in ("made", "attempted")
]


@pytest.fixture(scope="module")
def plays(reply):
    teams = {"home_team_id": 19, "home_team_abbrev": "ORL", "away_team_id": 28, "away_team_abbrev": "TOR"}
    game = pl.DataFrame([GAME | teams | {"home_team_spread": 11.5, "game_spread_available": True}])
    return game.join(flattened(reply("espn/summary_401585607")["plays"]), how="cross", maintain_order="right")


def team_box():
    sides = [("ORL", "home", 111), ("TOR", "away", 96)]
    return pl.DataFrame(
        GAME
        | dict.fromkeys(COUNTS, 10)
        | {"total_turnovers": 12}
        | {"team_abbreviation": team, "team_home_away": side, "team_score": score}
        for team, side, score in sides
    )


def schedule(**changes):
    teams = {"home_abbreviation": "ORL", "away_abbreviation": "TOR", "home_score": 111, "away_score": 96}
    status = {"status_type_name": "STATUS_FINAL", "status_type_completed": True, "neutral_site": False}
    return pl.DataFrame([GAME | teams | status | changes])


def test_a_season_file_tells_a_game_as_its_summary_does(data, plays, tmp_path):
    plays.reverse().write_parquet(tmp_path / "play_by_play_2024.parquet")
    ours, summary = read([tmp_path]), read([data / "feeds/espn/summary_401585607.json"])
    assert ours.games.equals(summary.games)
    only_in_one = ("id", "happened_at", "provider_p_home", "shot_value")
    assert ours.plays.drop(only_in_one).equals(summary.plays.drop(only_in_one))
    assert ours.lines.rows() == [(date(2024, 3, 17), "ORL", "TOR", 11.5, None)]
    assert ("Franz Wagner", "home") in ours.players.select("name", "side").rows()


def test_plays_box_scores_and_the_schedule_make_one_game(plays, saved):
    tables = read([saved(plays, "a"), saved(team_box(), "b"), saved(schedule(neutral_site=True), "c")])
    assert tables.games.select("neutral", "home_score", "away_score").rows() == [(True, 111, 96)]
    assert tables.box_scores.select("team", "minutes", "tov", "pts").rows() == [
        ("TOR", 48, 12, 96),
        ("ORL", 48, 12, 111),
    ]


def test_a_spread_flagged_as_unavailable_is_no_line(plays, reading):
    told = reading(plays.with_columns(home_team_spread=2.5, game_spread_available=False))
    assert told.tables.lines.is_empty()
    assert told.notes == ["set aside, spreads that are a filler, not a line: 1 (401585607)"]


def test_a_season_of_filler_spreads_has_no_lines(plays, reading):
    def lines(spreads):
        games = [
            plays.head(5).with_columns(
                game_id=n + 1, game_date=GAME["game_date"] + timedelta(n), home_team_spread=spread
            )
            for n, spread in enumerate(spreads)
        ]
        return reading(pl.concat(games)).tables.lines.height

    assert (lines([2.5] * 8), lines([2.5] * 7 + [4.0])) == (0, 8)


def test_an_all_star_game_is_not_regular_season(plays, reading):
    all_stars = plays.with_columns(home_team_abbrev=pl.lit("EAST"), away_team_abbrev=pl.lit("WEST"))
    assert reading(all_stars).tables.games["stage"].to_list() == ["all_star"]


def test_a_postponed_game_is_not_a_result(reading):
    told = reading(schedule(status_type_name="STATUS_POSTPONED", status_type_completed=False))
    assert told.tables.games.is_empty()


def test_ids_that_a_spreadsheet_rounded_are_refused(reading):
    with pytest.raises(HoopcastError, match="in column game_id is not a full id"):
        reading(schedule(game_id="4.01586E+08"))


def test_a_missing_column_is_named(plays, reading):
    with pytest.raises(HoopcastError, match="as ESPN play-by-play, it lacks the column score_value"):
        reading(plays.drop("score_value"))


def test_plays_with_no_date_take_their_season_and_give_no_line(plays, reading):
    tables = reading(plays.drop("game_date").with_columns(season=2024)).tables
    assert tables.games.select("season", "date", "home_score").rows() == [("2023-24", None, 111)]
    assert tables.lines.is_empty()
    with pytest.raises(HoopcastError, match="no game_date, nor a season"):
        reading(plays.drop("game_date"))


@pytest.mark.parametrize(("favourite", "margin"), [(True, 11.5), (None, 11.5), (False, -11.5)])
def test_the_named_favourite_outranks_a_spreads_sign(plays, reading, favourite, margin):
    told = reading(plays.with_columns(home_favorite=pl.lit(favourite, pl.Boolean)))
    assert told.tables.lines["line_margin"].item() == margin
    assert bool(told.notes) == (margin < 0)


def test_a_cup_final_that_nothing_names_is_two_teams_83rd_game(reading):
    days = [date(2030, 10, 1) + timedelta(n) for n in range(100)]
    final = date(2030, 12, 15)
    games = [(day, home, "BOS") for day in days if day != final for home in ("ORL", "TOR")][:164]
    season = pl.concat(
        schedule(game_id=n, game_date=day, home_abbreviation=home, away_abbreviation=away)
        for n, (day, home, away) in enumerate([*games, (final, "ORL", "TOR")], 1)
    )
    finals = reading(season).tables.games.filter(stage="cup_final")
    assert finals.select("date", "neutral").rows() == [(final, True)]
