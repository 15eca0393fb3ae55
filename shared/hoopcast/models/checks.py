"""Tests any model: that it cannot see the future, and that it shows good sense."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from hoopcast.game.arrays import Floats
from hoopcast.game.fold import fold
from hoopcast.game.league import League
from hoopcast.game.plays import AWAY, HOME, Kind, Play, PlayColumns, Side
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import PriorColumns
from hoopcast.models.versions import ModelVersion

_GAMES, _PLAYS_A_PERIOD = 24, 100
# The share of the made-up plays that are of each kind, and score so many points.
_OUTCOMES = {
    (Kind.SHOT, 0): 0.3,
    (Kind.SHOT, 2): 0.18,
    (Kind.SHOT, 3): 0.07,
    (Kind.REBOUND, 0): 0.25,
    (Kind.TURNOVER, 0): 0.08,
    (Kind.FOUL, 0): 0.09,
    (Kind.TIMEOUT, 0): 0.03,
}
_ROUNDING = 1e-6  # Some libraries add up 4-byte floats in an order that depends on the number of rows.
_NOISE = 0.005  # A change in a probability that nobody watching would see.


@dataclass(frozen=True)
class ModelCheck:
    """This is the outcome of one check. A version that fails an `essential` one cannot be the default."""

    name: str
    essential: bool
    problem: str | None  # None if it passed


def run_checks(version: ModelVersion) -> list[ModelCheck]:
    """Put a version to every check, on made-up games that are the same each time."""
    results = []
    for name, essential, check in _CHECKS:
        games = _made_up_games(version.league)  # They are made afresh, since a model may write to them.
        try:
            problem = check(version, *games)
        except Exception as error:  # A package's own code may raise anything.
            problem = f"{type(error).__name__}: {error}"
        results.append(ModelCheck(name, essential, problem))
    return results


def _answers(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    clock = plays.league.clock
    period, share, lead, game = (
        grid.ravel()
        for grid in np.meshgrid(
            np.arange(1, clock.max_periods + 1), [1, 0.5, 0.001, 0], [-100, -61, -1, 0, 3, 899], range(3)
        )
    )
    strange = Snapshots.from_columns(
        plays.league,
        game=game,
        period=period,
        clock=clock.period_length[period] * share,
        home_score=100 + lead,
        away_score=100,
        momentum=-lead[:, None],
    )
    extreme = PriorColumns(np.array([-60.0, 0, 60]), np.array([100.0, 0, -100]))
    for rows, known in (plays, priors), (plays[:1], priors), (strange, extreme):
        p_home = np.asarray(version.model.p_home(rows, known), dtype=np.float64)
        if p_home.shape != (len(rows),):
            return f"for {len(rows):,} snapshots it gave an array of shape {p_home.shape}"
        if (wrong := ~((p_home >= -_ROUNDING) & (p_home <= 1 + _ROUNDING))).any():
            return f"it gave {p_home[wrong][0]} {_describe(rows, int(wrong.argmax()))}"
    return None


def _does_not_look_ahead(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    """Ask as the stream does, with a few rows of one game, only that game's prior and no play numbers."""
    random = np.random.default_rng(0)
    for rows in plays, every_second(plays[plays.game < 4]):
        among_all = version.p_home(rows, priors)
        for game in range(4):
            own = np.flatnonzero(rows.game == game)
            prior = PriorColumns(**{name: column[[game]] for name, column in vars(priors).items()})
            cuts = [own[: int(len(own) * share)] for share in (0.05, 0.5, 0.95)]
            for some in (*cuts, own[[len(own) // 2]], random.permutation(own)[:50]):
                zeros = np.zeros(len(some), dtype=np.int8)
                alone = version.p_home(replace(rows[some], game=zeros, play=zeros), prior)
                if gap := _largest(np.abs(alone - among_all[some]), rows[some], _ROUNDING):
                    return f"without the other rows and games, its probability changes by {gap}"
    return None


def _leaves_its_input(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    before = deepcopy(vars(plays) | vars(priors))
    version.p_home(plays, priors)
    changed = [name for name, now in (vars(plays) | vars(priors)).items() if (now != before[name]).any()]
    return f"it changes {', '.join(changed)}" if changed else None


def _survives_storage(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    restored = ModelVersion.from_bytes(version.to_bytes())
    gap = _largest(np.abs(restored.p_home(plays, priors) - version.p_home(plays, priors)), plays, _ROUNDING)
    return gap and f"once stored and read back, its probability changes by {gap}"


def _points_help(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    p_home = version.p_home(plays, priors)
    home_scores = version.p_home(replace(plays, home_score=plays.home_score + 1), priors)
    away_scores = version.p_home(replace(plays, away_score=plays.away_score + 1), priors)
    loss = _largest(np.maximum(p_home - home_scores, away_scores - p_home), plays, _NOISE)
    return loss and f"one more point costs a team {loss}"


def _the_ball_helps(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    plays = plays[plays.free_throws == 0]

    def with_ball(side: int) -> Floats:
        ball = np.full_like(plays.possession, side)
        return version.p_home(replace(plays, possession=ball, next_ball=ball), priors)

    loss = _largest(with_ball(AWAY) - with_ball(HOME), plays, _NOISE)
    return loss and f"having the ball costs a team {loss}"


def _a_better_line_helps(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    better = replace(priors, expected_margin=priors.expected_margin + 1)
    loss = _largest(version.p_home(plays, priors) - version.p_home(plays, better), plays, _NOISE)
    return loss and f"one more point of expected margin costs a team {loss}"


def _knows_open_from_decided(version: ModelVersion, plays: Snapshots, priors: PriorColumns) -> str | None:
    even = PriorColumns(np.zeros(_GAMES), np.zeros(_GAMES))
    if not 0.35 < (at_tip_off := version.p_home(plays[:1], even)[0]) < 0.65:
        return f"it gives one of two equal teams {at_tip_off:.3f} at tip-off"
    late = plays[(plays.seconds_left < 60) & (np.abs(plays.lead) >= 15)]
    p_home = version.p_home(late, even)
    chance = _largest(np.where(late.lead > 0, 1 - p_home, p_home), late, 0.05)
    return chance and f"it gives a beaten team a chance of {chance}"


def _largest(amounts: Floats, rows: Snapshots, allowed: float) -> str | None:
    """Say what the largest amount is and where, unless it is allowed."""
    row = int(amounts.argmax())
    return None if amounts[row] <= allowed else f"{amounts[row]:.3g} {_describe(rows, row)}"


def _describe(rows: Snapshots, row: int) -> str:
    time = rows.league.clock.describe(int(rows.period[row]), float(rows.clock[row]))
    return f"at {time}, with the home team's lead at {rows.lead[row]:+}"


def _made_up_games(league: League) -> tuple[Snapshots, PriorColumns]:
    """Fold games in which the teams take turns to shoot, foul, lose the ball or call a timeout."""
    random, clock = np.random.default_rng(0), league.clock
    shape = (_GAMES, clock.periods, _PLAYS_A_PERIOD)
    game, period, turn = (grid.ravel() for grid in np.indices(shape))
    left = np.sort(random.uniform(0, clock.period_seconds, shape))[..., ::-1].ravel().round(1)
    outcome = random.choice(len(_OUTCOMES), len(game), p=list(_OUTCOMES.values()))
    sides: tuple[Side, ...] = ("home", "away")
    each_way = [Play("", 1, 0, kind, points, side) for kind, points in _OUTCOMES for side in sides]
    plays = PlayColumns.from_plays(each_way, league)[2 * outcome + turn % 2]
    plays = replace(plays, game=game.astype(np.int32), period=(period + 1).astype(np.int16), clock=left)
    return fold(plays, _GAMES), PriorColumns(np.linspace(-12, 12, _GAMES), random.normal(0, 5, _GAMES))


_CHECKS: list[tuple[str, bool, Callable[[ModelVersion, Snapshots, PriorColumns], str | None]]] = [
    ("gives a probability for every snapshot", True, _answers),
    ("does not look ahead", True, _does_not_look_ahead),
    ("leaves its input as it was", True, _leaves_its_input),
    ("is the same once stored", True, _survives_storage),
    ("never counts a point against a team", False, _points_help),
    ("never counts the ball against a team", False, _the_ball_helps),
    ("never counts a better line against a team", False, _a_better_line_helps),
    ("tells an open game from a decided one", False, _knows_open_from_decided),
]
