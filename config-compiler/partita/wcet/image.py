"""What the analysis reads of a linked kernel: its code, its constants, its names and its marks."""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from partita.wcet.annotation import SECTION

_RECORD = re.compile(rb"(.{16})([^\0]*)\0", re.DOTALL)
_SYMBOL = struct.Struct("<IBxxxQQ")  # Elf64_Sym. pyelftools would take longer over them than the rest of the reading.
_STT_FUNC = 2
_VECTOR_SIZE = 0x80


class Kind(StrEnum):
    """kernel/include/wcet.h says what each means."""

    LOOP = "loop"
    TURN = "turn"
    AT_MOST = "at_most"
    ONLY_IF = "only_if"
    ZERO_UNLESS = "zero_unless"
    POINT = "point"
    WAIT = "wait"
    EXEMPT = "exempt"


class Mark(NamedTuple):
    address: int
    kind: Kind
    name: str = ""
    parameter: str = ""
    number: int = 0


class Place(NamedTuple):
    """Where a branch leads."""

    address: int
    skipped: int = 0
    """Of the marks at that address, those that lie before its label."""


class Section(NamedTuple):
    address: int
    contents: bytes

    def holds(self, address: int, size: int = 1) -> bool:
        return self.address <= address and address + size <= self.address + len(self.contents)


@dataclass
class Image:
    text: Section
    rodata: Section
    functions: dict[int, str]
    labels: dict[int, str]
    """With the functions, all that has a name."""
    marks: dict[int, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    skips: dict[int, int] = field(default_factory=dict)
    """By a branch's address."""
    cases: dict[int, Place] = field(default_factory=dict)
    """By the address of a jump table's entry."""
    device_accesses: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._starts = sorted(self.labels)

    def function_at(self, address: int) -> str:
        index = bisect_right(self._starts, address)
        return self.labels[self._starts[index - 1]] if index else "?"

    def cases_near(self, address: int) -> list[Place]:
        """Those of the same function."""
        function = bisect_right(self._starts, address)
        return sorted({each for each in self.cases.values() if bisect_right(self._starts, each.address) == function})

    def vectors(self, number: int) -> list[int]:
        """That vector's address in each table."""
        return [start + _VECTOR_SIZE * number for start, name in self.functions.items() if name.endswith("vectors")]

    def constant(self, address: int, size: int) -> int:
        offset = address - self.rodata.address
        return int.from_bytes(self.rodata.contents[offset : offset + size], "little")


def read_image(elf: Path) -> Image:
    with elf.open("rb") as file:
        wanted = {".text", ".rodata", ".symtab", ".strtab", SECTION}
        sections: dict[str, Section] = defaultdict(lambda: Section(0, b""))
        for each in ELFFile(file).iter_sections():
            if each.name in wanted:
                sections[each.name] = Section(each["sh_addr"], each.data())
    names = sections[".strtab"].contents
    functions: dict[int, str] = {}
    labels: dict[int, str] = {}
    for start, info, address, _ in _SYMBOL.iter_unpack(sections[".symtab"].contents):
        name = names[start : names.index(0, start)].decode().partition(".")[0]  # Without a clone's suffix.
        if name.isidentifier() and sections[".text"].holds(address):
            (functions if info & 0xF == _STT_FUNC else labels)[address] = name
    image = Image(sections[".text"], sections[".rodata"], functions, labels | functions)
    for numbers, words in _RECORD.findall(sections[SECTION].contents):
        address, number = struct.unpack("<Qq", numbers)
        if image.text.holds(address) or image.rodata.holds(address):  # Otherwise the linker has dropped its code.
            _note(image, address, number, *("" if word == "-" else word for word in words.decode().split()))
    image.marks = dict(image.marks)
    return image


def _note(image: Image, address: int, number: int, *words: str) -> None:
    kind, name, parameter = words
    if kind == "skip":
        image.skips[address] = number
    elif kind == "case":
        image.cases[address] = Place(number, int(name))
    elif kind == "device":
        image.device_accesses.add(address)
    else:
        image.marks[address].append(Mark(address, Kind(kind), name, parameter, number))
