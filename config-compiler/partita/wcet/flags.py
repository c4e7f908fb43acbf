"""What is known of NZCV: the combinations that it may hold, and the comparison that set it."""

from collections.abc import Callable
from typing import NamedTuple

from partita.wcet.values import ONES, ZERO, Value, bit_and, distance, narrowed


def _where(holds: Callable[[int, int, int, int], object]) -> int:
    """A set of combinations has a bit for each."""
    return sum(1 << nzcv for nzcv in range(16) if holds(nzcv >> 3, nzcv >> 2 & 1, nzcv >> 1 & 1, nzcv & 1))


ANY = 0xFFFF
_N, _Z, _C, _V = 0xFF00, 0xF0F0, 0xCCCC, 0xAAAA
_GE = _where(lambda n, _z, _c, v: n == v)
_HOLDING = {"eq": _Z, "hs": _C, "cs": _C, "mi": _N, "vs": _V, "hi": _C & ~_Z, "ge": _GE, "gt": _GE & ~_Z}
_OPPOSITES = {"ne": "eq", "lo": "hs", "cc": "hs", "pl": "mi", "vc": "vs", "ls": "hi", "lt": "ge", "le": "gt"}
CONDITIONS = _HOLDING | {name: ANY & ~_HOLDING[other] for name, other in _OPPOSITES.items()} | {"al": ANY}

# After a subtraction.
_EQUAL, _BELOW, _ABOVE = 1 << 0b0110, ANY & ~_C & ~_Z, _C & ~_Z
# After an AND.
_NOTHING, _POSITIVE, _NEGATIVE = 1 << 0b0100, 1 << 0b0000, 1 << 0b1000


class Flags(NamedTuple):
    possible: int
    is_test: bool = False
    """They tell of a & b, and not of a - b."""
    width: int = 0
    """0 if it is not known what they tell of."""
    a: Value = ZERO
    b: Value = ZERO


UNKNOWN_FLAGS = Flags(ANY)


def compared(a: Value, b: Value, width: int) -> Flags:
    known, sign = distance(a, b, width), width - 1
    possible = (_BELOW if a.low < b.high else 0) | (_ABOVE if a.high > b.low else 0)
    if a.low <= b.high and b.low <= a.high and not (a.low & ~b.bits and not a.symbol):
        possible |= _EQUAL
    if not b.symbol and b.low & ~a.bits:
        possible &= ~_EQUAL
    if known is not None:
        possible &= ~_EQUAL & (_N if known >> sign else ~_N) if known else _EQUAL
    if a.low >> sign == a.high >> sign and b.low >> sign == b.high >> sign:
        if a.low >> sign == b.low >> sign:
            possible &= ~_V & (_N & ~_C | ~_N & _C)
        else:
            possible &= ~_GE if a.low >> sign else _GE
    if not b.high:
        possible &= ~_V
    return Flags(possible, False, width, a, b)


def tested(a: Value, b: Value, width: int) -> Flags:
    both, sign = bit_and(a, b, width), width - 1
    possible = _NOTHING if not both.low else 0
    possible |= _POSITIVE if both.high and not both.low >> sign else 0
    possible |= _NEGATIVE if both.high >> sign else 0
    return Flags(possible, True, width, a, b)


def operands_given(flags: Flags, possible: int) -> tuple[Value | None, Value | None]:
    """What a and b can be, if the flags are among these. None if they cannot be."""
    _, is_test, width, a, b = flags
    ones, most_positive = ONES[width], ONES[width] >> 1
    if is_test:
        if possible == _NOTHING:
            return (a if b.symbol else narrowed(a, 0, ones, ~b.low)), b
        if not possible & _NOTHING:
            return narrowed(a, b.bits & -b.bits, ones), b
        return a, b
    if not possible & ~_EQUAL:
        return narrowed(a, *b[:4]), narrowed(b, *a[:4])
    strictly = 0 if possible & _EQUAL else 1
    if not possible & _ABOVE:
        return narrowed(a, 0, b.high - strictly), narrowed(b, a.low + strictly, ones)
    if not possible & _BELOW:
        return narrowed(a, b.low + strictly, ones), narrowed(b, 0, a.high - strictly)
    if not possible & ~_GE and b.high <= most_positive:  # As a signed number, it is at least one that is not negative.
        return narrowed(a, b.low + strictly, most_positive), b
    return (_other_than(a, b), _other_than(b, a)) if strictly else (a, b)


def _other_than(value: Value, other: Value) -> Value | None:
    if other.symbol:
        return value
    return narrowed(value, value.low + (value.low == other.low), value.high - (value.high == other.low))
