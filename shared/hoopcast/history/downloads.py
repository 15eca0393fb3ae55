"""ESPN's season archives, as sportsdataverse publishes them."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import requests

from hoopcast.errors import HoopcastError, UnavailableError
from hoopcast.game.seasons import game_date, season_of, starting_year
from hoopcast.settings import Settings

FIRST_SEASON = "2001-02"

_FILES = ("espn_nba_schedules/nba_schedule", "espn_nba_team_boxscores/team_box", "espn_nba_pbp/play_by_play")
_SILENCE_SECONDS = 30
_CHUNK_BYTES = 2**16

OnProgress = Callable[[str, int, int | None], None]  # a file's name, its bytes so far, and its size if known


def download_season(settings: Settings, season: str, on_progress: OnProgress) -> list[Path]:
    """The season's files under `settings.home`. One fetched while it was in play is fetched again."""
    if season < FIRST_SEASON:
        raise HoopcastError(f"there is no archive of {season}: they begin with {FIRST_SEASON}")
    folder = settings.home.expanduser() / "archives"
    paths = []
    for stem in _FILES:
        address = f"{settings.archive_url.rstrip('/')}/{stem}_{starting_year(season) + 1}.parquet"
        path = folder / address.rpartition("/")[2]
        if not _fetched_after(season, path):
            _save(_fetch(address, season, on_progress), path)
        paths.append(path)
    return paths


def _fetched_after(season: str, path: Path) -> bool:
    return path.exists() and season_of(game_date(datetime.fromtimestamp(path.stat().st_mtime, UTC))) > season


def _fetch(address: str, season: str, on_progress: OnProgress) -> Iterator[bytes]:
    # Messages name the file and never the address, which may hold a password.
    name = address.rpartition("/")[2]
    headers = {"User-Agent": f"hoopcast/{version('hoopcast')}"}
    try:
        with requests.get(address, headers=headers, stream=True, timeout=_SILENCE_SECONDS) as reply:
            if reply.status_code == HTTPStatus.NOT_FOUND:
                raise HoopcastError(f"there is no archive of {season}: {name} has not been published")
            if reply.status_code != HTTPStatus.OK:
                raise UnavailableError(
                    f"the request for {name} got HTTP {reply.status_code}: try again later"
                )
            size = reply.headers.get("Content-Length", "")
            for chunk in reply.iter_content(_CHUNK_BYTES):
                on_progress(name, reply.raw.tell(), int(size) if size.isdigit() else None)
                yield chunk
    except requests.RequestException as error:
        raise UnavailableError(
            f"could not download {name} ({type(error).__name__}): check the network, and"
            " HOOPCAST_ARCHIVE_URL if you set it, then run this again"
        ) from None


def _save(chunks: Iterator[bytes], path: Path) -> None:
    """`path` changes only once the whole of a Parquet file has arrived."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            draft = Path(folder) / "partial"
            with draft.open("wb") as file:
                file.writelines(chunks)
            pl.read_parquet_schema(draft)
            draft.replace(path)
    except pl.exceptions.PolarsError:
        raise UnavailableError(f"the reply for {path.name} is not Parquet: is a proxy blocking it?") from None
    except OSError as error:
        raise HoopcastError(f"cannot write {path}: {error.strerror}") from None
