import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from hoopcast.analysis.backtesting.comparisons import compare_pairs, verdict
from hoopcast.analysis.backtesting.report import most_lead_changes
from hoopcast.analysis.backtesting.sensitivity import studies
from hoopcast.analysis.scorecards import score
from hoopcast.game.seconds import every_second
from hoopcast.history import games, model_versions
from hoopcast.models.registry import NAMES, ModelSpec
from hoopcast.models.versions import ModelVersion, shipped
from hoopcast.scoring import brier, log_loss
from tests.support.samples import season_of, simulated_sample, simulated_season

NO_PRIOR = "--prior=none"  # Rating the teams is most of a small backtest, and some tests need no rating.
SPLIT = ("--train", "2001-02:2002-03", "--test", "2003-04")


@pytest.fixture
def backtest(run, history):
    return lambda *arguments: json.loads(run("backtest", *arguments, "--json"))


def test_each_measure_averages_as_it_is_defined():
    home_all_along, overtime = [(1, 9), (2870, 9)], [(2800, 7), (2850, 0), (3080, -2)]
    leader = ModelVersion("leader", ModelSpec.parse("leader,leading=0.8,tied=0.5").fit([]), ())
    means = score(leader, [season_of(home_all_along, overtime)]).means()
    first, regulation = 0.25 + 2879 * 0.04, 2830 * 0.25 + 50 * 0.64
    extra = 200 * 0.25 + 100 * 0.04
    assert means["brier"] == pytest.approx((first / 2880 + (regulation + extra) / 3180) / 2)
    assert means["brier_regulation"] == pytest.approx((first + regulation) / 5760)
    assert means["brier_clutch"] == pytest.approx((70 * 0.25 + extra) / 370)
    assert "brier_clutch" not in score(leader, [season_of(home_all_along)]).means()


def test_a_game_scored_among_many_gets_the_score_it_gets_alone():
    season, version = simulated_sample("2002-03"), shipped("hoopcast")
    alone = [
        [
            rule(version.p_home(every_second(game.snapshots), game.priors), game.home_won[0])
            for rule in (brier, log_loss)
        ]
        for game in season.batches(1)
    ]
    np.testing.assert_allclose(score(version, [season]).games["brier", "log_loss"], alone, atol=1e-12)


def test_every_model_is_compared_with_the_first_on_the_same_games(backtest):
    summary = backtest(*(f"--model={name}" for name in NAMES), *SPLIT, "--each-game")
    first, *others = summary["models"]
    assert [result["model"] for result in summary["models"]] == list(NAMES)
    assert (summary["games"], summary["notes"]) == (40, [])
    assert summary["brier"] == pytest.approx(np.mean(list(first["game_briers"].values())))
    for result in others:
        for measure, difference in result["versus_first"].items():
            assert difference["mean"] == pytest.approx(result["scores"][measure]["mean"] - summary[measure])
            assert difference["low"] < difference["mean"] < difference["high"]


def test_games_are_counted_by_the_prior_that_they_really_used(backtest):
    used = {prior: backtest("--test", "2003-04", "--prior", prior) for prior in ("line", "rating", "none")}
    assert [each["priors"] for each in used.values()] == [
        {"line": 20, "rating": 20},
        {"rating": 40},
        {"home_court": 40},
    ]
    assert len({each["brier"] for each in used.values()}) == 3


def test_only_whole_regular_season_games_are_scored_unless_asked(backtest, database):
    season = simulated_season("2004-05")
    stages = pl.Series(
        ["preseason"] * 2 + ["regular"] * 33 + ["playoffs"] * 5, dtype=season.games["stage"].dtype
    )
    unplayed, halved = season.games["game_id"][3:5]
    plays = season.plays.remove(pl.col("game_id") == unplayed).remove(pl.col("period") > 2, game_id=halved)
    games.store(database, replace(season, games=season.games.with_columns(stage=stages), plays=plays))
    regular = backtest("--test", "2004-05", "--model", "leader", "--each-game", NO_PRIOR)
    assert (regular["games"], regular["notes"][-1][-2:]) == (31, "2.")
    assert backtest("--test", "2004-05", "--playoffs", NO_PRIOR)["games"] == 36
    early = backtest(
        "--test", "2004-05", "--model", "leader", "--until", "2004-11-03", "--each-game", NO_PRIOR
    )
    assert early["games"] == 1
    whole = score(shipped("leader"), [simulated_sample("2004-05")]).games["brier"]
    assert list(regular["models"][0]["game_briers"].values()) == [whole[2], *whole[5:35]]


def test_a_trained_version_is_stored_with_its_seasons_and_held_out_scores(run, backtest, database):
    trained = json.loads(run("train", "--model", "bayes", "--seasons", "2001-02:2003-04", NO_PRIOR, "--json"))
    version = model_versions.load(database, trained["ref"])
    assert (version.seasons, trained["games"]) == (("2001-02", "2002-03", "2003-04"), 120)
    assert version.scores["brier"] == backtest("--model", "bayes", *SPLIT, NO_PRIOR)["brier"]
    assert version.ref not in model_versions.promoted(database)

    run("train", "--model", "bayes", "--seasons", "2001-02:2003-04", "-o", "bayes.model", NO_PRIOR)
    assert ModelVersion.from_bytes(Path("bayes.model").read_bytes()).ref == version.ref


def test_a_version_that_has_seen_the_test_games_or_later_ones_says_so(run, history):
    run("train", "--model", "bayes", "--seasons", "2002-03", NO_PRIOR)

    def said(season):
        return " ".join(run("backtest", "--model", "bayes", "--test", season, NO_PRIOR).split())

    assert "was trained on 40 of these games" in said("2002-03")
    assert "was trained on seasons later than 2001-02" in said("2001-02")
    assert "was trained" not in said("2003-04")


def test_end_of_season_pie_is_flagged_and_never_stored(backtest, database):
    stored = model_versions.versions(database)
    running, hindsight = (
        backtest("--model=snapshot-strength", *SPLIT, *flag) for flag in ([], ["--season-end-pie"])
    )
    assert running["brier"] != hindsight["brier"]
    assert "looks ahead" in hindsight["notes"][0]
    assert model_versions.versions(database) == stored


def test_mistakes_are_refused_with_their_cause(run, history):
    for command, cause in {
        "backtest --train 2001-02:2003-04 --test 2003-04": "both have 2003-04",
        "backtest --train 1999-00:2002-03 --test 2003-04": "no plays of 1999-00:2000-01",
        "backtest --test 2004-05": "no plays of 2004-05",
        "backtest --test 2003-04 --until 2001-01-01": "game of 2003-04 up to 2001-01-01",
        "backtest --test 2003": "write it like 2016-17",
        "backtest --test 2003-04 --model bayes": "hoopcast train",
        "backtest --test 2003-04 --model snapshot,neighbours=2": "options are for training",
        "backtest --train 2001-02 --test 2003-04 --model bayes:abc": "already trained",
        "backtest --test 2004-05 --report missing/report.html": "cannot write missing/report.html",
        "train --seasons 2004-05 -o missing/a.model": "cannot write missing/a.model",
        "train --seasons 2003-04:2005-06": "no plays of 2004-05:2005-06",
        "train --seasons 2003-04 --model bayes:abc": "already trained",
    }.items():
        with pytest.raises(SystemExit, match=cause):
            run(*command.split())


def test_a_study_refits_on_the_latest_seasons_and_without_each():
    first, second, third = (simulated_sample(name) for name in ("2001-02", "2002-03", "2003-04"))
    choice = ModelSpec.parse("bayes")

    def scored(train, test):
        return pytest.approx(score(ModelVersion("bayes", choice.fit(train), ()), [test]).means()["brier"])

    card, told = score(ModelVersion("bayes", choice.fit([first, second]), ()), [third]), []
    found = studies({"": (choice, card)}, [first, second], [third], lambda *counts: told.append(counts))[""]
    assert told == [(1, 3), (2, 3), (3, 3)]
    assert found.by_training_size == {1: scored([second], third), 2: scored([first, second], third)}
    assert found.by_season_left_out["2002-03"] == scored([first, third], second)
    assert found.anova.degrees_of_freedom == 118


@pytest.mark.parametrize(("seasons", "figures"), [(SPLIT, 6), (SPLIT[2:], 4)])
def test_the_report_is_one_page_that_needs_nothing_else(backtest, seasons, figures):
    summary = backtest("--model", "snapshot", "--model", "leader", *seasons, "--report=report.html", NO_PRIOR)
    page = Path("report.html").read_text()
    assert [path.name for path in Path().iterdir()] == ["report.html"]
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * figures
    assert f"{summary['brier']:.4f}" in page
    assert ("ANOVA" in page) == ("study" in summary["models"][0]) == ("--train" in seasons)
    assert summary["verdict"] in page


def test_every_pair_is_compared_and_the_winner_named_wherever_it_was_listed(backtest):
    wrong = "leader,leading=0.1,tied=0.5"
    summary = backtest("--model", wrong, "--model", "leader", "--model", "hoopcast", *SPLIT)
    briers = {result["model"]: result["scores"]["brier"]["mean"] for result in summary["models"]}
    assert (len(summary["comparisons"]), summary["best"]) == (3, min(briers, key=briers.get))
    for pair in summary["comparisons"]:
        gap = pair["differences"]["brier"]
        assert gap["mean"] == pytest.approx(briers[pair["better"]] - briers[pair["worse"]])
        assert pair["is_real"] or pair["worse"] != wrong
    assert summary["verdict"].startswith(summary["best"])


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        ([0.01, 0.02, 0.03] * 10, "a is best, and the gap is real"),
        ([0.1, -0.1, 0.01] * 10, "its lead over b could be chance"),
        ([0.0001] * 29 + [0.1], "at the edge of significance"),
        ([0.1], "it takes 30 games"),
        ([0.01, 0.02, 0.03], "it takes 30 games"),
        ([0.0, 0.0], "the same Brier score"),
    ],
)
def test_the_verdict_claims_no_more_than_the_games_show(gaps, words):
    base, weights = np.full(len(gaps), 0.2), np.ones(len(gaps), int)
    assert words in verdict(
        compare_pairs({"a": {"brier": (base, weights)}, "b": {"brier": (base + gaps, weights)}})
    )


def test_the_games_that_were_scored_are_stated(run, history):
    said = run(
        "backtest", "--test", "2003-04", "--until", "2003-11-20", "--playoffs", "--report", "report.html"
    )
    for text in " ".join(said.split()), Path("report.html").read_text():
        assert "of 2003-04, up to 2003-11-20, regular season and playoffs" in text


def test_the_reports_game_has_the_most_changes_of_leader_however_the_game_before_it_ended():
    once, twice = [(9, -2), (99, 2)], [(9, 2), (99, -2), (999, 2)]
    assert most_lead_changes(season_of(once, twice).snapshots) == 1
