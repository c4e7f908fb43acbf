"""How a path through the kernel is named.

A point is one of the kernel's WCET_POINT marks, or one of these, which need no mark:

| Point | Lies |
|---|---|
| `vector:8` and so on | Before the first instruction of that vector, in any table. The defences are then included. |
| `call:NAME` | Before the first instruction of a function that the compiler has kept apart |
| `clock` | After a reading of the counter |
| `wfi`, `smc`, `eret` | After that instruction |
| `exempt` | At a WCET_EXEMPT |
| `only if NAME` | At a WCET_ONLY_IF of that parameter, or a WCET_ZERO_UNLESS whose value is not 0 |
| `without NAME` | At a WCET_ZERO_UNLESS whose value is 0 |
"""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field

TRAPS = ("vector:8", "vector:12")
INTERRUPTS = ("vector:9", "vector:13")
ERRORS = ("vector:11", "vector:15")
ENTRIES = (*TRAPS, *INTERRUPTS, *ERRORS)


@dataclass(frozen=True, slots=True, kw_only=True)
class Leg:
    """Every route from a start to the first of `to` that it meets. One that meets none of them is no part of it."""

    start: Collection[str] = ()
    """In every context. Without any, it goes on from just where the leg before has ended."""
    after: Collection[str] = ()
    """If there are any, it starts only where one of these has been passed since the dispatcher last looked,
    and nothing since that it avoids, other than a start."""
    to: Collection[str]
    avoid: Collection[str] = ()
    limits: Mapping[str, int] = field(default_factory=dict)
    """How often it can pass each of these points. That also bounds a loop."""


@dataclass(frozen=True, slots=True)
class Path:
    name: str
    legs: tuple[Leg, ...]
    _: KW_ONLY
    given: Mapping[str, int] = field(default_factory=dict)
    """Parameters that have these values on this path, whatever the description's are."""
