"""Gives the chance of each playoff game from the regular season, by the classifiers of van Roon (2012)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from hoopcast.errors import HoopcastError
from hoopcast.forecasts.bracket import seeds_on
from hoopcast.forecasts.papers.box_scores import REBOUNDS, SHOOTING, with_box_scores
from hoopcast.game.arrays import Floats
from hoopcast.game.league import NBA
from hoopcast.rating.playoffs.series_results import first_day, series_so_far
from hoopcast.rating.playoffs.series_rules import hosts
from hoopcast.tables.game_tables import GameTables

LEAST_GAMES = 50
_SEEDS = 8  # in each conference

CLASSIFIERS: dict[str, Any] = {
    "naive-bayes": GaussianNB(),
    # A series' games tie for distance, and the default search breaks ties by how many cores it has.
    **{f"neighbours-{count}": KNeighborsClassifier(count, algorithm="kd_tree") for count in (5, 10, 15, 20)},
    "tree": DecisionTreeClassifier(
        criterion="entropy",
        min_samples_split=10,
        min_samples_leaf=5,
        min_impurity_decrease=0.02,
        random_state=0,
    ),
}

_WIN_RATES = ("win_rate", "home_win_rate", "away_win_rate")
_SCORING = ("pts", "fg_pct", "fg3_pct")
_OFFENCE = (*_SCORING, "ft_pct", "reb", "tov")
_AGAINST = "_against"
_GAMES_A_SEASON = 82
_TEAMS_FOR_STANDINGS = 25  # with so many, each conference has its eight

# Of each team. Table 6 has the first three, and Figure 4 the others.
ATTRIBUTE_SETS = {
    1: ("seed", "round", *_WIN_RATES),
    2: (*_OFFENCE, *(name + _AGAINST for name in _OFFENCE)),
    3: ("seed", *_OFFENCE),
    4: ("seed", *_WIN_RATES, *_SCORING, *(name + _AGAINST for name in _SCORING)),
    5: ("seed", *_WIN_RATES, *_SCORING),
}


def attributes(known: GameTables, seeds: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Return a row for each `season` and seeded `team` that has box scores, in the paper's units."""
    played = with_box_scores(known).filter(stage="regular")

    def means(side: str) -> pl.DataFrame:
        counts = played.group_by("season", team=side).agg(pl.selectors.integer().mean())
        turnovers = _GAMES_A_SEASON * pl.col("tov")
        return counts.select("season", "team", "pts", **SHOOTING, reb=REBOUNDS, tov=turnovers)

    won = 100 * pl.col("won")
    rates = played.group_by("season", "team").agg(
        win_rate=won.mean(),
        home_win_rate=won.filter("at_home").mean(),
        away_win_rate=won.filter(~pl.col("at_home")).mean(),
    )
    rows = [
        (season, team, 1 + place % _SEEDS) for season in seeds for place, team in enumerate(seeds[season])
    ]
    table = pl.DataFrame(rows, {"season": pl.String, "team": pl.String, "seed": pl.Int64}, orient="row")
    for more in rates, means("team"), means("opponent"):
        table = table.join(more, on=["season", "team"], suffix=_AGAINST)
    return table.drop_nulls()


def past_seeds(games: pl.DataFrame) -> dict[str, list[str]]:
    """Return the seeds of each season whose playoffs and standings are known."""
    regular = games.filter(stage="regular").drop_nulls("date")
    whole = regular.filter(pl.n_unique("home_team").over("season") >= _TEAMS_FOR_STANDINGS)
    playoffs = games.filter(stage="playoffs").drop_nulls("date")
    seasons = sorted({*whole["season"].unique()} & {*playoffs["season"].unique()})
    return {season: seeds_on(first_day(games, season), games, NBA) for season in seasons}


def with_attributes(pairs: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """Add the `attributes` of the `home_team` and of the `away_team`, or nulls."""
    for side in "home", "away":
        theirs = table.select("season", pl.exclude("season").name.prefix(f"{side}_"))
        pairs = pairs.join(theirs, on=["season", f"{side}_team"], how="left", maintain_order="left")
    return pairs.with_columns(home_round="round", away_round="round")


def have_attributes(pairs: pl.DataFrame) -> pl.Series:
    """Tell which rows of `with_attributes` found both teams'."""
    return pairs["home_seed"].is_not_null() & pairs["away_seed"].is_not_null()


def past_games(games: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """Return the playoff games to learn from, `with_attributes`, and whether the home team `won`."""
    hosted = series_so_far(games, NBA).filter("at_home")
    pairs = hosted.select("season", "round", "won", home_team="team", away_team="opponent")
    return with_attributes(pairs, table).drop_nulls()


def forecast(
    classifier: str, attribute_set: int, series: pl.DataFrame, known: GameTables, seeds: Sequence[str]
) -> tuple[Floats, str]:
    """Give the `chances` of one morning's `series`, learnt from earlier seasons, and their basis."""
    if classifier not in CLASSIFIERS or attribute_set not in ATTRIBUTE_SETS:
        raise HoopcastError(f"choose one of {', '.join(CLASSIFIERS)}, and attributes from 1 to 5")
    day, season = series.select("date", "season").row(0)
    known = known.where(pl.col("date") < day)
    table = attributes(known, past_seeds(known.games) | {season: list(seeds)})
    training = past_games(known.games, table).filter(pl.col("season") < season)
    series = with_attributes(series, table)
    if training.height < LEAST_GAMES or not have_attributes(series).all():
        raise HoopcastError(
            "a classifier needs seeded teams with box scores from this season, and earlier playoffs to learn"
            " from: import the game logs, or leave it out"
        )
    basis = f"From van Roon's {classifier} on attribute set {attribute_set},"
    basis += f" trained on {training.height:,} playoff games."
    return chances(classifier, attribute_set, training, series), basis


def chances(classifier: str, attribute_set: int, training: pl.DataFrame, series: pl.DataFrame) -> Floats:
    """Give the chance of the team with home court in each of seven games of each of `series`."""

    def rows(pairs: pl.DataFrame, host: str, guest: str) -> Floats:
        names = ATTRIBUTE_SETS[attribute_set]
        guests = (f"{guest}_{name}" for name in names if name != "round")
        return pairs.select(*(f"{host}_{name}" for name in names), *guests).to_numpy()

    model = clone(CLASSIFIERS[classifier]).fit(rows(training, "home", "away"), training["won"].to_numpy())
    either_court = np.vstack([rows(series, "home", "away"), rows(series, "away", "home")])
    at_home, hosts_win_there = model.predict_proba(either_court)[:, 1].reshape(2, -1, 1)
    by_game: Floats = np.where(hosts(series), at_home, 1 - hosts_win_there)
    return by_game
