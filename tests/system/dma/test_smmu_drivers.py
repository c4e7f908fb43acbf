"""The SMMU's drivers alone: what they refuse, each wait that can run out, and the records that they read."""

import ctypes
import itertools
import shutil
import struct
from pathlib import Path

import pytest
from tool.backend.systems import emitted
from tool.smmu.stream_systems import V2, V3, board, fabric, saved

from partita.pipeline import load
from system.dma.dma_systems import BOARD, EDU
from system.dma.model import smmu_v2
from system.dma.model.smmu_v2 import SmmuV2
from system.dma.model.smmu_v3 import (
    CMDQ_CONS,
    CMDQ_PROD,
    CR0,
    CR0ACK,
    EVENTQ_BASE,
    EVENTQ_PROD,
    GBPA,
    IDR0,
    IDR1,
    IDR5,
    IRQ_CTRLACK,
    STRTAB_BASE_CFG,
    SmmuV3,
)
from system.kernel.modelled import RefusedError, compile_for_model

NONE, READ, WRITE, NOBODY = 0, 1, 2, 2**32 - 1
FEATURES = 1 << 27 | 0b1_1010
STREAMS = fabric("0x10"), fabric("0x20", address=0xA000_1000)


class Coherent(SmmuV3):
    """It answers at once, but for a register that `stuck` gives another value."""

    def __init__(self, *arguments, stuck=lambda _smmu, _offset: None):
        super().__init__(*arguments)
        self.state[IDR0], self.memory, self.stuck = FEATURES, self.cached, stuck

    def read_register(self, offset):
        found = self.stuck(self, offset)
        return super().read_register(CMDQ_PROD if offset == CMDQ_CONS else offset) if found is None else found

    def write_register(self, offset, value):
        self.state[offset] = value & ~(1 << 31) if offset == GBPA else value

    def _flush(self, offset, size):
        pass

    def record(self, kind, stream):
        offset = (self.state[EVENTQ_BASE] & ~0x1F) - self.arena_address + 32 * self.state[EVENTQ_PROD]
        struct.pack_into("<3Q", self.memory, offset, stream << 32 | kind, 1 << 35, 0x5000)
        self.state[EVENTQ_PROD] += 1


KINDS = {
    "host": (Coherent, BOARD.replace("0x09050000", "0x0b000000"), (EDU,), ["smmuv3.c"]),
    "linear": (Coherent, board(V3), STREAMS, ["smmuv3.c", "smmuv3_contexts.c"]),
    "v2": (SmmuV2, board(V2), STREAMS, ["smmuv2.c"]),
}


@pytest.fixture(scope="module")
def smmu_of(tmp_path_factory):
    built, numbers = {}, itertools.count()

    def make(kind, **options):
        model, text, devices, drivers = KINDS[kind]
        if kind not in built:
            folder = tmp_path_factory.mktemp("smmu")
            system = load(saved(folder, text, *devices))
            surroundings = Path(__file__).parent / "model" / "surroundings.c"
            compile_for_model(folder, system.board, surroundings, *(f"drivers/{each}" for each in drivers))
            built[kind] = folder, system, emitted(system)[1].contents
        folder, system, blob = built[kind]
        library = ctypes.CDLL(shutil.copy(folder / "modelled.so", folder / f"{next(numbers)}.so"))
        return model(library, system, blob, **options)

    return make


def events(smmu, most=8):
    """The address, the source and the access of each."""
    taken = ctypes.create_string_buffer(16 * most)
    count = smmu.call("smmu_take_events", taken, most, 0b11)
    return list(struct.iter_unpack("<QIB3x", taken))[:count]


LACKS = {
    "coherence": (IDR0, 1 << 4),
    "little-endian": (IDR0, 3 << 21),
    "termination": (IDR0, 2 << 24),
    "two-levels": (IDR0, 1 << 27),
    "events": (IDR1, 0xE << 16),
    "commands": (IDR1, 9 << 21),
    "movable-tables": (IDR1, 1 << 30),
    "40-bits": (IDR5, 0b100),
    "small-pages": (IDR5, 1 << 4),
}


@pytest.mark.parametrize(("register", "bits"), LACKS.values(), ids=LACKS)
def test_smmuv3_that_lacks_one_feature_is_refused_untouched(smmu_of, register, bits):
    smmu = smmu_of("host")
    smmu.state[register] ^= bits
    with pytest.raises(RefusedError, match="lacks"):
        smmu.start("smmu_start", 0)
    assert smmu.written() == set()


def test_few_streams_need_no_table_of_two_levels(smmu_of):
    smmu = smmu_of("linear")
    smmu.state[IDR0] ^= 1 << 27
    smmu.start("smmu_start", 0)
    assert (smmu.state[STRTAB_BASE_CFG] >> 16, smmu.state[CR0]) == (0, 0b1101)


def test_translated_requests_are_checked_where_there_can_be_any(smmu_of):
    smmu = smmu_of("host")
    smmu.state[IDR0] |= 1 << 10
    smmu.start("smmu_start", 0)
    assert smmu.state[CR0] == 0b1_1101


def not_acknowledging(value):
    return lambda smmu, offset: 0xFF if offset == CR0ACK and smmu.state[CR0] == value else None


SILENCES = {
    "abort": lambda _, offset: 1 << 31 if offset == GBPA else None,
    "interrupts": lambda _, offset: 1 if offset == IRQ_CTRLACK else None,
    **{f"control-{value}": not_acknowledging(value) for value in (0, 0b1000, 0b1100, 0b1101)},
}


@pytest.mark.parametrize("kind", ["host", "linear"])
@pytest.mark.parametrize("silence", SILENCES)
def test_smmuv3_that_falls_silent_at_any_point_is_named(smmu_of, kind, silence):
    with pytest.raises(RefusedError, match="does not answer"):
        smmu_of(kind, stuck=SILENCES[silence]).start("smmu_start", 0)


def test_only_faults_of_a_translation_have_an_address(smmu_of):
    smmu = smmu_of("host")
    smmu.start("smmu_start", 0)
    for kind in (0x0B, 0x10, 0x13, 0x04, 0x20):
        smmu.record(kind, 0x10)
    assert events(smmu) == [(0x5000, 0x10, READ)] * 3 + [(0, 0x10, NONE)] * 2


def test_event_is_its_streams_context_or_nobodys(smmu_of):
    smmu = smmu_of("linear")
    smmu.start("smmu_start", 0)
    for stream in (0x20, 0x10, 0x11, 0x1_0010):
        smmu.record(0x10, stream)
    assert [source for _, source, _ in events(smmu)] == [1, 0, NOBODY, NOBODY]


def test_smmuv2_with_narrow_input_addresses_is_refused(smmu_of):
    smmu = smmu_of("v2")
    smmu.state[smmu_v2.IDR2] = 0x5551
    with pytest.raises(RefusedError, match="lacks"):
        smmu.start("smmu_start", 0)


def test_smmuv2_that_falls_silent_once_it_is_on_is_named(smmu_of):
    smmu = smmu_of("v2")
    smmu.later = lambda effect: smmu.state[smmu_v2.CR0] & smmu_v2.CLIENTPD and effect()
    with pytest.raises(RefusedError, match="does not answer"):
        smmu.start("smmu_start", 0)
    assert not smmu.state[smmu_v2.CR0] & smmu_v2.CLIENTPD


def test_smmuv2_gives_no_more_events_than_are_asked_for(smmu_of):
    smmu = smmu_of("v2")
    smmu.start("smmu_start", 0)
    assert (smmu.access(0x10, 8), smmu.access(0x20, 16)) == (None, None)
    assert (events(smmu, 1), events(smmu, 2)) == ([(8, 0, WRITE)], [(8, 0, WRITE), (16, 1, WRITE)])
