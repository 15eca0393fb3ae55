"""Each alert, through `promtool test rules`. A case says how a system differs from a healthy, idle one."""

import json
import os
import subprocess
from typing import get_args

from hoopcast.game.prior import PriorSource
from hoopcast_cli.up.pipeline import SERVICES
from tests.monitoring.shipped import ALERTS, ALERTS_FILE
from tests.support.pipeline import PROCESSORS

HOUR, DAY = 60, 1440  # in minutes, as is the argument of a series that is a function
GONE = "stale"


def series(metric, service, copy=1, **labels):
    labels |= {"job": "hoopcast", "service": service, "instance": f"{service}-{copy}"}
    name = metric if metric == "up" else f"hoopcast_{metric}"
    return name + "{" + ", ".join(f'{label}="{value}"' for label, value in sorted(labels.items())) + "}"


def during(start, end, value, otherwise=0):
    return lambda minute: value if start <= minute < end else otherwise


def every(minutes, until=DAY):
    """The time of the last of some regular events."""
    return lambda minute: min(minute, until) // minutes * minutes * 60


def state(service, copy=1, ready=1, up=1, **labels):
    return {series("up", service, copy, **labels): up, series("ready", service, copy, **labels): ready}


def lag(service, waiting, per_second=0, copy=1):
    return {
        series("consumer_lag", service, copy, topic="plays"): waiting,
        series("records_read_total", service, copy, topic="plays"): lambda minute: minute * 60 * per_second,
    }


def games(kind, count, copy=1):
    return {series("games", "ingest", copy, state=kind): count}


def scoreboard(last_good, copy=1):
    return {
        series("feed_polls_total", "ingest", copy, document="scoreboard"): lambda minute: minute,
        series("feed_last_good_timestamp_seconds", "ingest", copy, document="scoreboard"): last_good,
    }


def ratings(as_of, copy=1):
    return {series("ratings_timestamp_seconds", "ingest", copy): as_of}


def dead_letter(at_minute, seen_until=DAY):
    name = series("last_dead_letter_timestamp_seconds", "predictor", topic="snapshots")
    return {name: during(at_minute, seen_until, at_minute * 60, GONE)}


def lost(count, copy=1):
    return {series("records_lost_total", "predictor", copy, topic="snapshots"): count}


def waiting(count):
    return {series("games_waiting", "predictor", topic="snapshots"): count}


def priors(**tip_offs):
    """So many games with each source, which all tip off in the tenth minute."""
    return {
        series("priors_total", "ingest", source=source): during(10, DAY, tip_offs.get(source, 0))
        for source in get_args(PriorSource)
    }


def postgres_failures(start, end):
    name = series("postgres_failures_total", "evaluator", work="evaluator")
    return {name: lambda minute: 30 * max(min(minute, end) - start, 0)}


def versus_default(low, high, model="snapshot", played=100, origin="live", days_ago=0, copy=1):
    labels = {"origin": origin, "model": model, "window": "last_100"}
    interval = {"low": low, "mean": (low + high) / 2, "high": high}
    return {
        series("last_final_timestamp_seconds", "evaluator", copy, origin=origin): -days_ago * 86400,
        series("rolling_games", "evaluator", copy, **labels): played,
    } | {
        series("rolling_versus_default", "evaluator", copy, estimate=estimate, **labels): value
        for estimate, value in interval.items()
    }


def crashing(value):
    return lambda minute: 1 if minute % 1.5 == 0 else value


HEALTHY = {
    name: value
    for part in [*map(state, SERVICES), *(lag(service, 0) for service in PROCESSORS)]
    for name, value in part.items()
}

# The alert with its service, if it names one; the minutes within which it fires, once; and the series.
FIRING = {
    "a service that stops answering": (
        "ServiceDown predictor", 9, state("predictor", up=during(0, 5, 1), ready=during(0, 5, 1, GONE))
    ),
    "a service that never started": ("ServiceDown ingest", 3, state("ingest", up=0, ready=GONE)),
    "a service whose targets vanish": (
        "ServiceDown gateway", 9, state("gateway", up=during(0, 5, 1, GONE), ready=during(0, 5, 1, GONE))
    ),
    "a service with no ready copy": (
        "ServiceDown predictor", 3, state("predictor", ready=0) | state("predictor", 2, ready=0)
    ),
    "a service that keeps crashing": (
        "ServiceDown gateway", 9, state("gateway", up=crashing(0), ready=crashing(GONE))
    ),
    "a service that is up only in another installation": (
        "ServiceDown ingest", 3, state("ingest", ready=0, namespace="other")
    ),
    "a service that is up only in another league": (
        "ServiceDown ingest", 3, state("ingest", ready=0, league="wnba")
    ),
    "a broker that does not answer": (
        "KafkaUnreachable predictor", 8, lag("predictor", during(0, 5, 0, GONE))
    ),
    "one game's records piling up": ("ConsumerLag predictor", 5, lag("predictor", lambda t: 15 * t)),
    "copies that read too slowly": (
        "ConsumerLag evaluator", 3, lag("evaluator", 500, per_second=5) | lag("evaluator", 500, 5, copy=2)
    ),
    "Postgres staying down": ("PostgresFailing evaluator", 9, postgres_failures(5, DAY)),
    "a dead letter before the first scrape": ("DeadLetters predictor", 1, dead_letter(0)),
    "a dead letter and then a restart": ("DeadLetters predictor", 30, dead_letter(5, seen_until=6)),
    "records lost before the first scrape": ("RecordsLost predictor", 1, lost(40) | lost(40, copy=2)),
    "records lost long after the start": ("RecordsLost predictor", 2 * HOUR, lost(during(90, DAY, 1))),
    "a game whose model cannot be loaded": ("GameWaiting", 2, waiting(1)),
    "a night with hardly a line": ("LinesMissing", 26, priors(line=1, players=2, rating=1)),
    "a game forecast on home court alone": ("PriorIsHomeCourt", 11, priors(line=8, home_court=1)),
    "a game that is stale in both copies": ("GameStale", 2, games("stale", 1) | games("stale", 1, copy=2)),
    "a scoreboard that stops answering": ("NoScoreboard", 31, scoreboard(every(5, until=10))),
    "a scoreboard that never answered": ("NoScoreboard", 6, scoreboard(GONE)),
    "a game that never ends": ("GameUnsettled", 31, games("unsettled", 1)),
    "ratings that stay a week old": ("RatingsOld", 3 * HOUR + 1, ratings(-7 * 86400)),
    "a baseline that is clearly better": (
        "ModelWorseThanBaseline", 16, versus_default(-0.02, -0.001) | versus_default(-0.02, -0.001, copy=2)
    ),
}  # fmt: skip

# How many minutes pass with no alert at all, and the series.
SILENT = {
    "halftime": (30, games("live", 3) | games("stale", 0) | games("unsettled", 0) | scoreboard(every(1 / 3))),
    "a day without games": (4 * HOUR, games("live", 0) | scoreboard(every(5)) | ratings(-86400)),
    "the off-season after a bad run": (
        4 * HOUR, scoreboard(every(5)) | ratings(-86400) | versus_default(-0.02, -0.001, days_ago=60)
    ),
    "a fast demo, which polls no scoreboard": (
        30, lag("predictor", 60, per_second=120) | versus_default(-0.02, -0.01, origin="simulated")
    ),
    "a replay's backlog that is soon worked off": (10, lag("evaluator", during(2, 3.5, 1200), per_second=10)),
    "copies that keep up between them": (10, lag("evaluator", 200, 5) | lag("evaluator", 200, 5, copy=2)),
    "a restart": (15, state("predictor", up=during(5, 6, 0, 1), ready=during(5, 6.5, GONE, 1))),
    "one copy of two being down": (15, state("predictor", 2, up=0, ready=GONE)),
    "one copy of two being refused the scoreboard": (30, scoreboard(every(5)) | scoreboard(GONE, copy=2)),
    "one copy of two with an old view of the ratings": (4 * HOUR, ratings(0) | ratings(-7 * 86400, copy=2)),
    "a broker's restart": (15, lag("predictor", during(5, 6, GONE))),
    "a transaction marker on each partition": (15, lag("snapshot-state", 6)),
    "a moment without Postgres": (15, postgres_failures(5, 5.5)),
    "a dead letter from before the last hour": (15, dead_letter(-HOUR - 1)),
    "no records lost": (15, lost(0)),
    "a model that takes a moment to load": (15, waiting(during(5, 5.5, 1))),
    "a night with a line for most games": (HOUR, priors(line=8, players=3)),
    "two games with no line": (HOUR, priors(rating=2)),
    "a few slow polls": (15, games("stale", during(5, 5.5, 1))),
    "a delayed game that resumes": (HOUR, games("unsettled", during(5, 25, 1))),
    "a new installation catching up on results": (4 * HOUR, ratings(during(0, HOUR, -90 * 86400))),
    "a baseline that is ahead within the noise": (30, versus_default(-0.02, 0.001)),
    "a baseline that is ahead after a few games": (30, versus_default(-0.02, -0.001, played=5)),
    "a baseline that is behind": (30, versus_default(0.01, 0.03, "leader")),
    "a baseline that is the default": (30, versus_default(0, 0)),
    "a better challenger": (30, versus_default(-0.02, -0.01, "bayes")),
}  # fmt: skip


def case(name, changes, minutes, expression, samples):
    """One of promtool's tests: a system runs for some minutes, and then an expression has these samples."""
    times = [half / 2 for half in range(2 * minutes + 1)]
    inputs = [
        {"series": labels, "values": " ".join(str(value(t) if callable(value) else value) for t in times)}
        for labels, value in (HEALTHY | changes).items()
    ]
    # Older versions of promtool report a failure by its expression alone, so the name is a comment in it.
    question = {"expr": f"{expression} # {name}", "eval_time": f"{minutes}m", "exp_samples": samples}
    return {"interval": "30s", "input_series": inputs, "promql_expr_test": [question]}


def fires(name, alert, minutes, changes):
    alert, _, service = alert.partition(" ")
    labels = f'alertname="Hoopcast{alert}"' + f', service="{service}"' * bool(service)
    firing = 'count by (alertname, service) (ALERTS{alertstate="firing"})'
    return case(name, changes, minutes, firing, [{"labels": "{" + labels + "}", "value": 1}])


def stays_silent(name, minutes, changes):
    return case(name, changes, minutes, 'max_over_time(ALERTS{alertstate="firing"}[1d])', [])


def test_each_fault_fires_one_alert_and_nothing_else_fires_any(prometheus_installed, tmp_path):
    cases = [
        *(fires(name, *details) for name, details in FIRING.items()),
        *(stays_silent(name, *details) for name, details in SILENT.items()),
        case("the alert for lost records ends after an hour", lost(40), HOUR + 1, "ALERTS", []),
    ]
    document = {"rule_files": [str(ALERTS_FILE)], "evaluation_interval": "30s", "tests": cases}
    (tmp_path / "cases.json").write_text(json.dumps(document))
    # By default a third of promtool's time goes in collecting garbage and in idle threads.
    frugal = os.environ | {"GOGC": "400", "GOMAXPROCS": "1"}
    subprocess.run(["promtool", "test", "rules", tmp_path / "cases.json"], env=frugal, check=True)


def test_every_alert_has_a_case_that_fires_it():
    assert {f"Hoopcast{alert.split()[0]}" for alert, *_ in FIRING.values()} == set(ALERTS)
