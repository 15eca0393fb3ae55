"""Imports a season's archive into the history, in a child process of low priority.

Reading a season takes seconds of processor time and much memory, which the live games must not share.
"""

import asyncio
import datetime as dt
import os
import pickle
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.history import stored_priors
from hoopcast.history.checked_days import mark_checked, whole_results
from hoopcast.history.connection import Connection, connect, reaching_postgres
from hoopcast.history.imports import pull
from hoopcast.settings import Settings

_NICENESS = 10


async def pull_in_child(settings: Settings, season: str | None, days: list[dt.date]) -> None:
    """Import the season, if any, mark those of `days` that it leaves whole, and store the games' priors.

    A failure is a `HoopcastError`.
    """
    # The settings go by a pipe, since they hold passwords and anyone can read a command line.
    job = pickle.dumps((settings, season, days))
    pipe = asyncio.subprocess.PIPE
    try:
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=asyncio.subprocess.DEVNULL, stderr=pipe
        )
    except OSError as error:
        raise HoopcastError(f"cannot start the import: {error.strerror}") from None
    try:
        _, complaints = await child.communicate(job)
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.communicate()  # Unlike `wait`, this closes the pipes too.
    if child.returncode:
        last_line = complaints.decode(errors="replace").strip().rpartition("\n")[2]
        raise HoopcastError(last_line or f"the import ended with status {child.returncode}")


def _pull(connection: Connection, settings: Settings, season: str, days: list[dt.date]) -> None:
    paths = [Path(file.path) for file in pull(connection, settings, [season], undoable=False)]
    (schedule,) = (path for path in paths if "schedule" in path.name)
    dates = pl.read_parquet(schedule, columns=["game_date"]).to_series().cast(pl.Date)
    listed: Counter[dt.date] = Counter(dates.drop_nulls())
    # The archive may have been made in the middle of its last day, and a day that it omits may be a hole.
    last_listed = max(listed, default=dt.date.min)
    for day in days:
        if day in listed:
            whole = day < last_listed and len(whole_results(connection, day)) >= listed[day]
        else:
            whole = day.month in settings.league.calendar.idle_months
        if whole:
            mark_checked(connection, day)


def _main() -> None:
    os.nice(_NICENESS)
    settings, season, days = pickle.load(sys.stdin.buffer)
    try:
        with reaching_postgres(), connect(settings) as connection:
            if season:
                _pull(connection, settings, season, days)
            stored_priors.refresh(connection)
    except HoopcastError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()
