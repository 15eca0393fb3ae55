"""Unpacks what a file holds, be it plain, compressed, a workbook, or an archive of several."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import limits, workbooks
from hoopcast.sources.containers.json_tables import is_json

Opener = Callable[[], Any]
Member = tuple[Path, bytes | HoopcastError]

_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}
_DAMAGE = (EOFError, RuntimeError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_KEPT_WHILE_CHECKING = 300_000_000  # bytes


def unpack(path: Path) -> Iterator[tuple[Path, bytes]]:
    """Give a file's `members`, and raise for one that cannot be unpacked."""
    for member, content in members(path):
        if isinstance(content, HoopcastError):
            raise content
        yield member, content


def members(path: Path) -> Iterator[Member]:
    """Give the file's bytes, or those of each file or sheet in it under `path / name`, or why it has none.

    A sheet is given as CSV. Nothing is written to disk.
    """
    try:
        size = path.stat().st_size
        limits.check(size, limits.LARGEST_FILE, "bytes")
        for member, opener in _files_in(path, size):
            yield from _contents(member, opener, size)
    except HoopcastError as error:
        yield path, error
    except OSError as error:
        yield path, HoopcastError(error.strerror or f"it cannot be unpacked: {error}")
    except _DAMAGE as error:
        yield path, HoopcastError(f"it cannot be unpacked: {error}")


def _files_in(path: Path, size: int) -> Iterator[tuple[Path, Opener]]:
    with path.open("rb") as file:
        start = file.read(8)
    decompress = next((opener for magic, opener in _COMPRESSIONS.items() if start.startswith(magic)), None)
    opener: Opener = partial(decompress, path) if decompress else lambda: path.open("rb")
    with opener() as file:
        is_tar = file.read(262).endswith(b"ustar")
    if is_tar:
        yield from _untar(path, opener, size)
    elif start.startswith(_ZIP) and not workbooks.is_workbook(path):
        yield from _unzip(path, size)
    else:
        yield path, opener


def _unzip(path: Path, size: int) -> Iterator[tuple[Path, Opener]]:
    with zipfile.ZipFile(path) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
        limits.check(len(files), limits.MOST_FILES, "files")
        limits.check_unpacked_size(sum(member.file_size for member in files), size)
        for member in files:
            yield path / member.filename.lstrip("/"), partial(archive.open, member)


class _ShortReads(io.BufferedReader):
    """Refuses a long read, since tarfile would read a header whole, whatever size it claims."""

    def read(self, size: int | None = -1, /) -> bytes:
        limits.check(size or 0, 2 * limits.LONGEST_LINE, "bytes in a file's name or attributes")
        return super().read(size)


def _untar(path: Path, opener: Opener, size: int) -> Iterator[tuple[Path, Opener]]:
    with opener() as file, tarfile.open(fileobj=_ShortReads(file), mode="r:") as archive:
        extract: Callable[[tarfile.TarInfo], Any] = archive.extractfile
        unpacked = 0
        for count, member in enumerate(archive, start=1):
            limits.check(count, limits.MOST_FILES, "files")
            limits.check_unpacked_size(unpacked := unpacked + member.size, size)
            if member.isfile():
                yield path / member.name.lstrip("/"), partial(extract, member)


def _contents(path: Path, opener: Opener, packed_size: int) -> Iterator[Member]:
    try:
        content = _read_within_limits(opener, packed_size)
        if content.startswith(_ZIP) and workbooks.is_workbook(io.BytesIO(content)):
            sheets = workbooks.sheets_as_csv(content)
            yield from ((path / name if len(sheets) > 1 else path, csv) for name, csv in sheets.items())
        else:
            yield path, content
    except HoopcastError as error:
        yield path, error


def _read_within_limits(opener: Opener, packed_size: int) -> bytes:
    """Read a file. A large one is checked to its end first, so that refusing it takes little memory."""
    kept, size = io.BytesIO(), 0
    with opener() as file:
        chunk = file.read(limits.LONGEST_LINE)
        counter = limits.JsonValueCounter() if is_json(chunk) else limits.LineCounter()
        is_text = not chunk.startswith((_ZIP, _PARQUET))
        while chunk:
            limits.check_unpacked_size(size := size + len(chunk), packed_size)
            if is_text:
                counter.add(chunk)
            if size <= _KEPT_WHILE_CHECKING:
                kept.write(chunk)
            chunk = file.read(limits.LONGEST_LINE)
    limits.check_inflation(counter.loaded_size, packed_size)
    if size > _KEPT_WHILE_CHECKING:
        kept.seek(0)
        with opener() as file:
            shutil.copyfileobj(file, kept, limits.LONGEST_LINE)
    return kept.getvalue()
