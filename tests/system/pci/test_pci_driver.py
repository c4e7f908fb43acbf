"""What PCI asks of the kernel's driver, and what firmware may have left, against a model of configuration space."""

import ctypes

import pytest

from partita import resources
from partita.layout.constants import PCI_BUS_ADDRESS, PCI_BUS_SIZE
from partita.layout.pci_records import FUNCTION, ROOT_PORT
from partita.read.board import read_board
from system.kernel.modelled import Access, Hardware, compile_for_model

COMMAND, BAR_0, BUSES, WINDOW, PREFETCHABLE = 0x4, 0x10, 0x18, 0x20, 0x24
HOST, BRIDGE, CARD, SEVERAL = (0x0600, 0x80), (0x0604, 1), (0x0200, 0), (0x0200, 0x80)
ROOT_PORT_TYPE, BRIDGE_TO_PCI_TYPE = 4, 7
ADDRESS = 0x1000_4000


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    board = read_board(resources.BOARDS / "qemu-virt-smmu.xml")
    return compile_for_model(tmp_path_factory.mktemp("model"), board, "drivers/pci.c")


def space(slot, function=0, bus=0):
    return PCI_BUS_ADDRESS - bus * PCI_BUS_SIZE + (slot * 8 + function) * 4096


class Bus(Hardware):
    """`functions` gives the class and the header type of each, and `bars` the writable bits and flags of slot 2's."""

    def __init__(self, library, functions, bars=()):
        super().__init__(library)
        self.bars = {space(2) + BAR_0 + 4 * index: (0, 0) for index in range(6)}
        self.bars |= zip(self.bars, bars, strict=False)
        for place, (kind, header) in functions.items():
            base = space(*place)
            self.registers |= {base: 0x11E8_1234, base + 0x8: kind << 16, base + 0xC: header << 16}

    def read(self, place):
        if place - place % 4096 not in self.registers:
            return 0xFFFF_FFFF
        writable, flags = self.bars.get(place, (-1, 0))
        has_capabilities = place % 4096 == COMMAND and place - COMMAND + 0x34 in self.registers
        return super().read(place) & writable | flags | has_capabilities << 20

    def with_capabilities(self, base, words):
        self.registers |= {base + offset: word for offset, word in {0x34: 0x40, **words}.items()}
        return self


def memory(size, flags=0):
    return -size % 2**32, flags


def record(bars=None, quiesce=(), command=2):
    values = dict.fromkeys(FUNCTION.offsets, 0) | {
        "requester": 2 * 8,
        "command": command,
        "port": dict.fromkeys(ROOT_PORT.offsets, 0),
        "bars": [dict(zip(("address", "probe"), (bars or {}).get(index, (0, 0)), strict=True)) for index in range(6)],
        "quiesce": [{"address": address, "value": value} for address, value in quiesce],
        "space": [],
    }
    return ctypes.create_string_buffer(FUNCTION.pack(values))


def assign(bus, stated):
    sizes = (ctypes.c_uint64 * 6)()
    return list(sizes) if bus.call("pci_assign", record(stated), sizes, returns=ctypes.c_bool) else None


def test_only_functions_that_exist_are_turned_off_and_never_a_host_bridge(driver):
    mirrored = {(2, function): CARD for function in range(8)}
    bus = Bus(driver, {(0, 0): HOST, (0, 1): BRIDGE, **mirrored, (5, 0): SEVERAL, (5, 3): CARD, (24, 0): HOST})
    bus.call("pci_disable_all")
    commands = {space(*place) + COMMAND for place in ((0, 1), (2, 0), (5, 0), (5, 3))}
    assert bus.written() == {*commands, space(0, 1) + BUSES}


UPPER_HALF = (2**32 - 1, 0)
CASES = {
    "plain": ([memory(0x1000)], {0: (ADDRESS, 0)}, [0x1000]),
    "wide": ([memory(0x4000, 0xC), UPPER_HALF], {0: (ADDRESS, 0)}, [0x4000]),
    "misaligned": ([memory(0x8000)], {0: (ADDRESS, 0)}, None),
    "ports": ([memory(0x100, 1)], {0: (ADDRESS, 0)}, None),
    "absent": ([], {0: (ADDRESS, 0)}, None),
    "an upper half": ([memory(0x1000, 4), UPPER_HALF], {1: (ADDRESS, 0)}, None),
    "as probed": ([memory(16), memory(0x4000, 0xC), UPPER_HALF], {1: (ADDRESS, 0xFFFF_C00C)}, [16, 0x4000]),
    "smaller": ([memory(0x1000)], {0: (ADDRESS, 0xFFFF_C000)}, None),
    "not prefetchable": ([memory(0x4000, 4), UPPER_HALF], {0: (ADDRESS, 0xFFFF_C00C)}, None),
    "left out, and 4GiB": ([memory(16), (0, 4), UPPER_HALF, memory(32, 1)], {0: (ADDRESS, 0)}, [16, 2**32]),
}


@pytest.mark.parametrize(("bars", "stated", "sizes"), CASES.values(), ids=CASES)
def test_bars_are_placed_only_if_they_are_as_stated(driver, bars, stated, sizes):
    bus = Bus(driver, {(2, 0): CARD}, bars)
    assert assign(bus, stated) == (sizes and [*sizes, *[0] * (6 - len(sizes))])
    assert space(2) + COMMAND not in bus.written()
    if sizes:
        assert [bus.registers[place] for place in bus.bars] == [stated.get(index, (0,))[0] for index in range(6)]


def test_bridge_gets_no_bars(driver):
    bus = Bus(driver, {(2, 0): BRIDGE}, [memory(0x1000)])
    assert (assign(bus, {0: (ADDRESS, 0)}), bus.written()) == (None, set())


def test_messages_that_firmware_left_on_are_turned_off_and_acs_is_turned_on(driver):
    left = {0x40: 0x0081_5005, 0x50: 0x8003_6011, 0x60: 0x0002_0010, 0x100: 0x1400_0001, 0x140: 0xD, 0x144: 0x0040_004C}
    bus = Bus(driver, {(2, 0): CARD}).with_capabilities(space(2), left)
    assert assign(bus, {})
    assert [bus.registers[space(2) + offset] for offset in (0x40, 0x50, 0x144)] == [0x0080_5005, 0x0003_6011, 0xC << 16]


def test_acs_in_the_last_word_takes_the_kernel_into_no_other_function(driver):
    bus = Bus(driver, {(2, 0): CARD, (2, 1): CARD})
    bus.with_capabilities(space(2), {0x40: 0x10, 0x100: 0xFFC0_0001, 0xFFC: 0xD})
    assert assign(bus, {})
    assert max(each.place for each in bus.log) == space(2) + 0xFFC


def test_lists_of_capabilities_that_loop_come_to_an_end(driver):
    bus = Bus(driver, {(2, 0): CARD}).with_capabilities(space(2), {0x40: 0x4010, 0x100: 0x1000_0001})
    assert assign(bus, {})


def test_function_with_no_express_capability_is_not_asked_for_extended_ones(driver):
    bus = Bus(driver, {(2, 0): CARD}).with_capabilities(space(2), {0x40: 0x01})
    assign(bus, {})
    assert max(each.place for each in bus.log) < space(2) + 0x100


def open_port(driver, kind):
    bus = Bus(driver, {(8, 0): BRIDGE, (0, 0, 3): SEVERAL, (0, 4, 3): CARD})
    bus.with_capabilities(space(8), {0x40: kind << 20 | 0x10, 0x100: 0xD, 0x104: 0x5F})
    port = ctypes.create_string_buffer(ROOT_PORT.pack({"identity": 0, "window": 0x1030_1020, "requester": 8 * 8}))
    return bus, bus.call("pci_open_port", port, 3, returns=ctypes.c_bool)


def test_root_port_opens_last_to_one_bus_and_one_range(driver):
    bus, opened = open_port(driver, ROOT_PORT_TYPE)
    found = [bus.registers[space(8) + offset] for offset in (BUSES, WINDOW, PREFETCHABLE, 0x2C, 0x104)]
    assert (opened, found) == (True, [0x03_0300, 0x1030_1020, 0xFFF0, 0, 0x1F << 16])
    assert [each[1:] for each in bus.log if each.kind == "write"][-3:] == [
        (space(0, 0, 3) + COMMAND, 0x400),
        (space(0, 4, 3) + COMMAND, 0x400),
        (space(8) + COMMAND, 0x406),
    ]
    assert not [each for each in bus.log if each.kind == "read" and space(1, 0, 3) <= each.place < space(0, 0, 2)]


def test_bridge_to_conventional_pci_stays_closed(driver):
    bus, opened = open_port(driver, BRIDGE_TO_PCI_TYPE)
    assert (opened, bus.written()) == (False, set())


def test_dma_is_switched_with_intx_left_as_it_is(driver):
    bus = Bus(driver, {(2, 0): CARD})
    for call in ("pci_allow_dma", "pci_forbid_dma"):
        bus.call(call, record(command=0x402))
    assert [each.value for each in bus.log if each.kind == "write"] == [0x406, 0x402]


@pytest.mark.parametrize("count", [0, 2, 4])
def test_quiesce_writes_follow_the_owners_own_in_order(driver, count):
    writes = [(ADDRESS + 16 - 4 * index, index) for index in range(count)]
    bus = Bus(driver, {})
    bus.call("pci_quiesce", record(quiesce=writes))
    assert bus.log == [Access("barrier", "dsb sy"), *(Access("write", *each) for each in writes)]


def test_slot_that_reads_as_zeros_is_empty(driver):
    bus = Bus(driver, {(2, 0): CARD})
    bus.registers[space(2)] = 0
    bus.call("pci_disable_all")
    assert bus.written() == set()


def test_function_without_acs_gets_no_write_among_its_extended_capabilities(driver):
    bus = Bus(driver, {(2, 0): CARD}).with_capabilities(space(2), {0x40: 0x10, 0x100: 0x0001})
    assert assign(bus, {})
    assert max(bus.written()) < space(2) + 0x40


def test_bridge_that_is_not_express_stays_closed(driver):
    bus = Bus(driver, {(8, 0): BRIDGE})
    port = ctypes.create_string_buffer(ROOT_PORT.pack({"identity": 0, "window": 0, "requester": 8 * 8}))
    assert (bus.call("pci_open_port", port, 3, returns=ctypes.c_bool), bus.written()) == (False, set())
