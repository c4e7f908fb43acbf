"""For counting the instructions that interrupts in every word of a GIC take."""

import shutil

from support.descriptions import write_system

from partita import pipeline, resources
from partita.build.kernel import KernelOptions
from partita.build.system import build_system


def build_for_the_largest_gic(folder, xml):
    """QEMU's has fewer words, and ignores writes to the rest. So this kernel does not check that at boot."""
    kernel = shutil.copytree(resources.KERNEL, folder / "kernel")
    driver = kernel / "drivers" / "gic_devices.c"
    driver.write_text(driver.read_text().replace("(intid / 32U) <= last_shared_word()", "intid < GIC_FIRST_SPECIAL"))
    build_system(pipeline.load(write_system(folder, xml)), folder / "out", KernelOptions(folder=kernel))
    return folder / "out" / "system.elf"
