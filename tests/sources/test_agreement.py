"""One game tells the same story in every provider's words."""

import numpy as np
import polars as pl
import pytest

from hoopcast.game.league import NBA
from hoopcast.game.seconds import every_second
from hoopcast.sources.files import read
from tests.support.plays import scores

GAME = "0022400561"


@pytest.fixture(scope="module")
def v3(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("v3") / "plays.csv"
    pl.scan_parquet(data / "plays_v3/2024-25.parquet").filter(gameId=GAME).sink_csv(path)
    return read(path)


def test_our_possession_is_the_nbas_on_98_percent_of_live_ball_plays(data, reply):
    agreements = []
    for path in (data / "feeds/nba_live").glob("playbyplay_*"):
        tables = read([path])
        signs = {tables.games["home_team"][0]: 1, tables.games["away_team"][0]: -1}
        actions = reply(f"nba_live/{path.stem}")["game"]["actions"]
        theirs = {
            str(action["actionNumber"]): signs.get(NBA.teams.code(action["possession"])) for action in actions
        }
        snapshots = tables.fold()
        plays = tables.plays[snapshots.play[1:]].select("id", "kind").rows()
        # The NBA names who had the ball as a play was made, which for a rebound is who took it.
        for (play_id, kind), before, after in zip(
            plays, snapshots.possession, snapshots.possession[1:], strict=False
        ):
            if kind in ("shot", "free_throw", "turnover", "rebound", "foul", "shooting_foul"):
                ours = after if kind in ("rebound", "foul", "shooting_foul") else before
                agreements.append(ours == theirs[play_id])
    assert len(agreements) > 3000
    assert np.mean(agreements) >= 0.98


def test_v2_v3_and_the_live_feed_give_the_same_score_at_every_second(data, v2_game, v3):
    live = read([data / f"feeds/nba_live/playbyplay_{GAME}.json"])
    from_v2, from_v3, from_live = (
        scores(every_second(tables.fold())) for tables in (v2_game(GAME), v3, live)
    )
    assert len(from_v2) == 3180
    assert from_v2 == from_v3 == from_live


def test_espn_agrees_with_v2_on_the_score_the_ball_and_free_throws(data, v2_game):
    espn = every_second(read([data / "feeds/espn/summary_401585607.json"]).fold())
    v2 = every_second(v2_game("0022300979").fold())
    assert scores(espn) == scores(v2)
    assert np.mean((espn.possession == v2.possession) & (espn.free_throws == v2.free_throws)) >= 0.98


def test_v3s_surnames_resolve_to_the_players_that_v2_gives_by_id(v2_game, v3):
    def named(tables):
        plays = tables.plays.filter(pl.col("kind").is_in(["substitution", "jump_ball", "shot", "turnover"]))
        # A jump ball that no player recovered has no description to read.
        return sorted(
            plays.filter(pl.col("text") != "").select("period", "side", r"^.*player$").rows(), key=str
        )

    v2 = v2_game(GAME)
    assert named(v3) == named(v2)
    assert v3.players.select("player", "side").equals(v2.players.select("player", "side"))


def test_a_box_score_equals_the_game_log(data, logs):
    for name, game_id in (
        ("espn/summary_401585607", "0022300979"),
        ("nba_live/boxscore_0022100849", "0022100849"),
    ):
        box = read([data / f"feeds/{name}.json"]).box_scores
        assert (
            box.drop("game_id").sort("team").rows()
            == logs.box_scores.filter(game_id=game_id).drop("game_id").sort("team").rows()
        )


def test_every_provider_marks_the_fouls_worth_one_shot_and_the_ball(data, v2_game, reading):
    def marked(tables):
        return tables.plays.filter(kind="foul", free_throws_left=1).select("period", "side").rows()

    v3 = pl.scan_parquet(data / "plays_v3/2024-25.parquet")
    for label in ("Transition Take", "Away From Play"):
        game_id, period, side = (
            v3.filter(subType=label).select("gameId", "period", "location").collect().row(0)
        )
        from_v3 = marked(reading(v3.filter(gameId=game_id).collect()).tables)
        assert (int(period), {"h": "home", "v": "away"}[side]) in from_v3
        assert marked(v2_game(game_id)) == from_v3
    assert len(marked(read([data / "feeds/espn"]))) == 1
