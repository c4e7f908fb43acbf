"""A step that does something for each of a partition's vCPUs is still within the bound."""

import pytest
from support import build_guest, build_system, on, partition, system

from partita.layout.costs import STEP_INSTRUCTIONS
from system.devices.largest_gic import build_for_the_largest_gic
from system.devices.probes import own_device
from system.kernel.tracing import trace_stretches
from system.multicore.systems import PROGRAMS, core

VCPUS, FIRST_INTID = 8, 96


@pytest.mark.parametrize("further", [[], [FIRST_INTID, *range(34, 1020, 32)]], ids=["one-bank", "every-bank"])
@pytest.mark.parametrize(("board", "gic"), [("qemu-virt", 3), ("qemu-virt-gicv2", 2)])
def test_no_step_for_eight_running_vcpus_is_longer_than_the_compiler_assumes(tmp_path, board, gic, further):
    """With further banks, the registers of FIRST_INTID show a full first bank and one more."""
    device = own_device("many", 0x0B00_0000, dict.fromkeys([*range(FIRST_INTID + 1, FIRST_INTID + 32), *further]))
    xml = system(
        partition("a", device, on("application-error", "warm-restart"), file="a.elf", memory="64KiB", vcpus=VCPUS),
        *(core("dedicated", {"a": {"vcpu": number}}, number) for number in range(VCPUS)),
        board=board,
    )
    flags = [f"-DGIC_VERSION={gic}", f"-DFIRST_INTID={FIRST_INTID}", f"-DLAST_WORD={31 if further else 3}"]
    build_guest(tmp_path / "a.elf", PROGRAMS / "dearest_steps.c", flags=flags)
    image = (build_for_the_largest_gic if further else build_system)(tmp_path, xml)

    run, steps = trace_stretches(image, board=board, cores=VCPUS, seconds=60)

    assert (run.status, [line.action for line in run.health()]) == (0, ["warm-restart"])
    assert any({"entry_trap", "vcpu_request"} <= step.keys() and "psci_call" not in step for step in steps)
    assert [dict(step) for step in steps if step.total() > STEP_INSTRUCTIONS] == []
    assert max(step.total() for step in steps) > STEP_INSTRUCTIONS / 2
