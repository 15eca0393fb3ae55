"""Declares every metric. No label names a game, so the number of series stays small.

A gauge that only some services set has a label, which keeps it out of the others.
"""

from collections.abc import Iterable

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

# Every service
READY = Gauge("hoopcast_ready", "1 when the service is ready")
RECORDS_READ = Counter("hoopcast_records_read", "Records handled", ["topic"])
RECORDS_WRITTEN = Counter("hoopcast_records_written", "Records that the broker has accepted", ["topic"])
STAGE_SECONDS = Histogram(
    "hoopcast_stage_seconds", "From a record being written to its being handled", ["topic"], buckets=_SECONDS
)
CONSUMER_LAG = Gauge("hoopcast_consumer_lag", "Records that the service's group has yet to commit", ["topic"])
DEAD_LETTERS = Counter("hoopcast_dead_letters", "Records that could not be handled", ["topic"])
LAST_DEAD_LETTER = Gauge(
    "hoopcast_last_dead_letter_timestamp_seconds", "When a record last became a dead letter", ["topic"]
)
RECORDS_LOST = Counter(
    "hoopcast_records_lost", "Records that expired before the service read them", ["topic"]
)
POSTGRES_FAILURES = Counter("hoopcast_postgres_failures", "Times Postgres could not be reached", ["work"])

# ingest
FEED_POLLS = Counter(
    "hoopcast_feed_polls", "Requests to a feed, by how each ended", ["feed", "document", "outcome"]
)
FEED_LAST_GOOD = Gauge(
    "hoopcast_feed_last_good_timestamp_seconds", "When a poll last succeeded", ["feed", "document"]
)
GAMES = Gauge("hoopcast_games", "Games followed now: scheduled, live, stale or unsettled", ["state"])
PRIORS = Counter(
    "hoopcast_priors", "Live games that have tipped off, by the source of their prior", ["source"]
)
RATINGS_AS_OF = Gauge("hoopcast_ratings_timestamp_seconds", "Up to when results are in the ratings", ["feed"])

# snapshot-state
EVENTS = Counter("hoopcast_events", "Plays, corrections, changes of status and heartbeats", ["kind"])
RECORDS_IGNORED = Counter("hoopcast_records_ignored", "Records that changed nothing", ["reason"])
IMPOSSIBLE_PLAYS = Counter("hoopcast_impossible_plays", "Plays skipped, in each record that held them")

# predictor
END_TO_END_SECONDS = Histogram(
    "hoopcast_end_to_end_seconds", "From a play's arrival to its probability", ["origin"], buckets=_SECONDS
)
CHALLENGERS_SKIPPED = Counter(
    "hoopcast_challengers_skipped", "Times a challenger was left out of a forecast", ["reason"]
)
GAMES_WAITING = Gauge("hoopcast_games_waiting", "Games whose records wait for a model version", ["topic"])
MODEL_VERSION = Gauge(
    "hoopcast_model_version", "1 for each version in the latest forecast", ["model", "version", "role"]
)

# evaluator
GAMES_SETTLED = Counter("hoopcast_games_settled", "Finals, by whether they could be scored", ["outcome"])
LAST_FINAL = Gauge("hoopcast_last_final_timestamp_seconds", "When the latest final was stored", ["origin"])
_ROLLING = ["origin", "model", "window"]
ROLLING_BRIER = Gauge("hoopcast_rolling_brier", "Mean Brier score in the latest run of each origin", _ROLLING)
ROLLING_GAMES = Gauge("hoopcast_rolling_games", "Games in the rolling window", _ROLLING)
ROLLING_VERSUS_DEFAULT = Gauge(
    "hoopcast_rolling_versus_default",
    "Paired difference in Brier from the default model: its mean, and the low and high of its 95% interval",
    [*_ROLLING, "estimate"],
)


def start_from_zero(counter: Counter, label_values: Iterable[str]) -> None:
    """Create each series at 0. One that first appears at 1 shows no rise, which would hide a rare event."""
    for value in label_values:
        counter.labels(value)
