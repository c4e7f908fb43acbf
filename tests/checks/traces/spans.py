"""Finds named paths among the points that a visit passed, by the rules of partita/wcet/paths.py."""

from collections import Counter, defaultdict
from functools import cache

from partita.wcet.image import Kind

LOOK = "dispatch_look"


class Finder:
    """A path falls into *parts*, each of which begins with a leg that has a start. They are found apart."""

    def __init__(self, paths, image):
        self.parts = {id(path): _parts(path) for path in paths}
        loops = [mark for marks in image.marks.values() for mark in marks if mark.kind is Kind.LOOP]
        self._starting, self.points = defaultdict(list), {LOOK}
        for path in paths:
            # What a path is given can rule out code, and turns.
            most = {f"only if {name}": 0 for name, value in path.given.items() if not value}
            most |= {
                f"turn {loop.name}": max(path.given[loop.parameter] + loop.number, 0)
                for loop in loops
                if loop.parameter in path.given
            }
            self.points.update(most, *((*leg.start, *leg.after, *leg.to, *leg.avoid, *leg.limits) for leg in path.legs))
            for number, legs in enumerate(self.parts[id(path)]):
                for point in legs[0].start:
                    self._starting[point].append(((id(path), number), legs, most))
        self.spans = cache(self._spans)

    def _spans(self, points):
        """Each part that lies among these, with the indices of its first point and its last."""
        return [
            (part, first, last)
            for first, point in enumerate(points)
            for part, legs, most in self._starting.get(point, ())
            if not legs[0].after or _comes_after(points, first, legs[0].after)
            if (last := _end(points, first, legs, most)) is not None
        ]


def _parts(path):
    parts = []
    for leg in path.legs:
        parts += [[]] if leg.start else []
        parts[-1].append(leg)
    return parts


def _comes_after(points, index, wanted):
    while points[index] not in wanted:
        if (index := index - 1) < 0 or (points[index] == LOOK and LOOK not in wanted):
            return False
    return True


def _end(points, index, legs, most):
    for leg in legs:
        passed = Counter()
        while True:
            if (index := index + 1) == len(points) or (point := points[index]) in leg.avoid:
                return None
            if point in leg.limits or point in most:
                passed[point] += 1
                if passed[point] > leg.limits.get(point, most.get(point)):
                    return None
            if point in leg.to:
                break
    return index
