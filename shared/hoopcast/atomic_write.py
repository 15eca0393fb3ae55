"""Writing a file whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hoopcast.errors import HoopcastError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a temporary file to write, which takes the place of `path` only if the block succeeds."""
    with _temporary_beside(path) as temporary:
        yield temporary
        temporary.replace(path.resolve())


def require_writable(path: Path) -> None:
    """Fail now, rather than after a long job, where `atomic_write` could not begin."""
    with _temporary_beside(path):
        pass


@contextmanager
def _temporary_beside(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            raise HoopcastError(f"cannot write {path}: it is not a plain file")
        with TemporaryDirectory(dir=path.resolve().parent, prefix=".hoopcast-") as folder:
            yield Path(folder) / path.name
    except OSError as error:
        raise HoopcastError(f"cannot write {path}: {error.strerror or error}") from None
