"""The catalogue and the kernel's marks speak of the same places."""

import re

from partita import resources
from partita.wcet.catalogue import BOUNDS

SOURCE = "".join(path.read_text() for path in resources.KERNEL.rglob("*.[chS]") if path.name != "wcet.h")
MARKED = set(re.findall(r"WCET_POINT\((\w+)\)", SOURCE))
LEGS = [leg for budget in BOUNDS for path in budget.paths for leg in path.legs]


def test_every_point_that_a_path_names_is_in_the_kernel():
    """A misspelt one would leave its path without a route, and so within any bound."""
    named = {point for leg in LEGS for point in (*leg.start, *leg.after, *leg.to, *leg.avoid, *leg.limits)}
    unmarked = {"clock", "wfi", "smc", "eret", "exempt"}
    assert {point for point in named if point.isidentifier()} - unmarked - MARKED == set()


def test_every_item_of_work_and_every_call_has_a_path():
    items = re.findall(r"\tWORK_(\w+),", (resources.KERNEL / "object/work.h").read_text().partition("STAY_OFF")[0])
    calls = re.findall(r"case PART_CALL_(\w+):", SOURCE)
    wanted = {f"work_{name.lower()}" for name in items} | {f"calls_{name.lower()}" for name in calls}
    named_in_parts = {"work_report", "work_publish", "calls_resource_from"}
    assert len(wanted) > 40
    assert wanted - named_in_parts - {point for leg in LEGS for point in leg.to} == set()
