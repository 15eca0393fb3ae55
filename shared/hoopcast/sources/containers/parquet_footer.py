"""Reads from a Parquet file's footer its size once decompressed, which polars does not tell."""

from collections.abc import Iterator

from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TException, TType
from thrift.transport.TTransport import TMemoryBuffer

from hoopcast.errors import HoopcastError
from hoopcast.sources.containers import limits

# The numbers of `FileMetaData.row_groups` and `RowGroup.total_byte_size` in parquet.thrift.
_ROW_GROUPS, _TOTAL_BYTE_SIZE = 4, 2
_LONGEST_FOOTER = 50_000_000  # bytes


def decompressed_size(content: bytes) -> int:
    length = int.from_bytes(content[-8:-4], "little")
    limits.check(length, _LONGEST_FOOTER, "bytes of metadata")
    footer, size = TCompactProtocol(TMemoryBuffer(content[-8 - length : -8])), 0
    footer.readString = footer.readBinary  # thrift skips bytes as text, and statistics are not text
    try:
        for _ in _field(footer, _ROW_GROUPS):
            _, row_groups = footer.readListBegin()
            for _ in range(row_groups):
                size += sum(footer.readI64() for _ in _field(footer, _TOTAL_BYTE_SIZE))
            footer.readListEnd()
    except (TException, EOFError) as error:
        raise HoopcastError(f"the table is damaged: its footer cannot be read ({error})") from None
    return size


def _field(footer: TCompactProtocol, wanted: int) -> Iterator[None]:
    """Pass over one struct, and pause at the `wanted` field for the caller to read it."""
    footer.readStructBegin()
    while (field := footer.readFieldBegin())[1] != TType.STOP:
        _, kind, number = field
        if number == wanted:
            yield
        else:
            footer.skip(kind)
        footer.readFieldEnd()
    footer.readStructEnd()
