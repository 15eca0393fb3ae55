"""Files and folders in, games out."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.sources.earlier import EarlierGames
from hoopcast.sources.formats import UnknownFormatError, translate
from hoopcast.sources.merge import merge
from hoopcast.sources.nba_actions import Sideless
from hoopcast.sources.notes import Notes
from hoopcast.sources.packing import unpack

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    path: Path
    format: str | None  # None for a file that was set aside
    archive: Archive
    notes: Notes


def read(paths: Iterable[Path]) -> Archive:
    """Everything merged: plays get dates, finals and neutral courts from any logs given with them."""
    return merge([reading.archive for reading in read_each(paths) if reading.format])


def read_each(paths: Iterable[Path]) -> Iterator[Reading]:
    """One file at a time, so that memory stays that of the largest."""
    return compared(chain.from_iterable([read_alone(Path(path)) for path in paths]))


def read_alone(path: Path) -> Iterator[Reading]:
    """A file that cannot be read is an error. In a folder or an archive it is set aside, unless all are."""
    return _readings(path, _files_at(path))


def compared(readings: Iterable[Reading]) -> Iterator[Reading]:
    """With notes where they disagree, and with sides for plays that only another reading can give them."""
    earlier, left_for_last = EarlierGames(), []
    for reading in readings:
        if isinstance(reading.archive, Sideless):
            left_for_last.append((reading, reading.archive))
        else:
            earlier.add(reading.archive.games, reading.notes)
            yield reading
    for reading, sideless in left_for_last:
        yield replace(reading, archive=sideless.among(earlier.teams(), reading.notes))


def _files_at(path: Path) -> list[Path]:
    """The file itself, or those in the folder that are not hidden."""
    if path.is_dir():
        return [file for file in sorted(path.rglob("*")) if file.is_file() and not _hidden(file, path)]
    if not path.exists():
        raise HoopcastError(f"cannot read {path}: there is no such file or folder")
    return [path]


def _hidden(file: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in file.relative_to(folder).parts)


def _readings(path: Path, files: list[Path]) -> Iterator[Reading]:
    any_read, cause = False, str(UnknownFormatError())
    for file, outcome in chain.from_iterable(map(_outcomes, files)):
        if isinstance(outcome, Reading):
            any_read = True
            yield outcome
            continue
        if file == path:
            raise HoopcastError(f"cannot read {path}: {outcome}")
        if not isinstance(outcome, UnknownFormatError):
            cause = f"{file.name!r}: {outcome}"
            log.warning("set aside %s", cause)
        yield Reading(file, None, Archive(), Notes([f"set aside: {outcome}"]))
    if not any_read:
        raise HoopcastError(f"cannot read {path}: {cause}")


def _outcomes(file: Path) -> Iterator[tuple[Path, Reading | HoopcastError]]:
    try:
        for member, content in unpack(file):
            notes = Notes()
            try:
                yield member, Reading(member, *translate(content, notes), notes)
            except HoopcastError as error:
                yield member, error
    except HoopcastError as error:
        yield file, error
