"""Follows visits through the analyser's graph. One that falls off it shows a false fact, or a fault in the analyser."""

from functools import cache

from partita.wcet.blocks import Block
from partita.wcet.image import Kind

_EXEMPT = (None, None)


class Walker:
    """Its state is the set of places at which the run may be: a block's node, and the next instruction's number."""

    def __init__(self, analysis, zeros=()):
        """It passes nothing that needs one of the parameters in `zeros`."""
        self._zeros = zeros
        self._graph, self._start = analysis.graph, analysis.image.text.address
        self._onward, self._through_run = cache(self._onward), cache(self._through_run)
        self._through_segment = cache(self._through_segment)
        self._entry = frozenset().union(*map(self._onward, self._graph.roots))
        blocks = {each.stretch for each in self._graph.items if isinstance(each, Block)}
        self.instructions = {(at - self._start) // 4 + step for at, length in blocks for step in range(length)}

    def stray(self, visit):
        """The address of the run at which the graph cannot follow a visit from a vector, or None."""
        state = self._entry
        for segment in visit:
            if isinstance(state := self._through_segment(state, segment), int):
                return self._start + 4 * state
        return None

    def _through_segment(self, state, segment):
        for run in segment.runs:
            if not (state := self._through_run(state, run)):
                return run[0]
        return state

    def _through_run(self, state, run):
        first, last = run
        found, waiting = {_EXEMPT} & state, {place for place in state if place[1] == first}
        while waiting:
            node, _ = waiting.pop()
            address, length = self._graph.items[node].stretch
            end = (address - self._start) // 4 + length
            if end > last + 1:
                found.add((node, last + 1))
            elif end == last + 1:
                found |= self._onward(node) or {(node, None)}
            else:
                found |= {_EXEMPT} & self._onward(node)
                waiting |= {place for place in self._onward(node) if place[1] == end}
        return frozenset(found)

    def _onward(self, node):
        """The starts of the blocks that follow it, past any marks."""
        found = set()
        for other in self._graph.successors[node]:
            item = self._graph.items[other]
            if isinstance(item, Block):
                found.add((other, (item.address - self._start) // 4))
            elif item.kind is not Kind.ONLY_IF or item.parameter not in self._zeros:
                found |= {_EXEMPT} if item.kind is Kind.EXEMPT else self._onward(other)
        return frozenset(found)
