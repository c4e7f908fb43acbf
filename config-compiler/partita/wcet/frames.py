"""What loads and stores do to a state. Only constants and a function's own frame are followed."""

from partita.wcet import values
from partita.wcet.arithmetic import Effect, assignment, loss
from partita.wcet.blocks import Vertex
from partita.wcet.image import Image
from partita.wcet.instructions import Access, Flow
from partita.wcet.operands import REGISTERS
from partita.wcet.state import FIRST_SLOT, STACK_POINTER, TABLE_ENTRY, State
from partita.wcet.values import Value, constant

_LONGEST_TABLE = 2048
"""In bytes."""
_CALLEE_SAVED = range(19, 30)


class Frame:
    """A slot is a part of the frame that is loaded as one register. Offsets count from the stack pointer at entry."""

    def __init__(self, vertices: list[Vertex]) -> None:
        found = _depths(vertices[0])
        self._depths = found or {}
        moved = [
            (access.is_store, name, depth + access.offset + index * access.size, access.size)
            for vertex in self._depths
            for access, depth in self._accesses(vertex)
            for index, name in enumerate(access.registers)
        ]
        loaded = {each[1:] for each in moved if not each[0] and each[1] in REGISTERS and each[2] < 0}
        self._slots = {slot: FIRST_SLOT + index for index, slot in enumerate(sorted({each[1:] for each in loaded}))}
        self.all_slots = sum(1 << location for location in self._slots.values())
        self.escapes = any(each.takes_stack_address for vertex in vertices for each in vertex.instructions)
        """Whether a pointer may lead into it, so that any other store and any call may change it."""
        self.reaches_caller = found is None or any(is_store and offset >= 0 for is_store, _, offset, _ in moved)
        restored = {REGISTERS[each[1]].location for each in moved if each[0] and each[1:] in loaded and each[3] == 8}
        self.saved = sum(1 << register for register in _CALLEE_SAVED if register in restored)

    def _accesses(self, vertex: Vertex) -> list[tuple[Access, int]]:
        pairs = zip(vertex.instructions, self._depths[vertex], strict=True)
        return [(each.access, depth) for each, depth in pairs if each.access and _is_in_frame(each.access)]

    def effects(self, vertex: Vertex, image: Image) -> list[Effect]:
        effects: list[Effect] = []
        depths = self._depths.get(vertex)
        for index, instruction in enumerate(vertex.instructions):
            if access := instruction.access:
                if depths and _is_in_frame(access):
                    effects += self._in_frame(access, depths[index] + access.offset)
                elif not access.is_store:
                    effects += _loads(access, image, feeds_jump=vertex.flow is Flow.TABLE)
                elif self.escapes and self.all_slots:
                    effects.append(loss(self.all_slots))
            effects += instruction.effects
        return effects

    def _in_frame(self, access: Access, first: int) -> list[Effect]:
        effects = []
        for index, name in enumerate(access.registers):
            offset = first + index * access.size
            slot = self._slots.get((offset, access.size)) if name in REGISTERS else None
            if access.is_store:
                hit = (each for (at, size), each in self._slots.items() if -size < at - offset < access.size)
                if others := sum(1 << each for each in hit if each != slot):
                    effects.append(loss(others))
                if slot:
                    effects.append(_moved(slot, REGISTERS[name].location, access._replace(is_signed=False), 64))
            elif slot:
                effects.append(_moved(REGISTERS[name].location, slot, access, REGISTERS[name].width))
            elif name in REGISTERS:
                effects.append(_anything(name, access))
        return effects


def _is_in_frame(access: Access) -> bool:
    return access.base == STACK_POINTER and access.index_register is None


def _depths(entry: Vertex) -> dict[Vertex, list[int]] | None:
    """The stack pointer before each instruction, unless the routine moves to another stack."""
    at_start, waiting = {entry: 0}, [entry]
    depths: dict[Vertex, list[int]] = {}
    while waiting:
        vertex = waiting.pop()
        depth, depths[vertex] = at_start[vertex], []
        for instruction in vertex.instructions:
            if instruction.stack_change is None:
                return None
            depths[vertex].append(depth)
            depth += instruction.stack_change
        for successor in vertex.successors:
            if successor not in at_start:
                waiting.append(successor)
            if at_start.setdefault(successor, depth) != depth:
                return None
    return depths


def _extended(value: Value, access: Access, width: int) -> Value:
    size = 8 * access.size
    return values.sign_extend(value, size, width) if access.is_signed else values.zero_extend(value, size)


def _moved(target: int, origin: int, access: Access, width: int) -> Effect:
    read_width = 64 if access.size == 8 else 32
    return assignment(target, 1 << origin, lambda state: _extended(state.read(origin, read_width), access, width))


def _anything(name: str, access: Access) -> Effect:
    target, width = REGISTERS[name]
    return assignment(target, 0, lambda _: _extended(values.unknown(64), access, width))


def _loads(access: Access, image: Image, *, feeds_jump: bool) -> list[Effect]:
    """Following every pointer would cost time, and those into constants lead to a table or a string."""
    names = [name for name in access.registers if name in REGISTERS]
    if len(names) != 1 or access.base is None or (access.index_register is None and access.size > 1):
        return [_anything(name, access) for name in names]
    (target, width), base, index = REGISTERS[names[0]], access.base, access.index_register

    def apply(state: State) -> list[State] | None:
        entries = _entries(state.read(base, 64), index.read(state) if index else values.ZERO, access, image)
        if not entries:
            state.values[target] = _extended(values.unknown(64), access, width)
            state.values.pop(TABLE_ENTRY, None)
            return None
        found = {at: _extended(constant(number), access, width) for at, number in entries.items()}
        if feeds_jump:
            return [_with(state, {target: value, TABLE_ENTRY: constant(at)}) for at, value in found.items()]
        if access.size == 8 and all(image.rodata.holds(number) for number in entries.values()):
            return [_with(state, {target: value}) for value in sorted(set(found.values()))]
        state.values[target] = values.within(min(found.values()).low, max(found.values()).low)
        return None

    return [Effect(1 << target | feeds_jump << TABLE_ENTRY, 1 << base | (index.locations if index else 0), apply)]


def _entries(base: Value, index: Value, access: Access, image: Image) -> dict[int, int] | None:
    """All that it may read, by address, if all are constants."""
    if base.symbol:
        base, index = index, base
    first = base.low + access.offset
    extent = index.high - index.low + access.size
    if base.symbol or extent > _LONGEST_TABLE or not image.rodata.holds(first + index.low, extent):
        return None
    addresses = (first + each for each in range(index.low, index.high + 1) if not each & ~index.bits)
    return {address: image.constant(address, access.size) for address in addresses}


def _with(state: State, changes: dict[int, Value]) -> State:
    return State(state.values | changes, state.flags)
