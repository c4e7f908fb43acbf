"""A board's prices, and what its speed rests on. docs/description.md gives the reasons for the default."""

from dataclasses import dataclass
from enum import StrEnum

from partita.model.quantities import Duration

CAUTIOUS_INSTRUCTION_TIME = Duration(250)

PRICE_ATTRIBUTES = {
    "memory_access": "memoryAccessTime",
    "cache_line": "cacheLineTime",
    "device_access": "deviceAccessTime",
    "barrier": "barrierTime",
}
"""Of `Board`, by the field of `Prices`."""

_FREE = Duration(0)


@dataclass(frozen=True, slots=True, kw_only=True)
class Prices:
    """What each adds to a path of the kernel's, beyond its instructions."""

    memory_access: Duration = _FREE
    cache_line: Duration = _FREE
    device_access: Duration = _FREE
    barrier: Duration = _FREE

    @property
    def stated(self) -> dict[str, Duration]:
        """By attribute."""
        return {name: time for field, name in PRICE_ATTRIBUTES.items() if (time := getattr(self, field)) != _FREE}


class Basis(StrEnum):
    DEFAULT = "default"
    """The board file leaves it out."""
    STATED = "stated"
    """The board file states it, and names no measurement."""
    EMULATED = "emulated"
    """The same, in a file that says how QEMU emulates the board."""
    MEASURED = "measured"
