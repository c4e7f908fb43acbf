"""A board with a watchdog, and with its RAM at 1 TiB, so that EL2's walk starts at level 0."""

import re

import pytest

from partita.verifying import INSTALLATION
from tool.verify.specimen import build_specimen, built_in_board, said
from tool.verify.tampering import Tampering

RAM = 1 << 40
WATCHDOG = '<Watchdog kind="cadence" address="0xb000000" size="4KiB" frequency="100MHz"/>'
BOARD = re.sub("<Memory [^>]*>", f'<Memory address="{RAM:#x}" size="1GiB"/>{WATCHDOG}', built_in_board("qemu-virt"))
XML = """<System name="high" board="board.xml">
<HardwareWatchdog timeout="100ms"/>
<Partition name="a" memory="32KiB">
  <Image file="nav.bin"/><Device address="0xb001000" size="4KiB" dma="false"/>
</Partition>
<Partition name="b" memory="32KiB"><Image file="nav.bin"/></Partition>
<Doorbell name="bell" from="a" to="b"/>
<Plan name="p" majorFrame="30ms"><Slot partition="a" core="1" duration="3ms"/></Plan>
<Core id="0" scheduler="priority"><Run partition="b" priority="1" budget="1ms" period="70ms"/></Core>
</System>"""
FIELDS = [f"header.{field}" for field in ("heartbeat_ticks", "watchdog_load", "watchdog_boot_load", "feeding_core")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    board = re.sub("<Qemu [^>]*>", "", BOARD)
    return build_specimen(tmp_path_factory.mktemp("high"), XML, board)


@pytest.fixture(scope="module")
def tampering(built):
    result = Tampering(built)
    assert result.findings({}) == []
    return result


def test_fields_are_those_worked_out_by_hand_and_cannot_change(tampering):
    """100 ms is 305.2 counts of 8 x 4096 ticks, and a minute 2861.02 of 512 x 4096."""
    assert list(map(tampering.value, FIELDS)) == [2_083_333, 4 * 305, 4 * 2861 + 2, 1]
    assert tampering.missed_in(FIELDS) == []


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (WATCHDOG.replace("cadence", "sp805"), "watchdog_load is 1220 in the image, and should be 5000000"),
        (WATCHDOG.replace("cadence", "sp805").replace("100MHz", "1GHz"), "and should be 4294967295"),
        (WATCHDOG.replace("cadence", "sbsa"), "watchdog_load is 1220 in the image, and should be 3125000"),
        (WATCHDOG.replace("100MHz", "50MHz") + WATCHDOG, "watchdog_load is 1220 in the image, and should be 608"),
        (WATCHDOG.replace(' frequency="100MHz"', ""), "Watchdog needs frequency"),
        ("", "the board has no Watchdog"),
    ],
)
def test_other_watchdog_fails(built, new, words):
    assert words in said(built.on_board(WATCHDOG, new))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"100ms"', '"90ms"', "heartbeat_ticks is 2083333 in the image, and should be 1875000"),
        ('"100ms"', '"100ms" bootTimeout="10s"', "watchdog_boot_load is"),
        ('"100ms"', '"106ms"', "budget_ticks is"),
        ('"100ms"', '"89ms"', "less than three major frames"),
        ('"100ms"', '"100ms" bootTimeout="688s"', "cannot count such a timeout"),
        ('<HardwareWatchdog timeout="100ms"/>', "", "throttle_ticks is"),
        ('<HardwareWatchdog timeout="100ms"/>', "", f"should be {INSTALLATION.bounds['SWITCH_INSTRUCTIONS'][0]}\n"),
        ('address="0xb001000"', 'address="0x40000000000" at="0xb001000"', "beyond the physical addresses"),
    ],
)
def test_other_description_fails(built, old, new, words):
    assert words in said(built.changed(old, new))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("</Board>", '<Smmu kind="smmu-v3" address="0xb100000" size="128KiB"/></Board>', "within 40 bits"),
        ("</Board>", '<Memory address="0x1000000000000" size="1GiB"/></Board>', "its addresses are too high"),
        ('"0xb000000"', '"0x4000000000"', "lies where EL2 has its windows"),
    ],
)
def test_board_beyond_the_kernels_reach_fails(built, old, new, words):
    assert words in said(built.on_board(old, new))


def test_every_bit_of_a_level_0_descriptor_is_caught(tampering):
    table = tampering.value("header.el2_table")
    assert [index for index in range(512) if tampering.word(table + 8 * index)] == [0, 2]
    assert tampering.missed([table, table + 16], range(64)) == []
    assert "level 0 descriptor for 0x8000000000 is malformed" in said(tampering.findings({table + 8: 0x741}))


@pytest.mark.parametrize(
    ("uart", "old", "new", "words"),
    [
        ("", "<Plan ", '<Trace bufferSize="4KiB"/><Plan ', "the board has no UART"),
        ("", 'name="b"', 'name="b" console="interactive"', "no UART that receives"),
        ('<Uart kind="custom" address="0" size="4B"/>', 'name="b"', 'name="b" console="interactive"', "that receives"),
    ],
)
def test_console_needs_its_uart(built, uart, old, new, words):
    assert words in said(built.against(XML.replace(old, new), board=re.sub("<Uart [^>]*>", uart, BOARD)))
