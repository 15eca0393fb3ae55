"""Plays and games, written as briefly as a scorer would."""

import random
from itertools import count

from hoopcast.game.fold import fold
from hoopcast.game.game import Game, Header
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play, PlayColumns

_ids = count(1)


def play(when, kind, side=None, points=0, shown=(None, None), **fields):
    """`when` is like "1 11:40", a period and its clock; `shown` is the feed's home and away score."""
    period, time = when.split()
    minutes, seconds = time.split(":")
    left = int(minutes) * 60 + float(seconds)
    return Play(str(next(_ids)), int(period), left, Kind(kind), points, side, *shown, **fields)


def basket(when, side, points=2, shown=(None, None)):
    return play(when, "shot", side, points, shown, shot_value=points)


def game(plays, game_id="g1", status="live", score=(None, None), players=(), **header):
    header = Header(**{"home_team": "BOS", "away_team": "NYK", "origin": "replay"} | header)
    return Game(
        game_id=game_id,
        header=header,
        status=status,
        as_of=float(len(plays)),
        plays=list(plays),
        home_score=score[0],
        away_score=score[1],
        players=list(players),
    )


def folded(*plays):
    return fold(PlayColumns.from_plays(plays, NBA))


def scores(snapshots):
    return list(zip(snapshots.home_score.tolist(), snapshots.away_score.tolist(), strict=True))


def careless_plays(seed):
    """Plays of every kind in order of the clock, by a scorer who drops baskets and mistypes scores."""
    rng = random.Random(seed)
    plays, score = [], {"home": 0, "away": 0}
    for period in range(rng.choice([1, 1, 1, 2]), rng.randint(3, 7)):
        left = float(NBA.clock.period_length[period])
        while left > 0:
            left = max(round(left - rng.choice([0, 0, 0.4, 9, 24, 70]), 1), 0)
            kind, side = rng.choice([*Kind, *[Kind.SHOT] * 10]), rng.choice(["home", "away"])
            points = rng.choice({Kind.SHOT: [0, 2, 3], Kind.FREE_THROW: [0, 1]}.get(kind, [0]))
            score[side] += points
            shown = rng.choices([tuple(score.values()), (None, None), (1, 0)], weights=[20, 5, 1])[0]
            if rng.random() > 0.03:
                plays.append(Play(str(len(plays)), period, left, kind, points, side, *shown))
    return plays
