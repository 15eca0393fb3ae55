from datetime import date

import msgspec
import polars as pl
import pytest

import hoopcast
from hoopcast.errors import HoopcastError
from hoopcast.game.game import Game
from hoopcast.game.league import NBA
from hoopcast.sources.files import read, read_each
from hoopcast.sources.nba import live_data
from hoopcast.tables.convert import tables_from_games
from tests.support.plays import folded, scores

encode = msgspec.json.encode


@pytest.fixture
def actions(reply):
    """Charlotte's 110-107 win over Atlanta."""
    return reply("nba_live/playbyplay_0022500775")["game"]["actions"]


@pytest.fixture
def report(reply):
    def of(actions):
        box = "nba_live/boxscore_0022500775"
        return live_data.game(
            encode({"game": {"gameId": "0022500775", "actions": actions}}), encode(reply(box)), NBA
        )

    return of


def first(actions, **fields):
    return next(action for action in actions if fields.items() <= action.items())


def test_a_play_by_play_and_its_box_score_give_a_valid_record(actions, report):
    game = msgspec.json.decode(encode(report(actions).game), type=Game)
    assert (game.status, game.header.home_team, game.header.date) == ("final", "CHA", date(2026, 2, 11))
    assert (game.home_score, game.away_score) == scores(folded(*game.plays))[-1] == (110, 107)


def test_starters_and_substitutions_keep_five_a_side_on_the_court(actions, report):
    game = report(actions).game
    on_court = {player.id for player in game.players if player.starter}
    for play in game.plays:
        if play.kind == "substitution":
            on_court = on_court - {play.player} | {play.second_player}
        assert len(on_court) == 10
        assert play.kind != "shot" or play.player in {*on_court, None}


def test_a_substitution_not_yet_completed_has_nobody_coming_in(actions, report):
    leaves = first(actions, subType="out")
    last = report(actions[: actions.index(leaves) + 1]).game.plays[-1]
    assert (last.player, last.second_player) == (leaves["personId"], None)


def test_the_last_score_seen_is_not_a_final(actions, reply):
    box = reply("nba_live/boxscore_0022500775")
    box["game"]["gameStatus"] = 2
    told = live_data.game(encode({"game": {"gameId": "0022500775", "actions": actions}}), encode(box), NBA)
    assert (told.game.status, tables_from_games([told.game]).games["home_score"].item()) == ("live", None)


def test_an_overturned_basket_lowers_the_score(actions, report):
    three = first(actions, actionType="3pt", shotResult="Made", teamTricode="CHA")
    so_far = actions[: actions.index(three) + 1]
    before = scores(folded(*report(so_far).game.plays))[-1]
    three["shotResult"] = "Missed"
    assert scores(folded(*report(so_far).game.plays))[-1] == (before[0] - 3, before[1])


def test_a_forgotten_play_with_a_high_number_takes_its_place(actions, report):
    forgotten = first(actions, actionType="rebound") | {"actionNumber": 9000, "orderNumber": 90_000_000}
    plays = report([*actions, forgotten]).game.plays
    assert [play.id for play in plays].index("9000") < 10
    assert (plays[-1].period, plays[-1].clock) == (4, 0)


def test_a_row_with_a_team_of_neither_side_has_no_side_and_the_game_goes_on(actions, report):
    rebound = first(actions, actionType="rebound")
    rebound["teamTricode"] = "LAL"
    plays = report(actions).game.plays
    assert next(play.side for play in plays if play.id == str(rebound["actionNumber"])) is None
    assert scores(folded(*plays))[-1] == (110, 107)


def test_a_play_with_an_empty_clock_keeps_the_one_before(actions, report):
    actions[5]["clock"] = ""
    plays = {play.id: play for play in report(actions).game.plays}
    assert plays[str(actions[5]["actionNumber"])].clock == plays[str(actions[4]["actionNumber"])].clock


def test_another_games_plays_under_this_id_are_refused(reply, report):
    with pytest.raises(HoopcastError, match="another game's, not that of 0022500775, ATL at CHA"):
        report(reply("nba_live/playbyplay_0022500776")["game"]["actions"])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("plays", [1, 2])
def test_plays_saved_before_the_first_basket_take_their_sides_from_the_box_score(
    data, actions, report, saved, plays, order
):
    early = saved({"game": {"gameId": "0022500775", "actions": actions[:plays]}})
    box_score = data / "feeds/nba_live_early_polls/boxscore_0022500775.json"
    tables = read([early, box_score][::order])
    assert tables.plays.equals(tables_from_games([report(actions[:plays]).game]).plays)
    assert tables.games.select("home_team", "date").rows() == [("CHA", date(2026, 2, 11))]
    assert set(hoopcast.win_probabilities(*[early, box_score][::order], prior="none")["home_team"]) == {"CHA"}
    [alone] = read_each([early])
    assert (alone.tables.games.height, "give the game's box score" in alone.notes[0]) == (0, True)


def test_a_box_scores_counts_may_be_written_with_a_point(reply):
    box = reply("nba_live/boxscore_0022500775")
    box["game"]["homeTeam"]["statistics"]["points"] = 110.0
    assert tables_from_games([live_data.game(None, encode(box), NBA).game]).box_scores["pts"].to_list() == [
        110,
        107,
    ]


@pytest.mark.parametrize(("game_id", "number"), [("0042500215", 5), ("0022500775", None)])
def test_a_playoff_games_id_tells_its_number_in_the_series(reply, game_id, number):
    box = reply("nba_live/boxscore_0022500775")
    box["game"]["gameId"] = game_id
    assert live_data.game(None, encode(box), NBA).game.header.series_game == number


def test_an_empty_success_is_an_error_and_not_every_play_deleted(report):
    with pytest.raises(HoopcastError, match="is empty"):
        report([])


@pytest.mark.parametrize(
    ("night", "statuses"),
    [
        ("2026-01-08_postponed", {"final", "postponed"}),
        ("2026-01-12_live", {"live"}),
        ("2026-01-30_before_tip", {"scheduled"}),
    ],
)
def test_a_scoreboards_status_is_final_only_when_its_number_says_so(reply, night, statuses):
    listed = live_data.scoreboard(encode(reply(f"nba_scoreboards/{night}")), NBA).games
    assert {game.status for game in listed} == statuses


def test_a_malformed_game_on_a_scoreboard_costs_no_other(reply):
    scoreboard = reply("nba_scoreboards/2026-01-30_before_tip")
    others = live_data.scoreboard(encode(scoreboard), NBA).games[2:]
    del scoreboard["scoreboard"]["games"][0]["homeTeam"]
    scoreboard["scoreboard"]["games"][1]["gameTimeUTC"] = "0001-01-01T00:00:00Z"
    listed = live_data.scoreboard(encode(scoreboard), NBA)
    assert listed.games == others != []
    assert listed.unreadable == [
        "the scoreboard's game 1 has the wrong shape: Object missing required field `homeTeam`",
        "the scoreboard's game 2 has an impossible date",
    ]


def test_a_season_file_tells_its_games_as_their_replies_do(data, reply, saved):
    paths = sorted((data / "feeds/nba_live").glob("playbyplay_00225*"))
    games = [reply(f"nba_live/{path.stem}")["game"] for path in paths]
    rows = [action | {"gameId": int(game["gameId"])} for game in games for action in game["actions"]]
    table = pl.DataFrame(rows, infer_schema_length=None).drop("qualifiers", "personIdsFilter")
    flattened, replies = read([saved(table.write_csv(quote_style="always"))]), read(paths)
    assert flattened.games["home_team"].to_list() == ["CHA", "CLE", "ORL"]
    assert flattened.games.equals(replies.games)
    assert flattened.plays.equals(replies.plays)
