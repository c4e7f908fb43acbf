"""What the solver is given of a path. It is plain data and holds for every description, so a cached kernel keeps it."""

from typing import NamedTuple

SOURCE, SINK = 0, 1

START, LIMIT = "start", "limit"
Fact = tuple[str, str, str, int]
"""A mark's kind, name, parameter and number. Its kind may also be one of the two above."""

Arc = tuple[int, int, int]
"""From, to, and cost."""


class Problem(NamedTuple):
    """Its nodes are called keys."""

    arcs: list[Arc]
    facts: list[tuple[int, int, Fact]]
    """With each one's key and address."""
    loop_bounds: dict[str, list[tuple[str, int]]]
    """By a loop's name, the parameter and the number of each of its marks."""
