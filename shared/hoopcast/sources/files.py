"""Files and folders in, games out."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.sources.disagreements import Disagreements
from hoopcast.sources.formats import UnknownFormatError, translate
from hoopcast.sources.merge import merge
from hoopcast.sources.notes import Notes
from hoopcast.sources.packing import unpack

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    path: Path
    format: str | None  # None for a file that was set aside
    archive: Archive
    notes: list[str]  # what was repaired or set aside, and why


def read(paths: Iterable[Path]) -> Archive:
    """Everything merged: plays get dates, finals and neutral courts from any logs given with them."""
    return merge([reading.archive for reading in read_each(paths) if reading.format])


def read_each(paths: Iterable[Path]) -> Iterator[Reading]:
    """One file at a time, so that memory stays that of the largest.

    A file that cannot be read is an error. Within a folder or an archive it is set aside, unless all are.
    """
    disagreements = Disagreements()
    for path, files in [(Path(path), find([path])) for path in paths]:
        for reading in _readings(path, files):
            reading.notes.extend(disagreements.notes_on(reading.archive.games))
            yield reading


def find(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named that are not hidden."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise HoopcastError(f"cannot read {path}: there is no such file or folder")
        inside = (file for file in sorted(path.rglob("*")) if file.is_file() and not _hidden(file, path))
        files.extend(inside if path.is_dir() else [path])
    return files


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
        yield Reading(file, None, Archive(), [f"set aside: {outcome}"])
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
