import pytest

from hoopcast.sources.files import read


@pytest.fixture(scope="session")
def logs(data):
    return read([data / "game_logs", data / "lines.csv"])
