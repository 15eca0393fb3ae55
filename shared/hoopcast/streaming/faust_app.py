"""Configures Faust, with the reason for each setting that is not its default."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from typing import Any, cast

import faust
from faust.types import TP, ChannelT, Message

from hoopcast.settings import Settings
from hoopcast.streaming.client_config import client_options
from hoopcast.streaming.topics import group_name


class _App(faust.App):
    logger = logging.getLogger("faust")  # and not one of ours, which would let it speak below warnings

    async def on_first_start(self) -> None:
        """Do nothing. Faust would make folders for Tables in the working folder, which may be read-only."""


def faust_app(service: str, settings: Settings) -> faust.App:
    app = _App(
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
        # A restarting broker may list no topics, and a group that forms then is dealt no partitions until
        # the next look at the metadata, which by default is five minutes later.
        consumer_metadata_max_age_ms=5000,
        broker_commit_interval=0.5,
        # Far fewer than the buffer holds: see `fetch_only_when_empty`.
        broker_max_poll_records=500,
        stream_recovery_delay=0,
        # There are no Tables, whose recovery drops input. Partitions are then dealt out round-robin.
        table_standby_replicas=0,
    )
    app.finalize()
    return app


def fetch_only_when_empty(app: faust.App, buffer: ChannelT[bytes], interval: float) -> None:
    """Make Faust wait for the agent before it fetches more, and fetch at most once in `interval` seconds.

    Otherwise it buffers thousands of records, each perhaps a whole game; and one that is waiting for room
    when partitions move is later acknowledged unread.
    """
    fetch, due = app.consumer.getmany, 0.0

    async def fetch_when_empty(timeout: float) -> AsyncIterator[tuple[TP, Message]]:  # noqa: ASYNC109
        nonlocal due
        # Left at 0.1 s, aiokafka would meanwhile poll just the empty partitions, and block for 1.5 s on them.
        cast(Any, app.consumer)._thread._consumer._fetcher._prefetch_backoff = 60
        while not buffer.empty():  # noqa: ASYNC110 - it has no event to wait on
            await asyncio.sleep(0.002)
        if (early := due - time.monotonic()) > 0:
            await asyncio.sleep(early)
        due = time.monotonic() + interval
        async for fetched in fetch(timeout):
            yield fetched

    app.consumer.getmany = fetch_when_empty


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
