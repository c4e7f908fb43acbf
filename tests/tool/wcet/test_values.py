"""Whatever a processor computes, the analysis holds it possible. Random programs run on both."""

import random

import pytest

from partita.wcet.flags import ANY, CONDITIONS
from partita.wcet.instructions import decode
from partita.wcet.state import State, joined, thawed, widened_state
from partita.wcet.values import ONES

REGISTERS = 3
EDGES = [0, 1, 2, 7, 8, 0xFF, 0x100, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**32 + 1, 2**63 - 1, 2**63, 2**64 - 1]


def signed(value, size):
    value &= (1 << size) - 1
    return value - (value >> (size - 1) << size)


BINARY = {
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "and": lambda a, b, _: a & b,
    "orr": lambda a, b, _: a | b,
    "eor": lambda a, b, _: a ^ b,
    "bic": lambda a, b, _: a & ~b,
    "orn": lambda a, b, _: a | ~b,
    "mul": lambda a, b, _: a * b,
    "udiv": lambda a, b, _: a // b if b else 0,
    "lsl": lambda a, b, width: a << b % width,
    "lsr": lambda a, b, width: a >> b % width,
    "asr": lambda a, b, width: signed(a, width) >> b % width,
    "ror": lambda a, b, width: (a << width | a) >> b % width,
}
UNARY = {
    "mov": lambda a, _: a,
    "mvn": lambda a, _: ~a,
    "neg": lambda a, _: -a,
    "clz": lambda a, width: width - a.bit_length(),
    "rbit": lambda a, width: int(f"{a:0{width}b}"[::-1], 2),
    "uxtb": lambda a, _: a & 0xFF,
    "sxtb": lambda a, _: signed(a, 8),
}
FIELDS = {
    "ubfx": lambda a, _, low, mask: a >> low & mask,
    "sbfx": lambda a, _, low, mask: signed(a >> low, mask.bit_length()),
    "ubfiz": lambda a, _, low, mask: (a & mask) << low,
    "bfi": lambda a, old, low, mask: old & ~(mask << low) | (a & mask) << low,
    "bfxil": lambda a, old, low, mask: old & ~mask | a >> low & mask,
}
SELECTIONS = {"csel": lambda b: b, "csinc": lambda b: b + 1, "csinv": lambda b: ~b, "csneg": lambda b: -b}
SETTING_FLAGS = {"cmp": "sub", "subs": "sub", "ccmp": "sub", "cmn": "add", "adds": "add", "tst": "and", "ands": "and"}


def flags_of(operation, a, b, width):
    result = BINARY[operation](a, b, width) & ONES[width]
    carry = {"add": a + b > ONES[width], "sub": a >= b, "and": False}[operation]
    overflow = operation != "and" and BINARY[operation](signed(a, width), signed(b, width), 0) != signed(result, width)
    return result >> (width - 1) << 3 | (result == 0) << 2 | carry << 1 | overflow


def holds(condition, nzcv):
    n, z, c, v = (bool(nzcv >> bit & 1) for bit in (3, 2, 1, 0))
    plain = {"eq": z, "hs": c, "mi": n, "vs": v, "hi": c and not z, "ge": n == v, "gt": n == v and not z}
    opposites = dict(zip(("ne", "lo", "pl", "vc", "ls", "lt", "le"), plain.values(), strict=True))
    return plain[condition] if condition in plain else not opposites[condition]


def any_condition(rng):
    return rng.choice(["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"])


def step(rng, x, nzcv):
    """Runs a random instruction on the registers `x`. Returns its mnemonic, its operands and the new flags."""
    letter, width = rng.choice([("w", 32), ("x", 64)])
    d, n, m = (rng.randrange(REGISTERS) for _ in range(3))
    a, b, result = x[n] & ONES[width], x[m] & ONES[width], None
    target, first, second = (f"{letter}{each}" for each in (d, n, m))
    name = rng.choice([*BINARY, *UNARY, *FIELDS, *SELECTIONS, *[*SETTING_FLAGS, "add", "sub", "and", "mov"] * 3])
    if name not in SELECTIONS and rng.random() < 0.6:
        b = rng.choice([1, 1, rng.randrange(10), rng.choice(EDGES)]) & ONES[width]
        second = f"#{b:#x}"
    operands = [target, first, second]
    if name in BINARY:
        result = BINARY[name](a, b, width)
    elif name in UNARY:
        operands, result = [target, first], UNARY[name](a, width)
    elif name in FIELDS:
        low, size = rng.randrange(8), rng.randrange(1, 9)
        operands, result = [target, first, f"#{low}", f"#{size}"], FIELDS[name](a, x[d], low, (1 << size) - 1)
    elif name in SELECTIONS:
        operands.append(any_condition(rng))
        result = a if holds(operands[-1], nzcv) else SELECTIONS[name](b)
    elif name == "ccmp":
        otherwise, condition = rng.randrange(16), any_condition(rng)
        operands = [first, second, f"#{otherwise}", condition]
        nzcv = flags_of("sub", a, b, width) if holds(condition, nzcv) else otherwise
    else:
        nzcv = flags_of(SETTING_FLAGS[name], a, b, width)
        result = BINARY[SETTING_FLAGS[name]](a, b, width) if name.endswith("s") else None
        operands = operands[result is None :]
    if result is not None:
        x[d] = result & ONES[width]
    return name, ", ".join(operands), nzcv


def admits(state, x, nzcv):
    ties = []
    for location, value in state.values.items():
        actual = x[location] & ONES[32 if value.is_partial else 64]
        if not value.low <= actual <= value.high or actual & ~value.bits or actual.bit_count() > value.population:
            return False
        ties += [(value.symbol, value.tie, actual - value.offset)] if value.symbol else []
    apart = any(a[0] == b[0] and (a[2] - b[2]) & ONES[min(a[1], b[1])] for a in ties for b in ties)
    apart |= any(a[0] == -b[0] and bool((a[2] + b[2]) & ONES[min(a[1], b[1])]) for a in ties for b in ties)
    return not apart and bool(state.flags.possible >> nzcv & 1)


@pytest.mark.parametrize("seed", range(4))
def test_no_instruction_branch_or_join_loses_what_really_happens(seed):
    rng, decided = random.Random(seed), 0
    for _ in range(250):
        x = [rng.choice([rng.choice(EDGES), rng.randrange(16), rng.getrandbits(64)]) for _ in range(REGISTERS)]
        states, nzcv, history, earlier = [State()], 0, [tuple(x)], State()
        for _ in range(14):
            name, operands, nzcv = step(rng, x, nzcv)
            for effect in decode(name, operands).effects:
                states = [case for each in states for case in _cases(effect, each)]
            condition = any_condition(rng)
            if branches := rng.random() < 0.4:
                taken = CONDITIONS[condition] if holds(condition, nzcv) else ANY & ~CONDITIONS[condition]
                decided += all(each.given(ANY & ~taken) is None for each in states)
                states = [case for each in states if (case := each.given(taken))]
            history.append((name, operands, branches and condition))
            states = [each for each in states if admits(each, x, nzcv)][:4]
            assert states, history
            blurred = [joined([earlier, *states]), joined([*states, earlier]), widened_state(earlier, states[0])]
            assert all(admits(each, x, nzcv) for each in blurred), history
            earlier = states[0].copy()
            if rng.random() < 0.15:
                states = [rng.choice([*blurred, thawed(earlier.frozen())])]
    assert decided > 100


def _cases(effect, state):
    cases = effect.apply(state)
    return [state] if cases is None else cases
