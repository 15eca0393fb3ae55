"""The released code, taken from the repository's history."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hoopcast.settings import Settings
from hoopcast_cli.up.supervisor import environment_of
from tests.support.servers import new_database

RELEASE = "d817273"
HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    command = ["git", "archive", RELEASE, "shared", "services", "tests/support"]
    tables = subprocess.run(command, cwd=HERE.parent.parent, capture_output=True, check=False)
    if tables.returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"this checkout lacks the released commit {RELEASE}: fetch the whole history")
    folder = tmp_path_factory.mktemp("release").resolve()
    subprocess.run(["tar", "-x"], input=tables.stdout, cwd=folder, check=True)
    return folder


@pytest.fixture
def unused(tmp_path, postgres):
    """Settings that name a home and a database that no hoopcast has touched."""
    with new_database(postgres) as dsn:
        yield replace(Settings.from_environment(), home=tmp_path / "home", postgres_dsn=dsn)


@pytest.fixture
def use_the_release(release, tmp_path):
    """Run a part of `with_the_release.py`, and give what it noted."""

    def use(part, settings):
        paths = os.pathsep.join(str(release / name) for name in ("shared", "services", "."))
        subprocess.run(
            [sys.executable, "-P", HERE / "with_the_release.py", part, tmp_path],
            env=environment_of(settings) | {"PYTHONPATH": paths},
            cwd=release,
            check=True,
        )
        return json.loads((tmp_path / "left.json").read_text())

    return use
