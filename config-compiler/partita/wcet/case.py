"""The equations from which the shipped figures are generated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from partita.layout.costs import Bound
from partita.model.board import Board
from partita.model.profile import Profile
from partita.wcet.parameters import Parameters
from partita.wcet.paths import Path


def _always(_board: Board, _profile: Profile) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class Case:
    """With these parameters, the longest of the paths fits in this sum of figures."""

    paths: tuple[Path, ...]
    parameters: Parameters
    """Any that is left out is 0."""
    terms: Mapping[Bound, int]
    """How often each counts. The case sizes the last one, for what the others leave uncovered."""
    applies: Callable[[Board, Profile], bool] = _always
    beside: int = 0
    """The time of instructions that lie on no path and must fit too, as that of a wait."""
