"""The check can fail, in both directions."""

import pytest

from checks.misra.deviations import complaints, read_deviations
from checks.misra.findings import Finding

PAGE = """
| 15.5 | One exit | Flat code. |
| 19.2 | No union | 2 | `core/a.h`, `core/b.h` | One load. |
"""
COVERED = {Finding("core/c.c", 1, "15.5"), Finding("core/a.h", 2, "19.2"), Finding("core/b.h", 3, "19.2")}


def test_findings_that_match_the_deviations_pass():
    assert complaints(COVERED, read_deviations(PAGE)) == []


@pytest.mark.parametrize("rule", ["19.2", "15.1"])
def test_finding_outside_every_deviation_fails(rule):
    (complaint,) = complaints({*COVERED, Finding("core/c.c", 7, rule)}, read_deviations(PAGE))
    assert complaint.startswith(f"kernel/core/c.c:7: rule {rule}:")


def test_further_finding_in_a_listed_file_fails_unless_the_rule_is_advisory():
    (complaint,) = complaints({*COVERED, Finding("core/a.h", 9, "19.2")}, read_deviations(PAGE))
    assert "has 3 findings, and the page says 2" in complaint
    assert complaints({*COVERED, Finding("core/a.h", 9, "15.5")}, read_deviations(PAGE)) == []


@pytest.mark.parametrize("mended", sorted(COVERED))
def test_deviation_without_a_finding_fails(mended):
    (complaint,) = complaints(COVERED - {mended}, read_deviations(PAGE))
    assert f"rule {mended.rule} has no finding" in complaint


@pytest.mark.parametrize(
    "row", ["| 19.2 | No union | 1 | `a.h` | |", "| 19.2 | No union | 1 | Somewhere | One load. |"]
)
def test_deviation_needs_a_scope_and_a_reason(row):
    with pytest.raises(ValueError, match="needs a scope and a reason"):
        read_deviations(row)
