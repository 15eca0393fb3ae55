"""Creating the topics, and asking how far each service has read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec
from kafka.errors import BrokerResponseError, KafkaError

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings
from hoopcast.streaming.connection import client_options, missing_topic, unreachable
from hoopcast.streaming.topics import CATALOGUE, PLAYS, Topic, group_name

_BROKERS_DEFAULT = -1


@dataclass(frozen=True)
class Admin:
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
        """How many of the topic's records the service has yet to commit."""
        return sum(self.lags(service, topic).values())

    def lags(self, service: str, topic: Topic) -> dict[TopicPartition, int]:
        partitions, group = self.partitions(topic), group_name(service, self.settings)
        first, end = (
            self.client.list_partition_offsets(dict.fromkeys(partitions, spec))
            for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        done = self.client.list_group_offsets({group: partitions})[group]
        return {
            part: max(end[part].offset - max(first[part].offset, done[part].offset if part in done else 0), 0)
            for part in partitions
        }


@contextmanager
def admin(settings: Settings) -> Iterator[Admin]:
    try:
        with closing(KafkaAdminClient(**client_options(settings), bootstrap_timeout_ms=10_000)) as client:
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
        missing = {
            topic.name(settings): {
                "num_partitions": partitions,
                "replication_factor": settings.topic_replication or _BROKERS_DEFAULT,
                "configs": topic.config(settings),
            }
            for topic in CATALOGUE
            if topic not in kept
        }
        if missing:
            cluster.client.create_topics(missing, wait_for_metadata=True)
        if kept and settings.topic_retention_days:
            cluster.configure(kept)
        return list(missing)
