"""What a file holds, be it plain, compressed, or an archive of several."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from hoopcast.errors import HoopcastError

LARGEST_FILE = 1_000_000_000  # bytes, once unpacked; a season of plays is about a tenth of it

_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}


def unpack(path: Path) -> Iterator[tuple[Path, bytes]]:
    """The file's bytes, or those of each file in it under `path / name`. Nothing is written to disk."""
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(8)
        if start.startswith(b"PK\x03\x04"):
            yield from _unzip(path)
        elif tarfile.is_tarfile(path):
            yield from _untar(path)
        else:
            opener = next(
                (opener for magic, opener in _COMPRESSIONS.items() if start.startswith(magic)), None
            )
            yield path, _decompress(opener(path)) if opener else path.read_bytes()
    except OSError as error:
        raise HoopcastError(error.strerror or f"it cannot be unpacked: {error}") from None
    except (
        EOFError,
        RuntimeError,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise HoopcastError(f"it cannot be unpacked: {error}") from None


def _unzip(path: Path) -> Iterator[tuple[Path, bytes]]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_size(sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as file:
                yield path / member.filename.lstrip("/"), file.read(member.file_size)


def _untar(path: Path) -> Iterator[tuple[Path, bytes]]:
    with tarfile.open(path) as archive:
        size = 0
        for member in archive:
            _check_size(size := size + member.size)
            if member.isfile() and (file := archive.extractfile(member)):
                yield path / member.name.lstrip("/"), file.read()


def _decompress(file: IO[bytes]) -> bytes:
    with file:
        content = file.read(LARGEST_FILE + 1)
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise HoopcastError(f"it holds more than {LARGEST_FILE:,} bytes: split it, such as by season")
