"""Downloads ESPN's season archives, as sportsdataverse publishes them."""

import fcntl
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec
import polars as pl
import requests

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.settings import Settings

_FIRST_YEAR = 2002

_FILES = ("espn_{0}_schedules/{0}_schedule", "espn_{0}_team_boxscores/team_box", "espn_{0}_pbp/play_by_play")
_SILENCE_SECONDS = 30
_CHUNK_BYTES = 2**16
# Each header of a reply that names its version, and the header that asks whether that has changed.
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

OnProgress = Callable[[str, int, int | None], None]  # a file's name, its bytes so far, and its size if known

log = logging.getLogger(__name__)


def archive_addresses(settings: Settings, season: str) -> list[str]:
    """Give the addresses of a season's schedule, box scores and plays."""
    league, base = settings.league, settings.archive_url.rstrip("/")
    year = league.calendar.ending_year(season)
    return [f"{base}/{stem.format(league.espn_path)}_{year}.parquet" for stem in _FILES]


def download_season(settings: Settings, season: str, on_progress: OnProgress) -> list[Path]:
    """Give the season's files under `settings.home`, each fetched only if the server has another version."""
    calendar = settings.league.calendar
    if season < (first := calendar.season_ending(_FIRST_YEAR)):
        raise HoopcastError(f"there is no archive of {season}: they begin with {first}")
    # The leagues' files have the same names.
    folder = settings.home.expanduser() / "archives" / settings.league.suffix.lstrip("-")
    agent = settings.user_agent or f"hoopcast/{version('hoopcast')}"
    paths = []
    for address in archive_addresses(settings, season):
        path = folder / address.rpartition("/")[2]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _refresh(address, agent, path, season, on_progress)
        except HoopcastError as error:
            # Only a copy that was fetched after its season ended is sure to be whole.
            if not path.exists() or calendar.season_of(calendar.date_at(path.stat().st_mtime)) <= season:
                raise
            log.warning("using the %s that was fetched before: %s", path.name, error)
        except OSError as error:
            raise HoopcastError(f"cannot write {path}: {error.strerror}") from None
        paths.append(path)
    return paths


def _refresh(address: str, agent: str, path: Path, season: str, on_progress: OnProgress) -> None:
    # Messages name the file and never the address, which may hold a password.
    name, headers = path.name, {"User-Agent": agent} | _saved_conditions(path)
    try:
        with (
            requests.get(address, headers=headers, stream=True, timeout=_SILENCE_SECONDS) as reply,
            TemporaryFile(dir=path.parent) as download,  # It has no name, so it goes with the process.
        ):
            if reply.status_code == HTTPStatus.NOT_MODIFIED and path.exists():
                return
            if reply.status_code == HTTPStatus.NOT_FOUND:
                raise HoopcastError(f"there is no archive of {season}: {name} has not been published")
            if reply.status_code != HTTPStatus.OK:
                raise UnavailableError(
                    f"the request for {name} got HTTP {reply.status_code}: try again later"
                )
            size = reply.headers.get("Content-Length", "")
            for chunk in reply.iter_content(_CHUNK_BYTES):
                on_progress(name, reply.raw.tell(), int(size) if size.isdigit() else None)
                download.write(chunk)
            conditions = {
                ask: reply.headers[header] for header, ask in _CONDITIONS.items() if header in reply.headers
            }
            _save(download, path, conditions)
    except requests.RequestException as error:
        raise UnavailableError(
            f"could not download {name} ({type(error).__name__}): check the network, and"
            " HOOPCAST_ARCHIVE_URL if you set it, then run this again"
        ) from None


def _conditions_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.version")


def _saved_conditions(path: Path) -> dict[str, str]:
    """Give the headers that make a request conditional. With none, the file is simply fetched again."""
    if path.exists():
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(_conditions_file(path).read_bytes(), type=dict[str, str])
    return {}


def _save(download: IO[bytes], path: Path, conditions: dict[str, str]) -> None:
    """Replace `path` with the download, but only if the whole of a Parquet file has arrived."""
    try:
        download.seek(0)
        pl.read_parquet_schema(download)
    except pl.exceptions.PolarsError:
        raise UnavailableError(f"the reply for {path.name} is not Parquet: is a proxy blocking it?") from None
    with _only_draft(path.parent) as draft:
        with draft.open("wb") as file:
            download.seek(0)
            shutil.copyfileobj(download, file)
        _conditions_file(path).unlink(missing_ok=True)
        draft.replace(path)
        _conditions_file(path).write_bytes(msgspec.json.encode(conditions))


@contextmanager
def _only_draft(folder: Path) -> Iterator[Path]:
    """Wait for the folder's one draft. What a pull that was killed left of it is cleared by the next."""
    draft, descriptor = folder / ".draft", os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
        os.close(descriptor)
