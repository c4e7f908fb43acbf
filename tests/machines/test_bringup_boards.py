"""The bring-up image passes on boards of every shape, and the time that it finds is one that the kernel keeps."""

import re
from fractions import Fraction

import pytest
from support import build_system, partition, system
from support.bringup import LAST_LINE, boot_bringup, build_bringup, small_board
from support.descriptions import grant, loopback, on
from support.machines import qemu_10
from support.tool import partita
from support.u_boot import u_boot
from system.kernel.firmware import build_firmware

from partita import resources
from partita.bringup.log import read_boots
from partita.read import kinds
from partita.rewrite.whole_board import whole_board

MACHINE = ("qemu-system-aarch64", "-M", "virt,virtualization=on,gic-version=3", "-cpu", "cortex-a53", "-nic", "none")


def at_shift(shift):
    return {"icount": False, "options": ("-icount", f"shift={shift},sleep=off")}


def derived(image, margin="0%"):
    """The times in nanoseconds, from the image's last log, in which no check may have failed."""
    done = partita("bringup", "board.xml", "system.log", "--margin", margin, cwd=image.parent)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "such as an emulator" in done.stderr
    print(done.stdout.rpartition("passed")[2])
    return {name: kinds.DURATION.parse(time).nanoseconds for name, time in re.findall(r'(\w+)="(.*?)"', done.stdout)}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build_bringup(tmp_path_factory.mktemp("one-core"), small_board(1), rounds=8)


@pytest.mark.parametrize("shift", [3, 4, 6, 10])
def test_the_derived_time_is_the_emulators(image, shift):
    boot_bringup(image, **at_shift(shift))
    times = derived(image)
    assert list(times) == ["instructionTime"], "nothing else has a price"
    assert Fraction(9, 10) <= Fraction(times["instructionTime"], 2**shift) <= 1


WORKER = """
#include <part.h>
static char message[4096];
int main(void)
{
    while (part_slot_remaining_ns() > part_restart_count() % 97 * (LEAD / 97) + LEAD / 50)
        ;
    part_sampling_write(part_port_open("big_out"), message, sizeof(message));
    __asm__ volatile("dc cisw, xzr");
    return 1;
}
"""
COUNTER = """
#include <part.h>
#include <stdio.h>
int main(void)
{
    struct part_health_status own, worker;
    for (int frame = 0; frame < 300; frame++)
        part_wait_next_slot();
    part_health_status(0, &own);
    part_health_status(1, &worker);
    printf("overruns=%lu restarts=%u\\n", own.slot_overruns + worker.slot_overruns, worker.restart_count);
    return part_halt_system(0);
}
"""


@pytest.mark.parametrize("shift", [3, 4, 6])
def test_a_system_keeps_its_slots_with_the_derived_time_and_not_with_a_third(image, tmp_path, shift):
    boot_bringup(image, **at_shift(shift))
    time = derived(image, "50%")["instructionTime"]
    xml = system(
        partition("counter", grant("read-health-log"), grant("halt-system")),
        partition("worker", on("application-error", "cold-restart")),
        loopback("Sampling", "worker", "big", "4KiB"),
        slots={"counter": 2**shift * 10, "worker": 2**shift * 100},
        board="board.xml",
    )
    found = {}
    for each in (time, time // 3):
        files = {"counter.c": COUNTER, "worker.c": f"#define LEAD {2**shift * 40_000}\n{WORKER}"}
        files["board.xml"] = small_board(1, '"16ns"', f'"{each}ns"')
        found[each] = boot_bringup(build_system(tmp_path / str(each), xml, files), **at_shift(shift)).values("counter")
    print(found)
    assert found[time]["restarts"] > 97
    assert found[time]["overruns"] == 0
    assert found[time // 3]["overruns"] >= 300


def test_the_derived_workaround_time_is_the_firmwares(tmp_path):
    text = small_board(1, "<Cache ", '<Processor model="cortex-a57" workaroundTime="1us"/><Cache ')
    image = build_bringup(tmp_path, text)
    found = {}
    for instructions in (8, 208):
        firmware = build_firmware(tmp_path, "firmware.S", INSTRUCTIONS=instructions)
        load = ("-M", "secure=on", "-bios", firmware, "-device", f"loader,file={image},addr=0x40200000,force-raw=on")
        boot_bringup(image, cpu="cortex-a57", load=load, until=LAST_LINE)
        found[instructions] = derived(image)
    assert found[208]["workaroundTime"] - found[8]["workaroundTime"] == 200 * 16
    assert found[208]["instructionTime"] <= 16


@pytest.mark.parametrize(
    ("text", "machine"),
    [
        (small_board(8), {"cores": 8}),
        (small_board(2, base="qemu-virt-gicv2"), {"cores": 2, "board": "qemu-virt-gicv2"}),
        (small_board(1, base="qemu-virt-smmu"), {"board": "qemu-virt-smmu"}),
        (small_board(2, '"32MiB"', '"4MiB"'), {"cores": 2}),
        (small_board(1, "62.5MHz", "1MHz"), {"cpu": "cortex-a53,cntfrq=1000000"}),
        (small_board(1, "62.5MHz", "1GHz"), {"cpu": "cortex-a53,cntfrq=1000000000"}),
        (small_board(2, "<Timers ", '<Timers erratum="allwinner-unknown1" '), {"cores": 2}),
    ],
    ids=["eight cores", "GICv2", "SMMU", "4 MiB", "slow counter", "fast counter", "erratum"],
)
def test_every_check_passes(tmp_path, text, machine):
    image = build_bringup(tmp_path, text)
    assert boot_bringup(image, **machine).status == 0
    assert derived(image)["instructionTime"] >= 14


def test_every_check_passes_on_the_raspberry_pi_4_with_its_spin_table(tmp_path):
    image = build_bringup(tmp_path, whole_board(resources.BOARDS / "rpi4.xml").decode())
    machine = {"program": qemu_10(), "machine": "raspi4b", "cpu": "cortex-a72,cntfrq=54000000", "memory": "2G"}
    assert boot_bringup(image, cores=4, until=LAST_LINE, **machine).of("bringup").count("  skipped  firmware") == 1
    assert derived(image).keys() == {"instructionTime", "workaroundTime"}


@pytest.mark.parametrize("address", [0x4000_0000 + 0x1F_0000, 0x4020_0000, 0x41F0_3000])
def test_the_image_runs_wherever_it_is_loaded(image, address):
    load = ("-device", f"loader,file={image},addr={address:#x},force-raw=on,cpu-num=0")
    assert boot_bringup(image, load=load).status == 0


def test_an_emulator_in_the_hosts_time_is_known_for_one_too(image):
    (boot,) = read_boots([boot_bringup(image, icount=False, until="[tester0] round").raw])
    assert boot.has_caches is False


def test_u_boot_starts_the_image(image, tmp_path):
    options = u_boot((*MACHINE, "-m", "256M", "-display", "none"), "booti 0x48000000 - $fdtcontroladdr", tmp_path)
    load = (*options, "-device", f"loader,file={image},addr=0x48000000,force-raw=on")
    assert b"U-Boot 20" in boot_bringup(image, load=load, memory="256M").raw
    assert derived(image)["instructionTime"] == 16
