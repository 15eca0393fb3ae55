"""The tables of a backtest of playoff series."""

from hoopcast.analysis.pregame.sections import Section, scores_of
from hoopcast.history.seasons import describe_seasons
from hoopcast.pregame.judging import Result
from hoopcast.pregame.playoffs.backtest import HOME_COURT, Backtest, method_name
from hoopcast.pregame.playoffs.classifiers import ATTRIBUTE_SETS, CLASSIFIERS


def sections(backtest: Backtest) -> list[Section]:
    scores = Section(
        f"{backtest.series:,} series of {describe_seasons(backtest.seasons)}",
        "Each is forecast before its first game, by models fitted on earlier seasons. Above 0, Less ours"
        " means that ours was better; ± gives a 95% interval. Winner is the winners' mean chance.",
        ("Method", "Series", "Brier", "Less ours", "Right", "Winner"),
        [(*scores_of(result), f"{result.winner_chance:.1%}") for result in backtest.methods],
    )
    if not backtest.each_left_out_2003_to_2011:
        return [
            scores,
            Section("The paper", "Its own studies need the logs of 2002-03:2011-12, with playoffs."),
        ]
    studies = {
        "The paper: 2003 to 2011, each left out in turn": (
            backtest.each_left_out_2003_to_2011,
            "77%",
            "75.2%",
        ),
        "The paper: then 2012": (backtest.then_on_2012, "60%", "74.11%"),
    }
    return [scores, *(_study(title, *study) for title, study in studies.items() if study[0])]


def _study(title: str, results: list[Result], right: str, winner: str) -> Section:
    by_method = {result.method: result for result in results}
    cells = {
        name: f"{100 * each.accuracy.mean:.1f} / {100 * each.winner_chance:.1f}"
        for name, each in by_method.items()
    }
    return Section(
        title,
        f"Right / Winner, in percent. Published, as the best of many tries: {right} right by neighbours-15 on"
        f" set 4, and {winner} to the winner by naive-bayes on set 1. Home court won"
        f" {by_method[HOME_COURT].accuracy.mean:.1%} of these {by_method[HOME_COURT].forecasts} series.",
        ("Classifier", *(f"Set {number}" for number in ATTRIBUTE_SETS)),
        [(name, *(cells[method_name(name, number)] for number in ATTRIBUTE_SETS)) for name in CLASSIFIERS],
    )
