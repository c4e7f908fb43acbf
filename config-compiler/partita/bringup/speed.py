"""From the times of loops to the board's prices, and from those of the kernel's paths to its `instructionTime`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from partita.bringup.checks import Priced, TimedPath
from partita.bringup.log import Boot, Comparison
from partita.bringup.recording import Times
from partita.layout.costs import SHIPPED, Bound
from partita.model.board import Board, GicV2
from partita.model.kernel_speed import Prices
from partita.model.quantities import Duration
from partita.resolve.prices import price_of

_SWITCHES = (TimedPath.SWITCH, TimedPath.TRAP_AND_SWITCH)


@dataclass(frozen=True, slots=True)
class Worst:
    """The longest that a path took."""

    path: TimedPath
    core: int
    time: Duration
    instructions: int
    """The compiler's bound for it."""
    priced: Duration
    """What the prices allow for that bound's other counts."""

    @property
    def for_each_instruction(self) -> Fraction:
        return Fraction(max(self.time.nanoseconds - self.priced.nanoseconds, 0), self.instructions)


@dataclass(frozen=True, slots=True)
class Speed:
    paths: tuple[Worst, ...]
    loops: Mapping[Priced, Duration]
    """What one of each took. This and `paths` have no margin."""
    times: Times

    @property
    def slowest(self) -> Worst:
        return max(self.paths, key=lambda each: each.for_each_instruction)


def derive_speed(board: Board, boots: Sequence[Boot], margin: Fraction) -> Speed:
    """Takes whole boots. What is to be written is rounded up to a nanosecond."""

    def with_margin(nanoseconds: Fraction | int) -> Duration:
        return Duration(math.ceil(nanoseconds * (1 + margin)))

    found = [(kind, _for_each(board, each)) for boot in boots for (_, kind), each in boot.prices.items()]
    loops = {kind: max(time for each, time in found if each is kind) for kind in Priced}
    prices = _prices(loops)
    paths = tuple(
        max((each for boot in boots for each in _on_each_core(board, boot, path, prices)), key=lambda each: each.time)
        for path in TimedPath
        if path is not TimedPath.ENTRY
    )
    # The prices may cover all that a path took, and an instruction is not free for that.
    least = loops[Priced.INSTRUCTION].nanoseconds if prices.stated else 0
    instruction = max(with_margin(max(least, *(each.for_each_instruction for each in paths))), Duration(1))
    entries = (boot.times[core, TimedPath.ENTRY].most for boot in boots for core in range(len(board.cores)))
    entry = Duration.of_ticks(max(entries) + 1, board.counter_frequency)
    has_workaround = board.processor is not None and board.processor.workaround_time is not None
    written = _prices({kind: with_margin(time.nanoseconds) for kind, time in loops.items()})
    return Speed(paths, loops, Times(instruction, with_margin(entry.nanoseconds) if has_workaround else None, written))


def _for_each(board: Board, loop: Comparison) -> Duration:
    """Loops that take as long can read a tick apart. What so small a difference hides is left to `instructionTime`."""
    ticks = loop.ticks_with - loop.ticks_without
    return Duration.of_ticks(ticks if ticks > 1 else 0, board.counter_frequency) * Fraction(1, loop.count)


def _prices(times: Mapping[Priced, Duration]) -> Prices:
    return Prices(
        memory_access=times[Priced.MEMORY_ACCESS],
        cache_line=times[Priced.CACHE_LINE],
        device_access=times[Priced.DEVICE],
        barrier=times[Priced.BARRIER],
    )


def _on_each_core(board: Board, boot: Boot, path: TimedPath, prices: Prices) -> Iterator[Worst]:
    assert boot.load is not None
    switch = [Bound.SWITCH, *([Bound.GICV2_SWITCH] if isinstance(board.gic, GicV2) else [])]
    for core in range(len(board.cores)):
        # Two readings can be up to a tick nearer than their instants.
        ticks = boot.times[core, path].most + 1
        # The compiler allows for a defence apart from these bounds. It takes no less than the quickest entry did.
        defence = boot.times[core, TimedPath.ENTRY].least if board.defence else 0
        if path is TimedPath.PIECE:
            ticks, bounds = ticks - defence, [Bound.PIECE]
        elif path in _SWITCHES:
            ticks, bounds = ticks - defence, switch
        else:
            # The step began at least a tail before the edge.
            ticks, bounds = ticks + boot.load.tail_ticks, [Bound.STEP, *switch]
        time = Duration.of_ticks(max(ticks, 1), board.counter_frequency)
        priced = sum((price_of(prices, SHIPPED[each]) for each in bounds), Duration(0))
        yield Worst(path, core, time, sum(SHIPPED[each].instructions for each in bounds), priced)
