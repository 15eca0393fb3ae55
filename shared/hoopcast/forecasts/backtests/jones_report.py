"""Makes the tables and charts in which the pregame backtest repeats the studies of Jones (2016)."""

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import probplot

from hoopcast.forecasts.papers.jones import CANDIDATES, PUBLISHED
from hoopcast.forecasts.papers.jones_studies import LEVEL, TRAINING, JonesStudies
from hoopcast.game.arrays import Floats
from hoopcast.game.league import League
from hoopcast.game.seasons import describe_seasons
from hoopcast.reports.figures import GUIDE, HALF, one_plot
from hoopcast.reports.formatting import Section, number

_PAPER = "Eric Scot Jones's master's thesis, Predicting Outcomes of NBA Basketball Games (2016)"

_VARIABLES = {
    "fg_pct": "Field goal %",
    "fg3_pct": "Three-point %",
    "ft_pct": "Free throw %",
    "oreb": "Offensive rebounds",
    "ast": "Assists",
    "tov": "Turnovers",
    "fta": "Free throws tried",
    "ftm": "Free throws made",
    "dreb": "Defensive rebounds",
    "reb": "Rebounds",
}


def jones_sections(studies: JonesStudies | None, league: League) -> list[Section]:
    if not league.has_papers:
        return [Section("Jones (2016)", f"{_PAPER}, studied the NBA alone, so its methods are left out.")]
    methods = (
        f"The rows marked Jones follow {_PAPER}. Its spread model predicts the margin, and its logistic model"
        " the winner, from seven differences between the teams' box scores. Before a game these are estimated"
        " from each team's last three games (their mean, their median, or weighted 1-2-1 by rank) or from"
        " its season so far. The 70/30 blend is 70% that spread and 30% the difference in mean margin."
    )
    if studies is None:
        lacking = f"Repeating its own studies needs the game logs of {describe_seasons(TRAINING)}."
        return [Section("The methods of Jones (2016)", f"{methods} {lacking}")]
    about = Section("The methods of Jones (2016)", f"{methods} The tables below repeat its own studies.")
    return [about, _fit_section(studies), _accuracy_section(studies), _bracket_section(studies)]


def _fit_section(studies: JonesStudies) -> Section:
    def row(variable: str) -> tuple[str, ...]:
        models = studies.refitted.spread, PUBLISHED.spread, studies.refitted.logistic, PUBLISHED.logistic
        chosen = {"spread": studies.stepwise_spread, "logistic": studies.stepwise_logistic}
        return (
            _VARIABLES[variable],
            ", ".join(model for model, variables in chosen.items() if variable in variables),
            *(number(coefficients.get(variable), ".3f") for coefficients in models),
            number(studies.variance_inflation.get(variable), ".2f"),
        )

    return Section(
        f"Jones's coefficients, refitted on the {studies.games:,} games of {describe_seasons(TRAINING)}",
        "A coefficient is what one unit of difference is worth: points in the spread model, and log-odds in"
        f" the logistic. Stepwise selection, at p = {LEVEL}, picks a variable for the models under 'Chosen"
        " for'. VIF, the variance inflation factor, is 1 for a variable that the others do not predict. The"
        f" spread model explains {studies.r_squared:.2%} of the squared margins (published: 91.45%), and a"
        f" test of whether seasons differ gives p = {studies.season_indicators_p:.2f}."
        " A residual, in the charts, is a real margin less the one that the spread model fits.",
        ("Difference in", "Chosen for", "Spread", "Published", "Logistic", "Published", "VIF"),
        [row(variable) for variable in CANDIDATES],
        labels=2,
    )


def _accuracy_section(studies: JonesStudies) -> Section:
    rows = []
    for each in studies.accuracy:
        shares = each.spread, each.published_spread, each.logistic, each.published_logistic
        rows.append((each.inputs, each.season, f"{each.games:,}", *(number(one, ".1%") for one in shares)))
    header = ("Inputs", "Season", "Games", "Spread", "Published", "Logistic", "Published")
    note = (
        "Each share is of the winners named by that model. A game's own box score is not known before it, so"
        " the first row is no forecast. The published shares are of 50, 604 and 62 games."
    )
    return Section("Jones's accuracy, on whole seasons", note, header, rows, labels=2)


def _bracket_section(studies: JonesStudies) -> Section:
    rows = []
    for picks in studies.brackets:
        winners = " > ".join(map(" ".join, picks.winners))
        rows.append((picks.season, picks.method, winners, picks.champion, f"{picks.right} of 15"))
    note = (
        "Each is filled in before the playoffs, with the published coefficients. Jones got 8 of 15 in 2013."
    )
    header = ("Season", "Method", "Winners picked, round by round", "Champion", "Correct")
    return Section("Jones's playoff brackets", note, header, rows, labels=4)


def residual_plots(fitted: Floats, errors: Floats) -> dict[str, Figure]:
    """Draw the four checks that Jones (2016) makes of the least-squares fit."""
    standard, residual = errors / errors.std(), "Standardised residual"
    (quantiles, ordered), _ = probplot(standard)
    scatters = {  # each with the slope of the line that it should follow
        "residuals against fitted margins": ("Fitted margin", fitted, standard, 0),
        "normal probability plot": ("Normal quantile", quantiles, ordered, 1),
        "residuals in date order": ("Game", np.arange(len(standard)), standard, 0),
    }
    figures = {}
    for title, (across, x, y, slope) in scatters.items():
        figures[title], axes = one_plot(HALF, across, residual)
        axes.scatter(x, y, s=4, alpha=0.4, linewidths=0, rasterized=True)
        axes.axline((0, 0), slope=slope, color=GUIDE, linewidth=0.8)
    figures["histogram of residuals"], axes = one_plot(HALF, residual, "Games")
    axes.hist(standard, bins=40)
    return {f"Jones's spread model: {title}": figure for title, figure in figures.items()}
