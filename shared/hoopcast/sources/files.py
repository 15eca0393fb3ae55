"""Files and folders in, games out."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pathlib import Path

from hoopcast.errors import HoopcastError
from hoopcast.game.archive import Archive
from hoopcast.sources.formats import UnknownFormatError, translate
from hoopcast.sources.merge import Disagreements, merge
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
    paths = list(map(Path, paths))
    for path in paths:
        if not path.exists():
            raise HoopcastError(f"cannot read {path}: there is no such file or folder")
    disagreements = Disagreements()
    for path in paths:
        failures, any_read = [], False
        for file, outcome in _outcomes(path):
            if isinstance(outcome, Reading):
                any_read = True
                outcome.notes.extend(disagreements.notes_on(outcome.archive.games))
                yield outcome
                continue
            failures.append((file, outcome))
            if file != path:
                yield _set_aside(file, outcome)
            else:
                raise HoopcastError(f"cannot read {path}: {outcome}")
        if not any_read:
            damaged = [
                f"{file.name}: {error}"
                for file, error in failures
                if not isinstance(error, UnknownFormatError)
            ]
            raise HoopcastError(f"cannot read {path}: {damaged[0] if damaged else UnknownFormatError()}")


def _outcomes(path: Path) -> Iterator[tuple[Path, Reading | HoopcastError]]:
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        if file == path or not any(part.startswith(".") for part in file.relative_to(path).parts):
            try:
                for member, content in unpack(file):
                    yield member, _attempt(member, content)
            except HoopcastError as error:
                yield file, error


def _attempt(path: Path, content: bytes) -> Reading | HoopcastError:
    notes = Notes()
    try:
        return Reading(path, *translate(content, notes), notes)
    except HoopcastError as error:
        return error


def _set_aside(path: Path, error: HoopcastError) -> Reading:
    if not isinstance(error, UnknownFormatError):
        log.warning("set aside %r: %s", str(path), error)
    return Reading(path, None, Archive(), [f"set aside: {error}"])
