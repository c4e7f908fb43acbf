"""Holds the gaps against the reasons that are recorded for them."""

import re
import tomllib
from collections import Counter
from typing import NamedTuple

KINDS = ("defensive", "hardware", "constant", "untested")
# A decision that lacks an outcome has no condition with a pair, so the conditions' reasons cover it.
_LISTS = ("statements", "conditions")


class Gap(NamedTuple):
    what: str
    """Which of the lists it belongs in."""
    file: str
    function: str
    text: str

    @property
    def key(self):
        """Brackets, spaces and the suffix U do not matter."""
        return self._replace(text=re.sub(r"[()\s]|(?<=[\da-f])U\b", "", self.text))


def read_reasons(text):
    reasons = tomllib.loads(text).get("gap", [])
    for each in reasons:
        if each["kind"] not in KINDS or not each["reason"].strip() or not any(map(each.get, (*_LISTS, "uncalled"))):
            raise ValueError(f"an entry for {each['file']} lacks its reason, its gaps, or a kind among {KINDS}")
    return reasons


def _items(coverage):
    every = sorted((item, what) for what in _LISTS for item in getattr(coverage, what))
    return [(item, Gap(what, item.place.file, item.function, item.text)) for item, what in every]


def excused(coverage, reasons):
    """Each reason with each of its gaps. A function that is `uncalled` stands for all that is in it."""
    present = [gap for _, gap in _items(coverage)]
    for each in reasons:
        yield from (
            (each, Gap(what, each["file"], each["function"], text)) for what in _LISTS for text in each.get(what, ())
        )
        for function in each.get("uncalled", ()):
            inside = [gap for gap in present if (gap.file, gap.function) == (each["file"], function)]
            yield from ((each, gap) for gap in inside or [Gap("statements", each["file"], function, "all of it")])


def complaints(coverage, reasons):
    """A reason serves one gap, so a text that is missed twice in a function must stand twice."""
    given = [gap for _, gap in excused(coverage, reasons)]
    unused = Counter(gap.key for gap in given)
    for item, gap in _items(coverage):
        if not item.is_covered:
            unused[gap.key] -= 1
            if unused[gap.key] < 0:
                place = f"kernel/{gap.file}:{item.place.line}: {gap.function}"
                yield f"{place}: no test and no reason for the {gap.what[:-1]} {gap.text}"
    for gap in given:
        if unused[gap.key] > 0:
            unused[gap.key] -= 1
            yield f"kernel/{gap.file}: {gap.function}: a stale reason, as this is covered or gone: {gap.text}"
