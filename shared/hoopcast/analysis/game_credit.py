"""This has moved to `hoopcast.analysis.credit_from_curve`."""

from hoopcast.analysis import credit_from_curve
from hoopcast.game.league import NBA


def game_credit(curve, plays=(), players=(), league=NBA, *, clutch=False):
    return credit_from_curve.game_credit(curve, league, plays, players, clutch=clutch)
