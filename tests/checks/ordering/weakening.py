"""Weakens each barrier in turn, and finds the first scenario that then fails."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from checks.ordering.running import Order


@dataclass(frozen=True)
class Need:
    order: Order
    """The weakest with which every scenario passes."""
    scenario: str | None = None
    failure: str | None = None
    """What the next weaker order comes to there."""


def find_need(barrier, outcomes, explore):
    """None if no scenario runs it."""
    scenarios = sorted(
        (name for name in outcomes if barrier.number in outcomes[name].orders), key=lambda name: outcomes[name].tries
    )
    if not scenarios:
        return None
    written = outcomes[scenarios[0]].orders[barrier.number]
    need = Need(Order.PLAIN if barrier.is_access else Order.RELAXED)
    # From the weakest up. A scenario that passes with one order passes with every stronger one.
    while need.order < written:
        doubts = []
        while scenarios:
            failure = explore(scenarios[0], f"weaken {barrier.number} {need.order:d}\n").failure
            if failure and failure != "load-buffering":
                break
            doubts += [scenarios[0]] if failure else []
            scenarios.pop(0)
        if not scenarios and not doubts:
            break
        first = (scenarios[0], failure) if scenarios else (doubts[0], "load-buffering")
        need = Need(Order(need.order + 1), *first)
        scenarios += doubts
    return need


def find_needs(barriers, outcomes, explore):
    """`outcomes` are the scenarios' by name, as the kernel is written, and `explore(name, orders)` runs one."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(
            zip(barriers, pool.map(lambda barrier: find_need(barrier, outcomes, explore), barriers), strict=True)
        )
