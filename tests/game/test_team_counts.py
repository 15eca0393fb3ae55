import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

from hoopcast.game.fold import fold
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, PlayColumns
from hoopcast.sources.files import read
from hoopcast.tables.convert import tables_from_games
from tests.support.plays import careless_plays, folded, game, play
from tests.support.plays_topic import progress_of


def test_the_bonus_comes_with_the_fourth_foul_or_the_first_late_one_and_ends_with_the_period():
    fouls = [play(f"1 {minute}:00", "foul", "home") for minute in (9, 8, 7, 6)]
    others = [
        play("1 5:00", "offensive_foul", "away"),
        play("1 1:00", "foul", "away"),
        play("2 12:00", "other"),
    ]
    rows = folded(*fouls, *others)
    assert (rows.home_fouls.tolist(), rows.away_fouls.tolist()) == (
        [0, 1, 2, 3, 4, 4, 4, 0],
        [0] * 6 + [1, 0],
    )
    assert (rows.away_bonus.tolist(), rows.home_bonus.tolist()) == (
        [0, 0, 0, 0, 1, 1, 1, 0],
        [0] * 6 + [1, 0],
    )


def test_timeouts_are_capped_late_and_renewed_in_each_overtime():
    times = ["1 5:00", "2 5:00", "3 5:00", "4 6:00", "4 2:30", "4 1:00", "5 1:00", "6 1:00"]
    rows = folded(*(play(time, "timeout", "home") for time in times))
    # The second timeout of the fourth quarter is mandatory, and the cap of two waits for it.
    assert rows.home_timeouts.tolist() == [7, 6, 5, 4, 3, 2, 1, 1, 1]
    assert rows.away_timeouts.tolist() == [7, 7, 7, 7, 4, 4, 2, 2, 2]


@pytest.mark.parametrize("seed", range(20))
def test_timeouts_are_those_that_a_scorer_would_count(seed):
    plays, season = careless_plays(seed), ["2016-17", "2017-18"][seed % 2]
    rules, rows = NBA.timeouts_in(season), fold(PlayColumns.from_plays(plays, NBA), seasons=[season])
    left, taken, period = dict.fromkeys(["home", "away"], rules.in_game), Counter(), 1
    for row in range(1, len(rows)):
        now, each = (int(rows.period[row]), -rows.clock[row]), plays[rows.play[row]]
        if now[0] > max(period, 4):
            left = dict.fromkeys(left, rules.in_overtime)
        period = now[0]
        for limit in rules.limits:
            if (
                period <= 4
                and now >= (limit.period, -limit.clock)
                and taken[limit.period] >= limit.after_taken
            ):
                left = {side: min(count, limit.most) for side, count in left.items()}
        if each.kind == Kind.TIMEOUT:
            left[each.side], taken[period] = max(left[each.side] - 1, 0), taken[period] + 1
        assert [rows.home_timeouts[row], rows.away_timeouts[row]] == list(left.values())


def test_each_game_has_its_seasons_timeouts_live_and_offline():
    plays = [play("1 9:00", "timeout", "home"), play("1 8:00", "foul", "away")]
    games = [game(plays, season, season=season) for season in ("2016-17", "2017-18")]
    assert tables_from_games(games).fold().home_timeouts.tolist() == [8, 7, 7, 7, 6, 6]
    live = [progress_of([each])[0].snapshots.unpack(NBA).home_timeouts for each in games]
    assert [(rows[0], rows[-1]) for rows in live] == [(8, 7), (7, 6)]


def test_the_counts_agree_with_the_nbas_box_scores(data):
    agree = []
    for box in sorted((data / "feeds/nba_live").glob("boxscore_*.json")):
        last = read([box.with_name(box.name.replace("boxscore", "playbyplay")), box]).fold()[-1:]
        for side in ("home", "away"):
            team = json.loads(box.read_text())["game"][f"{side}Team"]
            ours = [getattr(last, f"{side}_{name}")[0] for name in ("timeouts", "bonus")]
            agree.append(np.equal(ours, [team["timeoutsRemaining"], int(team["inBonus"])]))
    assert len(agree) == 12
    assert np.sum(agree, axis=0).tolist() == [12, 11]


@pytest.mark.parametrize("season", ["2015", "2016"])
def test_the_wnbas_rules_agree_with_its_plays_on_both_sides_of_a_change(wnba_season, season):
    tables = wnba_season(season)
    rows = tables.fold()
    played = np.flatnonzero(rows.play >= 0)
    home, before = pl.col("side") == "home", rows[played - 1]
    plays = tables.plays[rows.play[played]].with_columns(
        fouled_in_bonus=pl.when(home)
        .then(pl.Series(before.away_bonus))
        .otherwise(pl.Series(before.home_bonus)),
        left=pl.when(home).then(pl.Series(before.home_timeouts)).otherwise(pl.Series(before.away_timeouts)),
    )
    assert (plays.filter(kind="timeout").drop_nulls("side")["left"] > 0).mean() > 0.99
    plays = plays.filter(~pl.col("kind").is_in(["substitution", "timeout"]))
    plays = plays.with_columns(shots=pl.col("kind").shift(-1) == "free_throw")
    fouls = plays.filter(pl.col("clock").is_between(61, 119), kind="foul")
    assert (fouls["shots"] == (fouls["fouled_in_bonus"] == 1)).mean() > 0.96
