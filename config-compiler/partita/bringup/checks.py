"""What the image and the reader of its log agree on. The image's sources get it through settings.h."""

import hashlib
from dataclasses import replace
from enum import StrEnum

from partita.model.board import Board

PROBE_CHECKS = (
    *("entry", "boot-core", "firmware", "cores", "processor", "frequency", "counter", "memory"),
    *("gic", "hypervisor-timer", "virtual-timer", "physical-timer", "maintenance"),
)
PARTITION_CHECKS = (
    *("kernel", "agreement", "signals", "guest-timers", "stray-kernel", "stray-neighbours", "stray-devices"),
    *("registers", "calls", "spinner", "context", "restart", "timing"),
)
CHECKS = (*PROBE_CHECKS, *PARTITION_CHECKS)


class TimedPath(StrEnum):
    """In the order of a round. From CONSOLE on, each is a step with the switch that follows it."""

    ENTRY = "entry"
    PIECE = "piece"
    SWITCH = "switch"
    TRAP_AND_SWITCH = "trap-and-switch"
    CONSOLE = "console"
    HEALTH = "health"
    INTERRUPTS = "interrupts"
    CLEAN = "clean"
    RESTART = "restart"


class Priced(StrEnum):
    """What a loop is timed for."""

    CACHE_LINE = "cache-line"
    MEMORY_ACCESS = "memory-access"
    BARRIER = "barrier"
    INSTRUCTION = "instruction"
    DEVICE = "device"


TESTERS_PRICES = tuple(each for each in Priced if each is not Priced.DEVICE)
"""Each core has these. The probe times the devices, on the boot core."""


def board_id(board: Board) -> str:
    """A digest of what the image checks. It leaves out the devices, and the times that the log is to give."""
    processor = board.processor and replace(board.processor, workaround_time=None)
    machine = (board.name, board.counter_frequency, board.memory, board.reserved, board.cores, board.has_psci)
    parts = (board.gic, board.timers, board.uart, board.cache, processor)
    return hashlib.sha256(repr((machine, parts)).encode()).hexdigest()[:12]
