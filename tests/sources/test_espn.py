from datetime import date

import msgspec
import pytest

from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.sources.espn import site_api
from hoopcast.tables.convert import tables_from_games

encode = msgspec.json.encode


@pytest.fixture
def summary(reply):
    """Sacramento's 135-133 win in Milwaukee, who were favoured by 6.5."""
    return reply("espn/summary_401809997")


def competition(summary):
    return summary["header"]["competitions"][0]


def test_a_summary_gives_a_valid_record_with_the_line_the_starters_and_espns_forecast(summary):
    report = site_api.summary(encode(summary), NBA)
    game = msgspec.json.decode(encode(report.game), type=Game)
    assert (game.status, game.home_score, game.away_score) == ("final", 133, 135)
    assert (game.header.prior.source, game.header.prior.expected_margin) == ("line", 6.5)
    assert tables_from_games([report.game]).lines.rows() == [(date(2025, 11, 1), "MIL", "SAC", 6.5, 232.5)]
    assert sorted(player.side for player in game.players if player.starter) == ["away"] * 5 + ["home"] * 5
    assert tables_from_games([report.game]).players["minutes"].sum() == pytest.approx(480, abs=5)
    assert game.plays[1].provider_p_home == summary["winprobability"][0]["homeWinPercentage"]


def test_a_substitution_names_who_leaves_and_then_who_comes_in(summary):
    game = site_api.summary(encode(summary), NBA).game
    names = {player.id: player.name for player in game.players}
    substitutions = [play for play in game.plays if play.kind == "substitution"]
    assert substitutions
    for play in substitutions:
        assert play.text == f"{names[play.second_player]} enters the game for {names[play.player]}"


def test_a_game_is_dated_in_us_eastern_time(summary):
    competition(summary)["date"] = "2025-11-02T02:30Z"
    assert site_api.summary(encode(summary), NBA).game.header.date == date(2025, 11, 1)


def test_no_offer_is_no_line(summary):
    report = site_api.summary(encode(summary | {"pickcenter": []}), NBA)
    assert (report.game.header.prior, tables_from_games([report.game]).lines.height) == (None, 0)


@pytest.mark.parametrize(
    ("name", "state", "status"),
    [
        ("STATUS_POSTPONED", "post", "postponed"),
        ("STATUS_END_PERIOD", "in", "live"),
        ("STATUS_FINAL", "post", "live"),
    ],
)
def test_only_a_completed_final_has_a_result(summary, name, state, status):
    competition(summary)["status"]["type"] = {"name": name, "state": state, "completed": False}
    report = site_api.summary(encode(summary), NBA)
    assert report.game.status == status
    assert (
        tables_from_games([report.game]).games["home_score"].item(),
        tables_from_games([report.game]).box_scores.height,
    ) == (None, 0)


def test_a_tied_final_is_still_live(summary):
    for competitor in competition(summary)["competitors"]:
        competitor["score"] = "133"
    assert site_api.summary(encode(summary), NBA).game.status == "live"


def test_a_summary_before_tip_off_has_no_plays(summary):
    competition(summary)["status"]["type"] = {"name": "STATUS_SCHEDULED", "state": "pre"}
    game = site_api.summary(encode({"header": summary["header"]}), NBA).game
    assert (game.status, game.plays, game.home_score) == ("scheduled", [], None)


def test_the_all_star_game_and_the_cup_final_are_not_regular_season(summary):
    summary["header"]["gameNote"] = "NBA Cup Championship"
    assert site_api.summary(encode(summary), NBA).game.header.stage == "cup_final"
    for competitor, team in zip(competition(summary)["competitors"], ["EAST", "WEST"], strict=True):
        competitor["team"]["abbreviation"] = team
    header = site_api.summary(encode(summary), NBA).game.header
    assert (header.stage, header.neutral) == ("all_star", True)


@pytest.mark.parametrize(("season_type", "number"), [(3, 5), (2, None)])
def test_a_playoff_games_note_tells_its_number_in_the_series(summary, season_type, number):
    summary["header"] |= {"gameNote": "East 1st Round - Game 5", "season": {"type": season_type}}
    assert site_api.summary(encode(summary), NBA).game.header.series_game == number


def test_a_play_with_no_clock_does_not_stop_its_game_however_early(summary):
    del summary["plays"][20:]
    whole = site_api.summary(encode(summary), NBA).game.plays
    summary["plays"][9]["clock"] = {"displayValue": "soon"}
    report = site_api.summary(encode(summary), NBA)
    assert len(report.game.plays) == len(whole) - 1
    assert "'soon' in a play is not a clock" in report.notes[0]


def test_a_scoreboard_lists_its_games_with_their_lines(reply):
    scoreboard = reply("espn/scoreboard")
    scoreboard["events"][0]["competitions"][0]["odds"] = [{"spread": 7.5, "overUnder": 0}]
    first, *others = site_api.scoreboard(encode(scoreboard), NBA).games
    assert (first.game_id, first.header.home_team, first.home_score) == ("401704871", "BKN", 92)
    assert (first.header.prior.line_margin, first.header.prior.line_total) == (-7.5, None)
    assert len(others) == 9


def test_a_scoreboard_with_no_readable_game_is_an_error_and_not_a_day_off():
    with pytest.raises(HoopcastError, match="game 1 has the wrong shape"):
        site_api.scoreboard(encode({"events": [{"id": "1"}, None]}), NBA)


@pytest.mark.parametrize("translate", [site_api.summary, site_api.scoreboard])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>Access Denied</title>", "probably blocked"),
        (b'{"code": 400}', "wrong shape: Object missing required field"),
        (b'{"code": 4', "not whole JSON"),
    ],
)
def test_a_bad_reply_names_its_cause(translate, body, cause):
    with pytest.raises(HoopcastError, match=cause):
        translate(body, NBA)


@pytest.mark.parametrize(("score", "kept"), [("50", 50), ("0", None)])
def test_a_suspended_game_is_postponed_with_its_score(summary, score, kept):
    competition(summary)["status"]["type"] = {"name": "STATUS_SUSPENDED", "state": "in"}
    for competitor in competition(summary)["competitors"]:
        competitor["score"] = score
    told = site_api.summary(encode(summary), NBA)
    assert (told.game.status, told.game.home_score, told.game.away_score) == ("postponed", kept, kept)
    assert len(told.game.plays) >= len(summary["plays"])
    assert tables_from_games([told.game]).games["home_score"].item() is None


def test_scores_shown_the_wrong_way_round_are_put_right(summary):
    right = site_api.summary(encode(summary), NBA)
    for play in summary["plays"]:
        play["homeScore"], play["awayScore"] = play["awayScore"], play["homeScore"]
    told = site_api.summary(encode(summary), NBA)
    assert (told.game.plays, right.notes) == (right.game.plays, [])
    assert "wrong way round" in told.notes[0]


def test_the_favourite_that_the_odds_name_outranks_the_spreads_sign(summary):
    summary["pickcenter"] = [{"spread": -3.5, "awayTeamOdds": {"favorite": True}}]
    assert site_api.summary(encode(summary), NBA).game.header.prior.line_margin == -3.5


def test_a_final_with_no_statistics_is_still_a_valid_record_with_its_points(summary):
    game = msgspec.json.decode(
        encode(site_api.summary(encode(summary | {"boxscore": {}}), NBA).game), type=Game
    )
    assert {box.side: (box.pts, box.fga) for box in game.box_scores} == {
        "home": (133, None),
        "away": (135, None),
    }


def test_a_reply_whose_clocks_cannot_be_read_is_an_error_and_not_every_play_deleted(summary):
    for play in summary["plays"]:
        play["clock"] = {"displayValue": "soon"}
    with pytest.raises(HoopcastError, match="'soon' in a play is not a clock"):
        site_api.summary(encode(summary), NBA)
