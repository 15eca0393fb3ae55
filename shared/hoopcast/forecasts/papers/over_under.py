"""Calls over or under by the clustered method: K-means twice, then three classifiers in each subcluster."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hoopcast.errors import HoopcastError
from hoopcast.forecasts.papers.box_scores import SHOOTING, with_box_scores
from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.rating.rated_games import latest_before
from hoopcast.tables.game_tables import BOX_COUNTS, GameTables

POINTS = pl.col("home_score") + pl.col("away_score")
WENT_OVER = pl.when(POINTS.ne(pl.col("line_total"))).then(POINTS.gt(pl.col("line_total")))  # null for a push

_LEAST_GAMES, _MOST_GAMES = 300, 1200  # to train on: at most about a season, as published
_GAMES_AVERAGED = 4
# Fouls are left out, because the logs of older playoffs have none.
_FEATURES = [*(count for count in BOX_COUNTS if count != "pf"), *SHOOTING, "won"]

_CLUSTERS, _SUBCLUSTERS = 2, 3
_SUBCLUSTERS_BET = 2
_FOLDS = 3

# Each with the settings that it is tuned over.
CLASSIFIERS: dict[str, tuple[Any, dict[str, list[float]]]] = {
    "penalised logistic": (LogisticRegression(), {"C": [0.01, 0.1, 1]}),
    "radial SVM": (SVC(), {"C": [0.3, 1, 3]}),
    "random forest": (RandomForestClassifier(40, random_state=0), {"min_samples_leaf": [2, 10]}),
}


def _tuned(classifier: str, training: Floats, over: Bools, rows: Floats) -> tuple[Floats, float]:
    """Tune a classifier by cross-validation, and give its leaning on each of `rows` and its accuracy.

    A leaning is above 0 for over, and the further from 0 the surer. Both are 0 if too few games went one way.
    """
    if min(over.sum(), (~over).sum()) < _FOLDS:
        return np.zeros(len(rows)), 0.0
    search = GridSearchCV(*CLASSIFIERS[classifier], cv=_FOLDS).fit(training, over)
    if not len(rows):
        return np.zeros(0), search.best_score_
    if isinstance(search.best_estimator_, RandomForestClassifier):
        return search.predict_proba(rows)[:, 1] - 0.5, search.best_score_
    return search.decision_function(rows), search.best_score_


def _subclusters(training: Floats, rows: Floats) -> tuple[Ints, Ints]:
    """Cluster `training` twice over, and give the subcluster, from 0, of each of those and of `rows`."""
    clusters = KMeans(_CLUSTERS, n_init=5, random_state=0).fit(training)
    members = (training[clusters.labels_ == cluster] for cluster in range(_CLUSTERS))
    within = [KMeans(_SUBCLUSTERS, n_init=5, random_state=0).fit(each) for each in members]

    def placed(games: Floats) -> Ints:
        cluster = clusters.predict(games)
        return np.asarray(
            cluster * _SUBCLUSTERS + np.choose(cluster, [each.predict(games) for each in within])
        )

    return placed(training), placed(rows)


def classify(training: Floats, over: Bools, rows: Floats) -> pl.DataFrame:
    """Give, for each of `rows` and each `classifier`, a `subcluster`, a `leaning` and whether to `bet`.

    `unclustered` is the leaning of the same classifier tuned on all the training games. The subclusters to
    bet are those in which it did best on the training games.
    """
    scaler = StandardScaler().fit(training)
    training, rows = scaler.transform(training), scaler.transform(rows)
    trained_in, found_in = _subclusters(training, rows)
    subclusters = range(_CLUSTERS * _SUBCLUSTERS)
    names = [f"{1 + each // _SUBCLUSTERS}.{1 + each % _SUBCLUSTERS}" for each in subclusters]

    def by(classifier: str) -> pl.DataFrame:
        leaning, accuracies = np.zeros(len(rows)), np.zeros(len(subclusters))
        for each in subclusters:
            learnt, asked = trained_in == each, found_in == each
            leaning[asked], accuracies[each] = _tuned(classifier, training[learnt], over[learnt], rows[asked])
        columns = {
            "row": np.arange(len(rows)),
            "classifier": classifier,
            "subcluster": np.take(names, found_in),
            "leaning": leaning,
            "bet": np.isin(found_in, np.argsort(accuracies)[-_SUBCLUSTERS_BET:]),
            "unclustered": _tuned(classifier, training, over, rows)[0],
        }
        return pl.DataFrame(columns)

    return pl.concat(map(by, CLASSIFIERS))


def with_features(games: pl.DataFrame, known: GameTables) -> pl.DataFrame:
    """Add the home team's averages minus the visitors' to those `games` whose teams have played four."""
    played = with_box_scores(known).with_columns(**SHOOTING)
    averages = pl.col(_FEATURES).cast(pl.Float64).rolling_mean(_GAMES_AVERAGED).over("season", "team")
    home, away = latest_before(games, played.select("season", "team", "date", averages))
    return games.hstack(home - away).drop_nulls(_FEATURES)


def training_games(games: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """Return the latest of `played` that went over or under before `games`, unless too few did."""
    earlier = played.filter(pl.col("date") < games["date"].min(), WENT_OVER.is_not_null()).tail(_MOST_GAMES)
    return earlier if earlier.height >= _LEAST_GAMES else earlier.clear()


def call_games(games: pl.DataFrame, training: pl.DataFrame) -> pl.DataFrame:
    """Return each of `games` once for each classifier, with the columns of `classify`."""
    if training.is_empty():
        raise HoopcastError(
            f"the clustered method needs {_LEAST_GAMES} earlier games with box scores and lines:"
            " add them with `hoopcast history import PATH`"
        )
    over = training.select(WENT_OVER).to_series().to_numpy()
    made = classify(training[_FEATURES].to_numpy(), over, games[_FEATURES].to_numpy())
    return games[made["row"]].drop(_FEATURES).hstack(made.drop("row"))
