"""Builds the program of a partition with an `IoServer`: the bundled sources, and a table of its settings."""

from pathlib import Path

from partita import resources
from partita.build import libpart, picolibc
from partita.build.cache import cached_folder
from partita.build.toolchain import Toolchain
from partita.emit.io_settings import settings_c
from partita.model.system import Partition

_OBJECT = "server.o"
_FLAGS = ("-Wextra", "-Wconversion", "-Werror", "-flto")
# A frame passes through most of the files, so they are optimised as one. The cache then spares each build that.
_PRELINK_FLAGS = ("-r", "-nostdlib", "-flto-partition=one", "-flinker-output=nolto-rel", f"-frandom-seed={_OBJECT}")


def compiled_server(toolchain: Toolchain, host: Partition, work: Path) -> Path:
    """Leave the ELF in `work`, which does not exist yet."""
    picolibc.require_picolibc(toolchain)
    work = work.absolute()
    work.mkdir()
    table, elf = work / "settings.c", work / "partition.elf"
    table.write_text(settings_c(host), encoding="utf-8")
    # With no debugging data, the table holds no trace of where its header lies.
    libpart.compile_source(toolchain, table, table.with_suffix(".o"), f"-I{resources.IO_SERVER}", "-g0")
    libpart.link_partition(toolchain, [_program(toolchain), table.with_suffix(".o")], elf)
    return elf


def _program(toolchain: Toolchain) -> Path:
    def make(folder: Path) -> None:
        objects = {source: folder / f"{source.stem}.o" for source in sorted(resources.IO_SERVER.glob("*.c"))}
        for source, output in objects.items():
            libpart.compile_source(toolchain, source, output, *_FLAGS, f"-frandom-seed={source.name}")
        # Where they were compiled, or the debugging data would hold the way from one folder to the other.
        flags = (*libpart.C_FLAGS, *_FLAGS, *_PRELINK_FLAGS)
        toolchain.run("gcc", *flags, *objects.values(), "-o", folder / _OBJECT, folder=libpart.WORKING_FOLDER)

    reads = [resources.IO_SERVER, resources.LIBPART, libpart.ABI_FOLDER]
    return cached_folder("io-server", toolchain, [], make, reads) / _OBJECT
