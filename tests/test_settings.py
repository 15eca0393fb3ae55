import re
from dataclasses import fields
from pathlib import Path

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings


def test_the_manual_lists_every_variable_and_no_other():
    manual = (Path(__file__).parent.parent / "docs/configuration.md").read_text()
    assert set(re.findall(r"HOOPCAST_(\w+)", manual)) == {field.name.upper() for field in fields(Settings)}


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [("TOPIC_PARTITIONS", "many", "Expected `int`"), ("HOME", "~no-such-user/a", "Cannot find the home")],
)
def test_a_bad_value_is_refused_by_name(monkeypatch, name, value, problem):
    monkeypatch.setenv(f"HOOPCAST_{name}", value)
    with pytest.raises(HoopcastError, match=f"HOOPCAST_{name}: {problem}"):
        Settings.from_environment()


def test_brokers_may_have_spaces_and_a_last_comma():
    assert Settings(kafka_brokers="a:1, [::1]:2,b.c,").brokers == ["a:1", "[::1]:2", "b.c"]


@pytest.mark.parametrize("brokers", [",", "a:port", "a:65536", "a:1,SSL://b:2", "me:hunter2@a:1"])
def test_brokers_that_are_not_addresses_are_refused_and_not_repeated(brokers):
    with pytest.raises(HoopcastError, match="HOOPCAST_KAFKA_BROKERS: Expected host:port") as refusal:
        Settings(kafka_brokers=brokers).brokers  # noqa: B018
    assert "hunter2" not in str(refusal.value)


def test_secrets_are_never_printed():
    assert "hunter2" not in repr(Settings(kafka_password="hunter2", postgres_dsn="password=hunter2"))
