import sys
import warnings

import pytest

from hoopcast.history import games
from hoopcast_cli.main import main
from tests.support.samples import joined, simulated_season


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in this process, in an empty folder, and give its output. A refusal is a SystemExit."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    warnings.filterwarnings("ignore", "Cyclopts application invoked without tokens")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hoopcast", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run


@pytest.fixture
def database(monkeypatch, settings, connection):
    """The database that `run` uses."""
    monkeypatch.setenv("HOOPCAST_POSTGRES_DSN", settings.postgres_dsn)
    return connection


@pytest.fixture
def history(database):
    """Three simulated seasons, stored."""
    archive = joined(*map(simulated_season, ("2001-02", "2002-03", "2003-04")))
    games.store(database, archive)
    return archive
