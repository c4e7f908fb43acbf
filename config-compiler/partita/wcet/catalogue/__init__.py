"""The kernel's named paths. Between them they cover all of its code that runs once it has booted."""

from partita.wcet.catalogue import alarms, choices, deliveries, masking, switch

_MODULES = (switch, masking, choices, deliveries, alarms)

BOUNDS = tuple(each for module in _MODULES for each in module.BOUNDS)
CASES = tuple(each for module in _MODULES for each in module.CASES)
