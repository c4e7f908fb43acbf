"""Analyses a kernel's paths."""

from pathlib import Path

from partita.build.cache import cached_folder
from partita.build.kernel import Kernel
from partita.build.link import link_kernel_alone
from partita.build.toolchain import Toolchain, find_toolchain
from partita.wcet.analysis import Analysis, analyse


def linked_kernel(toolchain: Toolchain, kernel: Kernel) -> Path:
    def make(work: Path) -> None:
        link_kernel_alone(toolchain, kernel, work / "kernel.elf")

    return cached_folder("linked", toolchain, (kernel.object.parent.name, *kernel.link_flags), make) / "kernel.elf"


def analyse_kernel(kernel: Kernel) -> Analysis:
    return analyse(linked_kernel(find_toolchain(), kernel))
