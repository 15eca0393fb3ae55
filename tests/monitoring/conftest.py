import os
import shutil

import pytest


@pytest.fixture(scope="session")
def prometheus_installed():
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Prometheus and promtool are not installed")
