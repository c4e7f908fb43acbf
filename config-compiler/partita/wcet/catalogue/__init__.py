"""The kernel's named paths. Between them they cover all of its code that runs once it has booted."""

from partita.wcet.catalogue import (
    alarms,
    calls,
    choices,
    deliveries,
    masking,
    ruled_out,
    sequences,
    steps,
    switch,
    traps,
)

_MODULES = (switch, steps, calls, traps, sequences, masking, choices, deliveries, alarms, ruled_out)

BOUNDS = tuple(each for module in _MODULES for each in module.BOUNDS)
CASES = tuple(each for module in _MODULES for each in module.CASES)
