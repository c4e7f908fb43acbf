"""Reads the blob's records, and remembers which of its bytes nothing accounts for."""

import struct
import zlib
from functools import lru_cache
from typing import Any

from partita_verify.findings import DamageError
from partita_verify.records import BLOB_OFFSET, CHECKSUM_START, FORMAT_VERSION, LAYOUTS, MAGIC, PAGE_SIZE

Record = dict[str, Any]
_PREAMBLE = struct.Struct("<QIIII")


class Blob:
    def __init__(self, memory: bytes, load_address: int) -> None:
        magic, version, checksum, size, complement = _PREAMBLE.unpack_from(memory, BLOB_OFFSET)
        if magic != MAGIC:
            raise DamageError("there is no configuration blob where this board has it")
        if version != FORMAT_VERSION:
            raise DamageError(f"the blob has format {version}, and this verifier knows {FORMAT_VERSION}")
        if size ^ complement != 0xFFFFFFFF or size % PAGE_SIZE or not 0 < size <= len(memory) - BLOB_OFFSET:
            raise DamageError("the blob's size is damaged")
        self.data = memory[BLOB_OFFSET : BLOB_OFFSET + size]
        if zlib.crc32(self.data[CHECKSUM_START:]) != checksum:
            raise DamageError("the blob's checksum is wrong")
        self.addresses = range(load_address + BLOB_OFFSET, load_address + BLOB_OFFSET + size)
        self.unread = bytearray(self.data)
        self._page_tables: set[int] = set()
        self.header: Record = self._read("header", 0)

    def records(self, kind: str, table: Record) -> list[Record]:
        return [self._read(kind, start) for start in self.offsets(kind, table)]

    def offsets(self, kind: str, table: Record) -> range:
        offset, count, layout = table["offset"], table["count"], LAYOUTS[kind]
        end = offset + count * layout.size
        if end > len(self.data) or offset % layout.alignment or bool(offset) != bool(count):
            raise DamageError(f"the blob cannot hold {count} {kind} records at offset {offset:#x}")
        return range(offset, end, layout.size)

    def page_table(self, offset: int) -> tuple[int, ...]:
        if offset % PAGE_SIZE or not 0 < offset < len(self.data):
            raise DamageError(f"a page table at {self.addresses.start + offset:#x} is not a page of the blob")
        if offset in self._page_tables:
            raise DamageError(f"the page table at offset {offset:#x} is used twice")
        self._page_tables.add(offset)
        self.unread[offset : offset + PAGE_SIZE] = bytes(PAGE_SIZE)
        return struct.unpack_from("<512Q", self.data, offset)

    def _read(self, kind: str, offset: int) -> Record:
        place = slice(offset, offset + LAYOUTS[kind].size)
        record, self.unread[place] = _decode(kind, self.data[place])
        return record


@lru_cache(maxsize=1024)
def _decode(kind: str, data: bytes) -> tuple[Record, bytes]:
    """A record, which several checks read and none changes, and its bytes that are in no field."""
    rest = bytearray(data)

    def read(kind: str, offset: int) -> Any:
        size, _, fields = LAYOUTS[kind]
        if fields:
            return {
                name: read(inner, offset + start)
                if length is None
                else [read(inner, offset + start + index * LAYOUTS[inner].size) for index in range(length)]
                for name, start, inner, length in fields
            }
        value = data[offset : offset + size]
        value = value.partition(b"\0")[0] if kind == "name" else value
        rest[offset : offset + len(value)] = bytes(len(value))
        return value.decode("latin-1") if kind == "name" else int.from_bytes(value, "little")

    return read(kind, 0), bytes(rest)


def first_nonzero(data: bytes | bytearray) -> int | None:
    return None if data == bytes(len(data)) else len(data) - len(data.lstrip(b"\0"))
