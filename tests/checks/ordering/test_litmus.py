"""The explorer gives the classic litmus tests the outcomes that Armv8-A does. litmus.c has the notation."""

import itertools
import math

import pytest

from checks.ordering.building import build_litmus
from checks.ordering.running import run

SHAPES = {
    "MP": (["Wx1 Wy1", "Ry Rx"], "1 0"),
    "SB": (["Wx1 Ry", "Wy1 Rx"], "0 0"),
    "LB": (["Rx Wy1", "Ry Wx1"], "1 1"),
    "S": (["Wx2 Wy1", "Ry Wx1"], "1 2"),
    "R": (["Wx1 Wy1", "Wy2 Rx"], "0 1 2"),
    "2+2W": (["Wx2 Wy1", "Wy2 Wx1"], "2 2"),
    "WRC": (["Wx1", "Rx Wy1", "Ry Rx"], "1 1 0"),
    "RWC": (["Wx1", "Rx Ry", "Wy1 Rx"], "1 0 0"),
    "IRIW": (["Wx1", "Rx Ry", "Wy1", "Ry Rx"], "1 0 1 0"),
    "ISA2": (["Wx1 Wy1", "Ry Wz1", "Rz Rx"], "1 1 0"),
}

# Arm's barrier-ordered-before: whether each form keeps its two accesses in order. As Armv8-A is multi-copy atomic,
# each outcome above is forbidden exactly if every core's pair is kept in order.
FORMS = {
    "WW": {"W W": False, "W dmb.sy W": True, "W dmb.st W": True, "W dmb.ld W": False, "W L": True, "L W": False},
    "RR": {"R R": False, "R dmb.sy R": True, "R dmb.ld R": True, "R dmb.st R": False, "A R": True, "R A": False},
    "RW": {"R W": False, "R dmb.sy W": True, "R dmb.ld W": True, "R dmb.st W": False, "A W": True, "R L": True},
    "WR": {"W R": False, "W dmb.sy R": True, "W dmb.st R": False, "W dmb.ld R": False, "L A": True, "L R": False}
    | {"W A": False, "L Q": False},
}

# By their names in herdtools7's catalogue for AArch64, where they have one.
OTHERS = {
    "CoRR": (["Wx1", "Rx Rx"], "1 0", False),
    "CoRW2": (["Wx1", "Rx Wx2"], "1 1", False),
    "CoWR": (["Wx1 Rx", "Wx2"], "2 1", False),
    "CoWW": (["Wx1 Wx2", "Rx"], "0 1", False),
    "MP+rel+acqpc": (["Wx1 Ly1", "Qy Rx"], "1 0", False),
    "a core reads its own store early": (["Wx1 Ax Ry", "Wy1 Ay Rx"], "1 0 1 0", True),
    "but not its own STLR by LDAR": (["Lx1 Ax Ry", "Ly1 Ay Rx"], "1 0 1 0", False),
    "STLR and LDAR order what lies around them": (["Wx1 Lz1 Az Ry", "Wy1 dmb.sy Rx"], "1 0 0", False),
    "a word is read whole": (["Wm257", "Rm"], "1", False),
    "a word's bytes are not read in order": (["Wm257", "Rx Ry"], "1 0", True),
    "a word that holds a core's own byte": (["Wx1 Rm", "Wy1 Rm"], "1 256", True),
    "the same by STLR and LDAR": (["Lx1 Am", "Ly1 Am"], "1 256", False),
    "one of two swaps succeeds": (["Cx1", "Cx2"], "0 0", False),
    "no store splits a swap": (["Cx1", "Wx2"], "0 1", False),
    "a barrier does not wait for a posted write": (["Px1 dmb.sy Wy1", "Ay Dx"], "1 0", True),
    "a read of the device does": (["Px1 Dz dmb.sy Wy1", "Ay Dx"], "0 1 0", False),
}


@pytest.fixture(scope="module")
def litmus(tmp_path_factory):
    program = build_litmus(tmp_path_factory.mktemp("litmus"))
    return lambda cores, outcome, orders="": run([program, *cores, outcome], orders)


def forms_of(core):
    steps = core.split()
    if len(steps) == 1:
        return [(core, True)]
    forms = FORMS[steps[0][0] + steps[1][0]]
    return [(f"{form[0]}{steps[0][1:]}{form[1:]}{steps[1][1:]}", kept) for form, kept in forms.items()]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_forbidden_exactly_where_every_core_has_its_barrier(litmus, shape):
    cores, outcome = SHAPES[shape]
    found, expected = {}, {}
    for variant in itertools.product(*map(forms_of, cores)):
        programs = tuple(program for program, _ in variant)
        found[programs] = litmus(programs, outcome).failure
        # The outcome of LB is never run. That it could come about is itself a failure.
        allowed = "load-buffering" if shape == "LB" else "assertion"
        expected[programs] = None if all(kept for _, kept in variant) else allowed
    assert found == expected


@pytest.mark.parametrize("name", OTHERS)
def test_coherence_forwarding_mixed_sizes_swaps_and_devices(litmus, name):
    cores, outcome, allowed = OTHERS[name]
    assert litmus(cores, outcome).failure == ("assertion" if allowed else None)


@pytest.mark.parametrize(
    ("cores", "races"),
    [
        (["wx1", "rx"], True),
        (["wx1", "Ax"], True),
        (["wx1", "wy1"], False),
        (["rx", "rx"], False),
        (["wx1 Lz1", "Az rx"], True),  # where it has read 0
    ],
)
def test_plain_accesses_that_nothing_orders_race(litmus, cores, races):
    assert litmus(cores, "9").failure == ("race" if races else None)


@pytest.mark.parametrize(("cores", "failure"), [(["wx1 wy1", "ry rx"], "assertion"), (["wx1 Ly1", "Ay rx"], None)])
def test_a_listed_race_is_explored_as_relaxed_accesses_are(litmus, cores, failure):
    assert litmus(cores, "1 0", "tolerate 0 0 ffffffffffff\n").failure == failure


@pytest.mark.parametrize(
    ("cores", "executions"),
    [
        (["Wx1 Ry", "Wy1 Rx"], 4),
        (["Lx1 Ay", "Ly1 Ax"], 3),
        (["Wx1 Wx2 Wx3", "Wx4 Wx5", "Wx6"], math.factorial(6) // (6 * 2)),
        (["Rx Rx Rx", "Wx1 Wx2 Wx3 Wx4"], math.comb(7, 3)),
        (["Wx1", "Rx Ry", "Wy1", "Ry Rx"], 16),
    ],
)
def test_each_execution_is_met_once(litmus, cores, executions):
    assert litmus(cores, "9").executions == executions
