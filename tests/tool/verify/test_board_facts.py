"""One image against board files that say something else of the cores, the counter and the kernel's own devices."""

import re

import pytest

from partita.verifying import INSTALLATION
from tool.verify.peripherals import BOARD, XML
from tool.verify.specimen import built_in_board, said

TIME = 'instructionTime="16ns"'
LENGTHS = {name: counts[0] for name, counts in INSTALLATION.bounds.items()}
LOOP = LENGTHS["DEFENCE_INSTRUCTIONS"] + LENGTHS["HISTORY_LOOP_INSTRUCTIONS"]
UART = re.search("<Uart [^>]*>", BOARD)[0]


def uart(address, more="", children=""):
    return f'<Uart kind="custom" address="{address:#x}" size="32B" {more}>{children}</Uart>'


def watchdog(address, refresh=0x9000000):
    frame = f'<Refresh address="{refresh:#x}" size="4KiB"/>'
    return f'<Watchdog kind="sbsa" address="{address:#x}" size="0x18">{frame}</Watchdog>'


def test_uart_and_watchdogs_may_share_a_page(peripherals):
    assert peripherals.on_board(UART, uart(0x9000040, children='<Transmit offset="28"/>') + watchdog(0x9000100)) == []


@pytest.mark.parametrize(
    ("old", "new", "nanoseconds", "defence"),
    [
        (TIME, "", 250, 0),
        ("<Timers ", '<Timers erratum="allwinner-unknown1" ', 23, 0),
        ("<Timers ", '<Timers erratum="fsl-a008585" ', 30, 0),
        ("<Timers ", '<Timers erratum="hisilicon-161010101" ', 30, 0),
        ("<Timers ", '<Timers erratum="arm-858921" ', 18, 0),
        ("<Timers ", '<Processor model="cortex-a73" workaroundTime="1ns"/><Timers ', 18, LOOP),
        ("<Timers ", '<Processor model="cortex-x2"/><Timers ', 16, LOOP),
        ("<Timers ", '<Processor model="cortex-a77"/><Timers ', 16, LOOP + LENGTHS["ERRATUM_INSTRUCTIONS"]),
    ],
)
def test_switch_time_follows_the_processor_and_its_counter(peripherals, old, new, nanoseconds, defence):
    ticks = -(-(LENGTHS["SWITCH_INSTRUCTIONS"] + 2 * defence) * nanoseconds // 16)
    wanted = f"switch_ticks is {LENGTHS['SWITCH_INSTRUCTIONS']} in the image, and should be {ticks}\n"
    assert wanted in said(peripherals.on_board(old, new))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (TIME, 'measuredOn="a desk"', "and states none"),
        ("<Timers ", '<Processor model="cortex-a73"/><Timers erratum="fsl-a008585" ', "has the erratum arm-858921"),
        ("</Gic>", '<Redistributors address="0xc000000" size="128KiB"/></Gic>', "EL2 should map 0x20000 bytes at 0xc0"),
        ("</Gic>", '<Redistributors address="0xb070000" size="128KiB"/></Gic>', "a device of the kernel"),
        ("<Timers ", '<Timers erratum="fsl-a008585" ', "fsl,erratum-a008585 of /timer is None"),
        (UART, "", "EL2 should map 0xf60000 bytes at 0x80a0000"),
        (UART, uart(0x9000FF0), "EL2 should map 0xf62000 bytes at 0x80a0000"),
        (UART, uart(0xB070F00), "a device of the kernel"),
        (UART, uart(0xB040000), "a device of the kernel"),
        (UART, uart(0x50000000), "a memory bank overlaps a device of the kernel"),
        (UART, uart(0x9000000, 'interrupt="103"'), "interrupt 103 of device"),
        (UART, uart(0x9000000, children='<Transmit offset="29"/>'), "the register lies outside the UART"),
        (UART, UART + watchdog(0xC000000), "EL2 should map 0x1000 bytes at 0xc000000"),
        (UART, UART + watchdog(0xB070FE8), "a device of the kernel"),
        (UART, UART + watchdog(0x9000100, refresh=0xC001000), "EL2 should map 0x1000 bytes at 0xc001000"),
        (UART, UART + watchdog(0x9000100, refresh=0xB070000), "a device of the kernel"),
        (UART, UART + watchdog(0x9000100).replace("sbsa", "sp805"), "does not hold its registers"),
        (TIME, f'{TIME} psci="false"', "each core but the first has a releaseAddress"),
        ('<Core affinity="1"', '<Core releaseAddress="8" affinity="1"', "and no other core has"),
    ],
)
def test_other_board_fails(peripherals, old, new, words):
    assert words in said(peripherals.on_board(old, new))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('<Gic version="2"', '<Gic version="2" pageStride="1MiB"', "leads out of its VirtualCpuInterface"),
        ('"0x08040000"', '"0x08030000"', "overlaps another of its parts"),
    ],
)
def test_pages_that_every_partition_gets_of_a_gicv2_are_its_virtual_interface(specimen, old, new, words):
    board = built_in_board("qemu-virt-gicv2").replace(old, new)
    assert words in said(specimen.against(specimen.xml.replace("qemu-virt", "board.xml"), board=board))


def with_spin_table(address, board=BOARD):
    before, first, others = board.replace(TIME, f'{TIME} psci="false"').partition("<Core ")
    return before + first + others.replace("<Core ", f'<Core releaseAddress="{address:#x}" ')


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (0xE0, ""),
        (0x60000FF8, ""),
        (0xE4, "no multiple of 8"),
        (0x40000000, "the spin table's page at 0x40000000 is not reserved"),
        (0x50000008, "the spin table's page at 0x50000000 is not reserved"),
        (0xB070FF8, 'device "fabric" reaches the spin table'),
        (0xB040000, 'device "net" reaches the spin table'),
    ],
)
def test_no_partition_can_write_to_the_spin_table(peripherals, address, words):
    board = with_spin_table(address).replace("</Board>", '<Reserved address="0x60000000" size="4KiB"/></Board>')
    found = said(peripherals.against(XML, board=board))
    assert words in found if words else not found


def test_system_that_can_reset_needs_psci(specimen):
    xml = specimen.xml.replace("qemu-virt", "board.xml")
    board = with_spin_table(0xE0, built_in_board("qemu-virt"))
    assert said(specimen.against(xml, board=board)).endswith("it can ask for a reset, and its board has no PSCI")
