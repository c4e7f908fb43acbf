"""Every check of the bring-up image can fail: on a wrong board file, a wrong machine, or a kernel that is broken."""

import re
import shutil
import struct

import libfdt
import pytest
from support.bringup import LAST_LINE, boot_bringup, build_bringup, failures, small_board
from support.tool import partita
from system.kernel.firmware import build_firmware
from system.kernel.workloads import PROGRAMS

from partita import resources
from partita.bringup.boards import load_board
from partita.bringup.image import build_image
from partita.build.kernel import KernelOptions

V2 = {"base": "qemu-virt-gicv2"}
WRONG_BOARDS = {
    "the cores' order": (
        small_board(2, 'affinity="0"', 'affinity="2"'),
        {"boot-core": "its affinity is 0x0, and the first Core has 0x2"},
    ),
    "a second bank": (
        small_board(1, "<Core ", '<Memory address="0x100000000" size="16MiB"/><Core '),
        {"memory": "no RAM at 0x100000000"},
    ),
    "a bank a page too long": (small_board(1, '"32MiB"', '"32772KiB"'), {"memory": "no RAM at 0x42000"}),
    "the distributor": (small_board(1, '"0x08000000"', '"0x08060000"'), {"gic": "nothing answers at 0x8060"}),
    "the redistributors": (
        small_board(1, '"0x080a0000" size="0xf60000"', '"0x080c0000" size="128KiB"'),
        {"gic": "lacks a redistributor"},
    ),
    "the private interrupts": (
        small_board(1, '"25"', '"24"', '"26"', '"28"', '"27"', '"29"', '"30"', '"26"'),
        {
            "hypervisor-timer": "raises INTID 26, and hypervisorInterrupt is 28",
            "virtual-timer": "raises INTID 27, and virtualInterrupt is 29",
            "physical-timer": "raises INTID 30, and physicalInterrupt is 26",
            "maintenance": "raises INTID 25, and maintenanceInterrupt is 24",
        },
    ),
    "GICv2: the virtual interface": (
        small_board(1, '"0x08020000"', '"0x08060000"', '"0x08040000"', '"0x08020000"', **V2),
        {"gic": "VirtualCpuInterface is not the one"},
    ),
}


@pytest.mark.parametrize("mistake", WRONG_BOARDS)
def test_a_wrong_board_file_fails_its_check(tmp_path, mistake):
    text, expected = WRONG_BOARDS[mistake]
    machine = "qemu-virt-gicv2" if mistake.startswith("GICv2") else "qemu-virt"
    assert_failed(boot_bringup(build_bringup(tmp_path, text), board=machine, cores=3), expected)


def assert_failed(run, expected):
    found = failures(run)
    assert {check: words for check, words in expected.items() if words in found.get(check, "")} == expected
    assert found.keys() == expected.keys()


def test_a_wrong_page_stride_fails(tmp_path):
    text = (resources.BOARDS / "zcu102.xml").read_text()
    assert 'pageStride="64KiB"' in text
    image = build_bringup(tmp_path, text.replace('pageStride="64KiB"', 'pageStride="4KiB"'))
    (tmp_path / "empty.dtb").write_bytes(empty_tree())
    options = ("-dtb", tmp_path / "empty.dtb", "-audiodev", "none,id=silence")
    assert_failed(boot_bringup(image, board="zcu102", cores=4, memory="4G", options=options), {"gic": "pageStride"})


def empty_tree():
    tree = libfdt.Fdt.create_empty_tree(4096)
    for name in ("#address-cells", "#size-cells"):
        tree.setprop_u32(0, name, 2)
    return bytes(tree.as_bytearray())


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build_bringup(tmp_path_factory.mktemp("right"), small_board(1))


def test_ram_that_appears_twice_fails(image, tmp_path):
    """Both halves are one file, and so the probe's own code has an alias too."""
    options = []
    for node in range(2):
        options += ["-object", f"memory-backend-file,id=half{node},size=16M,share=on,mem-path={tmp_path / 'ram'}"]
        options += ["-numa", f"node,memdev=half{node}"]
    # With -kernel, QEMU's device tree would land on an alias of its own boot code.
    load = ("-device", f"loader,file={image},addr=0x40200000,force-raw=on,cpu-num=0")
    run = boot_bringup(image, load=load, options=options)
    assert_failed(run, {"memory": "are the same word"})
    first, second = (int(each, 16) for each in re.findall("0x[0-9a-f]+", failures(run)["memory"]))
    assert second - first == 16 * 2**20


MRS_CNTPCT, MRS_CNTFRQ, MRS_CNTP_TVAL = 0xD53BE020, 0xD53BE000, 0xD53BE200


@pytest.mark.parametrize(("instead", "words"), [(MRS_CNTFRQ, "stands still"), (MRS_CNTP_TVAL, "went back")])
def test_a_counter_that_does_not_count_up_fails(image, tmp_path, instead, words):
    """QEMU's is sound, so each reading becomes one of another register."""
    contents = image.read_bytes()
    code = struct.unpack(f"<{len(contents) // 4}I", contents)
    changed = [instead | word & 31 if word & ~31 == MRS_CNTPCT else word for word in code]
    (tmp_path / "system.img").write_bytes(struct.pack(f"<{len(code)}I", *changed))
    assert_failed(boot_bringup(tmp_path / "system.img"), {"counter": words})


def on_firmware(image, folder, old="", new="", **options):
    source = (PROGRAMS / "firmware.S").read_text()
    assert old in source
    (folder / "firmware.S").write_text(source.replace(old, new))
    firmware = build_firmware(folder, folder / "firmware.S", INSTRUCTIONS=8)
    load = ("-M", "secure=on", "-bios", firmware, "-device", f"loader,file={image},addr=0x40200000,force-raw=on")
    return boot_bringup(image, load=load, until=LAST_LINE, **options)


def test_firmware_without_psci_fails(image, tmp_path):
    assert_failed(on_firmware(image, tmp_path, "0x84000000, 0x10001", "0x84000000, -1"), {"firmware": "no PSCI"})


def test_firmware_without_a_workaround_fails(tmp_path):
    text = small_board(1, "<Cache ", '<Processor model="cortex-a57" workaroundTime="1us"/><Cache ')
    run = boot_bringup(build_bringup(tmp_path, text), cpu="cortex-a57")
    assert_failed(run, {"processor": "the firmware lacks SMCCC_ARCH_WORKAROUND_3"})


def test_a_core_that_does_not_leave_its_spin_table_fails(tmp_path):
    table = ('<Core affinity="1"/>', '<Core affinity="1" releaseAddress="0x40000008"/>')
    reserved = ("<Core ", '<Reserved address="0x40000000" size="4KiB"/><Core ')
    image = build_bringup(tmp_path, small_board(2, "<Board ", '<Board psci="false" ', *table, *reserved))
    boot_bringup(image, cores=2, until="halt: status 1")
    done = partita("bringup", "board.xml", "system.log", cwd=tmp_path)
    assert done.returncode == 1
    assert "FAILED   kernel: the kernel says: cannot start: the description uses core 1" in done.stdout


def broken(folder, cores, *faults):
    """The image, on a kernel with these faults: each a file, a pattern and what takes its place."""
    kernel = shutil.copytree(resources.KERNEL, folder / "kernel")
    for file, old, new in faults:
        text, count = re.subn(old, new, (kernel / file).read_text(), count=1)
        assert count, (file, old)
        (kernel / file).write_text(text)
    (folder / "board.xml").write_text(small_board(cores))
    options = KernelOptions(folder=kernel, flags=("-Wno-error", "-w"))
    (folder / "system.img").write_bytes(build_image(load_board(str(folder / "board.xml")), 1, options, lambda _: None))
    return folder / "system.img"


def at_start_of(function, code):
    return rf"(\b{function}\([^;{{]*\)\n\{{)", rf"\1 {code}"


def test_a_kernel_that_does_not_isolate_fails_each_self_test(tmp_path):
    image = broken(
        tmp_path,
        2,
        ("entry/traps.c", *at_start_of("refuse_access", "vcpu->context.guest.pc += 4; return;")),
        ("entry/features.c", r"mdcr_el2, mdcr\)", "mdcr_el2, 0)"),
        ("entry/features.c", r"HCR_TSC \| ", ""),
        ("arch/machine.c", r"cntvoff_el2, tick\)", "cntvoff_el2, tick - 5000 * machine_core())"),
        ("arch/machine.c", *at_start_of("machine_save_context", 'BARRIER("movi v9.2d, #0");')),
        ("arch/machine.c", *at_start_of("machine_zero", "if (READ_REGISTER(cntvoff_el2) != 0) return;")),
        ("drivers/gicv3.c", *at_start_of("gic_kick_if", "return;")),
        ("drivers/gic_common.h", r"enable_private\(frame, BOARD_INTID_PHYSICAL_TIMER.*", ""),
    )
    expected = {
        "agreement": "ticks ahead of core 0's",
        "signals": "does not reach it",
        "guest-timers": "the physical timer gave 0",
        "stray-kernel": "a read of 0x40200000 was not refused",
        "stray-neighbours": "was not refused",
        "stray-devices": "was not refused",
        "registers": "took effect",
        "calls": "not the kernel's answer",
        "context": "a vector register changed",
        "restart": "RAM outlasted",
    }
    assert_failed(boot_bringup(image, cores=2, until=LAST_LINE), expected)


def test_a_kernel_that_lets_a_partition_mask_its_timer_fails(tmp_path):
    defer = """if (core->current != NULL && core->current->partition->index != 0 &&
        (core->current->context.guest.pstate & PSTATE_I) != 0 && acknowledged == BOARD_INTID_HYPERVISOR_TIMER) {
        interrupt_take(core, acknowledged);
        machine_set_timer(machine_counter() + 100000);
        machine_enter(&core->current->context);
    }"""
    through_c = ("entry/vectors.S", r"b\.ne\tdispatch_interrupt", "b dispatch_interrupt")
    image = broken(tmp_path, 1, through_c, ("dispatch/dispatch.c", *at_start_of("dispatch_interrupt", defer)))
    assert_failed(boot_bringup(image, until="checking context"), {"spinner": "keeps the core"})


def test_a_tester_that_dies_in_the_timing_fails(tmp_path):
    image = broken(tmp_path, 1, ("entry/system_registers.c", *at_start_of("clean_ram", "return REFUSED;")))
    assert_failed(boot_bringup(image), {"timing": "core 0 got no further than round 1"})
