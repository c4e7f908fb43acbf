"""The operands of an instruction, from the disassembler's text."""

import re
from collections.abc import Callable
from typing import NamedTuple

from partita.wcet import values
from partita.wcet.state import STACK_POINTER, ZERO_REGISTER, State
from partita.wcet.values import ONES, Value, constant

_OPERAND = re.compile(r"\[[^]]*\]!?|\{[^}]*\}|[^, ][^,]*")
_SHIFTS = {
    "lsl": values.shift_left,
    "lsr": values.shift_right,
    "asr": values.shift_right_signed,
    "ror": values.rotate_right,
}
_EXTENDED_SIZES = {"b": 8, "h": 16, "w": 32, "x": 64}


class Register(NamedTuple):
    location: int
    width: int


REGISTERS = {
    **{f"{letter}{n}": Register(n, width) for letter, width in (("x", 64), ("w", 32)) for n in range(31)},
    "fp": Register(29, 64),
    "lr": Register(30, 64),
    "sp": Register(STACK_POINTER, 64),
    "xzr": Register(ZERO_REGISTER, 64),
    "wzr": Register(ZERO_REGISTER, 32),
}


class Source(NamedTuple):
    read: Callable[[State], Value]
    locations: int


def split(text: str) -> list[str]:
    return _OPERAND.findall(text)


def number(text: str) -> int:
    return int(text.removeprefix("#"), 0)


def fixed(value: int) -> Source:
    known = constant(value)
    return Source(lambda _: known, 0)


def source(width: int, text: str, modifier: str = "") -> Source:
    """A register or an immediate, with the shift or extension that follows it."""
    how, _, amount = modifier.partition(" ")
    if text not in REGISTERS:
        return fixed(number(text) << (number(amount) if amount else 0) & ONES[width])
    location, own_width = REGISTERS[text]
    if not how:
        return Source(lambda state: state.read(location, own_width), 1 << location)
    by = constant(number(amount) if amount else 0)
    if how in _SHIFTS:
        shift = _SHIFTS[how]
        return Source(lambda state: shift(state.read(location, own_width), by, width), 1 << location)
    size, is_signed = min(_EXTENDED_SIZES[how[3:]], width), how[0] == "s"

    def extended(state: State) -> Value:
        value = state.read(location, own_width)
        value = values.sign_extend(value, size, width) if is_signed else values.zero_extend(value, size)
        return values.shift_left(value, by, width)

    return Source(extended, 1 << location)
