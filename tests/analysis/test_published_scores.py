"""The papers' models on the real seasons, against the figures in docs/accuracy.md."""

import datetime as dt

import pytest

from hoopcast.analysis.samples import Selection, sample_of
from hoopcast.analysis.scorecards import score
from hoopcast.analysis.training import fit
from hoopcast.game.seasons import parse_seasons
from hoopcast.models.registry import Choice
from hoopcast.priors import priors_for
from hoopcast.sources.files import read


@pytest.fixture(scope="module")
def scored(data):
    known = read([data / "game_logs"])
    games = Selection(parse_seasons("2000-01:2019-20"), until=dt.date(2020, 3, 11)).of(known.games)
    games = games.hstack(priors_for(games, known, "rating"))
    files = {path.stem: path for folder in ("possessions", "plays_v2") for path in (data / folder).iterdir()}
    samples = {
        name: sample_of(name, games.filter(season=name), read([files[name]]).plays)
        for name in games["season"].unique()
    }

    def scored(model, train, *test):
        version = fit(Choice.parse(model), [samples[name] for name in parse_seasons(train)])
        return [score(version, [samples[name].season]) for name in test]

    return scored


@pytest.mark.parametrize(
    ("model", "published", "within"),
    [("leader", 0.200, 0.003), ("snapshot", 0.170, 0.001), ("snapshot-momentum", 0.173, 0.003)],
)
def test_the_data_snapshots_score_as_published(scored, model, published, within):
    [card] = scored(model, "2000-01:2015-16", "2016-17")
    assert card.games.height == 1230
    assert card.means()["brier"] == pytest.approx(published, abs=within)


@pytest.mark.parametrize(
    ("model", "published"), [("bayes", [0.1663, 0.1736]), ("bayes-adjusted", [0.1568, 0.1635])]
)
def test_the_bayesian_estimators_score_as_published(scored, model, published):
    cards = scored(model, "2012-13:2017-18", "2018-19", "2019-20")
    assert [card.means()["brier_regulation"] for card in cards] == pytest.approx(published, abs=0.003)
