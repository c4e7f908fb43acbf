"""A routine's control flow: its basic blocks and marks, and its loops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from partita.layout.costs import Counts
from partita.wcet.components import components
from partita.wcet.counts import INSTRUCTION_SIZE, Stretch
from partita.wcet.image import Image, Kind, Mark, Place
from partita.wcet.instructions import Code, Flow, Instruction
from partita.wcet.operands import number
from partita.wcet.weights import count_block

_ENDS = (Flow.JUMP, Flow.RETURN, Flow.TABLE, Flow.LEAVE)


class Block(NamedTuple):
    stretch: Stretch
    counts: Counts
    """Its cache lines are those of data."""

    @property
    def address(self) -> int:
        return self.stretch.address


@dataclass(eq=False, slots=True)
class Vertex:
    item: Block | Mark
    instructions: list[Instruction] = field(default_factory=list)
    flow: Flow = Flow.NEXT
    callee: int | None = None
    """A jump that has one is a tail call."""
    successors: list["Vertex"] = field(default_factory=list)
    """A branch's target is the first."""
    cases: dict[Place, "Vertex"] = field(default_factory=dict)

    @property
    def last_address(self) -> int:
        return self.item.address + INSTRUCTION_SIZE * max(len(self.instructions) - 1, 0)


@dataclass(eq=False, slots=True)
class Loop:
    head: Vertex
    body: list["Vertex | Loop"]
    """The head first. Every edge leads to a later member, out of the loop, or to its head."""
    members: frozenset[Vertex]


class FlowBuilder:
    """All that a routine's entry reaches without a call. `returns` says whether a function, called there, can."""

    def __init__(self, image: Image, code: Code, entry: int, returns: Callable[[int, int], bool]) -> None:
        self._image, self._code, self._entry, self._returns = image, code, entry, returns
        self._instructions: dict[int, Instruction] = {}
        self._leaders = {entry}
        self._vertices: dict[Place, Vertex] = {}
        self._unlinked: list[tuple[Place, Vertex]] = []

    def build(self) -> list[Vertex]:
        """The entry is the first."""
        self._explore()
        found = [self._vertex(Place(self._entry))]
        while self._unlinked:
            found += self._link(*self._unlinked.pop())
        return list(dict.fromkeys((*found, *self._vertices.values())))

    def _is_tail_call(self, instruction: Instruction) -> bool:
        target = number(instruction.operands[-1])
        return instruction.flow is Flow.JUMP and target in self._image.functions and target != self._entry

    def _targets(self, address: int, instruction: Instruction) -> list[Place]:
        if instruction.flow is Flow.TABLE:
            return self._image.cases_near(address)
        if instruction.flow in (Flow.JUMP, Flow.BRANCH) and not self._is_tail_call(instruction):
            return [Place(number(instruction.operands[-1]), self._image.skips.get(address, 0))]
        return []

    def _goes_on(self, address: int, instruction: Instruction) -> bool:
        if instruction.flow is Flow.CALL:
            return self._returns(number(instruction.operands[0]), address)
        return instruction.flow not in _ENDS

    def _explore(self) -> None:
        waiting, marks = [Place(self._entry)], self._image.marks
        while waiting:
            address, skipped = waiting.pop()
            while address not in self._instructions:
                if address in marks and any(mark.kind is Kind.EXEMPT for mark in marks[address][skipped:]):
                    break
                instruction = self._instructions[address] = self._code[address]
                if instruction.flow is not Flow.NEXT:
                    targets = self._targets(address, instruction)
                    self._leaders.update(each.address for each in targets)
                    waiting += targets
                    if not self._goes_on(address, instruction):
                        break
                address, skipped = address + INSTRUCTION_SIZE, 0

    def _vertex(self, place: Place) -> Vertex:
        if place not in self._vertices:
            marks = self._image.marks.get(place.address, [])
            vertex = Vertex(marks[place.skipped]) if place.skipped < len(marks) else self._block(place.address)
            self._vertices[place] = vertex
            self._unlinked.append((place, vertex))
        return self._vertices[place]

    def _block(self, start: int) -> Vertex:
        instructions, address = [], start
        while True:
            instructions.append(last := self._instructions[address])
            address += INSTRUCTION_SIZE
            if last.flow is not Flow.NEXT or last.point or address in self._leaders or address in self._image.marks:
                break
        stretch = Stretch(start, len(instructions))
        return Vertex(Block(stretch, count_block(stretch, instructions, self._image)), instructions, last.flow)

    def _link(self, place: Place, vertex: Vertex) -> list[Vertex]:
        """Returns the vertices that it has added for points."""
        if isinstance(vertex.item, Mark):
            if vertex.item.kind is not Kind.EXEMPT:
                vertex.successors.append(self._vertex(Place(place.address, place.skipped + 1)))
            return []
        address, last = vertex.last_address, vertex.instructions[-1]
        if last.flow is Flow.CALL or (last.flow is Flow.JUMP and self._is_tail_call(last)):
            vertex.callee = number(last.operands[0])
        targets = self._targets(address, last)
        vertex.successors = [self._vertex(each) for each in targets]
        if last.flow is Flow.TABLE:
            vertex.cases = dict(zip(targets, vertex.successors, strict=True))
        if self._goes_on(address, last):
            vertex.successors.append(self._vertex(Place(address + INSTRUCTION_SIZE)))
        if last.point:
            point = Vertex(Mark(address, Kind.POINT, last.point), successors=vertex.successors)
            vertex.successors, vertex.flow = [point], Flow.NEXT
            return [point]
        return []


def in_order(vertices: list[Vertex]) -> list[Vertex | Loop]:
    """Each comes after all that lead to it, but for a loop's head. A loop may have several entries."""
    rank = {vertex: index for index, vertex in enumerate(_in_preorder(vertices[0]))}

    def ordered(members: frozenset[Vertex], head: Vertex | None) -> list[Vertex | Loop]:
        def successors(vertex: Vertex) -> list[Vertex]:
            return [each for each in vertex.successors if each in members and each is not head]

        result: list[Vertex | Loop] = []
        for component in reversed(components(sorted(members, key=rank.__getitem__), successors)):
            first = min(component, key=rank.__getitem__)
            if len(component) == 1 and first not in successors(first):
                result.append(first)
            else:
                result.append(Loop(first, ordered(frozenset(component), first), frozenset(component)))
        return result

    return ordered(frozenset(rank), None)


def _in_preorder(entry: Vertex) -> Iterator[Vertex]:
    seen, waiting = set(), [entry]
    while waiting:
        if (vertex := waiting.pop()) not in seen:
            seen.add(vertex)
            yield vertex
            waiting += vertex.successors
