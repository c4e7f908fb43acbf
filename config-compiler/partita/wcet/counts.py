"""What the analysis of a path finds."""

from typing import NamedTuple

from partita.layout.costs import Counts

LINE_SIZE = 64
INSTRUCTION_SIZE = 4

INSTRUCTIONS = Counts(instructions=1)
"""As prices, for one of each count: those at which a path's cost is its length."""


class Stretch(NamedTuple):
    """Instructions that lie one after the other."""

    address: int
    instructions: int

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + INSTRUCTION_SIZE * self.instructions, INSTRUCTION_SIZE)


class Worst(NamedTuple):
    cost: int
    path: str
    """The name of the path that has it."""
    route: tuple[Stretch, ...]
    """In the order of execution, with each turn of a loop."""
