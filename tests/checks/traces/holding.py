"""Holds the traces of one kernel to its marks, to the analyser's graph, and to each path's bound."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from operator import le

from checks.traces.spans import LOOK, Finder
from checks.traces.visits import Marker, unpacked
from checks.traces.walk import Walker
from partita.layout.costs import Counts
from partita.wcet.graph import point_of
from partita.wcet.image import Kind
from partita.wcet.parameters import parameters_of

_ALL_COUNTS = ("instructions", "memory_accesses", "device_accesses", "barriers")
_COUNTED_IN_FULL = ("switch", "delivery")
"""Each further count of a path takes the analyser as long again."""


@dataclass
class Seen:
    """In one run."""

    parts: dict = field(default_factory=lambda: defaultdict(set))
    """By a path's `id` and a part's number, the packed counts of each time that it was taken."""
    turns: dict = field(default_factory=lambda: defaultdict(int))
    """The most, by a loop's mark."""
    conditions: set = field(default_factory=set)
    """The WCET_ONLY_IF marks."""
    strays: set = field(default_factory=set)


@dataclass(frozen=True)
class Finding:
    """The longest that a run took for the paths of one budget, and what holds for its description."""

    path: str
    seen: Counts
    analysed: Callable[[], int]
    allowed: int | None
    """None if the description does not rest on it."""


class Holder:
    def __init__(self, analysis, budgets):
        self._analysis, self._budgets, self._image = analysis, budgets, analysis.image
        self._marker, self._walker = Marker(self._image), cache(partial(Walker, analysis))
        self._finder = Finder({id(path): path for budget in budgets for path in budget.paths}.values(), self._image)
        marks = (mark for each in self._image.marks.values() for mark in each)
        self._deciding = {mark.parameter for mark in marks if mark.kind is Kind.ZERO_UNLESS}
        self._bounds = defaultdict(dict)
        self.most_turns = {}
        """By a loop's name: the most that any run took, and its bound in that run."""

    def hold(self, trace, system):
        """Returns a Finding for each budget of which the run took a path, by its name, and the complaints."""
        parameters = parameters_of(system)
        seen = self._see(trace, frozenset(name for name in self._deciding if not parameters[name]))
        findings, complaints = {}, [*self._false_facts(seen, parameters), *self._unknown_devices(trace)]
        for budget in self._budgets:
            limits = list(budget.limits(system))
            # A trace does not say whose time it is, so the greatest of a description's limits counts.
            allowed = max((each.instructions for each in limits), default=None)
            compared = _ALL_COUNTS if budget.name in _COUNTED_IN_FULL else _ALL_COUNTS[:1]
            for path in budget.paths:
                if counts := self._longest(seen, path):
                    found = Finding(path.name, counts, partial(self._bound, path, "instructions", parameters), allowed)
                    findings[budget.name] = max(findings.get(budget.name, found), found, key=lambda each: each.seen)
                    complaints += self._excesses(path, found, compared, parameters)
        return findings, complaints

    def _see(self, trace, zeros):
        seen, by_node = Seen(), defaultdict(set)
        for core in trace.cores.values():
            for visit in self._marker.visits(core):
                from_vector = visit[0].runs[0][0] in self._marker.vectors
                if from_vector and (stray := self._walker(zeros).stray(visit)):
                    seen.strays.add(stray)
                points, counts = self._points(self._marks(visit, from_vector), zeros, seen)
                for node, first, last in self._finder.spans(points):
                    by_node[node].add(counts[last] - counts[first])
        for node, counts in by_node.items():
            for part in node.ending:
                seen.parts[part] |= counts
        return seen

    def _marks(self, visit, has_booted):
        """From the boot's end, to any exemption."""
        total = 0
        for segment in visit:
            for mark, counts in segment.marks:
                if mark.kind is Kind.EXEMPT:
                    yield mark, total + counts
                    return
                if has_booted := has_booted or mark.name == LOOK:
                    yield mark, total + counts
            total += segment.counts

    def _points(self, marks, zeros, seen):
        """Those that some path names, with the counts before each. A wait keeps only its last turn."""
        points, counts, loops, waited = [], [], {}, 0
        for mark, before in marks:
            name = point_of(mark)
            if mark.kind in (Kind.LOOP, Kind.WAIT):
                loops[mark.name] = [mark, 0, None]
            elif mark.kind is Kind.ONLY_IF:
                seen.conditions.add(mark)
            elif (
                mark.kind is Kind.ZERO_UNLESS
            ):  # Its value is not recorded, so any that may be more than 0 counts as such.
                name = f"{'without' if mark.parameter in zeros else 'only if'} {mark.parameter}"
            elif mark.kind is Kind.TURN and (loop := loops.get(mark.name)):
                name = f"turn {mark.name}"
                if loop[0].kind is Kind.LOOP:
                    loop[1] += 1
                    seen.turns[loop[0]] = max(seen.turns[loop[0]], loop[1])
                elif loop[2] is None:
                    loop[1:] = len(points), before - waited
                else:
                    del points[loop[1] :], counts[loop[1] :]
                    waited = before - loop[2]
            if name in self._finder.points:
                points.append(name)
                counts.append(before - waited)
        return tuple(points), counts

    def _longest(self, seen, path):
        parts = [seen.parts.get((id(path), number)) for number in range(self._finder.part_counts[id(path)])]
        if not all(parts):
            return None
        longest = (map(max, zip(*map(unpacked, each), strict=True)) for each in parts)
        return Counts(*map(sum, zip(*longest, strict=True)))

    def _bound(self, path, count, parameters):
        known = self._bounds[id(path), count]
        if (key := tuple(parameters.values())) not in known:
            worst = self._analysis.worst([path], parameters, Counts(**{count: 1}))
            known[key] = worst.cost if worst else 0
        return known[key]

    def _excesses(self, path, found, counts, parameters):
        for count in counts:
            seen = getattr(found.seen, count)
            # A greater parameter rules out no route, so a bound for lesser ones will mostly do, and saves the solver.
            known = self._bounds[id(path), count].items()
            if any(seen <= most and all(map(le, lesser, parameters.values())) for lesser, most in known):
                continue
            if seen > (most := self._bound(path, count, parameters)):
                yield f"{path.name} took {seen} {count.replace('_', ' ')}, and the analysis finds at most {most}"
        if found.allowed is not None and found.seen.instructions > found.allowed:
            yield f"{path.name} took {found.seen.instructions} instructions, and the plan allows {found.allowed}"

    def _false_facts(self, seen, parameters):
        for loop, turns in seen.turns.items():
            most = max(loop.number + (parameters[loop.parameter] if loop.parameter else 0), 0)
            self.most_turns[loop.name] = max(self.most_turns.get(loop.name, (0, 0)), (turns, most))
            if turns > most:
                yield f"{self._at(loop.address)}: the loop {loop.name} took {turns} turns, and its bound is {most}"
        for mark in seen.conditions:
            if not parameters[mark.parameter]:
                yield f"{self._at(mark.address)}: this was reached, although {mark.parameter} is 0"
        for address in seen.strays:
            yield f"{self._at(address)}: from {address:#x} on, the run took a way that the analysis rules out"

    def _unknown_devices(self, trace):
        for number in trace.device_accesses & self._walker(frozenset()).instructions:
            if (address := self._image.text.address + 4 * number) not in self._image.device_accesses:
                yield f"{self._at(address)}: this reached a device, and the analysis takes it for memory"

    def _at(self, address):
        return self._analysis.sources.at(address)
