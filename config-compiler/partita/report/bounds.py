"""The kernel's bounds that a system rests on, each with the path that the analysis found longest."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from partita.analysis.bounds import bounds_in_use
from partita.layout.costs import PATHS_FILE, SHIPPED, Bound, Counts
from partita.model.quantities import Duration
from partita.resolve.prices import time_of
from partita.resolve.system import ResolvedSystem


@dataclass(frozen=True, slots=True)
class ShownBound:
    bound: Bound
    counts: Counts
    time: Duration
    longest: dict[str, Any]
    """As generated."""


def shown_bounds(system: ResolvedSystem) -> Iterator[ShownBound]:
    paths = json.loads(PATHS_FILE.read_bytes())
    for bound in bounds_in_use(system):
        yield ShownBound(bound, SHIPPED[bound], time_of(system.board, bound), paths[bound.name])
