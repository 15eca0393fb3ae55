"""Checks Kafka, Postgres, and the ratings that its history gives. None of the checks writes."""

import datetime as dt

import polars as pl

from hoopcast.doctor.diagnosis import Check, sentence
from hoopcast.errors import HoopcastError
from hoopcast.history import games, migrations
from hoopcast.history.checked_days import checked_days
from hoopcast.history.connection import connect, reaching_postgres
from hoopcast.rating.gaps import complete_until, filling_advice, is_stale
from hoopcast.rating.rated_games import counted
from hoopcast.rating.team_ratings import shipped_ratings
from hoopcast.servers.ports import is_listening
from hoopcast.settings import Settings
from hoopcast.streaming.admin import admin
from hoopcast.streaming.topics import CATALOGUE
from hoopcast.tables.game_tables import GAMES
from hoopcast.text import count_of

_BOOTSTRAP_SECONDS = 3
_NOT_RUNNING = "The local server is not running; `hoopcast up` starts it."
_UNKNOWN_RATINGS = Check("ratings", "warning", "Their age is unknown.", "Mend Postgres, and run this again.")


def check_kafka(settings: Settings) -> list[Check]:
    """Check the brokers that `settings` names, or else that the local one has a port to start on."""
    if not settings.kafka_brokers:
        return [_local_kafka(settings.local_kafka_port)]
    try:
        with admin(settings, _BOOTSTRAP_SECONDS) as cluster:
            existing = set(cluster.client.list_topics())
    except HoopcastError as error:
        advice = "Check that the brokers are running, and the HOOPCAST_KAFKA_* variables."
        return [Check("kafka", "failed", sentence(error), None if "HOOPCAST_" in str(error) else advice)]
    answers = f"{', '.join(settings.brokers)} answers"
    if missing := sum(topic.name(settings) not in existing for topic in CATALOGUE):
        finding = f"{answers}, but lacks {missing} of the topics."
        return [Check("kafka", "warning", finding, _how_to_migrate(settings))]
    return [Check("kafka", "ok", f"{answers}, and has every topic.")]


def _how_to_migrate(settings: Settings) -> str:
    option = settings.league.option
    return f"Run `hoopcast migrate{option}`, or `hoopcast up{option}`, which does so."


def _local_kafka(port: int) -> Check:
    if not (port and is_listening(port)):
        return Check("kafka", "ok", _NOT_RUNNING)
    advice = "Set HOOPCAST_LOCAL_KAFKA_PORT to a free port, or name your broker in HOOPCAST_KAFKA_BROKERS."
    return Check("kafka", "failed", f"Another program listens on the local server's port, {port}.", advice)


def check_history(settings: Settings) -> list[Check]:
    """Check Postgres and the ratings. With no database named, the ratings are those that are shipped."""
    if not settings.postgres_dsn:
        return [Check("postgres", "ok", _NOT_RUNNING), _ratings(settings, GAMES.to_frame(), set())]
    try:
        with reaching_postgres(), connect(settings) as connection:
            if pending := migrations.pending(connection):
                finding = f"It answers, but lacks {len(pending)} of the migrations."
                return [Check("postgres", "warning", finding, _how_to_migrate(settings)), _UNKNOWN_RATINGS]
            ratings = _ratings(settings, games.load(connection, plays="none").games, checked_days(connection))
    except HoopcastError as error:
        advice = "Check that the server is running, and HOOPCAST_POSTGRES_DSN."
        return [Check("postgres", "failed", sentence(error), advice), _UNKNOWN_RATINGS]
    return [Check("postgres", "ok", "It answers, and is migrated."), ratings]


def _ratings(settings: Settings, known: pl.DataFrame, checked: set[dt.date]) -> Check:
    league, today = settings.league, settings.league.calendar.today()
    played = counted(known, league).filter(pl.col("date") <= today)["date"]
    last_game = max([shipped_ratings(league).day, *played])
    until = complete_until(pl.Series([last_game]), known, checked, league).item()
    age = (today - until).days
    finding = f"They have the games up to {until}, {count_of(age, 'day')} ago."
    if not is_stale(until, today, league):
        return Check("ratings", "ok", finding)
    advice = f"`hoopcast up{league.option}` catches up by itself. {filling_advice(until, today, league)}"
    return Check("ratings", "warning", finding, advice)
