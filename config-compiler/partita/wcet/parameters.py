"""What the kernel's marks may ask of a description. A greater value never rules out a path that a lesser one allows."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from partita.model import limits
from partita.resolve.system import ResolvedSystem

Parameters = Mapping[str, int]


class Parameter(NamedTuple):
    most: int
    of: Callable[[ResolvedSystem], int]


PARAMETERS = {
    "plans": Parameter(limits.PLANS, lambda system: len(system.plans)),
    "several_plans": Parameter(1, lambda system: len(system.plans) > 1),
    "kicks": Parameter(
        limits.CORES - 1, lambda system: max((len(each.woken_cores) for each in system.plans), default=0)
    ),
    "watchdog": Parameter(1, lambda system: any(each.watchdog_ticks for each in system.partitions)),
    "heartbeat": Parameter(1, lambda system: bool(system.description.hardware_watchdog)),
    "trace": Parameter(1, lambda system: bool(system.description.trace)),
}

LARGEST: Parameters = {name: each.most for name, each in PARAMETERS.items()}


def parameters_of(system: ResolvedSystem) -> Parameters:
    return {name: int(each.of(system)) for name, each in PARAMETERS.items()}
