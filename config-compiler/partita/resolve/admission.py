"""What a dynamically scheduled core guarantees to each of its vCPUs, whatever the others do.

docs/schedulers.md gives the reasoning. Times are exact nanoseconds.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

from partita.layout.costs import Bound
from partita.model.quantities import Duration
from partita.model.system import Core, Run, Scheduler, System
from partita.resolve.cores import beat_time, choice_time
from partita.resolve.hardware_watchdog import heartbeat_ticks
from partita.resolve.prices import time_of
from partita.resolve.timing import resolve_timing

_MOST_ROUNDS = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class Overheads:
    choice: Duration
    step: Duration
    tail: Duration
    tick: Duration
    quantum: Duration
    beat: "_Server | None" = None
    """The hardware watchdog's. Whichever vCPU is running pays for one, so each budget has them on top."""

    @property
    def beats(self) -> "list[_Server]":
        return [self.beat] if self.beat else []

    @property
    def left_by_beats(self) -> Fraction:
        return 1 - self.beat.load if self.beat else Fraction(1)

    def beats_within(self, time: Duration) -> Duration:
        """The most that they take of it. The first may have been held up."""
        if not self.beat:
            return Duration(0)
        return Duration(((time + self.blocking).nanoseconds // self.beat.period + 1) * self.beat.demand)

    @property
    def in_each_period(self) -> Duration:
        """On top of a budget. One tick is for the rounding of the budget, and one for that of the period."""
        return (self.choice + self.tick) * 2 + self.tail

    @property
    def blocking(self) -> Duration:
        """For which a less urgent vCPU can hold up a more urgent one."""
        return self.step + self.choice


@dataclass(frozen=True, slots=True, kw_only=True)
class Guarantee:
    run: Run
    share: Fraction
    """Of the core's time, for a vCPU that always has work."""
    worst_wait: Duration | None
    """From having work, and any budget left, to running. None if nothing bounds it."""
    shortfall: Duration = Duration(0)  # noqa: RUF009 - a Duration is frozen
    """How much of its budget it could lose in one period, or would if it had so much. Zero if it is admitted."""


@dataclass(frozen=True, slots=True)
class _Server:
    """A vCPU with a budget, as the others feel it."""

    demand: Fraction
    period: Fraction

    @property
    def load(self) -> Fraction:
        return self.demand / self.period


def overheads_of(system: System, core: Core) -> Overheads:
    timing = resolve_timing(system)
    period = Fraction(Duration.of_ticks(heartbeat_ticks(system), system.counter_frequency).nanoseconds)
    return Overheads(
        beat=_Server(Fraction(beat_time(system, core).nanoseconds), period) if period else None,
        choice=choice_time(system, core),
        step=time_of(system.board, Bound.STEP),
        tail=Duration.of_ticks(timing.tail_ticks, system.counter_frequency),
        tick=Duration.of_ticks(1, system.counter_frequency),
        quantum=Duration.of_ticks(timing.quantum_ticks, system.counter_frequency),
    )


def analyse(core: Core, overheads: Overheads) -> tuple[Guarantee, ...]:
    """Takes a core whose runs suit its scheduler. A priority core's results come most urgent first."""
    match core.scheduler:
        case Scheduler.DEDICATED:
            wait = overheads.choice + overheads.beats_within(overheads.choice)
            return tuple(Guarantee(run=run, share=overheads.left_by_beats, worst_wait=wait) for run in core.runs)
        case Scheduler.PRIORITY:
            return tuple(_by_priority(by_urgency(core), overheads))
        case Scheduler.DEADLINE:
            return tuple(_by_deadline(core, overheads))
        case Scheduler.FAIR:
            return tuple(_by_weight(core.runs, overheads))


def by_urgency(core: Core) -> list[Run]:
    return sorted(core.runs, key=lambda run: -(run.priority or 0))


def time_below_more_urgent(core: Core, overheads: Overheads, run: Run, work: Duration) -> Duration | None:
    """The longest that so much work takes on a priority core, with what the more urgent vCPUs can take meanwhile."""
    above = [_server(each, overheads) for each in takewhile(lambda each: each is not run, by_urgency(core))]
    return None if None in above else _wait_below([*overheads.beats, *filter(None, above)], Fraction(work.nanoseconds))


def deadline_load(core: Core, overheads: Overheads) -> Fraction:
    """Utilisation with costs, and blocking over the shortest period. The core is admitted if this is at most 1."""
    servers = [server for run in core.runs if (server := _server(run, overheads))]
    blocking = overheads.blocking.nanoseconds if len(servers) > 1 or overheads.beat else 0
    return sum((each.load for each in servers), blocking / min(each.period for each in servers))


def _server(run: Run, overheads: Overheads) -> _Server | None:
    if not run.budget or not run.period:
        return None
    demand = run.budget + overheads.in_each_period + overheads.beats_within(run.period)
    return _Server(Fraction(demand.nanoseconds), Fraction(run.period.nanoseconds))


def _share(run: Run, shortfall: Fraction) -> Fraction:
    assert run.budget
    assert run.period
    return max(run.budget.nanoseconds - shortfall, Fraction(0)) / run.period.nanoseconds


def _by_deadline(core: Core, overheads: Overheads) -> Iterator[Guarantee]:
    excess = max(deadline_load(core, overheads) - 1, Fraction(0))
    for run in core.runs:
        assert run.budget
        assert run.period
        if excess:  # Misses pile up under earliest-deadline-first, so nobody is sure of anything.
            yield Guarantee(run=run, share=Fraction(0), worst_wait=None, shortfall=run.period * excess)
        else:
            wait = (run.period - run.budget) * 2 + overheads.beats_within(Duration(0))
            yield Guarantee(run=run, share=_share(run, excess), worst_wait=wait)


def _by_weight(runs: Sequence[Run], overheads: Overheads) -> Iterator[Guarantee]:
    turn = overheads.quantum + overheads.blocking + overheads.choice
    usable = Fraction(overheads.quantum.nanoseconds, turn.nanoseconds) if len(runs) > 1 else Fraction(1)
    total = sum(run.weight or 1 for run in runs)
    for run in runs:
        weight = run.weight or 1
        turns = sum(math.ceil(Fraction(other.weight or 1, weight)) + 1 for other in runs if other is not run)
        wait = _wait_below(overheads.beats, Fraction((turn * turns + overheads.choice).nanoseconds))
        yield Guarantee(run=run, share=usable * overheads.left_by_beats * weight / total, worst_wait=wait)


def _by_priority(runs: Sequence[Run], overheads: Overheads) -> Iterator[Guarantee]:
    above = overheads.beats
    starved = False
    for run in runs:
        server = _server(run, overheads)
        blocking = Duration(0) if run is runs[-1] else overheads.blocking
        wait = None if starved else _wait_below(above, Fraction((blocking + overheads.choice).nanoseconds))
        if starved:
            yield Guarantee(run=run, share=Fraction(0), worst_wait=None, shortfall=run.budget or Duration(0))
        elif server:
            needed = server.demand + blocking.nanoseconds + sum(_most_taken(each, server.period) for each in above)
            shortfall = max(needed - server.period, Fraction(0))
            yield Guarantee(run=run, share=_share(run, shortfall), worst_wait=wait, shortfall=Duration(shortfall))
        else:
            left = Fraction(1) - sum(each.load for each in above)
            yield Guarantee(run=run, share=max(left, Fraction(0)), worst_wait=wait)
        if server:
            above.append(server)
        starved = starved or not server


def _most_taken(server: _Server, period: Fraction) -> Fraction:
    """The most that the server takes from one period of another vCPU.

    Both count from the epoch, so what is left of the server's period when the other's begins is a multiple of their
    greatest common divisor. The worst is one of the two multiples nearest to a whole demand.
    """
    demand = min(server.demand, server.period)
    grain = server.period / (period / server.period).denominator

    def taken(left: Fraction) -> Fraction:
        whole_periods, rest = divmod(max(period - left, Fraction(0)), server.period)
        return min(demand, left, period) + whole_periods * demand + min(demand, rest)

    return max(taken(max(grains, 1) * grain) for grains in (math.floor(demand / grain), math.ceil(demand / grain)))


def _wait_below(above: Sequence[_Server], own: Fraction) -> Duration | None:
    """Work may come at any time, so here a server can spend one period's budget and the next one's back to back."""
    load = sum(each.load for each in above)
    if load >= 1:
        return None
    wait = own
    for _ in range(_MOST_ROUNDS):
        longer = own + sum(((wait - each.demand) // each.period + 2) * each.demand for each in above)
        if longer == wait:
            return Duration(math.ceil(wait))
        wait = longer
    # A core that is all but full converges slowly. A straight line above the staircase bounds it too.
    return Duration(math.ceil((own + sum(each.demand * (2 - each.load) for each in above)) / (1 - load)))
