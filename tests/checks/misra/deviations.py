"""Reads the deviations from the manual's own tables, and holds them against the findings."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from checks.misra.findings import Finding

PAGE = Path(__file__).parents[3] / "docs/misra.md"
_EVERYWHERE = "The whole kernel"
_ROW = re.compile(r"^\| (\d+\.\d+) \|(.*)\|$", re.MULTILINE)


@dataclass(frozen=True)
class Deviation:
    rule: str
    file: str | None
    """None for the whole kernel."""
    count: int | None
    """Of all the rule's findings. None for an advisory rule."""

    def covers(self, finding: Finding) -> bool:
        return finding.rule == self.rule and self.file in (None, finding.file)


def read_deviations(page: str) -> list[Deviation]:
    """One for each file that a row names, so that each must still have a finding."""
    deviations: list[Deviation] = []
    for rule, cells in _ROW.findall(page):
        _, *required, reason = (cell.strip() for cell in cells.split("|"))
        count, scope = required or (None, _EVERYWHERE)
        files = [None] if scope == _EVERYWHERE else re.findall(r"`([^`]+)`", scope)
        if not files or not reason:
            raise ValueError(f"a deviation from rule {rule} needs a scope and a reason")
        deviations += [Deviation(rule, file, count and int(count)) for file in files]
    return deviations


def complaints(findings: Collection[Finding], deviations: Collection[Deviation]) -> list[str]:
    uncovered = [
        f"kernel/{finding.file}:{finding.line}: rule {finding.rule}: fix it, or add a deviation to docs/misra.md"
        for finding in sorted(findings)
        if not any(deviation.covers(finding) for deviation in deviations)
    ]
    stale = [
        f"docs/misra.md: rule {deviation.rule} has no finding in {deviation.file or 'the kernel'}: remove the deviation"
        for deviation in deviations
        if not any(deviation.covers(finding) for finding in findings)
    ]
    found = Counter(finding.rule for finding in findings)
    miscounted = [
        f"docs/misra.md: rule {rule} has {found[rule]} findings, and the page says {count}: review them"
        for rule, count in {each.rule: each.count for each in deviations}.items()
        if count not in (None, found[rule])
    ]
    return (uncovered + stale) or miscounted
