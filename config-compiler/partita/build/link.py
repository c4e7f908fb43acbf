"""The last link: the kernel, the blob and the pristine images become system.elf and system.img."""

import zlib
from pathlib import Path

from elftools.elf.elffile import ELFFile

from partita.build.fingerprints import digest
from partita.build.kernel import ERRATA_FLAGS, Kernel
from partita.build.toolchain import Toolchain
from partita.emit.blob import Blob
from partita.emit.config_c import config_c
from partita.emit.pristine import PristineImages

_IMAGES_SOURCE = '.section .images, "a"\n.incbin "images.bin"\n.section .note.GNU-stack, ""\n'
_LINK_FLAGS = ("-nostdlib", "-static", "-no-pie", "-Wl,--gc-sections,--build-id=none,-z,max-page-size=4096")


def link_system(
    toolchain: Toolchain, kernel: Kernel, blob: Blob, blob_address: int, images: PristineImages, work: Path
) -> None:
    """Leave config.c, system.elf and system.img in `work`."""
    (work / "config.c").write_text(config_c(blob), encoding="utf-8")
    (work / "images.bin").write_bytes(images.contents)
    (work / "images.s").write_text(_IMAGES_SOURCE, encoding="utf-8")
    compile_flags = ("-std=gnu11", "-ffreestanding", "-Wall", "-Werror", "-I", kernel.headers)
    toolchain.run("gcc", *compile_flags, "-c", "config.c", "images.s", folder=work)
    _link(toolchain, kernel, ("config.o", "images.o"), images.memory.address, work / "system.elf")
    _check_section(work / "system.elf", ".config", blob_address, blob.contents)
    _check_section(work / "system.elf", ".images", images.memory.address, images.contents)
    write_kernel_checksum(work / "system.elf")
    toolchain.run("objcopy", "-O", "binary", "system.elf", "system.img", folder=work)


def link_kernel_alone(toolchain: Toolchain, kernel: Kernel, elf: Path) -> None:
    """Its code and constants are those of every system that it is linked into."""
    _link(toolchain, kernel, (), 0, elf)


def _link(toolchain: Toolchain, kernel: Kernel, objects: tuple[str, ...], images_address: int, elf: Path) -> None:
    script = (f"-Wl,--defsym=IMAGES_ADDRESS={images_address:#x}", "-T", kernel.linker_script)
    flags = (*_LINK_FLAGS, *ERRATA_FLAGS, *script)
    toolchain.run("gcc", *flags, kernel.object, *objects, *kernel.link_flags, "-o", elf.name, folder=elf.parent)


def code_digest(elf: Path) -> str:
    """Of the kernel's code and constants."""
    with elf.open("rb") as file:
        return digest(each.data() for each in ELFFile(file).iter_sections() if each.name in (".text", ".rodata"))


def write_kernel_checksum(elf: Path) -> None:
    """Into the last four bytes of .head. Only the link settles the bytes that it covers."""
    with elf.open("r+b") as file:
        sections = {section.name: section for section in ELFFile(file).iter_sections()}
        head = sections[".head"].data()[:-4]
        checksum = zlib.crc32(head + sections[".text"].data() + sections[".rodata"].data())
        file.seek(sections[".head"]["sh_offset"] + len(head))
        file.write(checksum.to_bytes(4, "little"))


def _check_section(elf: Path, name: str, address: int, contents: bytes) -> None:
    """The checksum and the page tables were computed for exactly these bytes at this address."""
    with elf.open("rb") as file:
        section = ELFFile(file).get_section_by_name(name)
        if section is None or section["sh_addr"] != address or section.data() != contents:
            raise AssertionError(f"the linked section {name} is not what the compiler laid out at {address:#x}")
