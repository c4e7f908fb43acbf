"""All that the kernel can run from its vectors on, with each function copied for each of its calls."""

from collections import defaultdict
from dataclasses import dataclass, field

from partita.wcet.blocks import Block
from partita.wcet.execution import Run, Runs
from partita.wcet.image import Image, Kind, Mark
from partita.wcet.instructions import UNMASKING
from partita.wcet.routines import OWN_ERROR_VECTOR, Routines
from partita.wcet.state import State

VECTORS = 16


@dataclass
class Graph:
    """Nodes are numbers. Every run of the kernel is a walk from one of `roots`, to an `eret` or an exemption."""

    items: list[Block | Mark] = field(default_factory=list)
    successors: list[list[int]] = field(default_factory=list)
    roots: list[int] = field(default_factory=list)
    points: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    loop_bounds: dict[str, set[tuple[str, int]]] = field(default_factory=lambda: defaultdict(set))
    """By a loop's name, the parameter and the number of each of its marks."""


def point_of(item: Block | Mark) -> str:
    if isinstance(item, Block):
        return ""
    if item.kind is Kind.ONLY_IF:
        return f"only if {item.parameter}"
    return "exempt" if item.kind is Kind.EXEMPT else item.name if item.kind is Kind.POINT else ""


def build_graph(image: Image) -> Graph:
    return _Expander(image).expand_vectors()


class _Expander:
    def __init__(self, image: Image) -> None:
        self._image, self._runs, self._graph = image, Runs(Routines(image)), Graph()
        self._never_returning: dict[Run, int] = {}

    def expand_vectors(self) -> Graph:
        graph = self._graph
        for number in sorted(set(range(VECTORS)) - {OWN_ERROR_VECTOR}):
            for address in self._image.vectors(number):
                graph.roots.append(root := self._copy(self._run_from(address)))
                graph.items[root] = Mark(address, Kind.POINT, f"vector:{number}")
        for node in [node for node, item in enumerate(graph.items) if point_of(item) == UNMASKING]:
            self._let_an_error_in(node)
        for node, item in enumerate(graph.items):
            if isinstance(item, Mark):
                if name := point_of(item):
                    graph.points[name].append(node)
                elif item.kind in (Kind.LOOP, Kind.WAIT):
                    graph.loop_bounds[item.name].add((item.parameter, item.number))
        return graph

    def _run_from(self, address: int) -> Run:
        return self._runs.of(self._runs.routines.at(address), 0, State())

    def _let_an_error_in(self, node: int) -> None:
        graph, onward = self._graph, self._graph.successors[node].copy()
        for address in self._image.vectors(OWN_ERROR_VECTOR):
            graph.successors[node].append(first := self._copy(self._run_from(address)))
            for each in range(first, len(graph.items)):
                if point_of(graph.items[each]) == "eret":
                    graph.items[each], graph.successors[each] = Mark(graph.items[each].address, Kind.POINT), onward

    def _copy(self, run: Run) -> int:
        """Returns the node of its entry, from which the others count."""
        successors, first = self._graph.successors, len(self._graph.items)
        self._graph.items += run.items
        successors += [[] for _ in run.items]
        for source, target in run.edges:
            successors[first + source].append(first + target)
        for node, callee, returns in run.calls:
            entry = self._copy(callee) if callee.exits else self._shared(callee)
            successors[first + node].append(entry)
            for (leaving, _), resumed in zip(callee.exits, returns, strict=True):
                for each in leaving:
                    successors[entry + each].append(first + resumed)
        return first

    def _shared(self, run: Run) -> int:
        """What never returns needs no context."""
        if run not in self._never_returning:
            self._never_returning[run] = self._copy(run)
        return self._never_returning[run]
