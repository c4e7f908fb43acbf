"""From addresses to the kernel's source lines."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from partita.wcet.counts import Stretch
from partita.wcet.image import Image


class Line(NamedTuple):
    file: str
    line: int
    function: str
    """The one that the compiler has kept, into which the line may have been inlined."""
    instructions: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}, in {self.function}"


class Sources:
    def __init__(self, elf: Path, image: Image) -> None:
        self._image = image
        self._lines = _line_table(elf, image)
        self._addresses = sorted(self._lines)

    def at(self, address: int) -> Line:
        index = bisect_right(self._addresses, address)
        file, line = self._lines[self._addresses[index - 1]] if index else ("?", 0)
        return Line(file, line, self._image.function_at(address))

    def along(self, route: Iterable[Stretch]) -> list[Line]:
        each = (self.at(address) for stretch in route for address in stretch.addresses)
        return [line._replace(instructions=len(list(same))) for line, same in groupby(each)]


def in_short(lines: list[Line]) -> list[str]:
    """A row for each visit to a function, with its lines by file."""
    rows = []
    for function, visit in groupby(lines, key=lambda line: line.function):
        files: dict[str, set[int]] = {}
        total = 0
        for line in visit:
            files.setdefault(line.file.removeprefix("kernel/"), set()).add(line.line)
            total += line.instructions
        places = " ".join(f"{file}:{_ranges(sorted(numbers))}" for file, numbers in files.items())
        rows.append(f"{total:5} {function}: {places}")
    return rows


def _ranges(numbers: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), key=lambda each: each[1] - each[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _line_table(elf: Path, image: Image) -> dict[int, tuple[str, int]]:
    lines = {}
    with elf.open("rb") as file:
        dwarf = ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False)
        for program in filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())):
            first = 0 if program["version"] >= 5 else 1  # The number of the first file and folder.
            folders = [b"."] * first + list(program["include_directory"])
            names = [
                str(PurePosixPath(folders[each.dir_index].decode(), each.name.decode()))
                for each in program["file_entry"]
            ]
            for state in (entry.state for entry in program.get_entries()):
                if state and state.line and not state.end_sequence and image.text.holds(state.address):
                    lines[state.address] = (names[state.file - first], state.line)
    return lines
