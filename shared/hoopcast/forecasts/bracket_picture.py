"""Draws a bracket, with the seeds down the left and a column for each round."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import fill
from typing import TYPE_CHECKING

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hoopcast.reports.figures import GUIDE
from hoopcast.reports.formatting import percent

if TYPE_CHECKING:
    from hoopcast.forecasts.series import BracketForecast, SeriesScore

_MOST_SHOWN = 8  # of a round's likeliest winners
_SEED_COLUMN = 0.25  # The seeds need less room than the rounds, which are 1 apart.
_LETTERS_AN_INCH = 12
_MUTED = "#555b66"


def bracket_picture(forecast: "BracketForecast") -> Figure:
    """Draw the bracket upright and narrow, so that a phone can show it whole."""
    bracket, by_code = forecast.bracket, {each.team: each for each in forecast.teams}
    teams, rules = [by_code[code] for code in bracket.teams], bracket.rules
    rounds = len(rules.rounds)
    width = 1.3 + 1.45 * rounds
    figure = Figure(figsize=(width, 2 + 0.46 * len(teams)), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.25, rounds + 0.5), ylim=(len(teams) - 0.4, -1.7))
    axes.set_axis_off()
    axes.set_title(f"The {bracket.league.title} playoffs, on the morning of {forecast.date}", loc="left")
    note = "The top seeds have byes, and the best seed left always meets the worst. " * rules.reseeds
    note = fill(note + forecast.method, int(width * _LETTERS_AN_INCH))
    figure.supxlabel(note, x=0.02, ha="left", fontsize=10, color=_MUTED)
    spots = [(_SEED_COLUMN, float(place)) for place in range(len(teams))]
    for spot, each in zip(spots, teams, strict=True):
        _box(axes, *spot, f"{each.seed} {each.team}", 0)
    for round in range(1, rounds + 1):
        # With reseeding no team has a fixed path, so each round is one box.
        size = len(teams) if rules.reseeds else 2**round
        for first in range(0, len(teams), size):
            y = first + (size - 1) / 2
            for from_x, from_y in dict.fromkeys(spots[first : first + size]):
                bend = (round + from_x) / 2 - _SEED_COLUMN / 2 * (round == 1)
                axes.plot([from_x, bend, bend, round], [from_y, from_y, y, y], color=GUIDE, linewidth=0.8)
            spots[first : first + size] = [(round, y)] * size
            chances = {each.team: each.chances[round - 1] for each in teams[first : first + size]}
            likeliest = sorted(chances, key=lambda team: -chances[team])[:_MOST_SHOWN]
            lines = [f"{team} {percent(chances[team]):>6}" for team in likeliest if chances[team]]
            scores = [each for each in forecast.series if each.round == round and each.team in chances]
            _box(axes, round, y, "\n".join([*lines, *_score_lines(scores)]), chances[likeliest[0]])
    headings = [*(fill(f"Reaches the {each.name}", 14) for each in rules.rounds[1:]), "Wins the title"]
    for x, heading in (_SEED_COLUMN, "Seed"), *enumerate(headings, start=1):
        axes.text(x, -0.6, heading, ha="center", va="bottom", fontsize=10, color=_MUTED)
    if len(rules.conferences) > 1:
        for number, (name, _) in enumerate(groupby(each.conference for each in teams)):
            y = (number + 0.5) * rules.places - 0.5
            axes.text(-0.2, y, name, rotation=90, ha="center", va="center", fontsize=13, weight="bold")
    return figure


def _score_lines(scores: Sequence["SeriesScore"]) -> list[str]:
    """Write each score with its leader first."""
    sides = (sorted([(-each.wins, each.team), (-each.losses, each.opponent)]) for each in scores)
    return [f"{leader} {-most}-{-fewest} {other}" for (most, leader), (fewest, other) in sides]


def _box(axes: Axes, x: float, y: float, text: str, chance: float) -> None:
    look = {"boxstyle": "round,pad=0.4", "facecolor": colormaps["Blues"](0.35 * chance), "edgecolor": GUIDE}
    axes.text(x, y, text, ha="center", va="center", family="monospace", fontsize=11, bbox=look)
