"""Draws one game's win probability as a picture that is fit to publish."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from hoopcast.game.arrays import Floats
from hoopcast.game.clock import GameClock
from hoopcast.messages.curve import Point
from hoopcast.messages.past import GameSummary, PastGame
from hoopcast.models.resolver import model_name
from hoopcast.reports.figures import GUIDE, plain
from hoopcast.text import printable

_HOME, _AWAY, _INK, _QUIET = "#2166ac", "#d6600a", "#1b1f24", "#59616b"
_LEFT, _RIGHT = 0.085, 0.97
_BADGE: dict[str, Any] = {"color": "white", "weight": "bold", "size": 8.5, "ha": "center", "va": "center"}
_BADGES_APART = 0.028  # of the plot's width
_SOURCES = {"published": "as published during the game", "computed": "computed afterwards from the plays"}


# A feed's text may hold dollar signs.
@rc_context({"text.parse_math": False})
def draw_game(by_model: Sequence[PastGame], clock: GameClock) -> Figure:
    """Draw the curve that each model gave one game, above the lead. All else comes from the first."""
    past, curves = by_model[0], _labelled_curves(by_model)
    figure = Figure(figsize=(11, 7.4))
    grid = figure.add_gridspec(2, height_ratios=[4, 1], left=_LEFT, right=_RIGHT, top=0.83, bottom=0.27)
    grid.update(hspace=0.1)
    chance = figure.add_subplot(grid[0])
    lead = figure.add_subplot(grid[1], sharex=chance)
    _draw_chances(chance, past.game, curves)
    _draw_lead(lead, past.curve)
    for axes in chance, lead:
        mark_periods(plain(axes), clock, max(past.curve[-1].period, clock.periods))
    chance.tick_params(axis="x", which="both", labelbottom=False, length=0)
    _mark_biggest_plays(figure, chance, past, clock)

    game = past.game
    score = f"{game.away_name.name} {game.away_score} at {game.home_name.name} {game.home_score}"
    figure.text(_LEFT, 0.945, score, size=min(19, 1200 / len(score)), weight="bold", color=_INK)
    figure.text(_LEFT, 0.905, _subtitle(past, clock), size=12, color=_QUIET)
    credit = f"Model: {next(iter(curves))}, {_SOURCES[past.source or 'computed']}"
    figure.text(_RIGHT, 0.015, credit, size=8.5, color=_QUIET, ha="right")
    return figure


def _labelled_curves(by_model: Sequence[PastGame]) -> dict[str, Sequence[Point]]:
    """Label each curve by its model's name, and number the versions of a name that comes again."""
    names = [model_name(each.model or "") for each in by_model]
    return {
        f"{name} {names[: place + 1].count(name)}" if names.count(name) > 1 else name: by_model[place].curve
        for place, name in enumerate(names)
    }


def mark_periods(axes: Axes, clock: GameClock, periods: int) -> None:
    """Draw a line between periods, and each one's name under its middle."""
    ends = clock.period_end[: periods + 1]
    names = [clock.describe(period, 0).split()[0] for period in range(1, periods + 1)]
    axes.set_xticks(ends, [""] * len(ends))
    axes.set_xticks(ends[1:] - np.diff(ends) / 2, names, minor=True)
    axes.tick_params(axis="x", which="minor", length=0)
    axes.set_xlim(0, ends[-1] + 10)


def _subtitle(past: PastGame, clock: GameClock) -> str:
    game, last = past.game, past.curve[-1]
    state = clock.describe(last.period, last.clock)
    if past.status == "final":
        overtimes = game.overtimes or 0
        state = {0: "Final", 1: "Final after overtime"}.get(overtimes, f"Final after {overtimes} overtimes")
    day = f"{game.date.day} {game.date:%B %Y}" if game.date else ""
    return "  ·  ".join(filter(None, [game.occasion, day, state]))


def _columns(curve: Sequence[Point], *names: str) -> list[Floats]:
    return [np.array([getattr(point, name) for point in curve], dtype=np.float64) for name in names]


def _shade(axes: Axes, elapsed: Floats, values: Floats, level: float, alpha: float) -> None:
    """Fill the time that the home team is above `level` in its colour, and the rest in the visitors'."""
    for colour, bound in (_HOME, np.maximum), (_AWAY, np.minimum):
        axes.fill_between(elapsed, bound(values, level), level, step="post", color=colour, alpha=alpha, lw=0)
    axes.axhline(level, color=GUIDE, linewidth=0.8)


def _draw_chances(axes: Axes, game: GameSummary, curves: Mapping[str, Sequence[Point]]) -> None:
    for number, (label, curve) in enumerate(curves.items()):
        elapsed, p_home = _columns(curve, "elapsed", "p_home")
        colour, width = (f"C{number + 1}", 1.0) if number else (_INK, 1.4)
        axes.step(elapsed, p_home, where="post", label=label, color=colour, lw=width, zorder=3 - bool(number))
        if not number:
            _shade(axes, elapsed, p_home, 0.5, 0.2)
    axes.set_ylim(-0.02, 1.02)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["100%", "75%", "50%", "75%", "100%"])
    axes.text(0, 1.04, "Chance of\nwinning", transform=axes.transAxes, ha="right", size=9, color=_QUIET)
    # The names stand outside the plot, where no curve can cross them.
    for name, height, colour in (game.home_name, 0.75, _HOME), (game.away_name, 0.25, _AWAY):
        text = axes.text(-0.068, height, name.nickname, transform=axes.transAxes, ha="center", va="center")
        text.set(rotation=90, color=colour, size=14, weight="bold")
    if len(curves) > 1:
        axes.figure.legend(loc="upper right", bbox_to_anchor=(_RIGHT, 0.935), ncols=4, frameon=False)


def _draw_lead(axes: Axes, curve: Sequence[Point]) -> None:
    elapsed, home, away = _columns(curve, "elapsed", "home_score", "away_score")
    _shade(axes, elapsed, home - away, 0, 0.6)
    axes.set_ylabel("Lead", color=_QUIET)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda points, _: f"{abs(points):.0f}"))


def _mark_biggest_plays(figure: Figure, axes: Axes, past: PastGame, clock: GameClock) -> None:
    """Number the plays in order of time above the plot, and list them below it."""
    biggest = {(play.seq, play.play_id) for play in past.biggest_plays}
    plays = [point for point in past.curve if point.kind == "play" and (point.seq, point.play_id) in biggest]
    places = _spread([play.elapsed / axes.get_xlim()[1] for play in plays])
    if plays:
        figure.text(_LEFT, 0.195, "Biggest plays, by the chance that they added", weight="bold", color=_INK)
    for number, (play, place) in enumerate(zip(plays, places, strict=True), 1):
        team, colour = (past.game.home_name, _HOME) if play.p_change > 0 else (past.game.away_name, _AWAY)
        circle = {"boxstyle": "circle,pad=0.25", "facecolor": colour, "linewidth": 0}
        at = play.elapsed, play.p_home
        axes.plot(*at, "o", color=colour, markeredgecolor="white", markersize=7, zorder=4, clip_on=False)
        line = {"arrowstyle": "-", "color": colour, "linewidth": 0.6, "alpha": 0.6}
        axes.annotate(
            str(number), at, (place, 1.05), textcoords="axes fraction", bbox=circle, arrowprops=line, **_BADGE
        )
        height = 0.2 - 0.031 * number
        figure.text(_LEFT + 0.008, height, str(number), bbox=circle, **_BADGE)
        when = clock.describe(play.period, play.clock) + " s" * (play.clock < 60)
        figure.text(0.11, height, when, va="center", color=_QUIET)
        gain = f"{team.code[:5]} +{abs(play.p_change):.0%}"
        figure.text(0.2, height, gain, va="center", color=colour, weight="bold")
        figure.text(0.3, height, _play_text(play, past.game), va="center", color=_INK)


def _play_text(play: Point, game: GameSummary) -> str:
    text = printable(play.text)
    if not text.strip():  # Files of possessions have no words.
        team = {"home": game.home_name.nickname, "away": game.away_name.nickname, None: ""}[play.side]
        text = f"{team} {(play.play_kind or 'play').replace('_', ' ')}"
    return f"{textwrap.shorten(text, 85, placeholder='…')}  ({play.away_score}-{play.home_score})"


def _spread(places: list[float]) -> list[float]:
    """Move rising places between 0 and 1 apart, so that the badges of a close finish do not overlap."""
    for index in range(1, len(places)):
        places[index] = max(places[index], places[index - 1] + _BADGES_APART)
    return [min(place, 1 - _BADGES_APART * (len(places) - 1 - index)) for index, place in enumerate(places)]
