"""Shrinks a path's routes to a problem for the solver: its facts, and the dearest way from each to the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import mul

from partita.layout.costs import Counts
from partita.wcet.blocks import Block
from partita.wcet.components import components
from partita.wcet.counts import INSTRUCTION_SIZE, LINE_SIZE, Stretch
from partita.wcet.errors import UnboundedError
from partita.wcet.graph import Graph
from partita.wcet.problem import SINK, SOURCE, Problem
from partita.wcet.routes import NOWHERE, Routes

_WIDEST = 12
"""A node from which more keys than this lie ahead becomes one itself, which keeps the work linear."""


class Weights:
    """What each node of a graph costs at some prices, and at a surcharge for passing a point."""

    def __init__(self, graph: Graph, prices: Counts, surcharges: Mapping[str, int]) -> None:
        self.line_price = prices.cache_lines
        distinct = {id(item): item for item in graph.items}
        weighed = {key: self._weigh(item, prices) for key, item in distinct.items() if isinstance(item, Block)}
        self.costs = [weighed.get(id(item), 0) for item in graph.items]
        for point, cost in surcharges.items():
            for node in graph.points.get(point, ()):
                self.costs[node] += cost
        self.costs.append(0)  # For NOWHERE.
        self._items = graph.items

    def _weigh(self, block: Block, prices: Counts) -> int:
        further_lines = block.stretch.addresses[-1] // LINE_SIZE - block.address // LINE_SIZE
        cost: int = sum(map(mul, block.counts, prices))
        return cost + self.line_price * further_lines

    def crossing(self, source: int, target: int) -> int:
        """A line of code is counted whenever the path enters it."""
        if target == NOWHERE:
            return 0
        if source == NOWHERE:
            return self.line_price
        item = self._items[source]
        last = item.address + (INSTRUCTION_SIZE * (item.stretch.instructions - 1) if isinstance(item, Block) else 0)
        return self.line_price * (last // LINE_SIZE != self._items[target].address // LINE_SIZE)


@dataclass(slots=True)
class Reduced:
    problem: Problem
    _graph: Graph
    _routes: Routes
    _ahead: dict[int, dict[int, tuple[int, int]]]
    """For each node and each key that lies next ahead of it: the cost of the dearest way there, and its first step."""

    def stretches(self, source: int, target: int) -> list[Stretch]:
        """Of an arc."""
        found, node = [], source
        while True:
            origin = self._routes.origins[node]
            if origin != NOWHERE and isinstance(item := self._graph.items[origin], Block):
                found.append(item.stretch)
            if (node := self._ahead[node][target][1]) == target:
                return found


def reduce(graph: Graph, routes: Routes, weights: Weights) -> Reduced:
    live, origins, costs = routes.live, routes.origins, weights.costs
    keys = {SOURCE, SINK, *(live & routes.facts.keys())}
    ahead: dict[int, dict[int, tuple[int, int]]] = {}
    for node in _last_first(graph, routes, keys):
        best = ahead[node] = {}
        own = costs[origins[node]]
        for other in routes.successors[node]:
            if other in live:
                cost = own + weights.crossing(origins[node], origins[other]) if weights.line_price else own
                for key, (rest, _) in ((other, (0, 0)),) if other in keys else ahead[other].items():
                    if key not in best or best[key][0] < cost + rest:
                        best[key] = (cost + rest, other)
        if len(best) > _WIDEST:
            keys.add(node)
    arcs = [(key, other, cost) for key in sorted(keys & live) for other, (cost, _) in ahead[key].items()]
    facts = [(key, _address(graph, origins[key]), routes.facts[key]) for key in sorted(live & routes.facts.keys())]
    names = {fact[1] for _, _, fact in facts}
    loop_bounds = {name: sorted(bounds) for name, bounds in graph.loop_bounds.items() if name in names}
    return Reduced(Problem(arcs, facts, loop_bounds), graph, routes, ahead)


def _address(graph: Graph, origin: int) -> int:
    return 0 if origin == NOWHERE else graph.items[origin].address


def _last_first(graph: Graph, routes: Routes, keys: set[int]) -> list[int]:
    """Each live node after all that it leads to without passing a key."""
    inner = routes.live - keys
    unmet = dict.fromkeys(routes.live, 0)
    for node in inner:
        for other in routes.predecessors[node]:
            unmet[other] += 1
    order = sorted(node for node, count in unmet.items() if not count)
    for node in order:
        if node in inner:
            for other in routes.predecessors[node]:
                unmet[other] -= 1
                if not unmet[other]:
                    order.append(other)
    if len(order) < len(unmet):
        left = inner - set(order)

        def successors(node: int) -> list[int]:
            return [each for each in routes.successors[node] if each in left]

        cycles = [
            each for each in components(sorted(left), successors) if len(each) > 1 or each[0] in successors(each[0])
        ]
        heads = (_address(graph, routes.origins[min(each)]) for each in cycles)
        raise UnboundedError("a loop has no bound", *dict.fromkeys(heads))
    return order
