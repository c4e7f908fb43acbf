"""A kernel's instructions and branches, which of them ran, and where the rest begin."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, takewhile

from partita.build.toolchain import find_toolchain
from partita.resources import KERNEL

_CONDITIONAL = re.compile(r"b\..*|[ct]bn?z")
_ENDS = {"b", "br", "ret", "eret"}
_NO_CODE = {".word", ".inst", "udf"}


@dataclass(frozen=True, order=True)
class Place:
    file: str
    """Relative to kernel/."""
    line: int
    function: str

    @property
    def text(self):
        return _source(self.file)[self.line - 1].strip()

    def __str__(self):
        return f"{self.file}: {self.function}: {' '.join(self.text.split())}"


@cache
def _source(file):
    return (KERNEL / file).read_text().splitlines()


@dataclass(frozen=True)
class Gap:
    """A way of a branch that ran, or else the start of code to which no such way leads."""

    at: int
    to: int | None
    """Where the branch never went."""
    behind: frozenset[int]
    """The instructions that never ran, and to which it leads."""


class Binary:
    """Instructions go by their numbers, as in a trace."""

    def __init__(self, elf):
        self._elf = elf
        listing = find_toolchain().run("objdump", "-d", "--no-show-raw-insn", "-j", ".text", elf)
        rows = re.findall(r"(?m)^ *(\w+):\t(\S+)(?:.*\b([0-9a-f]+) <)?", listing)
        self._start = int(rows[0][0], 16)
        self._names = {self._number(address): name for address, name, _ in rows if name not in _NO_CODE}
        self._targets = {self._number(address): self._number(target) for address, _, target in rows if target}
        for number in sorted(self._names):  # Padding: nothing goes there.
            if self._names[number] == "nop" and self._names.get(number - 1, "b") in _ENDS | {"bl"}:
                del self._names[number]
        self._returning = {}
        self._runs, self._jumps = set(), set()

    def _number(self, address):
        return (int(address, 16) - self._start) // 4

    def address(self, number):
        return self._start + 4 * number

    @property
    def instructions(self):
        return self._names.keys()

    def ways(self, number):
        """Of a conditional branch: not taken, and taken."""
        return (number + 1, self._targets[number]) if _CONDITIONAL.fullmatch(self._names[number]) else ()

    @cached_property
    def speculation_barriers(self):
        """The DSB and ISB behind each ERET, which are there so as not to be executed."""
        erets = (number for number, name in self._names.items() if name == "eret")
        return {n + step for n in erets if self._names.get(n + 1) == "dsb" for step in (1, 2)}

    @cached_property
    def frames(self):
        """For each instruction its line, and those of the calls through which that was inlined."""
        addresses = (hex(self.address(number)) for number in self._names)
        found = defaultdict(list)
        for line in find_toolchain().run("addr2line", "-aifp", "-e", self._elf, *addresses).splitlines():
            if start := re.match(r"0x(\w+):", line):
                number = self._number(start[1])
            if place := re.search(r"(\w+)\S* at \S*?kernel/(\S+):(\d+)", line):
                found[number].append(Place(place[2], int(place[3]), place[1]))
        return found

    def places(self, number):
        """Its frames up to the first that is no header's. A header's small functions are inlined all over."""
        frames = self.frames[number] or self.frames[max(n for n in self.frames if n < number and self.frames[n])]
        in_headers = list(takewhile(lambda each: each.file.endswith(".h"), frames))
        return frames[: len(in_headers) + 1]

    def add(self, trace):
        for core in trace.cores.values():
            for runs in core.segments.values():
                self._runs.update(runs)
                self._jumps.update((run[1], later[0]) for run, later in pairwise(runs))

    def executed(self):
        """The instructions that ran, and each step from one to the next."""
        numbers = {number for first, last in self._runs for number in range(first, last + 1)}
        return numbers, self._jumps | {(n, n + 1) for first, last in self._runs for n in range(first, last)}

    def gaps(self):
        ran, steps = self.executed()
        left = self.instructions - ran - self.speculation_barriers
        missed = [(number, to) for number in sorted(ran) for to in self.ways(number) if (number, to) not in steps]
        gaps = [Gap(number, to, self._reach(to, left)) for number, to in missed]
        explained = set().union(*(gap.behind for gap in gaps))
        for number in sorted(left):
            if number not in explained:
                gaps.append(Gap(number, None, self._reach(number, left)))
                explained |= gaps[-1].behind
        return gaps

    def _reach(self, start, among):
        found, waiting = set(), [start]
        while waiting:
            if (number := waiting.pop()) in among and number not in found:
                found.add(number)
                waiting += [*self._next(number), *([self._targets[number]] if self._names[number] == "bl" else [])]
        return frozenset(found)

    def _next(self, number):
        """Within a function. The cases of a jump table are gaps of their own."""
        name = self._names[number]
        if name == "b":
            return (self._targets[number],)
        if name in _ENDS or (name == "bl" and not self._returns(self._targets[number])):
            return ()
        return self.ways(number) or (number + 1,)

    def _returns(self, function):
        if function not in self._returning:
            seen, waiting = set(), [function]
            while waiting:
                if (number := waiting.pop()) in self._names and number not in seen:
                    seen.add(number)
                    waiting += self._next(number)
            self._returning[function] = any(self._names[number] in {"ret", "br"} for number in seen)
        return self._returning[function]
