"""What the kernel makes of each processor and firmware, few of which QEMU has."""

import ctypes
from dataclasses import replace

import pytest
from support.boards import board_with

from partita import resources
from partita.layout.costs import HISTORY_LOOP_INSTRUCTIONS
from partita.model.processor import DEFENCES, Mpam
from partita.read.board import read_board
from system.kernel.modelled import Access, Hardware, compile_for_model

A53, A72, A73, A76, FOREIGN = 0x410F_D034, 0x410F_D083, 0x410F_D090, 0x413F_D0B1, 0x480F_D010
FIRST, SECOND, THIRD = 0x8000_8000, 0x8000_7FFF, 0x8000_3FFF
EL3, GIC, MPAM, CSV2 = 1 << 12, 1 << 24, 1 << 40, 1 << 56
SSBS, MPAM_FRAC, SME, FGT, ECBHB = 1 << 4, 1 << 16, 1 << 24, 1 << 56, 1 << 60
PROCESSORS = {
    "a53": 'model="cortex-a53"',
    "a72": 'model="cortex-a72" workaroundTime="1us"',
    "a73": 'model="cortex-a73" workaroundTime="1us"',
    "a76": 'model="cortex-a76"',
    "other": 'model="other" workaroundTime="1us"',
    "accepting": 'model="other" workaroundTime="1us" acceptSpeculation="true"',
}
BOARDS = {
    "rpi4": (resources.BOARDS / "rpi4.xml").read_text(),
    "rndr": board_with(PROCESSORS["a53"]).replace("<Cache ", '<Random source="rndr"/><Cache '),
    "trng": board_with(PROCESSORS["a53"]).replace("<Cache ", '<Random source="smccc-trng" callTime="1us"/><Cache '),
}
SOURCES = ("entry/features.c", "entry/speculation.c", "arch/processor.c", "arch/trng.c", "lib/line.c")


@pytest.fixture(scope="module")
def kernel_for(tmp_path_factory):
    made = {}

    def make(name, mpam=None):
        """The name is a processor's, or a board's."""
        if (name, mpam) not in made:
            folder = tmp_path_factory.mktemp("processor")
            (folder / "board.xml").write_text(BOARDS.get(name) or board_with(PROCESSORS[name]))
            board = read_board(folder / "board.xml")
            board = replace(board, processor=replace(board.processor, mpam=mpam))
            made[name, mpam] = compile_for_model(folder, board, *SOURCES)
        return made[name, mpam]

    return make


class Core(Hardware):
    """`firmware` is what SMCCC_ARCH_FEATURES says of each workaround, or None for firmware from before that call."""

    def __init__(self, library, midr, firmware=None, pfr0=0, pfr1=0, mmfr0=0, mmfr1=0):
        identity = {"pfr0": pfr0 | GIC, "pfr1": pfr1, "mmfr0": mmfr0 | 2, "mmfr1": mmfr1, "isar0": 1 << 16}
        registers = {f"id_aa64{name}_el1": value for name, value in identity.items()}
        super().__init__(library, {"midr_el1": midr, "ctr_el0": 4 << 16, **registers})
        self.firmware = firmware

    def ask_firmware(self, function, argument):
        if self.firmware is None:
            return 2  # PSCI 0.2
        return self.firmware.get(argument, -1) if function == 0x8000_0001 else 0x1_0001

    def boot(self):
        refusal = self.call("features_missing", returns=ctypes.c_char_p)
        if refusal is None:
            self.call("features_init_core")
        return refusal and refusal.decode()

    def defence(self):
        """The workaround that each entry calls, "loop", or None."""
        firmware, loop = (ctypes.c_char.in_dll(self.library, f"{kind}_vectors") for kind in ("firmware", "loop"))
        called = ctypes.c_uint32.in_dll(self.library, "firmware_workaround").value
        return {ctypes.addressof(firmware): called, ctypes.addressof(loop): "loop", 0: None}[self.read("vbar_el2")]

    def told(self):
        return [
            self.call("speculation_workaround_state", each, returns=ctypes.c_int32) for each in (FIRST, SECOND, THIRD)
        ]


DEFENDED = {
    "a72-r0": ("a72", A72, {FIRST: 0, SECOND: -2, THIRD: 0}, {}, THIRD, [0, -2, 0]),
    "a72-r0-older-firmware": ("a72", A72, {FIRST: 0, SECOND: -2}, {}, FIRST, [0, -2, 0]),
    "a72-r1": ("a72", A72, {FIRST: 1, SECOND: -2, THIRD: 1}, {"pfr0": CSV2}, "loop", [1, -2, 0]),
    "a73-r1": ("a73", A73, {FIRST: 1, SECOND: 1, THIRD: 0}, {"pfr0": CSV2}, THIRD, [1, -2, 0]),
    "a76": ("a76", A76, None, {"pfr0": CSV2, "pfr1": SSBS}, "loop", [1, -1, 0]),
    "little-core": ("a72", A53, None, {}, None, [1, -2, 1]),
    "immune": ("other", FOREIGN, None, {"pfr0": CSV2, "pfr1": SSBS, "mmfr1": ECBHB}, None, [1, -1, 1]),
}


@pytest.mark.parametrize("case", DEFENDED)
def test_core_gets_the_defence_that_it_needs_and_its_guests_are_told(kernel_for, case):
    board, midr, firmware, features, defence, told = DEFENDED[case]
    core = Core(kernel_for(board), midr, firmware, **features)
    assert (core.boot(), core.defence(), core.told()) == (None, defence, told)


REFUSED = {
    "board-for-a53": ("a53", A72, {FIRST: 0, SECOND: -2, THIRD: 0}, {}, "does not name its model"),
    "another-model": ("a72", A76, None, {"pfr0": CSV2, "pfr1": SSBS}, "not the model"),
    "no-workarounds": ("a72", A72, None, {}, "WORKAROUND_3"),
    "stores": ("a72", A72, {FIRST: 0, THIRD: 0}, {}, "WORKAROUND_2"),
    "history": ("a73", A73, {FIRST: 1, SECOND: -2}, {"pfr0": CSV2}, "WORKAROUND_3"),
    "unknown-history": ("other", FOREIGN, {FIRST: 0, SECOND: -2, THIRD: 1}, {}, "WORKAROUND_3"),
    "no-time-for-firmware": ("a76", A76, {FIRST: 0, THIRD: 0}, {"pfr1": SSBS}, "WORKAROUND_3"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_core_that_cannot_be_defended_is_refused(kernel_for, case):
    board, midr, firmware, features, reason = REFUSED[case]
    assert reason in Core(kernel_for(board), midr, firmware, **features).boot()


def test_old_firmware_is_asked_only_for_its_version(kernel_for):
    core = Core(kernel_for("a72"), A72)
    core.boot()
    assert {each.place for each in core.log if each.kind == "smc"} == {0x8400_0000}


def test_switchable_defence_of_stores_is_turned_on(kernel_for):
    core = Core(kernel_for("a76"), A76, {SECOND: 0}, pfr0=CSV2)
    assert core.boot() is None
    assert Access("smc", SECOND, 1) in core.log


def test_bound_covers_every_models_loop():
    assert 3 * max(each.history_turns for each in DEFENCES.values()) == HISTORY_LOOP_INSTRUCTIONS


def touched_mpam(core):
    return [each for each in core.log if "MPAM" in str(each.place)]


@pytest.mark.parametrize("version", [{"pfr0": EL3 | MPAM}, {"pfr0": EL3, "pfr1": MPAM_FRAC}], ids=["1.0", "0.1"])
def test_mpam_is_not_tried_under_firmware_that_may_trap_it(kernel_for, version):
    unstated, trapped = Core(kernel_for("a53"), A53, **version), Core(kernel_for("a53", Mpam.TRAPPED), A53, **version)
    assert "does not say whether the firmware traps it" in unstated.boot()
    assert trapped.boot() is None
    assert touched_mpam(unstated) == touched_mpam(trapped) == []


@pytest.mark.parametrize(("mpam", "el3"), [(Mpam.OPEN, EL3), (None, 0)], ids=["open", "no-firmware"])
def test_guests_are_kept_from_mpam_where_no_firmware_does_that(kernel_for, mpam, el3):
    core = Core(kernel_for("a53", mpam), A53, pfr0=el3 | MPAM)
    core.registers["MPAMIDR_EL1"] = 1 << 17
    assert core.boot() is None
    assert core.registers["MPAM2_EL2"] == 3 << 48
    assert [core.registers.get(name) for name in ("MPAMHCR_EL2", "MPAM0_EL1", "MPAM1_EL1")] == [0, 0, 0]


@pytest.mark.parametrize("e2h0", [0b1110, 0b1111])
def test_processor_whose_el2_is_always_a_host_is_refused(kernel_for, e2h0):
    core = Core(kernel_for("a53"), A53)
    core.registers["ID_AA64MMFR4_EL1"] = e2h0 << 24
    assert "lacks EL2 without the host extensions" in core.boot()


@pytest.mark.parametrize("fine_grained", [0, FGT])
def test_smes_thread_register_is_switched_only_if_it_cannot_be_trapped(kernel_for, fine_grained):
    core = Core(kernel_for("a53"), A53, pfr0=EL3, pfr1=SME, mmfr0=fine_grained)
    assert core.boot() is None
    switched = (ctypes.c_bool * 2).in_dll(core.library, "optional_registers")[1]
    trapped = [core.registers.get(name) for name in ("HFGRTR_EL2", "HFGWTR_EL2")] == [0, 0]
    assert (switched, trapped) == (not fine_grained, bool(fine_grained))


@pytest.mark.parametrize("midr", [0x410F_D020, 0x410F_D040, A53, 0x412F_D050, 0x000F_0510])
def test_each_model_that_runs_in_order_and_an_emulator_need_no_defence(kernel_for, midr):
    assert Core(kernel_for("a53"), midr).boot() is None


LACKING = {
    "floating point": ("id_aa64pfr0_el1", GIC | 0xF << 16),
    "the GICv3": ("id_aa64pfr0_el1", 0),
    "40-bit physical addresses": ("id_aa64mmfr0_el1", 1),
    "64-byte cache lines": ("ctr_el0", 3 << 16),
}


@pytest.mark.parametrize("lack", LACKING)
def test_processor_that_lacks_a_feature_is_refused_by_its_name(kernel_for, lack):
    core = Core(kernel_for("a53"), A53)
    core.registers.update([LACKING[lack]])
    assert f"lacks {lack}" in core.boot()


def test_gicv2_is_used_only_if_the_system_registers_can_be_turned_off(kernel_for):
    class Fixed(Core):
        def read(self, place):
            return super().read(place) | (place == "icc_sre_el2")

    assert Core(kernel_for("rpi4"), A53).boot() is None
    assert "lacks the GICv2" in Fixed(kernel_for("rpi4"), A53).boot()


def test_source_of_random_numbers_must_be_there(kernel_for):
    core = Core(kernel_for("rndr"), A53)
    assert "lacks the RNDR" in core.boot()
    core.registers["id_aa64isar0_el1"] |= 1 << 60
    assert core.boot() is None
    assert "lacks the TRNG" in Core(kernel_for("trng"), A53).boot()
    assert Core(kernel_for("trng"), A53, firmware={}).boot() is None


# The register and the bits that tell of each, and those that then trap it.
TRAPPED = {
    "monitors": ("id_aa64dfr0_el1", 1 << 8, "mdcr_el2", 0b11 << 5),
    "the-implementers-monitors": ("id_aa64dfr0_el1", 0xF << 8, "mdcr_el2", 0),
    "profiling": ("id_aa64dfr0_el1", 1 << 32, "mdcr_el2", 1 << 14),
    "trace-filter": ("id_aa64dfr0_el1", 1 << 40, "mdcr_el2", 1 << 19),
    "error-records": ("id_aa64pfr0_el1", 1 << 28, "hcr_el2", 0b11 << 36),
    "ordering-regions": ("id_aa64mmfr1_el1", 1 << 16, "hcr_el2", 1 << 35),
    "activity-monitors": ("id_aa64pfr0_el1", 1 << 44, "cptr_el2", 1 << 30),
}


@pytest.mark.parametrize(("identity", "feature", "control", "traps"), TRAPPED.values(), ids=TRAPPED)
def test_optional_feature_is_trapped_only_where_it_is_present(kernel_for, identity, feature, control, traps):
    without, having = Core(kernel_for("a53"), A53), Core(kernel_for("a53"), A53)
    having.registers[identity] = having.read(identity) | feature
    assert (without.boot(), having.boot()) == (None, None)
    assert (without.read(control) & traps, having.read(control)) == (0, without.read(control) | traps)


def test_newer_controls_are_written_only_where_they_exist(kernel_for):
    without, having = (Core(kernel_for("a53"), A53, pfr0=MPAM, mmfr1=each) for each in (0, 1 << 40))
    assert (without.boot(), having.boot()) == (None, None)
    assert (having.written() - without.written(), "MPAMHCR_EL2" in having.written()) == ({"HCRX_EL2"}, False)


@pytest.mark.parametrize(("refused", "answer"), [(0x8400_000A, -1), (0x8000_0000, 0x1_0000)], ids=["features", "1.0"])
def test_firmware_without_the_newer_convention_is_asked_about_no_workaround(kernel_for, refused, answer):
    class Older(Core):
        def ask_firmware(self, function, argument):
            return answer if function == refused else super().ask_firmware(function, argument)

    core = Older(kernel_for("a72"), A72, {FIRST: 0, SECOND: -2, THIRD: 0})
    assert "WORKAROUND_3" in core.boot()
    assert 0x8000_0001 not in {each.place for each in core.log}


def test_processor_whose_history_cannot_be_injected_needs_no_defence(kernel_for):
    core = Core(kernel_for("other"), FOREIGN, pfr0=3 * CSV2, pfr1=SSBS)
    assert (core.boot(), core.defence(), core.told()) == (None, None, [1, -1, 1])


def test_board_without_psci_empties_the_predictor_itself(kernel_for):
    core = Core(kernel_for("rpi4"), A72)
    assert (core.boot(), core.defence(), core.told()) == (None, 0, [0, -1, 0])
    assert [each.kind for each in core.log if each.kind in {"smc", "console"}] == ["console"]


WARNED = {
    "a57-r1p2": (0x411F_D072, 1),
    "a57-r1p3": (0x411F_D073, 0),
    "a77-r1p0": (0x411F_D0D0, 1),
    "other": (FOREIGN, 0),
}


@pytest.mark.parametrize(("midr", "warnings"), WARNED.values(), ids=WARNED)
def test_revision_that_a_partition_can_hang_gets_a_warning(kernel_for, midr, warnings):
    core = Core(kernel_for("accepting"), midr, pfr0=3 * CSV2, pfr1=SSBS)
    assert (core.boot(), sum(each.kind == "console" for each in core.log)) == (None, warnings)


def test_accepted_lack_of_a_workaround_is_a_warning(kernel_for):
    core = Core(kernel_for("accepting"), FOREIGN)
    assert (core.boot(), sum(each.kind == "console" for each in core.log)) == (None, 1)
