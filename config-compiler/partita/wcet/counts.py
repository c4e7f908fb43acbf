"""What is counted along a path, and what the analysis of one finds."""

from typing import NamedTuple

LINE_SIZE = 64


class Counts(NamedTuple):
    """How many of each there are, or else the price of one."""

    instructions: int = 0
    accesses: int = 0
    """Instructions that load, store or maintain memory, other than a device's."""
    code_lines: int = 0
    data_lines: int = 0
    device_accesses: int = 0
    barriers: int = 0
    """With address translations, and the maintenance of TLBs and instruction caches."""


INSTRUCTIONS = Counts(instructions=1)
"""The prices at which a path's cost is its length."""


class Stretch(NamedTuple):
    """Instructions that lie one after the other."""

    address: int
    instructions: int


class Worst(NamedTuple):
    cost: int
    path: str
    """The name of the path that has it."""
    route: tuple[Stretch, ...]
    """In the order of execution, with each turn of a loop."""
