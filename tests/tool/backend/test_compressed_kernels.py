"""An arm64 Image in gzip, xz, Zstandard or EFI's zboot wrapper."""

import bz2
import gzip
import lzma
import struct
import sys

import pytest
from support import build_system, element, system

from partita.emit.compressed import is_compressed, unpack_kernel
from partita.emit.programs import ProgramError
from tool.backend.systems import WAIT_FOR_EVER, arm64_image

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

KERNEL = arm64_image(0, 0x8000) + bytes(range(256)) * 64
METHODS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "zstd": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
}
each_method = pytest.mark.parametrize("compress", METHODS.values(), ids=METHODS)


def gzipped(data):
    """With no date, which would reach a test's id and differ between workers."""
    return gzip.compress(data, mtime=0)


def zboot(payload):
    header = b"MZ\0\0zimg" + struct.pack("<II", 0x200, len(payload))
    return header.ljust(0x200, b"\0") + payload + b"the decompressor's own variables"


def refusal(contents, most=2**20):
    assert is_compressed(contents)
    with pytest.raises(ProgramError) as caught:
        unpack_kernel(contents, most)
    return str(caught.value)


@each_method
@pytest.mark.parametrize("wrap", [bytes, zboot])
@pytest.mark.parametrize("ending", [b"", struct.pack("<I", len(KERNEL)), bytes(512)])
def test_the_kernel_comes_out_whole(compress, wrap, ending):
    assert unpack_kernel(wrap(compress(KERNEL) + ending), len(KERNEL)) == KERNEL


@each_method
def test_it_stops_at_the_bound(compress):
    assert "unpacks to more than" in refusal(compress(KERNEL), len(KERNEL) - 1)


@each_method
def test_a_cut_or_a_flipped_bit_is_found(compress):
    whole = compress(KERNEL)
    assert all("truncated" in refusal(whole[:size]) for size in range(8, len(whole)))
    assert "damaged" in refusal(whole[:-1] + bytes([whole[-1] ^ 1]))


@each_method
def test_nothing_after_the_stream_is_dropped(compress):
    assert "more bytes after" in refusal(compress(KERNEL) + compress(KERNEL))


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (gzipped(WAIT_FOR_EVER), "holds no arm64 Image"),
        (gzipped(b"070701" + b"0" * 104), "what it holds is a cpio archive"),
        (gzipped(gzipped(KERNEL)), "what it holds is compressed with gzip"),
        (gzipped(b""), "what it holds is empty"),
        (zboot(bz2.compress(KERNEL)), "payload is compressed with bzip2"),
        (zboot(b""), "of no known kind"),
        (zboot(gzipped(KERNEL))[:0x210], "truncated"),
        (zboot(b"")[:10], "truncated"),
    ],
)
def test_what_is_no_kernel_is_named(contents, words):
    assert words in refusal(contents)


def test_the_image_is_the_same_as_with_the_plain_kernel(tmp_path):
    xml = system(element("Partition", '<Image file="vmlinuz"/>', name="a", memory="4MiB"), slots={"a": 1000})
    files = {"plain": KERNEL, "packed": zboot(METHODS["zstd"](KERNEL))}
    plain, packed = (build_system(tmp_path / name, xml, {"vmlinuz": file}) for name, file in files.items())
    assert plain.with_suffix(".img").read_bytes() == packed.with_suffix(".img").read_bytes()
