"""Creates the topics, and asks how far each service has read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec
from kafka.errors import BrokerResponseError, KafkaError, NoError, TopicAlreadyExistsError, for_code

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.streaming.client_config import client_options, missing_topic, unreachable
from hoopcast.streaming.topics import CATALOGUE, PLAYS, Topic, group_name

_BROKERS_DEFAULT = -1


class Offsets(NamedTuple):
    """Says where a partition starts and ends, and how far a service has read it, if the broker knows."""

    first: int
    committed: int | None
    end: int

    @property
    def lag(self) -> int:
        return max(self.end - max(self.first, self.committed or 0), 0)


@dataclass(frozen=True)
class Admin:
    """Asks and changes the cluster in terms of the catalogue's topics."""

    client: KafkaAdminClient
    settings: Settings

    def partitions(self, topic: Topic) -> list[TopicPartition]:
        name = topic.name(self.settings)
        (described,) = self.client.describe_topics([name])
        if not described["partitions"]:
            raise missing_topic(name)
        return [TopicPartition(name, number) for number in range(len(described["partitions"]))]

    def configure(self, topics: list[Topic]) -> None:
        wanted = [
            ConfigResource(ConfigResourceType.TOPIC, topic.name(self.settings), topic.config(self.settings))
            for topic in topics
        ]
        # The client returns a refusal, and does not raise it.
        for name, result in self.client.alter_configs(wanted, raise_on_unknown=False)["topic"].items():
            if result != "OK":
                raise HoopcastError(f"Kafka refused to set the retention of {name}: {result}")

    def lag(self, service: str, topic: Topic) -> int:
        """Count the topic's records that the service has yet to commit."""
        return sum(offsets.lag for offsets in self.offsets(service, topic).values())

    def offsets(self, service: str, topic: Topic) -> dict[TopicPartition, Offsets]:
        # In this order, so that a commit made between the questions cannot pass for a loss.
        first, group = self.first_offsets(topic), group_name(service, self.settings)
        end = self.client.list_partition_offsets(dict.fromkeys(first, OffsetSpec.LATEST))
        done = self.client.list_group_offsets({group: list(first)})[group]
        committed = {part: found.offset for part, found in done.items() if found.offset >= 0}
        return {part: Offsets(first[part], committed.get(part), end[part].offset) for part in first}

    def first_offsets(self, topic: Topic) -> dict[TopicPartition, int]:
        found = self.client.list_partition_offsets(dict.fromkeys(self.partitions(topic), OffsetSpec.EARLIEST))
        return {part: first.offset for part, first in found.items()}

    def create(self, topics: dict[str, dict[str, object]]) -> None:
        """Create topics, given each one's options by its name, and wait until they can be used."""
        # The client's own error would quote the whole request and reply.
        for result in self.client.create_topics(topics, raise_errors=False)["topics"]:
            if (error := for_code(result["error_code"])) not in (NoError, TopicAlreadyExistsError):
                reason = " ".join((result["error_message"] or error.description).split())
                raise HoopcastError(f"Kafka refused to create {result['name']} ({error.__name__}): {reason}")
        self.client.wait_for_topics(list(topics))


@contextmanager
def admin(settings: Settings, bootstrap_seconds: float = 10) -> Iterator[Admin]:
    options = client_options(settings) | {"bootstrap_timeout_ms": int(bootstrap_seconds * 1000)}
    try:
        with closing(KafkaAdminClient(**options)) as client:
            yield Admin(client, settings)
    except KafkaError as error:
        if isinstance(error, BrokerResponseError) and not error.retriable:
            raise HoopcastError(f"Kafka refused: {error}") from None
        raise unreachable(settings, error) from None


def create_topics(settings: Settings) -> list[str]:
    """Create the topics that are missing and return their names.

    The others keep their partitions, which hold each game's order and state, and keep their retention
    unless one is set.
    """
    with admin(settings) as cluster:
        existing = set(cluster.client.list_topics())
        kept = [topic for topic in CATALOGUE if topic.name(settings) in existing]
        partitions = len(cluster.partitions(PLAYS)) if PLAYS in kept else settings.topic_partitions
        missing: dict[str, dict[str, object]] = {
            topic.name(settings): {
                "num_partitions": partitions,
                "replication_factor": settings.topic_replication or _BROKERS_DEFAULT,
                "configs": topic.config(settings),
            }
            for topic in CATALOGUE
            if topic not in kept
        }
        if missing:
            cluster.create(missing)
        if kept and settings.topic_retention_days:
            cluster.configure(kept)
        return list(missing)
