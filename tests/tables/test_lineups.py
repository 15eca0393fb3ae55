import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hoopcast.game.game import Player
from hoopcast.sources.files import read
from hoopcast.tables.convert import tables_from_games
from hoopcast.tables.game_tables import GameTables
from hoopcast.tables.lineups import Lineups
from hoopcast.tables.on_court import UNNAMED
from hoopcast.tables.stints import ON_THE_FLOOR
from tests.support.plays import game, play

HOME, AWAY = [1, 2, 3, 4, 5], [11, 12, 13, 14, 15]


def shots(when, players):
    return [
        play(when, "shot", "home" if each < 10 else "away", shot_value=2, player=each) for each in players
    ]


def substitution(when, leaves, comes_in):
    return play(
        when, "substitution", "home" if leaves < 10 else "away", player=leaves, second_player=comes_in
    )


def lineups(*last_quarter, heard=HOME + AWAY, players=()):
    """The same ten open every quarter, and take a shot in it; in the last, only those `heard`."""
    plays = [shot for quarter in "123" for shot in shots(f"{quarter} 11:00", HOME + AWAY)]
    plays += [*shots("4 11:00", heard), *last_quarter, play("4 0:00", "period_end")]
    return Lineups.from_tables(tables_from_games([game(plays, players=players)]))


def minutes(found):
    return dict(found.appearances.select("player", "minutes").iter_rows())


def test_a_substitution_ends_a_stint():
    found = lineups(substitution("4 6:00", 5, 6))
    assert found.stints.select("start", "finish", "home_5").rows()[-2:] == [(2160, 2520, 5), (2520, 2880, 6)]
    assert minutes(found) == dict.fromkeys(HOME + AWAY, 48) | {5: 42, 6: 6}


def test_free_throws_go_to_those_who_saw_the_foul():
    made = [play("4 6:00", "free_throw", "away", 1, player=11) for _ in range(2)]
    found = lineups(made[0], substitution("4 6:00", 5, 6), made[1])
    assert found.stints.select("away_pts", "away_fta").rows()[-2:] == [(2, 2), (0, 0)]


def test_a_player_who_does_nothing_for_a_period_is_carried_over_from_the_last():
    assert minutes(lineups(heard=HOME[1:] + AWAY))[1] == 48


def test_a_technical_foul_from_the_bench_puts_no_one_on_the_floor():
    assert 9 not in minutes(lineups(play("4 3:00", "technical_foul", "home", player=9)))


def test_a_substitute_with_no_id_still_makes_five():
    found = lineups(substitution("4 2:00", 4, None), substitution("4 1:00", 5, None))
    assert minutes(found)[UNNAMED] == 2 + 1


def test_a_game_with_six_on_the_floor_has_starters_but_no_stints():
    found = lineups(*shots("4 3:00", [9]))
    assert found.stints.is_empty()
    assert minutes(found) == dict.fromkeys(HOME + AWAY)


def test_a_box_scores_starters_are_believed():
    listed = [Player(each, f"Player {each}", "home", starter=True) for each in (1, 2, 3, 4, 9)]
    starters = lineups(players=listed).appearances.filter("starter")["player"]
    assert sorted(starters) == [1, 2, 3, 4, 9, *AWAY]


def test_no_games_have_no_lineups():
    assert Lineups.from_tables(GameTables()).appearances.is_empty()


@pytest.mark.parametrize("seed", range(5))
def test_any_rotation_is_recovered(seed):
    rng, plays, floors = random.Random(seed), [], []
    for quarter in "1234":
        floor = set(rng.sample(range(1, 10), 5))
        for minute in range(11, -1, -1):
            plays += shots(f"{quarter} {minute}:30", [*floor, *AWAY])
            floors.append((*sorted(floor), *AWAY))
            leaves, comes_in = rng.choice(sorted(floor)), rng.choice(sorted(set(range(1, 10)) - floor))
            plays.append(substitution(f"{quarter} {minute}:00", leaves, comes_in))
            floor ^= {leaves, comes_in}
    assert Lineups.from_tables(tables_from_games([game(plays)])).stints.select(ON_THE_FLOOR).rows() == floors


@pytest.mark.parametrize(("feed", "games", "error"), [("nba_live", 6, 0.05), ("espn", 2, 0.51)])
def test_minutes_and_starters_agree_with_the_box_scores(data, feed, games, error):
    """ESPN gives whole minutes."""
    tables = read([data / "feeds" / feed])
    found = Lineups.from_tables(GameTables(tables.games, tables.plays))
    both = tables.players.drop_nulls("minutes").join(found.appearances, ["game_id", "player"], "left")
    assert found.stints["game_id"].n_unique() == tables.plays["game_id"].n_unique()
    assert both["game_id"].n_unique() == games
    assert (both["minutes"] - both["minutes_right"].fill_null(0)).abs().max() < error
    assert (both["starter"] == both["starter_right"].fill_null(False)).all()


def test_v3_tells_the_same_story_as_v2(data, tmp_path):
    def every_fifth_game(folder, column):
        plays = pl.scan_parquet(data / folder / "2024-25.parquet")
        plays.filter(pl.col(column).str.contains("[05]$")).sink_parquet(tmp_path / f"{folder}.parquet")
        return Lineups.from_tables(read(tmp_path / f"{folder}.parquet"))

    v2, v3 = every_fifth_game("plays_v2", "GAME_ID"), every_fifth_game("plays_v3", "gameId")
    assert v3.games.height > 200
    both = v3.appearances.join(v2.appearances, on=["game_id", "player"])
    assert v3.stints["game_id"].n_unique() > 0.99 * v3.games.height
    assert ((both["minutes"] - both["minutes_right"]).abs() < 0.2).mean() > 0.999
    assert (both["starter"] == both["starter_right"]).all()


def test_starters_once_named_are_never_changed_by_later_plays(data):
    tables = read([data / "feeds" / "nba_live"])

    def starters(plays):
        found = Lineups.from_tables(GameTables(tables.games, plays)).appearances.filter("starter")
        return found.select("game_id", "player")

    whole = starters(tables.plays)
    for count in (10, 30, 60):
        early = starters(tables.plays.group_by("game_id", maintain_order=True).head(count))
        assert early.join(whole, on=early.columns, how="anti").is_empty()
    assert_frame_equal(starters(tables.plays.filter(pl.col("period") == 1)), whole)
