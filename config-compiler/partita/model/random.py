"""Where a board's partitions get random numbers."""

from dataclasses import dataclass
from enum import StrEnum

from partita.model.quantities import Duration
from partita.model.source import Element

TRNG_FIRMWARE_INSTRUCTIONS = 500
"""An assumption, which `callTime` is held to: the part of a trap's bound that is left for the firmware."""


class RandomSource(StrEnum):
    RNDR = "rndr"
    SMCCC_TRNG = "smccc-trng"


@dataclass(frozen=True, slots=True, kw_only=True)
class Random(Element):
    source: RandomSource
    call_time: Duration | None
    """The longest that the firmware takes over a call."""
