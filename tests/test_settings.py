import re
from dataclasses import fields
from pathlib import Path

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.settings import Settings


def test_the_manual_lists_every_variable_and_no_other():
    manual = (Path(__file__).parent.parent / "docs/configuration.md").read_text()
    assert set(re.findall(r"HOOPCAST_(\w+)", manual)) == {field.name.upper() for field in fields(Settings)}


def test_a_bad_value_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("HOOPCAST_TOPIC_PARTITIONS", "many")
    with pytest.raises(HoopcastError, match="HOOPCAST_TOPIC_PARTITIONS: Expected `int`"):
        Settings.from_environment()


def test_secrets_are_never_printed():
    assert "hunter2" not in repr(Settings(kafka_password="hunter2", postgres_dsn="password=hunter2"))
