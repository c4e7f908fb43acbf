"""Finds named paths among the points that a visit passed, by the rules of partita/wcet/paths.py."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from partita.wcet.image import Kind

LOOK = "dispatch_look"


class _Start(NamedTuple):
    after: frozenset[str]
    unless: frozenset[str]


class _Leg(NamedTuple):
    to: frozenset[str]
    avoid: frozenset[str]
    limits: tuple[tuple[str, int], ...]


class _Node:
    """Paths that begin alike share their first legs, so that each is followed once."""

    def __init__(self):
        self.ending, self.onward = [], defaultdict(_Node)


class Finder:
    """A path falls into *parts*, each of which begins with a leg that has a start. They are found apart."""

    def __init__(self, paths, image):
        loops = [mark for marks in image.marks.values() for mark in marks if mark.kind is Kind.LOOP]
        self._starting = defaultdict(lambda: defaultdict(_Node))
        self.points, self.part_counts = {LOOK}, {}
        for path in paths:
            # What a path is given can rule out code, and turns.
            ruled_out = {f"only if {name}" for name, value in path.given.items() if not value}
            turns = {
                f"turn {loop.name}": max(path.given[loop.parameter] + loop.number, 0)
                for loop in loops
                if loop.parameter in path.given
            }
            self.points.update(ruled_out, turns)
            self.part_counts[id(path)] = len(parts := _parts(path))
            for number, legs in enumerate(parts):
                self._add((id(path), number), legs, ruled_out, turns)
        self.spans = cache(self._spans)

    def _add(self, part, legs, ruled_out, turns):
        first = legs[0]
        unless = frozenset({LOOK, *first.avoid, *ruled_out} - {*first.start} if first.after else ())
        for point in first.start:
            node = self._starting[point][_Start(frozenset(first.after), unless)]
            for leg in legs:
                limits = tuple({**turns, **leg.limits}.items())
                node = node.onward[_Leg(frozenset(leg.to), frozenset({*leg.avoid, *ruled_out}), limits)]
                self.points.update(leg.start, leg.after, leg.to, leg.avoid, leg.limits)
            node.ending.append(part)

    def _spans(self, points):
        """Each set of parts that lies among these, with the indices of its first point and its last."""
        found, present = [], set(points)
        for first, point in enumerate(points):
            starts = self._starting.get(point, {}).items()
            waiting = [(node, first) for start, node in starts if _may_start(points, first, start, present)]
            while waiting:
                node, index = waiting.pop()
                if node.ending:
                    found.append((node, first, index))
                for leg, onward in node.onward.items():
                    if not present.isdisjoint(leg.to) and (end := _end(points, index, leg)):
                        waiting.append((onward, end))
        return found


def _parts(path):
    parts = []
    for leg in path.legs:
        parts += [[]] if leg.start else []
        parts[-1].append(leg)
    return parts


def _may_start(points, index, start, present):
    if present.isdisjoint(start.after):
        return not start.after
    while points[index] not in start.after:
        if (index := index - 1) < 0 or points[index] in start.unless:
            return False
    return True


def _end(points, start, leg):
    to, avoid, limits = leg
    for index in range(start + 1, len(points)):
        if points[index] in avoid:
            return None
        if points[index] in to:
            passed = points[start + 1 : index + 1] if limits else ()
            return index if all(passed.count(point) <= most for point, most in limits) else None
    return None
