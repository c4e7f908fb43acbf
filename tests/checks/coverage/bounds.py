"""Holds every recorded run to the bounds, and keeps the longest that was seen of each."""

import pickle
from collections import defaultdict
from fractions import Fraction
from functools import cache

from checks.coverage.recording import kept_image
from checks.traces.holding import Holder
from partita.wcet.analysis import analyse
from partita.wcet.catalogue import BOUNDS

SWITCH = "switch"
MOST_SLACK = Fraction(115, 100)


class Bounds:
    def __init__(self):
        self.complaints, self.runs = {}, 0
        self._holder = cache(lambda kernel: Holder(analyse(kept_image(kernel)), BOUNDS))
        self._findings = defaultdict(list)
        """By kernel and budget, each with its test."""

    def add(self, recording):
        if recording.system is None:
            return
        findings, complaints = self._holder(recording.kernel).hold(recording.trace, pickle.loads(recording.system))
        self.runs += 1
        for complaint in complaints:
            self.complaints.setdefault(complaint, f"{complaint}, in {recording.test}")
        for budget, finding in findings.items():
            self._findings[recording.kernel, budget].append((finding, recording.test))

    def longest(self, kernel):
        """For each budget the longest path that was taken, with the bounds for that run's description."""
        names = (budget.name for budget in BOUNDS)
        return {name: _shown(self._findings[kernel, name]) for name in names if self._findings[kernel, name]}

    def loops(self, kernel):
        turns = self._holder(kernel).most_turns if kept_image(kernel).exists() else {}
        return {name: f"{seen} of {most}" for name, (seen, most) in sorted(turns.items())}

    def plain_switch(self, kernel):
        """The same, among the descriptions that add nothing to the switch."""
        found = [each for each in self._findings[kernel, SWITCH] if each[0].allowed]
        least = min((finding.allowed for finding, _ in found), default=0)
        return _shown([each for each in found if each[0].allowed == least]) if found else None


def _shown(findings):
    finding, test = max(findings, key=lambda each: each[0].seen)
    figures = {"seen": finding.seen.instructions, "analysed": finding.analysed(), "allowed": finding.allowed}
    return {**figures, "path": finding.path, "test": test.removeprefix("tests/system/")}


def slackness(switches):
    """`switches` has `plain_switch` by kernel. All kernels share the shipped figure, so any one's run counts."""
    for name, switch in switches.items():
        if switch is None:
            yield f"no run of {name} took a switch"
        elif switch["analysed"] > MOST_SLACK * switch["seen"]:
            yield f"the switch of {name} has a bound of {switch['analysed']}, over 15% above the {switch['seen']} seen"
    if found := list(filter(None, switches.values())):
        allowed, seen = (max(each[figure] for each in found) for figure in ("allowed", "seen"))
        if allowed > MOST_SLACK * seen:
            yield f"a plan allows {allowed} instructions for the switch, over 15% above the {seen} seen"
