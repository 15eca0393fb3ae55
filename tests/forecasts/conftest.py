import polars as pl
import pytest
from sklearn.base import clone

from hoopcast.forecasts.papers.over_under import CLASSIFIERS


@pytest.fixture(scope="session")
def recent(logs):
    """The last four seasons."""
    return logs.where(pl.col("season") >= "2021-22")


@pytest.fixture(scope="session")
def two_seasons(logs):
    """2023-24, and the season before it to learn from."""
    return logs.where(pl.col("season").is_in(["2022-23", "2023-24"]))


@pytest.fixture
def quick_classifiers(monkeypatch):
    """The clustered method makes 189 fits. A test that is not of its skill takes fewer, and fewer trees."""
    for name, (classifier, grid) in CLASSIFIERS.items():
        smaller = clone(classifier).set_params(n_estimators=2) if name == "random forest" else classifier
        monkeypatch.setitem(CLASSIFIERS, name, (smaller, {key: values[:1] for key, values in grid.items()}))
