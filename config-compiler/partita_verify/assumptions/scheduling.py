"""Assumptions about cores, plans and runs."""

from partita_verify.assumptions.contents import Breaches, Contents, between, outside
from partita_verify.records import MAX_CORES, MAX_PARTITIONS, MAX_VCPUS, SCHEDULERS

_NONE, _CYCLIC = SCHEDULERS["none"], SCHEDULERS["cyclic"]


def vcpu_cores(contents: Contents) -> Breaches:
    for vcpu in contents.vcpus:
        if not contents.is_used(vcpu["core"]):
            yield f"{vcpu['path']} is on core {vcpu['core']}, which has no scheduler"


def schedulers(contents: Contents) -> Breaches:
    for number, core in enumerate(contents.cores):
        if contents.is_below("standard"):
            allowed = between(_NONE, _NONE) if number else between(_CYCLIC, _CYCLIC)
        else:
            allowed = between(_NONE, _CYCLIC) if contents.is_below("scheduled") else range(len(SCHEDULERS))
        yield from outside(core, allowed, "scheduler")


def step_ticks(contents: Contents) -> Breaches:
    return outside(contents.header, range(1, 2**64), "step_ticks")


def windows(contents: Contents) -> Breaches:
    for plan in contents.plans:
        for core, found in enumerate(plan["windows"]):
            if contents.cores[core]["scheduler"] == _CYCLIC and not found:
                yield f"{plan['path']} has no window for core {core}, which is cyclic"
            for state in sorted({window.vcpu for window in found} - {0}):
                if contents.core_of.get(state) != core:
                    yield f"{plan['path']} gives core {core} to {state:#x}, which is the state of no vCPU there"


def woken_cores(contents: Contents) -> Breaches:
    for plan in contents.plans:
        yield from outside(plan, range(2**MAX_CORES), "woken_cores")


def runs(contents: Contents) -> Breaches:
    for number, core in enumerate(contents.cores):
        is_dynamic = core["scheduler"] not in {_NONE, _CYCLIC}
        yield from outside(core, between(0, MAX_PARTITIONS * MAX_VCPUS if is_dynamic else 0), "runs")
        for run in core["runs"]:
            if contents.core_of.get(run["vcpu"]) != number:
                yield f"{run['path']} is for {run['vcpu']:#x}, which is the state of no vCPU on that core"
        served = {run["vcpu"] for run in core["runs"]}
        for vcpu in contents.vcpus if is_dynamic else []:
            if vcpu["core"] == number and vcpu["state"] not in served:
                yield f"{vcpu['path']} has no run"


def periods(contents: Contents) -> Breaches:
    for core in contents.cores:
        for run in core["runs"]:
            yield from outside(run, range(1, 2**64), "period_dividend", "period_divisor")


def timings(contents: Contents) -> Breaches:
    for vcpu in contents.vcpus:
        if vcpu["timings"]["count"] != len(contents.plans):
            yield f"{vcpu['path']} has {vcpu['timings']['count']} timings for {len(contents.plans)} plans"


def release_addresses(contents: Contents) -> Breaches:
    """A board file without PSCI is refused unless each of its cores but the first has one."""
    for core in range(1 + len(contents.board.release_pages), MAX_CORES):
        if not contents.board.has_psci and contents.is_used(core):
            yield f"core {core} has a scheduler, and the board has neither PSCI nor a releaseAddress for it"
