"""Writing a file whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hoopcast.errors import HoopcastError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise HoopcastError(f"cannot write {path}: it is not a plain file")
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".hoopcast-") as folder:
            draft = Path(folder) / path.name
            yield draft
            draft.replace(target)
    except OSError as error:
        raise HoopcastError(f"cannot write {path}: {error.strerror or error}") from None
