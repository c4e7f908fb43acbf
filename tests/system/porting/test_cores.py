"""A board without PSCI, with two clusters, and with a GICv4 whose redistributors are given as two regions."""

import re
import struct
from pathlib import Path

import pytest
from support import boot, build_system, on, partita, partition, system, write_system

from partita import resources
from partita.build.toolchain import find_toolchain
from partita.read.board import read_board
from system.kernel.modelled import Hardware, RefusedError, compile_for_model
from system.kernel.tracing import disassemble
from system.porting.core_boards import TABLE, without_psci
from system.services.cases import PROGRAMS, assert_passed, each_case

GICR, FRAME = 0x080A_0000, 0x1_0000
LOOP = """<QueuingChannel name="loop" maxMessageSize="8B" depth="4">
<Source partition="a" port="out" vcpu="1"/><Destination partition="a" port="in"/></QueuingChannel>"""
# QEMU puts 16 cores in a cluster. Core 0x3 shares the word of 0x2, and the board file does not list it.
CORES = {0x101: TABLE + 8, 0x2: TABLE, 0x100: TABLE + 8}
BOARD = without_psci(CORES).replace(
    '<Redistributors address="0x080a0000" size="0xf60000"/>',
    '<Redistributors address="0x080a0000" size="4MiB"/><Redistributors address="0x084a0000" size="512KiB"/>',
)
FOUR_VCPUS = system(
    partition("a", on("stack-overflow", "propagate"), memory="512KiB", vcpus=4),
    LOOP,
    *(f'<Core id="{core}" scheduler="dedicated"><Run partition="a" vcpu="{core}"/></Core>' for core in range(4)),
    board="board.xml",
)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    sources = {"a.c": PROGRAMS / "vcpus.c", **{name: PROGRAMS / name for name in ("cases.h", "psci.h")}}
    return build_system(tmp_path_factory.mktemp("cores"), FOUR_VCPUS, {**sources, "board.xml": BOARD})


@pytest.fixture(scope="module")
def from_spin_table(image):
    firmware = image.with_name("firmware.elf")
    macros = (f"-DTABLE={TABLE}", "-DIMAGE=0x40200000", f"-DAFFINITIES={','.join(map(str, [3, *CORES]))}")
    flags = ("-nostdlib", "-static", f"-Wl,-Ttext={TABLE + 0x100:#x},--build-id=none,-N,--no-warn-rwx-segments")
    find_toolchain().run("gcc", *flags, *macros, Path(__file__).with_name("spin_table.S"), "-o", firmware)
    load = ("-device", f"loader,file={image}", "-device", f"loader,file={firmware},cpu-num=0")
    return boot(image, machine="virt,virtualization=on,gic-version=4", cores=18, load=load, until="halt: status 0\r\n")


@each_case("vcpus.c")
def test_vcpus_work_across_clusters_on_cores_from_a_spin_table(from_spin_table, case):
    assert_passed(from_spin_table, "a", case)


def test_kernel_never_calls_the_firmware(image, from_spin_table):
    assert not [text for _, text in disassemble(image).values() if text.startswith("smc")]
    assert (from_spin_table.status, from_spin_table.powered_off) == (0, False)


def test_spin_table_is_flushed_around_the_store_and_before_the_event(image):
    """QEMU has no caches, so only the code can show it."""
    texts = [text for _, text in disassemble(image).values()]
    marks = "".join("F" if "<arch_flush>" in text else "E" if text == "sev" else "." for text in texts)
    assert len(re.findall(r"F\.{0,12}E", marks)) == marks.count("E") == 2


def test_run_ends_at_the_halt_line(tmp_path):
    alone = system(partition("a"), slots={"a": 1000}, board="board.xml", profile="scheduled")
    description = write_system(tmp_path, alone, {"a.c": "int main(void) { return 0; }", "board.xml": BOARD})
    done = partita("run", description)  # With no time limit of its own.
    assert (done.returncode, done.stdout.splitlines()[-1], done.stderr) == (0, "[partita] halt: status 0", "")


def gic_driver(folder, regions, stride=""):
    text = (resources.BOARDS / "qemu-virt.xml").read_text().replace("<Gic ", f"<Gic {stride} ")
    listed = "".join(f'<Redistributors address="{address:#x}" size="{size:#x}"/>' for address, size in regions)
    (folder / "board.xml").write_text(re.sub("<Redistributors .*", listed, text))
    return compile_for_model(folder, read_board(folder / "board.xml"), "drivers/gicv3.c", "drivers/gic_devices.c")


def test_redistributor_that_its_region_cuts_in_half_is_not_used(tmp_path):
    driver = gic_driver(tmp_path, [(GICR, 9 * FRAME)])
    types = {GICR + 2 * FRAME * core + 8: core << 32 for core in range(5)}
    gic = Hardware(driver, {"ich_vtr_el2": 4 << 26 | 3, **types})
    gic.start("gic_init_core", 3)
    with pytest.raises(RefusedError, match="lacks a redistributor"):
        gic.start("gic_init_core", 4)


def test_redistributor_is_found_by_the_stride_and_no_region_is_read_past_its_last(tmp_path):
    second, last, virtual = GICR + 0x40_0000, 1 << 4, 1 << 1
    driver = gic_driver(tmp_path, [(GICR, 9 * FRAME), (second, 5 * FRAME)], 'redistributorStride="192KiB"')
    types = {GICR: 0 << 32, GICR + 3 * FRAME: 1 << 32 | last, second: 2 << 32 | virtual, second + 3 * FRAME: 3 << 32}

    def started(core):
        gic = Hardware(driver, {"ich_vtr_el2": 4 << 26 | 3, **{place + 8: each for place, each in types.items()}})
        try:
            gic.start("gic_init_core", core)
        except RefusedError:
            assert {each.place - 8 for each in gic.log if each.kind == "read"} == types.keys()
            return None
        return gic.call("gic_frame_of", core) - FRAME

    assert [started(core) for core in range(5)] == [*types, None]

    # In the model, core 7 has the affinity 5.6.39.
    gic = Hardware(driver)
    gic.start("gic_init")
    gic.call("gic_kick_if", 7, 1)
    gic.call("gic_route", 40, 7)
    targets, aff1, _, aff2, selector, aff3 = struct.unpack(
        "<HBBBBH", gic.registers["icc_sgi1r_el1"].to_bytes(8, "little")
    )
    assert (targets, aff1, aff2, selector, aff3) == (1 << 7, 6, 5, 2 << 4, 0)
    assert gic.registers[0x0800_6000 + 8 * 40] == 0x05_06_27
