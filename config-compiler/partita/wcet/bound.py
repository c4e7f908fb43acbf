"""A figure on which descriptions rest, with the paths that are held to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from partita.resolve.system import ResolvedSystem
from partita.wcet.paths import Path


@dataclass(frozen=True, slots=True)
class Limit:
    instructions: int
    """The plan allows so many times the board's instructionTime."""
    given: Mapping[str, int] = field(default_factory=dict)
    """In place of the system's parameters, as for one of its partitions."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    name: str
    what: str
    """For a message, as in "a step"."""
    paths: tuple[Path, ...]
    """The longest of them counts."""
    limits: Callable[[ResolvedSystem], Iterable[Limit]]
    """What a system relies on, which may be nothing."""
    grows_with_switch_time: bool = False
    """Whether a switchTime above the derived one adds to the limit."""
