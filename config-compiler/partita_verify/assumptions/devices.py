"""Assumptions about PCI functions and the SMMU."""

import struct

from partita_verify.assumptions.arena import cramped
from partita_verify.assumptions.contents import Breaches, Contents, between, is_device, outside
from partita_verify.findings import DamageError
from partita_verify.records import (
    DESCRIPTORS_OFFSET,
    LINEAR_STREAM_BITS,
    MAX_CONTEXTS,
    MAX_FUNCTIONS,
    PAGE_SIZE,
    PCI_BUS_ADDRESS,
    PCI_BUS_SIZE,
    STREAM_SPLIT,
)

_STREAM_BITS = between(LINEAR_STREAM_BITS, 20)
_ENTRY = struct.Struct("<Q56x")
_DESCRIPTOR_SIZE = 64
_NAMES_A_PAGE = 7
_ABORT, _BYPASS, _TRANSLATE = 0x1, 0x9, 0xB


def function_count(contents: Contents) -> Breaches:
    return outside(contents.header, between(0, MAX_FUNCTIONS if contents.board.pci else 0), "functions")


def function_requesters(contents: Contents) -> Breaches:
    known = contents.board.pci.functions if contents.board.pci else []
    bits = max([LINEAR_STREAM_BITS, *(function.requester.bit_length() for function in known)])
    for function in contents.header["functions"]:
        yield from outside(function, range(2**bits), "requester")
        yield from outside(function["port"] | {"path": f"{function['path']}.port"}, range(256), "requester")
        bus = function["requester"] // 256
        if not _maps_device(contents, PCI_BUS_ADDRESS - bus * PCI_BUS_SIZE, PCI_BUS_SIZE):
            yield f"EL2 does not map bus {bus}, which has {function['path']}"


def quiesce_writes(contents: Contents) -> Breaches:
    for function in contents.header["functions"]:
        for index, write in enumerate(function["quiesce"]):
            path = f"{function['path']}.quiesce[{index}]"
            yield from outside(write | {"path": path}, range(0, 2**32, 4), "address")
            if write["address"] and not _maps_device(contents, write["address"], 4):
                yield f"EL2 does not map the address of {path} as a device"


def _maps_device(contents: Contents, address: int, size: int) -> bool:
    return sum(piece.size for piece in contents.mapped(address, size) if is_device(piece)) == size


def dma_owners(contents: Contents) -> Breaches:
    for record in [*contents.header["functions"], *(each for smmu in contents.smmus for each in smmu["contexts"])]:
        yield from outside(record, range(len(contents.partitions)), "partition")


def context_count(contents: Contents) -> Breaches:
    for smmu in contents.smmus:
        yield from outside(smmu, between(0, MAX_CONTEXTS), "contexts")


def smmu_queues(contents: Contents) -> Breaches:
    if contents.has_smmu_v3:
        yield from outside(contents.header, range(2**48), "smmu_queues_address")
        yield from cramped(contents, "smmu_queues")


def stream_table(contents: Contents) -> Breaches:
    for smmu in contents.smmus if contents.has_smmu_v3 else []:
        yield from outside(smmu, _STREAM_BITS, "stream_bits")
        _entries(contents, smmu["stream_bits"])


def stream_entries(contents: Contents) -> Breaches:
    for smmu in contents.smmus if contents.has_smmu_v3 else []:
        first = contents.header["smmu_queues_address"] + DESCRIPTORS_OFFSET + _TRANSLATE
        allowed = {_ABORT, _BYPASS, *(first + _DESCRIPTOR_SIZE * index for index in range(len(smmu["contexts"])))}
        for entries in _entries(contents, smmu["stream_bits"]):
            for word in sorted({word for (word,) in _ENTRY.iter_unpack(entries)} - allowed):
                yield f"an entry starts with {word:#x}, which neither aborts, lets through nor names a context"


def _entries(contents: Contents, bits: int) -> list[bytes]:
    """Those of each page, once. Raises DamageError unless the whole table lies in the blob."""
    if bits not in _STREAM_BITS:
        raise DamageError(f"a stream table cannot have {bits} bits")
    if bits == LINEAR_STREAM_BITS:
        return [_at(contents, contents.header["stream_table"], _ENTRY.size << bits)]
    words = {
        word
        for (word,) in struct.iter_unpack(
            "<Q", _at(contents, contents.header["stream_table"], 8 << bits - STREAM_SPLIT)
        )
    }
    return [_at(contents, word - _NAMES_A_PAGE, PAGE_SIZE) for word in sorted(words)]


def _at(contents: Contents, address: int, size: int) -> bytes:
    offset = address - contents.blob.addresses.start
    if offset not in between(0, len(contents.blob.data) - size, PAGE_SIZE):
        raise DamageError(f"the stream table's {size:#x} bytes at {address:#x} start on no page, or leave the blob")
    return contents.blob.data[offset : offset + size]
