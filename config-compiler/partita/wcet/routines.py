"""The kernel's functions, and which of their values can decide a branch. No others are followed."""

from dataclasses import dataclass, field
from functools import cached_property

from partita.wcet.arithmetic import Effect, loss
from partita.wcet.blocks import FlowBuilder, Loop, Vertex, in_order
from partita.wcet.errors import UnboundedError
from partita.wcet.frames import Frame
from partita.wcet.image import Image, Kind, Mark
from partita.wcet.instructions import UNMASKING, Code, Flow
from partita.wcet.operands import REGISTERS
from partita.wcet.state import FLAGS, TABLE_ENTRY, ZERO_REGISTER, State
from partita.wcet.values import narrowed

OWN_ERROR_VECTOR = 7
"""An SError at EL2. Its handler returns to the kernel."""

_SHARED_WITH_CALLERS = (1 << FLAGS + 1) - 1
_LINK_REGISTER = 1 << 30
_ALWAYS = 1 << ZERO_REGISTER
"""An effect that claims to write this is never dropped."""


@dataclass(eq=False, slots=True)
class Slice:
    """A routine, as far as it bears on its own branches and on what its caller wants of it."""

    before: dict[Vertex, int]
    """The locations that matter."""
    after: dict[Vertex, int]
    effects: dict[Vertex, list[Effect]]


@dataclass(eq=False)
class Routine:
    vertices: list[Vertex]
    order: list[Vertex | Loop]
    frame: Frame
    effects: dict[Vertex, list[Effect]]
    callees: dict[Vertex, "Routine"]
    returns: bool
    clobbers: int
    reaches_callers_frame: bool
    _slices: dict[int, Slice] = field(default_factory=dict)

    def needs(self, wanted: int) -> int:
        return self.slice(wanted).before[self.vertices[0]] & _SHARED_WITH_CALLERS

    @cached_property
    def reads_clock(self) -> bool:
        return any(map(self.reads_clock_at, self.vertices))

    def reads_clock_at(self, vertex: Vertex) -> bool:
        if callee := self.callees.get(vertex):
            return callee.returns and callee.reads_clock
        return isinstance(vertex.item, Mark) and vertex.item.name == "clock"

    def lost_in_call(self, vertex: Vertex) -> int:
        callee = self.callees[vertex]
        slots = self.frame.all_slots if self.frame.escapes or callee.reaches_callers_frame else 0
        return callee.clobbers | slots | (_LINK_REGISTER if vertex.flow is Flow.CALL else 0)

    def slice(self, wanted: int) -> Slice:
        if wanted not in self._slices:
            self._slices[wanted] = self._sliced(wanted)
        return self._slices[wanted]

    def _sliced(self, wanted: int) -> Slice:
        result = Slice(dict.fromkeys(self.vertices, 0), {}, {})
        predecessors: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in self.vertices}
        for vertex in self.vertices:
            for successor in vertex.successors:
                predecessors[successor].append(vertex)
        waiting = sorted(self.vertices, key=lambda vertex: vertex.item.address)
        while waiting:
            vertex = waiting.pop()
            live = wanted if vertex.flow is Flow.RETURN or _is_tail_call(vertex) else 0
            for successor in vertex.successors:
                live |= result.before[successor]
            if result.after.get(vertex) != live:
                result.after[vertex] = live
                live, result.effects[vertex] = self._backwards(vertex, live)
                if live & ~result.before[vertex]:
                    result.before[vertex] |= live
                    waiting += predecessors[vertex]
        return result

    def _backwards(self, vertex: Vertex, live: int) -> tuple[int, list[Effect]]:
        if callee := self.callees.get(vertex):
            live = live & ~self.lost_in_call(vertex) | callee.needs(live & callee.clobbers)
        elif vertex.flow is Flow.TABLE:
            live |= 1 << TABLE_ENTRY | 1 << REGISTERS[vertex.instructions[-1].operands[0]].location
        elif vertex.flow is Flow.BRANCH:
            operands = vertex.instructions[-1].operands
            live |= 1 << (REGISTERS[operands[0]].location if operands[1:] else FLAGS)
        needed = []
        for effect in reversed(self.effects[vertex]):
            if effect.writes & (live | _ALWAYS):
                live = live & ~effect.writes | effect.reads
                needed.append(effect)
        return live, needed[::-1]


class Routines:
    def __init__(self, image: Image) -> None:
        self.image, self._code = image, Code(image.text)
        self._known: dict[int, Routine | None] = {}

    def at(self, entry: int, caller: int | None = None) -> Routine:
        if entry not in self._known:
            self._known[entry] = None
            self._known[entry] = self._build(entry)
        if (routine := self._known[entry]) is None:
            raise UnboundedError("there is recursion", entry if caller is None else caller)
        return routine

    def _build(self, entry: int) -> Routine:
        vertices = FlowBuilder(self.image, self._code, entry, lambda *call: self.at(*call).returns).build()
        frame = Frame(vertices)
        effects = {vertex: self._effects(vertex, frame) for vertex in vertices}
        callees = {each: self.at(each.callee, each.last_address) for each in vertices if each.callee is not None}
        returning = {vertex: callee for vertex, callee in callees.items() if callee.returns}
        tails = [callee for vertex, callee in returning.items() if _is_tail_call(vertex)]
        written = 0
        for vertex in vertices:
            written |= returning[vertex].clobbers | _LINK_REGISTER if vertex in returning else 0
            for effect in effects[vertex]:
                written |= effect.writes
        clobbers = written & ~frame.saved & _SHARED_WITH_CALLERS
        for callee in tails:
            clobbers |= callee.clobbers
        returns = bool(tails) or any(vertex.flow is Flow.RETURN for vertex in vertices)
        reaches = frame.reaches_caller or any(callee.reaches_callers_frame for callee in returning.values())
        return Routine(vertices, in_order(vertices), frame, effects, callees, returns, clobbers * returns, reaches)

    def _effects(self, vertex: Vertex, frame: Frame) -> list[Effect]:
        mark = vertex.item
        if not isinstance(mark, Mark):
            return frame.effects(vertex, self.image)
        if mark.kind is Kind.AT_MOST:
            return [_assumption(mark)]
        if mark.kind is Kind.ZERO_UNLESS:
            return [Effect(_ALWAYS, 1 << REGISTERS[mark.name].location, lambda state: [state])]
        if mark.name == UNMASKING:
            handlers = [self.at(entry) for entry in self.image.vectors(OWN_ERROR_VECTOR)]
            changes = (each for handler in handlers for effects in handler.effects.values() for each in effects)
            return [loss(each.writes) for each in changes]
        return []


def _is_tail_call(vertex: Vertex) -> bool:
    return vertex.flow is Flow.JUMP and vertex.callee is not None


def _assumption(mark: Mark) -> Effect:
    location, width = REGISTERS[mark.name]
    width = 8 * int(mark.parameter) if mark.parameter else width

    def apply(state: State) -> list[State]:
        value = state.read(location, width)
        return [state] if state.learn(value, narrowed(value, 0, mark.number)) else []

    return Effect(_ALWAYS, 1 << location, apply)
