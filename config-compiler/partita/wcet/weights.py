"""What a block of instructions touches."""

from functools import reduce
from operator import or_

from partita.layout.costs import Counts
from partita.wcet.counts import LINE_SIZE, Stretch
from partita.wcet.image import Image
from partita.wcet.instructions import Instruction
from partita.wcet.operands import REGISTERS
from partita.wcet.state import STACK_POINTER


def count_block(stretch: Stretch, instructions: list[Instruction], image: Image) -> Counts:
    """Its cache lines are those of data alone."""
    accesses = devices = lines = 0
    # By base register: the bytes reached since it was last loaded, relative to what it holds now.
    spans: dict[int | None, list[tuple[int, int]]] = {}
    for address, instruction in zip(stretch.addresses, instructions, strict=True):
        if access := instruction.access:
            size = access.size * len(access.registers)
            if address in image.device_accesses:
                devices += 1
            elif access.index_register is not None:
                accesses, lines = accesses + 1, lines + _lines([(0, size)])
            else:
                accesses += 1
                spans.setdefault(access.base, []).append((access.offset, size))
            if access.advance and access.base in spans:
                spans[access.base] = [(offset - access.advance, size) for offset, size in spans[access.base]]
        if spans and (replaced := _replaced(instruction)):
            for base in [each for each in spans if each is not None and replaced >> each & 1]:
                lines += _lines(spans.pop(base))
    lines += sum(map(_lines, spans.values()))
    return Counts(len(instructions), accesses, lines, devices, sum(each.is_barrier for each in instructions))


def _replaced(instruction: Instruction) -> int:
    """The registers that it changes, but for a base that it only moves on."""
    access = instruction.access
    changed = [each.writes for each in instruction.effects]
    if instruction.stack_change != 0:
        changed.append(1 << STACK_POINTER)
    if access and access.advance:
        changed = []
    if access and not access.is_store:
        changed += [1 << REGISTERS[each].location for each in access.registers if each in REGISTERS]
    return reduce(or_, changed, 0)


def _lines(accesses: list[tuple[int, int]]) -> int:
    """Wherever their base points. An access is not taken to be aligned, as a guest's buffer need not be."""

    def for_bytes(size: int) -> int:
        return (size + 2 * LINE_SIZE - 2) // LINE_SIZE

    extent = max(offset + size for offset, size in accesses) - min(offset for offset, _ in accesses)
    return min(for_bytes(extent), sum(for_bytes(size) for _, size in accesses))
