"""Faust's settings, with the reason for each that is not its default."""

import faust

from hoopcast.settings import Settings
from hoopcast.streaming.connection import client_options
from hoopcast.streaming.topics import group_name


def faust_app(service: str, settings: Settings) -> faust.App:
    app = faust.App(
        group_name(service, settings),
        broker=[f"kafka://{broker}" for broker in settings.brokers],
        broker_credentials=_credentials(settings),
        # Handlers decode for themselves, so that broken JSON becomes a dead letter.
        key_serializer="raw",
        value_serializer="raw",
        # Topics come from the catalogue.
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        # A dead copy's partitions move on in seconds, and a restarted copy takes its own back at once.
        broker_session_timeout=6,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=10,
        consumer_group_instance_id=settings.instance_id,
        broker_commit_interval=0.5,
        # A record can be a whole game, so the buffer holds few.
        stream_buffer_maxsize=512,
        stream_recovery_delay=0,
        # There are no Tables, whose recovery drops input. Partitions are then dealt out round-robin.
        table_standby_replicas=0,
    )
    app.finalize()
    return app


def _credentials(settings: Settings) -> faust.SASLCredentials | faust.SSLCredentials | None:
    options = client_options(settings)
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=settings.kafka_username,
            password=settings.kafka_password,
            mechanism=settings.kafka_sasl_mechanism,
            ssl_context=options.get("ssl_context"),
        )
    return faust.SSLCredentials(options["ssl_context"]) if "ssl_context" in options else None
