import pytest

from tests.deploy.image import build
from tests.deploy.programs import make_env
from tests.support.feed_server import feed_server


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    return build(tmp_path_factory.mktemp("opt"))


@pytest.fixture(scope="session")
def env_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("env")
    make_env(folder)
    return folder / ".env"


@pytest.fixture(scope="module")
def feeds():
    with feed_server() as server:
        yield server
