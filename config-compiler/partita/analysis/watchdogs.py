"""How long the plans can keep a partition from kicking its watchdog. Times are in ticks of the watchdog's own clock.

That clock stands still under a plan that gives the partition no time, and a halt or a restart on entry resets it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from partita.analysis.changes import Course, joined
from partita.analysis.frames import Frames
from partita.analysis.intervals import intervals, longest_of
from partita.layout.constants import PIECES_IN_A_STEP
from partita.model.system import Action, EntryAction, Loading, Partition, System
from partita.resolve.admission import analyse, overheads_of
from partita.resolve.system import Timing
from partita.resolve.timing import first_tick_from, resolve_timing

"""As in the kernel, which takes a kick until a slot's guard time."""


@dataclass(frozen=True, slots=True)
class Gap:
    ticks: int | None
    """None is no bound."""
    course: Course
    """Empty for a dynamically scheduled vCPU. It leaves out plans that freeze the partition."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch:
    partition: Partition
    ticks: int
    """The watchdog's. A gap as long as this trips it."""
    unkickable: Gap | None
    """The longest in which the kernel would take no kick. None with a Run, whose time the program can spread."""
    between_jobs: Gap
    """The longest between kicks at the start of each job, with the guard time that a kick needs."""
    after_restart: Gap | None
    """From a restart until vCPU 0 can start the others. None if it has none, or is never restarted."""


def watches(frames: Frames) -> Iterator[Watch]:
    system = frames.system
    timing = resolve_timing(system)
    for partition in system.partitions:
        if partition.watchdog:
            watched = _Watched(frames, partition, timing)
            outside = _between_jobs_outside(system, partition, timing)
            if outside or watched.plans:
                yield Watch(
                    partition=partition,
                    ticks=first_tick_from(partition.watchdog, system.counter_frequency),
                    unkickable=None if outside else watched.unkickable(),
                    between_jobs=watched.beside(outside) if outside else watched.between_jobs(),
                    after_restart=watched.after_restart(),
                )


def guard_ticks(timing: Timing) -> int:
    return -(-timing.step_ticks // PIECES_IN_A_STEP)


def _between_jobs_outside(system: System, partition: Partition, timing: Timing) -> Gap | None:
    """By the Run that comes round most surely. One with a budget has a job in each period."""
    gaps: list[int | None] = []
    for core in (core for core in system.cores if any(run.partition == partition.name for run in core.runs)):
        for guarantee in analyse(core, overheads_of(system, core)):
            run, wait = guarantee.run, guarantee.worst_wait
            if run.partition == partition.name:
                if wait is not None and run.budget and run.period:
                    wait = run.period + min(wait, run.period - run.budget)
                ticks = None if wait is None else first_tick_from(wait, system.counter_frequency)
                gaps.append(None if ticks is None else ticks + guard_ticks(timing))
    return Gap(min((each for each in gaps if each is not None), default=None), ()) if gaps else None


class _Watched:
    """A partition's slots. Any of its vCPUs may kick."""

    def __init__(self, frames: Frames, partition: Partition, timing: Timing) -> None:
        self._frames, self._partition, self._timing = frames, partition, timing
        self._vcpus = [(partition.name, number) for number in range(partition.vcpus)]
        plans = frames.system.plans
        self._entries = {
            plan.name: entry.action for plan in plans for entry in plan.entries if entry.partition == partition.name
        }
        halted = {plan.name for plan in plans[1:] if self._entries.get(plan.name) is EntryAction.HALT}
        self.plans = {plan.name for plan in plans if partition.name in plan.partitions} - halted
        frozen = {plan.name for plan in plans} - self.plans - self._entries.keys()
        kept = self.plans - self._entries.keys()
        self._successors = {
            plan: [
                (plan, False),
                *((new, False) for new in frames.changes.targets[plan] if new in kept),
                *((new, True) for new in sorted(frames.changes.beyond(plan, frozen) & kept)),
            ]
            for plan in self.plans
        }

    def unkickable(self) -> Gap:
        gaps, firsts, rests = [], {}, {}
        for plan in sorted(self.plans):
            jobs = self._frames.plans[plan]
            spans = sorted(span for vcpu in self._vcpus if vcpu in jobs.cores for span in jobs.spans[vcpu])
            firsts[plan] = reached = spans[0][0]
            longest = 0
            for first, end in spans:
                longest = max(longest, first - reached)
                reached = max(reached, end + self._timing.tail_ticks - guard_ticks(self._timing))
            rests[plan] = jobs.frame - reached
            gaps.append(Gap(longest, (plan,)))
        for old in sorted(self.plans):
            gaps += [Gap(rests[old] + firsts[new], joined((old, new))) for new, _ in self._successors[old]]
        return max(gaps, key=lambda gap: (gap.ticks, -len(gap.course)))

    def between_jobs(self) -> Gap:
        worst = longest_of(intervals(self._frames, self._vcpus, self.plans, self._successors.__getitem__))
        return Gap(None if worst.longest is None else worst.longest + guard_ticks(self._timing), worst.course)

    def beside(self, outside: Gap) -> Gap:
        """With a Run the clock never stands still, so slots count only if every plan has some."""
        if not self.plans or len(self.plans) < len(self._frames.plans):
            return outside
        return min(outside, self.between_jobs(), key=lambda gap: math.inf if gap.ticks is None else gap.ticks)

    def after_restart(self) -> Gap | None:
        """The watchdog may start just as a slot has become too short for the call that starts another vCPU."""
        partition, first = self._partition, self._vcpus[0]
        rules = self._frames.system.health_rules_of(partition).values()
        restarts = (
            partition.load is Loading.LATE
            or any({rule.action, rule.then} & {Action.WARM_RESTART, Action.COLD_RESTART} for rule in rules)
            or any(action is not EntryAction.HALT for action in self._entries.values())
        )
        plans = sorted(self._frames.running(first) & self.plans) if restarts and partition.vcpus > 1 else []
        gaps = []
        for plan in plans:
            jobs = self._frames.plans[plan]
            spans = jobs.spans[first]
            waits = [(later[0] - earlier[1], plan) for earlier, later in pairwise(spans)]
            rest, nexts = jobs.frame - spans[-1][1], (new for new, _ in self._successors[plan] if new in plans)
            waits += [(rest + self._frames.plans[new].spans[first][0][0], new) for new in nexts]
            wait, new = max(waits, key=lambda each: (each[0], each[1] == plan))
            gaps.append(Gap(wait + self._timing.step_ticks + guard_ticks(self._timing), joined((plan, new))))
        return max(gaps, key=lambda gap: gap.ticks or 0, default=None)
