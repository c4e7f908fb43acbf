"""The compiler and the verifier agree on a scheduler's choice with all that lengthens it, on either GIC."""

import pytest

from tool.verify.specimen import build_specimen, said

XML = """<System name="choices" board="qemu-virt"><Trace bufferSize="4KiB"/>
<Partition name="a" memory="32KiB"><Image file="nav.bin"/></Partition>
<Partition name="b" memory="32KiB" watchdog="30ms"><Image file="nav.bin"/><Device address="0xb000000" size="4KiB"
  dma="false" interrupts="90"/></Partition>
<Partition name="c" memory="32KiB"><Image file="nav.bin"/></Partition>
<Doorbell name="bell" from="a" to="c"/>
<Plan name="p" majorFrame="5ms"><Slot partition="a" duration="3ms"/></Plan>
<Plan name="q" majorFrame="6ms"><Slot partition="a" duration="3ms"/></Plan>
<Core id="1" scheduler="priority">
  <Run partition="b" priority="1"/><Run partition="c" priority="2" budget="1ms" period="4ms"/>
</Core>
</System>"""


@pytest.mark.parametrize("board", ["qemu-virt", "qemu-virt-gicv2"])
def test_neighbours_devices_and_watchdog_reach_a_budget_and_an_interval(tmp_path, board):
    built = build_specimen(tmp_path, XML.replace("qemu-virt", board))
    assert built.against(built.xml) == []
    assert 'partition "c": budget_ticks is' in said(built.changed('interrupts="90"', ""))
    assert 'partition "c": throttle_ticks is' in said(built.changed('watchdog="30ms"', ""))
