"""The dynamically scheduled cores."""

import math
from fractions import Fraction

from partita.layout.constants import FAIR_SCALE, SHARE_BITS, Scheduler
from partita.layout.costs import Bound
from partita.model.quantities import Duration
from partita.model.system import Core, Run, System
from partita.resolve.hardware_watchdog import heartbeat_ticks
from partita.resolve.prices import length_of, time_of
from partita.resolve.system import ResolvedCore, ResolvedRun
from partita.resolve.timing import (
    defence_instructions,
    defence_instructions_in_a_switch,
    device_instructions,
    first_tick_from,
    heartbeat_instructions,
    resolve_timing,
    trace_instructions,
)

DEFAULT_PERIOD = Duration(1_000_000)
"""What part_wait_next_slot waits for, in a vCPU with no period of its own."""


def choice_time(system: System, core: Core) -> Duration:
    """The longest that the core's scheduler takes to choose a vCPU and switch to it."""
    instructions = length_of(system.board, Bound.CHOICE) + length_of(system.board, Bound.EACH_RUN) * len(core.runs)
    instructions += defence_instructions_in_a_switch(system.board)
    names = {run.partition for run in core.runs}
    # A sleeper's interrupts are unmasked once more, and masked again when one of them wakes it.
    if for_devices := device_instructions(system.board, (each for each in system.partitions if each.name in names)):
        wait = length_of(system.board, Bound.GICV3_MASKING) if system.board.gic.version == 3 else 0
        instructions += 2 * for_devices + wait
    return system.board.instruction_time * (instructions + trace_instructions(system) + heartbeat_instructions(system))


def beat_time(system: System, core: Core) -> Duration:
    """A beat for the hardware watchdog is a choice, and a call gives way a guard time before it."""
    guard = time_of(system.board, Bound.PIECE)
    return choice_time(system, core) + guard + Duration.of_ticks(1, system.counter_frequency)


def _beats_within(system: System, core: Core, period: Duration) -> Duration:
    """The first may have been held up by a step and a choice."""
    if not (apart := heartbeat_ticks(system)):
        return Duration(0)
    window = period + time_of(system.board, Bound.STEP) + choice_time(system, core)
    return beat_time(system, core) * (window.ticks(system.counter_frequency) // apart + 1)


def resolve_cores(system: System) -> tuple[ResolvedCore, ...]:
    """Every core that is used, by number."""
    cyclic = {slot.core for slot in system.slots()}
    cores = [ResolvedCore(number=number, scheduler=Scheduler.CYCLIC, runs=()) for number in cyclic]
    for core in system.cores:
        ordered = sorted(core.runs, key=lambda run: (-(run.priority or 0), run.partition, run.vcpu))
        runs = tuple(_resolve_run(system, core, run) for run in ordered)
        cores.append(ResolvedCore(number=core.id, scheduler=Scheduler[core.scheduler.name], runs=runs))
    return tuple(sorted(cores, key=lambda core: core.number))


def _resolve_run(system: System, core: Core, run: Run) -> ResolvedRun:
    period = (run.period or DEFAULT_PERIOD).ticks(system.counter_frequency)
    charged = time_of(system.board, Bound.CHARGED) + system.board.instruction_time * defence_instructions(system.board)
    charged += _beats_within(system, core, run.period or DEFAULT_PERIOD)
    tail = resolve_timing(system).tail_ticks
    budget = first_tick_from(run.budget + charged, system.counter_frequency) + tail if run.budget else 0
    factors = {
        Scheduler.DEADLINE: math.ceil(Fraction(budget * 2**SHARE_BITS) / period),
        Scheduler.FAIR: FAIR_SCALE // (run.weight or 1),
    }
    factor = factors.get(Scheduler[core.scheduler.name], 0)
    return ResolvedRun(description=run, period_ticks=period, budget_ticks=budget, factor=factor)
