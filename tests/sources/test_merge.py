from functools import cache
from itertools import permutations

import polars as pl
import pytest

from hoopcast.sources.files import read, read_each
from hoopcast.sources.merge import merge

ONE_GAME = pl.col("game_id") == "0022300979"


@pytest.fixture(scope="module")
def copies(data, v2_rows, v2_game, tmp_path_factory):
    """One game from V2, from ESPN, from the log, and from V2 at half-time."""
    half = tmp_path_factory.mktemp("half") / "plays.csv"
    v2_rows("0022300979").filter(pl.col("PERIOD") <= "2").write_csv(half)
    return {
        "v2": v2_game("0022300979"),
        "espn": read([data / "feeds/espn/summary_401585607.json"]),
        "log": read([data / "game_logs/2023-24.csv"]).where(ONE_GAME),
        "half": next(read_each(half)).tables,
    }


def test_copies_make_the_same_one_game_in_any_order_and_grouping(copies):
    @cache
    def merge_of(*names):
        return merge([copies[name] for name in names])

    for order in permutations(copies):
        for merged in (merge_of(*order), merge([merge_of(*order[:2]), merge_of(*order[2:])])):
            assert merged.games.equals(copies["log"].games)
            assert merged.plays.equals(copies["v2"].plays)
            assert merged.players.equals(copies["v2"].players)
            assert merged.box_scores.sort("team").equals(copies["log"].box_scores.sort("team"))


def test_an_unfinished_game_has_no_final_score(copies):
    assert copies["half"].games["home_score"].to_list() == [None]


def test_another_providers_whole_game_beats_half_of_one(copies):
    merged = merge([copies["espn"], copies["log"], copies["half"]])
    assert merged.plays.equals(copies["espn"].plays)
    assert {*merged.games["game_id"], *merged.box_scores["game_id"]} == {"401585607"}


def test_undated_plays_are_the_game_that_another_provider_has_with_the_same_result(copies):
    assert merge([copies["v2"], copies["espn"]]).games.equals(copies["log"].games)


def test_v2_beats_v3_because_it_names_more_players(data, v2_game):
    v2, v3 = v2_game("0022400001"), read([data / "feeds/nba_stats"])
    assert merge([v2, v3]).plays.equals(v2.plays)


def test_the_whole_game_beats_an_early_poll_and_takes_its_box_scores_date_and_starters(data):
    whole, early = data / "feeds/nba_live", data / "feeds/nba_live_early_polls"
    merged = read(path for folder in (whole, early) for path in sorted(folder.glob("*_0022500777.json")))
    assert merged.plays.equals(read([whole / "playbyplay_0022500777.json"]).plays)
    assert merged.games.select(pl.col("date").cast(str), "home_score").row(0) == ("2026-02-11", 108)
    assert (merged.players["starter"].sum(), round(merged.players["minutes"].sum())) == (10, 480)


def test_an_id_that_holds_another_games_plays_is_set_aside_with_a_message(data, v2_rows, saved, caplog):
    impostor = saved(v2_rows("0021800679").with_columns(GAME_ID=pl.lit("0022300979")))
    paths = [data / "game_logs/2023-24.csv", impostor]
    merged = read(paths).where(ONE_GAME)
    assert (merged.games["home_team"].to_list(), merged.plays.height) == (["ORL"], 0)
    assert "teams are not the schedule's: 1 (0022300979)" in caplog.text
    assert "other teams in an earlier file" in list(read_each(paths))[1].notes[0]
