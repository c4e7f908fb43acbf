"""The part of the graph that a path runs through, with a copy for each of its legs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from partita.wcet.components import reached
from partita.wcet.graph import Graph
from partita.wcet.image import Kind, Mark
from partita.wcet.paths import Leg, Path
from partita.wcet.problem import LIMIT, SINK, SOURCE, START, Fact

NOWHERE = -1

_FEW = 3000
_FACTS = (Kind.LOOP, Kind.WAIT, Kind.TURN, Kind.ONLY_IF)


@dataclass(slots=True)
class Routes:
    """Its own nodes are numbers again. Only those on a way from SOURCE to SINK are `live`."""

    origins: list[int]
    """Each one's node in the graph, or NOWHERE."""
    successors: list[list[int]]
    predecessors: list[list[int]]
    live: set[int]
    facts: dict[int, Fact]


def routes_of(graph: Graph, path: Path) -> Routes:
    routes = Routes([NOWHERE, NOWHERE], [[], []], [], set(), {})
    ends = {NOWHERE: SOURCE}
    ruled_out = [f"only if {name}" for name, value in path.given.items() if not value]
    for index, leg in enumerate(path.legs):
        if leg.start:
            hub = _add(routes, NOWHERE)
            routes.facts[hub] = (START, "", "", 0)
            for each in ends.values():
                routes.successors[each].append(hub)
            ends = {node: _add(routes, node) for node in _starts(graph, leg)}
            routes.successors[hub] += ends.values()
        ends = _walk(graph, routes, replace(leg, avoid=[*leg.avoid, *ruled_out]), index, ends)
    for each in ends.values():
        routes.successors[each].append(SINK)
    routes.predecessors = [[] for _ in routes.origins]
    for node, successors in enumerate(routes.successors):
        for each in successors:
            routes.predecessors[each].append(node)
    routes.live = reached([SINK], routes.predecessors.__getitem__)
    return routes


def _add(routes: Routes, origin: int) -> int:
    routes.origins.append(origin)
    routes.successors.append([])
    return len(routes.origins) - 1


def _nodes_at(graph: Graph, points: Iterable[str]) -> list[int]:
    return [node for point in sorted(points) for node in graph.points.get(point, ())]


def _starts(graph: Graph, leg: Leg) -> list[int]:
    starts = _nodes_at(graph, leg.start)
    if not leg.after:
        return starts
    looks = set(_nodes_at(graph, {"dispatch_look", *leg.avoid} - set(leg.start)))
    later = reached(_nodes_at(graph, leg.after), lambda node: () if node in looks else graph.successors[node])
    return [node for node in starts if node in later]


def _leading_to(graph: Graph, ends: set[int], avoided: set[int]) -> set[int] | None:
    """If they are few, which spares a walk through all of the kernel."""
    found, predecessors = ends - avoided, graph.predecessors
    waiting = list(found)
    while waiting and len(found) < _FEW:
        for other in predecessors[waiting.pop()]:
            if other not in found and other not in avoided:
                found.add(other)
                waiting.append(other)
    return None if waiting else found


def _walk(graph: Graph, routes: Routes, leg: Leg, index: int, starts: dict[int, int]) -> dict[int, int]:
    """`starts` and the result give, for a node of the graph, its copy."""
    ends, avoided = set(_nodes_at(graph, leg.to)), set(_nodes_at(graph, leg.avoid))
    origins, successors, items = routes.origins, routes.successors, graph.items
    useful = _leading_to(graph, ends, avoided)
    copies: dict[int, int] = {}
    waiting = list(starts.items())
    while waiting:
        node, copy = waiting.pop()
        for other in graph.successors[node]:
            if other not in copies:
                if other in avoided or (useful is not None and other not in useful):
                    continue
                copies[other] = len(origins)
                origins.append(other)
                successors.append([])
                if other not in ends:
                    waiting.append((other, copies[other]))
                if type(item := items[other]) is Mark and item.kind in _FACTS:
                    routes.facts[copies[other]] = (str(item.kind), item.name, item.parameter, item.number)
            successors[copy].append(copies[other])
    for point, most in leg.limits.items():
        for node in copies.keys() & _nodes_at(graph, [point]):
            routes.facts[copies[node]] = (LIMIT, f"{index} {point}", "", most)
    return {node: copies[node] for node in sorted(ends & copies.keys())}
