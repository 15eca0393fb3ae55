"""Numbers the format of game state and internal records, and reads those of any earlier format."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec

from hoopcast.errors import HoopcastError

Stored = TypeVar("Stored")

# Raise it with any change to `internal.py` or to a packed column, and give `decoder` a migration. A column
# added at the end of `Snapshots` needs neither.
FORMAT = 2
# Ours begin so, which spares a second pass over a whole game to find the number.
_CURRENT = b'{"format":%d,' % FORMAT


class _Numbered(msgspec.Struct):
    format: int = 1  # the first format has no number


_decode_number = msgspec.json.Decoder(_Numbered).decode


def decoder(
    kind: type[Stored], migrations: Mapping[int, Callable[[bytes], Stored]] | None = None
) -> Callable[[bytes], Stored]:
    """Make a function that reads a `kind`, and raises `HoopcastError` if a newer hoopcast wrote it.

    `migrations` has a reader for each earlier format that does not decode as it is.
    """
    decode_current, readers = msgspec.json.Decoder(kind).decode, migrations or {}

    def decode(encoded: bytes) -> Stored:
        if encoded.startswith(_CURRENT):
            return decode_current(encoded)
        number = _decode_number(encoded).format
        if number > FORMAT:
            raise HoopcastError(
                f"a newer hoopcast wrote this {kind.__name__} in format {number}, "
                f"and this one reads formats up to {FORMAT}: upgrade it"
            )
        return readers.get(number, decode_current)(encoded)

    return decode
