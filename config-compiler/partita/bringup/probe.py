"""Compiles the probe, with the kernel's own drivers and its own test of the processor."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elftools.elf.elffile import ELFFile

from partita import progress, resources
from partita.build import kernel
from partita.build.cache import cached_folder
from partita.build.kernel_compiler import Gcc
from partita.build.toolchain import PARALLEL_JOBS, Toolchain
from partita.layout.headers import kernel_headers
from partita.resolve.system import ResolvedSystem

_FLAGS = (*kernel.FLAGS, *Gcc.FLAGS, "-g0", "-fno-lto", "-fpie", "-fdata-sections")
_LINK_FLAGS = (
    *("-nostdlib", "-static-pie", *kernel.ERRATA_FLAGS),
    "-Wl,--gc-sections,--build-id=none,--no-dynamic-linker,-z,max-page-size=4096,-z,notext,-z,norelro",
)
_COMMON = ("checks.c", "log.c", "loops.S")
_BORROWED = ("arch/*.c", "drivers/*.c", "lib/*.c", "entry/features.c", "entry/speculation.c")


def build_probe(toolchain: Toolchain, system: ResolvedSystem, work: Path) -> bytes:
    """`work` holds settings.h and the common sources. The result is a whole number of pages."""
    borrowed = _borrowed_objects(toolchain, system)
    own = resources.BRINGUP / "probe"
    sources = [*sorted(own.glob("*.[cS]")), *(work / "common" / each for each in _COMMON)]
    objects = _compile(toolchain, sources, [borrowed, work, work / "common"], work)
    inputs = (*objects, *sorted(borrowed.glob("*.o")))
    toolchain.run("gcc", *_LINK_FLAGS, "-T", own / "probe.ld", *inputs, "-o", "probe.elf", folder=work)
    toolchain.run("objcopy", "-O", "binary", "probe.elf", "probe.bin", folder=work)
    with (work / "probe.elf").open("rb") as file:
        variables = ELFFile(file).get_section_by_name(".bss")
        assert variables is not None
        return (work / "probe.bin").read_bytes().ljust(variables["sh_addr"] + variables["sh_size"], b"\0")


def _borrowed_objects(toolchain: Toolchain, system: ResolvedSystem) -> Path:
    """A folder that holds them, and the kernel's generated headers."""
    headers = kernel_headers(system.board, system.profile)
    every = kernel.kernel_sources(resources.KERNEL, system.board, system.profile)
    sources = [source for source in every if any(map(source.match, _BORROWED))]

    def make(folder: Path) -> None:
        for name, text in headers.items():
            (folder / name).write_text(text, encoding="utf-8")
        _compile(toolchain, [resources.KERNEL / source for source in sources], [folder], folder)

    inputs = (*headers.values(), *map(str, sources), *_FLAGS)
    return cached_folder("probe", toolchain, inputs, make, [resources.KERNEL, resources.ABI])


def _compile(toolchain: Toolchain, sources: list[Path], folders: list[Path], work: Path) -> list[Path]:
    tree = resources.KERNEL
    includes = [f"-I{each}" for each in (tree / "include", tree, tree / "arch" / "include", resources.ABI, *folders)]

    def compile_source(source: Path) -> Path:
        made = work / f"{source.parent.name}-{source.stem}.o"
        toolchain.run("gcc", *_FLAGS, *includes, "-c", source, "-o", made)
        return made

    with progress.step("compiling the probe"), ThreadPoolExecutor(PARALLEL_JOBS) as pool:
        return list(pool.map(compile_source, sources))
