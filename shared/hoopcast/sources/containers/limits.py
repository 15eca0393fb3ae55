"""Limits how much one file may hold. Each limit is checked before the memory for it is taken."""

from dataclasses import dataclass

from hoopcast.errors import HoopcastError

LARGEST_FILE = 1_000_000_000  # bytes, once unpacked; a season of plays is about a tenth of it
MOST_ROWS = 30_000_000  # 25 seasons of plays are about half of it
MOST_COLUMNS = 2_000
LONGEST_LINE = 1_000_000  # bytes
MOST_JSON_VALUES = 50_000_000
MOST_FILES = 100_000  # in one zip or tar
MOST_INFLATION = 200  # times the packed size
ANY_INFLATION_UP_TO = 250_000_000  # bytes

# About what each takes in memory, however little it holds.
_BYTES_A_ROW = 200
_BYTES_A_JSON_VALUE = 32


class TooLargeError(HoopcastError):
    """A file is past one of the limits."""


def check(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLargeError(f"it holds more than {limit:,} {unit}: split it, such as by season")


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise TooLargeError(f"it has more than {MOST_COLUMNS:,} columns: leave out those that are not read")


def check_inflation(unpacked: int, packed: int) -> None:
    """Refuse a large file that is packed far more tightly than real games can be."""
    if unpacked > max(ANY_INFLATION_UP_TO, MOST_INFLATION * packed):
        raise TooLargeError(
            f"it unpacks to more than {ANY_INFLATION_UP_TO:,} bytes and {MOST_INFLATION} times its size,"
            " which no file of games does"
        )


def check_unpacked_size(unpacked: int, packed: int) -> None:
    check(unpacked, LARGEST_FILE, "bytes")
    check_inflation(unpacked, packed)


def line_count(text: bytes) -> int:
    """Give the number of line endings, in any one style."""
    return max(text.count(ending) if ending in text else 0 for ending in (b"\n", b"\r"))


@dataclass
class LineCounter:
    """Checks a text's lines as it is read, in chunks that are no longer than `LONGEST_LINE`."""

    lines: int = 0
    unfinished: int = 0  # bytes since the last line ending

    @property
    def loaded_size(self) -> int:
        return self.lines * _BYTES_A_ROW

    def add(self, chunk: bytes) -> None:
        self.lines += line_count(chunk)
        check(self.lines, MOST_ROWS, "rows")
        first = min((at for at in (chunk.find(b"\n"), chunk.find(b"\r")) if at >= 0), default=len(chunk))
        self.unfinished += first
        if self.unfinished > LONGEST_LINE:
            raise TooLargeError(
                f"it has a line of more than {LONGEST_LINE:,} bytes, which no table of games has"
            )
        if first < len(chunk):
            self.unfinished = len(chunk) - 1 - max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))


@dataclass
class JsonValueCounter:
    """Checks JSON as it is read. Its lines may have any length."""

    values: int = 0

    @property
    def loaded_size(self) -> int:
        return self.values * _BYTES_A_JSON_VALUE

    def add(self, chunk: bytes) -> None:
        self.values += chunk.count(b",") + chunk.count(b"{") + chunk.count(b"[")
        check(self.values, MOST_JSON_VALUES, "JSON values")
