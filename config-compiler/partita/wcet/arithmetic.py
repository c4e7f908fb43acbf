"""What the data-processing instructions do to a state."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from partita.wcet import values
from partita.wcet.flags import ANY, CONDITIONS, UNKNOWN_FLAGS, Flags, compared, tested
from partita.wcet.operands import REGISTERS, Source, fixed, number, source
from partita.wcet.state import FLAGS, STACK_POINTER, ZERO_REGISTER, State
from partita.wcet.values import ONES, Value, constant

Operation = Callable[[Value, Value, int], Value]
Change = Callable[[State], list[State] | None]
"""It changes the state, or else returns the cases into which that splits."""

_SMALL = 1 << 16
"""A range up to this size is split where a subtraction takes a part of it below zero."""


class Effect(NamedTuple):
    """An instruction has one for each location that it writes, and they apply in order."""

    writes: int
    reads: int
    apply: Change


def assignment(target: int, reads: int, compute: Callable[[State], Value]) -> Effect:
    def apply(state: State) -> None:
        state.values[target] = compute(state)

    return Effect(0 if target in (STACK_POINTER, ZERO_REGISTER) else 1 << target, reads, apply)


def loss(locations: int) -> Effect:
    def apply(state: State) -> None:
        kept = state.only(~locations)
        state.values, state.flags = kept.values, kept.flags

    return Effect(locations, 0, apply)


def unknown_result(text: str) -> Effect:
    target, width = REGISTERS[text]
    return assignment(target, 0, lambda _: values.unknown(width))


def _sources(operands: Sequence[str]) -> tuple[Source, Source, int]:
    width = REGISTERS[operands[0]].width
    return source(width, operands[0]), source(width, *operands[1:]), width


def _binary(operation: Operation, operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    a, b = source(width, operands[1]), source(width, *operands[2:])
    return [assignment(target, a.locations | b.locations, lambda s: operation(a.read(s), b.read(s), width))]


def _unary(operation: Callable[[Value, int], Value], operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    a = source(width, *operands[1:])
    return [assignment(target, a.locations, lambda state: operation(a.read(state), width))]


def _inverted(operation: Operation) -> Operation:
    return lambda a, b, width: operation(a, values.invert(b, width), width)


def _negate(a: Value, width: int) -> Value:
    return values.plus(values.invert(a, width), 1, width)


def _subtract_setting_flags(operands: Sequence[str]) -> list[Effect]:
    (comparison,), (result,) = _comparison(compared, operands[1:]), _binary(values.subtract, operands)

    def apply(state: State) -> list[State]:
        """In two cases if it may borrow, so that the result's range stays an interval."""
        comparison.apply(state)
        splits = state.flags.a.high < _SMALL and not state.flags.b.symbol
        cases = [case for name in ("lo", "hs") if (case := state.given(CONDITIONS[name]))] if splits else [state]
        for case in cases:
            result.apply(case)
        return cases

    return [Effect(1 << FLAGS | result.writes, comparison.reads, apply)] if result.writes else [comparison]


def _added(a: Value, b: Value, width: int) -> Flags:
    """Adding a constant sets the flags as subtracting its negative does, but for the two that are their own."""
    if b.symbol or not b.low & ONES[width] >> 1:
        return UNKNOWN_FLAGS
    return compared(a, constant(-b.low & ONES[width]), width)


def _comparison(how: Callable[[Value, Value, int], Flags], operands: Sequence[str]) -> list[Effect]:
    a, b, width = _sources(operands)

    def apply(state: State) -> None:
        state.flags = how(a.read(state), b.read(state), width)

    return [Effect(1 << FLAGS, a.locations | b.locations, apply)]


def _add_setting_flags(operands: Sequence[str]) -> list[Effect]:
    return [*_comparison(_added, operands[1:]), *_binary(values.add, operands)]


def _logic_setting_flags(operation: Operation, operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    a, b, _ = _sources(operands[1:])

    def apply(state: State) -> None:
        result = operation(a.read(state), b.read(state), width)
        state.flags = tested(result, constant(ONES[width]), width)
        if target != ZERO_REGISTER:
            state.values[target] = result

    return [Effect(1 << FLAGS | (0 if target == ZERO_REGISTER else 1 << target), a.locations | b.locations, apply)]


def _by_condition(name: str, if_so: Change, if_not: Change) -> Change:
    condition = CONDITIONS[name]

    def apply(state: State) -> list[State]:
        cases = []
        for case, action in ((state.given(condition), if_so), (state.given(ANY & ~condition), if_not)):
            if case is not None:
                action(case)
                cases.append(case)
        return cases

    return apply


def _conditional_comparison(how: Callable[[Value, Value, int], Flags], operands: Sequence[str]) -> list[Effect]:
    (comparison,), otherwise = _comparison(how, operands[:2]), Flags(1 << number(operands[2]))
    either = _by_condition(operands[3], comparison.apply, lambda state: setattr(state, "flags", otherwise))
    return [Effect(1 << FLAGS, comparison.reads | 1 << FLAGS, either)]


def _same(a: Value, _width: int) -> Value:
    return a


def _increment(a: Value, width: int) -> Value:
    return values.plus(a, 1, width)


def _selection(change: Callable[[Value, int], Value], operands: Sequence[str]) -> list[Effect]:
    """As CSEL, CSINC, CSINV and CSNEG, or as an alias of theirs, which changes its operand if the condition holds."""
    target, *inputs, condition = operands
    zero = "xzr" if REGISTERS[target].width == 64 else "wzr"
    (kept,), (changed,) = _unary(_same, [target, *inputs, zero][:2]), _unary(change, [target, [zero, *inputs][-1]])
    if_so, if_not = (kept, changed) if len(inputs) == 2 else (changed, kept)
    either = _by_condition(condition, if_so.apply, if_not.apply)
    return [Effect(kept.writes, kept.reads | changed.reads | 1 << FLAGS, either)]


def _multiply_add(operation: Operation, operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    a, b, c = (source(width, each) for each in operands[1:])

    def compute(state: State) -> Value:
        return operation(c.read(state), values.multiply(a.read(state), b.read(state), width), width)

    return [assignment(target, a.locations | b.locations | c.locations, compute)]


def _bit_field(name: str, operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    a, lowest, size = source(width, operands[1]), number(operands[2]), number(operands[3])
    inserts = name in ("ubfiz", "sbfiz", "bfi")
    old = source(width, operands[0]) if name[0] == "b" else fixed(0)
    kept = constant(ONES[width] & ~((1 << size) - 1 << (lowest if inserts else 0)))

    def compute(state: State) -> Value:
        field = a.read(state) if inserts else values.shift_right(a.read(state), constant(lowest), width)
        field = values.sign_extend(field, size, width) if name[0] == "s" else values.zero_extend(field, size)
        if inserts:
            field = values.shift_left(field, constant(lowest), width)
        return values.bit_or(values.bit_and(old.read(state), kept, width), field, width)

    return [assignment(target, a.locations | old.locations, compute)]


def _keep_and_move(operands: Sequence[str]) -> list[Effect]:
    target, width = REGISTERS[operands[0]]
    old, new, hole = source(width, operands[0]), source(width, *operands[1:]), source(width, "0xffff", *operands[2:])

    def compute(state: State) -> Value:
        kept = values.bit_and(old.read(state), values.invert(hole.read(state), width), width)
        return values.bit_or(kept, new.read(state), width)

    return [assignment(target, old.locations, compute)]


def _extension(name: str, operands: Sequence[str]) -> list[Effect]:
    return _unary(_same, [*operands, name])


def _opaque(operands: Sequence[str]) -> list[Effect]:
    return [unknown_result(operands[0])]


_BINARY: dict[str, Operation] = {
    "add": values.add,
    "sub": values.subtract,
    "and": values.bit_and,
    "orr": values.bit_or,
    "eor": values.bit_xor,
    "bic": _inverted(values.bit_and),
    "orn": _inverted(values.bit_or),
    "eon": _inverted(values.bit_xor),
    "lsl": values.shift_left,
    "lsr": values.shift_right,
    "asr": values.shift_right_signed,
    "ror": values.rotate_right,
    "mul": values.multiply,
    "umull": values.multiply,
    "umulh": values.multiply_high,
    "udiv": values.divide,
}
_UNARY: dict[str, Callable[[Value, int], Value]] = {
    **dict.fromkeys(("mov", "movz", "adr", "adrp"), _same),
    **dict.fromkeys(("mvn", "movn"), values.invert),
    "neg": _negate,
    "rbit": values.reverse_bits,
    "clz": values.leading_zeros,
}
_SELECTIONS: dict[str, Callable[[Value, int], Value]] = {
    "csel": _same,
    **dict.fromkeys(("csinc", "cinc", "cset"), _increment),
    **dict.fromkeys(("csinv", "cinv", "csetm"), values.invert),
    **dict.fromkeys(("csneg", "cneg"), _negate),
}
_OPAQUE = (
    *("sdiv", "smull", "smulh", "smaddl", "smsubl", "mneg", "umnegl", "smnegl", "extr", "cls", "bfc"),
    *("rev", "rev16", "rev32", "adc", "sbc", "ngc", "crc32b", "crc32h", "crc32w", "crc32x"),
)

ARITHMETIC: dict[str, Callable[[Sequence[str]], list[Effect]]] = {
    **{name: partial(_binary, operation) for name, operation in _BINARY.items()},
    **{name: partial(_unary, operation) for name, operation in _UNARY.items()},
    **{name: partial(_selection, change) for name, change in _SELECTIONS.items()},
    **{name: partial(_bit_field, name) for name in ("ubfx", "sbfx", "ubfiz", "sbfiz", "bfi", "bfxil")},
    **{name: partial(_extension, name) for name in ("uxtb", "uxth", "uxtw", "sxtb", "sxth", "sxtw")},
    **dict.fromkeys(("madd", "umaddl"), partial(_multiply_add, values.add)),
    **dict.fromkeys(("msub", "umsubl"), partial(_multiply_add, values.subtract)),
    **dict.fromkeys(_OPAQUE, _opaque),
    **dict.fromkeys(("adcs", "sbcs", "negs", "ngcs"), lambda operands: [*_opaque(operands), loss(1 << FLAGS)]),
    "movk": _keep_and_move,
    "cmp": partial(_comparison, compared),
    "cmn": partial(_comparison, _added),
    "tst": partial(_comparison, tested),
    "subs": _subtract_setting_flags,
    "adds": _add_setting_flags,
    "ands": partial(_logic_setting_flags, values.bit_and),
    "bics": partial(_logic_setting_flags, _inverted(values.bit_and)),
    "ccmp": partial(_conditional_comparison, compared),
    "ccmn": partial(_conditional_comparison, _added),
}
