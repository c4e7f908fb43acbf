"""The rule that turns what the analysis finds into shipped figures. docs/kernel-bounds.md states it."""

import math
from dataclasses import dataclass
from fractions import Fraction

from partita.layout.costs import Bound, Counts

ROOM = Fraction(1, 20)
"""For other compilers."""
DIGITS = 2

EXACT = (Bound.ENTRY, Bound.TRACED_ENTRY)
"""The wait for a slot ends so much early, and their paths are assembly. So they get no room."""


@dataclass(frozen=True)
class Finding:
    """One case on one kernel."""

    terms: dict
    counts: Counts
    source: object = None

    @property
    def sized(self):
        return [*self.terms][-1]

    def need(self, bound, figures):
        """Of that term, once the others have covered their part."""
        others = [(figures[each], count) for each, count in self.terms.items() if each is not bound]
        return [
            Fraction(whole - sum(counts[kind] * count for counts, count in others), self.terms[bound])
            for kind, whole in enumerate(self.counts)
        ]


def with_room(need):
    least = math.ceil(need * (1 + ROOM))
    unit = 10 ** max(len(str(least)) - DIGITS, 0)
    return -(-least // unit) * unit


def _figure(bound, cases, figures, shipped):
    needs = [max(0, math.ceil(max(each))) for each in zip(*(case.need(bound, figures) for case in cases), strict=True)]
    kept = (old if need <= old else with_room(need) for need, old in zip(needs, shipped[bound], strict=True))
    return Counts(*(needs if bound in EXACT else kept))


def size(findings, shipped):
    """Each figure, and the finding that needs the most instructions of it. A figure that still holds stays."""
    figures, settled, early = dict(shipped), set(), []

    def own(bound):
        return [each for each in findings if each.sized is bound]

    def settle(bound, under_way):
        assert own(bound), f"no case sizes {bound.name}"
        others = dict.fromkeys(term for each in own(bound) for term in each.terms if term is not bound)
        for other in others:
            if other not in settled and other not in under_way:
                settle(other, (*under_way, bound))
        if not settled.issuperset(others):
            early.append(bound)
        figures[bound] = _figure(bound, own(bound), figures, shipped)
        settled.add(bound)

    for bound in shipped:
        if bound not in settled:
            settle(bound, ())
    # These have had to cover for a term that was not yet known.
    for bound in early:
        again = _figure(bound, [each for each in findings if each.terms.get(bound, 0) > 0], figures, shipped)
        figures[bound] = Counts(*map(min, figures[bound], again))
    for each in findings:
        assert all(need <= has for need, has in zip(each.need(each.sized, figures), figures[each.sized], strict=True))
    return figures, {bound: max(own(bound), key=lambda each: each.need(bound, figures)[0]) for bound in shipped}
