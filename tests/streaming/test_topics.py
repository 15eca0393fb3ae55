from dataclasses import replace

import pytest
from kafka.admin import ConfigResource, ConfigResourceType

from hoopcast.errors import UnavailableError
from hoopcast.streaming.admin import admin, create_topics
from hoopcast.streaming.topics import DEAD_LETTERS, GAME_STATE, PLAYS
from tests.support.plays_topic import written
from tests.support.processes import eventually, hoopcast

pytestmark = pytest.mark.usefixtures("kafka")


def setting(settings, topic, name):
    resource = ConfigResource(ConfigResourceType.TOPIC, topic.name(settings))
    with admin(settings) as cluster:
        return cluster.client.describe_configs([resource])["topic"][topic.name(settings)][name]["value"]


def test_topics_get_the_catalogues_settings(settings):
    assert setting(settings, GAME_STATE, "cleanup.policy") == "compact"
    assert setting(settings, DEAD_LETTERS, "retention.ms") == "-1"
    assert setting(settings, PLAYS, "retention.ms") == str(7 * 86_400_000)


def test_existing_topics_keep_their_partitions_and_change_retention_only_when_told(settings):
    assert create_topics(replace(settings, topic_retention_days=30, topic_partitions=9)) == []
    eventually(lambda: setting(settings, PLAYS, "retention.ms") == str(30 * 86_400_000))
    create_topics(settings)
    assert setting(settings, PLAYS, "retention.ms") == str(30 * 86_400_000)
    with admin(settings) as cluster:
        assert len(cluster.partitions(PLAYS)) == settings.topic_partitions


def test_a_missing_topic_is_named_with_the_fix(settings):
    unmigrated = replace(settings, topic_prefix="never-made")
    with pytest.raises(
        UnavailableError, match=r"never-made\.plays\.v1 does not exist: run `hoopcast migrate`"
    ):
        written(unmigrated)
    served = hoopcast(unmigrated, "serve", "predictor")
    assert (served.returncode, "hoopcast migrate" in served.stderr) == (1, True)
