"""A board's prices, in the form in which the analysis applies them."""

import math
from typing import NamedTuple

from partita.layout.costs import Counts
from partita.model.board import Board
from partita.model.errata import READING_COSTS, with_safe_readings
from partita.model.quantities import Duration


class Tariff(NamedTuple):
    """In whole units, as large as can be. So most boards have the same, in which an instruction costs 1."""

    prices: Counts
    surcharges: dict[str, int]
    """For passing a point."""


def tariff_of(board: Board) -> tuple[Tariff, Duration]:
    """With its unit."""
    prices, erratum = board.prices, board.timers.erratum
    times = (_plain_instruction(board), prices.memory_access, prices.cache_line, prices.device_access, prices.barrier)
    firmware = board.processor.workaround_time if board.processor and board.defence else None
    waits = {
        "workaround": firmware.nanoseconds if firmware else 0,
        "clock": READING_COSTS[erratum][1] if erratum else 0,
    }
    whole = [math.ceil(each.nanoseconds) for each in times]
    surcharges = {point: math.ceil(time) for point, time in waits.items() if time}
    unit = math.gcd(*whole, *surcharges.values())
    tariff = Tariff(Counts(*(each // unit for each in whole)), {at: time // unit for at, time in surcharges.items()})
    return tariff, Duration(unit)


def _plain_instruction(board: Board) -> Duration:
    """As the board file states it. The model's is longer where a reading of the counter is, and we count those."""
    erratum, longer = board.timers.erratum, board.instruction_time
    if erratum is None:
        return longer
    low, high = 0, math.ceil(longer.nanoseconds)
    while low + 1 < high:
        middle = (low + high) // 2
        low, high = (low, middle) if with_safe_readings(Duration(middle), erratum) >= longer else (middle, high)
    return Duration(high)
