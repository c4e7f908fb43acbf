"""The kernel passes a partition's call for random numbers to the firmware only where that keeps its promises."""

from collections.abc import Iterator

from partita.diagnostics import Diagnostic, error
from partita.model.random import TRNG_FIRMWARE_INSTRUCTIONS, RandomSource
from partita.model.system import System
from partita.rules.rule import rule


@rule("unusable-trng")
def firmware_can_serve_random_numbers(system: System) -> Iterator[Diagnostic]:
    """[`smccc-trng`](random.md) needs firmware with PSCI, a `callTime` that fits in a trap, and no flow policy."""
    board = system.board
    if not board.random or board.random.source is not RandomSource.SMCCC_TRNG:
        return
    if not board.has_psci:
        yield error(board.random, 'with psci="false" the kernel never calls the firmware', mend="remove <Random>")
    longest = board.instruction_time * TRNG_FIRMWARE_INSTRUCTIONS
    if board.random.call_time and board.random.call_time > longest:
        message = f"a call of {board.random.call_time} would outlast the longest trap, which leaves it {longest}"
        mend = f"raise the board's instructionTime to 1/{TRNG_FIRMWARE_INSTRUCTIONS} of callTime, or remove <Random>"
        yield error(board.random, message, mend=mend)
    if system.restricts_flows:
        message = "a partition could signal to any other by emptying the firmware's pool, against the flow policy"
        yield error(board.random, message, mend="use a board file without <Random>")
