"""Checks the size, the JSON and the key of any record that an outsider may write."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import msgspec

from hoopcast.errors import HoopcastError


class _OfAGame(Protocol):
    @property
    def game_id(self) -> str: ...


_Record = TypeVar("_Record", bound=_OfAGame)


def read_keyed(key: bytes | None, value: bytes, decode: Callable[[bytes], _Record], limit: int) -> _Record:
    """Decode a record of at most `limit` bytes whose key is its game's id, or raise `HoopcastError`."""
    if len(value) > limit:
        raise HoopcastError(f"the record has {len(value):,} bytes, and the limit is {limit:,}")
    try:
        record = decode(value)
    except msgspec.ValidationError as error:
        raise HoopcastError(f"the record does not fit the schema: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HoopcastError(f"the record is not valid JSON: {error}") from None
    if key != record.game_id.encode():
        raise HoopcastError(f"the key must be the game_id, {record.game_id!r}, and is {key!r}")
    return record
