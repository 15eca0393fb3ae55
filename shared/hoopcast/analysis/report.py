"""A backtest as one web page that needs no other file and no network."""

import base64
import io
from collections.abc import Mapping
from dataclasses import replace

import jinja2
import numpy as np
import polars as pl
from matplotlib.figure import Figure

from hoopcast.analysis import charts
from hoopcast.analysis.backtest import Backtest
from hoopcast.analysis.probabilities import forecast
from hoopcast.analysis.scorecards import MEASURES
from hoopcast.analysis.studies import Study
from hoopcast.game.arrays import changed
from hoopcast.history.seasons import describe_seasons


def report(backtest: Backtest, studies: Mapping[str, Study]) -> str:
    """`studies` has the models that were trained for this backtest."""
    cards, models = backtest.cards, list(backtest.cards)
    figures = {
        "by_second": charts.brier_by_second(cards),
        "reliability": charts.reliability_diagram(cards),
        "box_plots": charts.box_plots(
            {model: card.games["brier"].to_numpy() for model, card in cards.items()}
        ),
        "game": charts.game_curve(_wildest_game(backtest)),
    }
    if studies:
        by_size = {model: study.by_training_size for model, study in studies.items()}
        left_out = {model: study.by_season_left_out for model, study in studies.items()}
        figures["by_training_size"] = charts.briers_by("Training seasons, latest first", by_size, models)
        figures["left_out"] = charts.briers_by("Season left out", left_out, models)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("hoopcast.analysis", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["seasons"] = describe_seasons
    return pages.get_template("report.html").render(
        summary=backtest.summary(),
        measures=MEASURES,
        studies=studies,
        figures={name: _embedded(figure) for name, figure in figures.items()},
    )


def _wildest_game(backtest: Backtest) -> dict[str, pl.DataFrame]:
    """Each model's curve in the last season's game with the most changes of leader."""
    sample = backtest.test[-1]
    snapshots = sample.season.snapshots
    led = snapshots[snapshots.lead != 0]
    game = np.bincount(led.game[changed(np.sign(led.lead))], minlength=1).argmax()
    its_own = snapshots[snapshots.game == game]
    its_own = replace(its_own, game=its_own.game - game)
    games = sample.games.slice(int(game), 1)
    return {
        model: forecast(games, its_own, version, "second") for model, version in backtest.versions.items()
    }


def _embedded(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
