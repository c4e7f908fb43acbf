"""Programs whose longest paths are known."""

import pytest

from partita.layout.costs import Counts
from partita.wcet.paths import Leg, Path

from .programs import WHOLE, longest, nops, program

SWITCH = """
cmp w0, #2; b.hi .Lout
adr x1, .Ltable; ldrb w0, [x1, w0, uxtw]; adr x1, .Lbase; add x0, x1, w0, sxtb #2; br x0
.Lbase: .Lfirst: {first}; .Lsecond: nop; eret
.Lthird: nop; nop; nop; .Lout: eret
"""
TABLE = ".Ltable: " + "; ".join(f".byte (.L{name} - .Lbase) / 4" for name in ("first", "second", "third"))
NEST = "ldr x0, [x0]; cbnz x0, 2b; ldr x1, [x1]; cbnz x1, 1b; eret"
OUTCOME = {"work": f"cbz x0, 1f; {nops(20)}; mov w0, #1; ret; 1: mov w0, #0; ret"}

PROGRAMS = {
    "the longer branch": (6, f"cbz x0, 1f; {nops(4)}; 1: eret"),
    "a constant loop": (1 + 10 * 3 + 1, "mov x0, #10; 1: nop; subs x0, x0, #1; b.ne 1b; eret"),
    "a loop up to a masked value": (
        2 + 7 * 4 + 3,
        "and x1, x1, #7; mov x0, #0; 1: cmp x0, x1; b.hs 2f; add x0, x0, #1; b 1b; 2: eret",
    ),
    "a pointer up to its end": (1 + 8 * 3 + 1, "add x1, x0, #64; 1: str xzr, [x0], #8; cmp x0, x1; b.ne 1b; eret"),
    "a loop that drops bits": (
        1 + 4 * 4 + 2,
        "and w0, w0, #0xf00; 1: cbz w0, 2f; sub w1, w0, #1; and w0, w0, w1; b 1b; 2: eret",
    ),
    "a loop that shifts": (1 + 8 * 2 + 1, "ldrb w0, [x0]; 1: lsr w0, w0, #1; cbnz w0, 1b; eret"),
    "a loop over a stated size": (3 * 3 + 3, "@at_most(x2, 200); 1: subs x2, x2, #64; b.lo 2f; b 1b; 2: eret"),
    "a loop over the room that is left": (
        8 + 8 * 2 + 1,
        """ldr w9, [x0]; mov w10, #100; sub w10, w10, w9; mov w11, #8; cmp w10, #8; csel w11, w10, w11, lo
        cmp w9, #100; b.eq 2f; 1: subs w11, w11, #1; b.ne 1b; 2: eret""",
    ),
    "a sum that is constant only in a loop's first turn": (
        2 + 3 * (2 + 1 + 9 + 3) + 1,
        f"""mov x2, #5; sub x1, x2, x0; @loop(a, 3); 1: @turn(a); cmp x0, #5; b.ne 2f; cbz x1, 2f; {nops(9)}
        2: ldr x0, [x3]; ldr x4, [x3]; cbnz x4, 1b; eret""",
    ),
    "nested loops": (
        1 + 3 * (1 + 4 * 2 + 2) + 1,
        "mov w0, #3; 1: mov w1, #4; 2: sub w1, w1, #1; cbnz w1, 2b; sub w0, w0, #1; cbnz w0, 1b; eret",
    ),
    "a loop with two entries": (
        2 + 3 * 3 + 1,
        "mov w0, #3; cbz x1, 2f; 1: nop; 2: sub w0, w0, #1; cbnz w0, 1b; eret",
    ),
    "a counter in the frame": (
        3 + 5 * 4 + 1,
        "sub sp, sp, #16; mov w0, #5; str w0, [sp]; 1: ldr w1, [sp]; sub w1, w1, #1; str w1, [sp]; cbnz w1, 1b; eret",
    ),
    "a marked loop": (50 * 2 + 1, "@loop(list, 50); 1: @turn(list); ldr x0, [x0]; cbnz x0, 1b; eret"),
    "a marked loop whose entry is a branch's target": (
        1 + 5 * 2 + 1,
        "b 2f; 2: @loop(list, 5); 1: @turn(list); ldr x0, [x0]; cbnz x0, 1b; eret",
    ),
    "marked loops in a nest": (
        3 * (4 * 2 + 2) + 1,
        f"@loop(a, 3); 1: @turn(a); @loop(b, 4); 2: @turn(b); {NEST}",
    ),
    "a total over a nest": (
        3 * 2 + 5 * 2 + 1,
        f"@loop(a, 3); @loop(b, 5); 1: @turn(a); 2: @turn(b); {NEST}",
    ),
    "a loop that the longest branch avoids": (
        1 + 30 + 1,
        f"@loop(a, 10); cbz x1, 2f; 1: @turn(a); ldr x0, [x0]; cbnz x0, 1b; eret; 2: {nops(30)}; eret",
    ),
    "one of two branches": (
        2 + 9 + 1,
        f"@loop(a, 1); cbz x0, 1f; @turn(a); {nops(5)}; 1: cbz x1, 2f; @turn(a); {nops(9)}; 2: eret",
    ),
    "one test made twice": (2 + 9 + 1, f"cbz x0, 1f; {nops(5)}; 1: cbnz x0, 2f; {nops(9)}; 2: eret"),
    "a flag from a comparison": (
        4 + 9 + 1,
        f"cmp x0, x1; cset w2, lo; b.hs 1f; {nops(5)}; 1: cbnz w2, 2f; {nops(9)}; 2: eret",
    ),
    "a conditional comparison": (5, f"mov x0, #1; cmp x0, #2; ccmp x1, #0, #4, eq; b.eq 1f; {nops(9)}; 1: eret"),
    "a word that says nothing of the upper half": (
        2 + 9 + 1,
        f"cbnz w0, 1f; cbz x0, 1f; {nops(9)}; 1: eret",
    ),
    "a sum that wraps": (4 + 9 + 1, f"and w0, w0, #7; sub w0, w0, #1; cmp w0, #6; b.ls 1f; {nops(9)}; 1: eret"),
    "a wait for the clock": (4 + 1, "1: isb; mrs x0, cntpct_el0; cmp x0, x1; b.lo 1b; eret"),
    "a wait in each turn of a loop": (
        6 * 5 + 1,
        "@loop(a, 6); 2: @turn(a); 1: mrs x0, cntpct_el0; cmp x0, x1; b.lo 1b; ldr x2, [x2]; cbnz x2, 2b; eret",
    ),
    "a marked wait": (2 + 1, "@wait(ready, 1); 1: @turn(ready); ldr x0, [x1]; cbz x0, 1b; eret"),
    "a store-exclusive that fails once": (2 * 3 + 1, "1: ldaxr w0, [x1]; stlxr w2, w3, [x1]; cbnz w2, 1b; eret"),
    "an exemption": (2, "cbz x0, 1f; @exempt(end); 2: b 2b; 1: eret"),
    "the firmware's registers": (3 + 9 + 1, f"mov x3, #0; smc #0; cbz x3, 1f; {nops(9)}; 1: eret"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_longest_path_is_found(tmp_path, name):
    expected, body = PROGRAMS[name]
    assert longest(tmp_path, body) == expected


CALLS = {
    "a returned constant": (1 + 23 + 1 + 1, f"bl work; cbnz w0, 1f; {nops(10)}; 1: eret", OUTCOME),
    "a tail call": (2 + 23 + 1 + 1, f"bl outer; cbnz w0, 1f; {nops(10)}; 1: eret", {"outer": "b work", **OUTCOME}),
    "an argument in each context": (
        2 * 3 + (2 + 9) * 2 + 1,
        "mov x0, #2; bl count; mov x0, #9; bl count; eret",
        {"count": "1: sub x0, x0, #1; cbnz x0, 1b; ret"},
    ),
    "one that never returns": (1 + 2, "bl leave; .word 0", {"leave": "nop; eret"}),
    "a register that the callee saves": (
        2 + 4 + 2,
        f"mov x19, #0; bl saver; cbz x19, 1f; {nops(9)}; 1: eret",
        {"saver": "str x19, [sp, #-16]!; mov x19, x0; ldr x19, [sp], #16; ret"},
    ),
    "a register that it does not": (
        2 + 2 + 1 + 9 + 1,
        f"mov x19, #0; bl spoiler; cbz x19, 1f; {nops(9)}; 1: eret",
        {"spoiler": "mov x19, x0; ret"},
    ),
    "a frame whose address is passed on": (
        4 + 2 + 2 + 9 + 1,
        f"sub sp, sp, #16; str xzr, [sp]; mov x0, sp; bl writer; ldr x0, [sp]; cbz x0, 1f; {nops(9)}; 1: eret",
        {"writer": "str x1, [x0]; ret"},
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls_are_followed(tmp_path, name):
    expected, body, functions = CALLS[name]
    assert longest(tmp_path, body, functions) == expected


def test_jump_table_leads_to_each_of_its_cases(tmp_path):
    assert longest(tmp_path, SWITCH.format(first="nop"), rodata=TABLE) == 7 + 4
    assert longest(tmp_path, SWITCH.format(first=nops(9)), rodata=TABLE) == 7 + 9 + 2
    assert longest(tmp_path, "mov w0, #1" + SWITCH.format(first=nops(9)), rodata=TABLE) == 1 + 7 + 2


def test_case_passes_no_mark_that_lies_before_its_label(tmp_path):
    analysis = program(tmp_path, "and w0, w0, #1" + SWITCH.format(first="@only_if(first)"), rodata=TABLE)
    assert analysis.worst([WHOLE], {"first": 0}).cost == 2 + 7 + 2


def test_loop_over_a_constant_string_ends_with_it(tmp_path):
    body = "adr x0, text; 1: ldrb w1, [x0], #1; cbnz w1, 1b; eret"
    assert longest(tmp_path, body, rodata='text: .asciz "seven.."') == 1 + 8 * 2 + 1


def test_error_that_the_kernel_lets_in_adds_its_handler(tmp_path):
    assert longest(tmp_path, "msr daifclr, #4; isb; eret", handler="nop; nop; eret") == 3 + 3


@pytest.mark.parametrize(("plans", "feature", "expected"), [(0, 0, 3), (7, 0, 3 + 7 * 3), (7, 1, 3 + 7 * 3 + 5)])
def test_parameters_bound_loops_and_close_branches(tmp_path, plans, feature, expected):
    body = f"""
        @loop(plan, plans, 0); 1: cbz x0, 2f; @turn(plan); ldr x0, [x0]; b 1b
        2: cbz x1, 3f; @only_if(feature); {nops(5)}; 3: eret
    """
    assert longest(tmp_path, body, parameters={"plans": plans, "feature": feature}) == expected


def test_branch_over_a_mark_does_not_pass_it(tmp_path):
    """Both ways lead to one address."""
    analysis = program(tmp_path, "cbz x0, 1f; @only_if(feature); 1: eret")
    assert analysis.worst([WHOLE], {"feature": 0}).cost == 3


LOOKS = f"1: @point(look); cbz x0, 2f; @point(long); {nops(9)}; 2: ldr x0, [x1]; cbnz x0, 1b; eret"


@pytest.mark.parametrize(
    ("legs", "expected"),
    [
        ([Leg(start=["look"], to=["look", "eret"])], 13),
        ([Leg(start=["look"], to=["look"], avoid=["long"])], 3),
        ([Leg(start=["look"], to=["look"]), Leg(to=["eret"], avoid=["look", "long"])], 12 + 4),
        ([Leg(start=["look"], to=["eret"], avoid=["look"]), Leg(start=["vector:8"], to=["look"])], 13 + 1),
        ([Leg(start=["vector:8"], to=["eret"], limits={"look": 5, "long": 2})], 1 + 5 * 3 + 2 * 9 + 1),
        ([Leg(start=["absent"], to=["eret"])], None),
    ],
)
def test_legs_choose_the_routes(tmp_path, legs, expected):
    worst = program(tmp_path, LOOKS).worst([Path("p", tuple(legs))], {})
    assert (worst and worst.cost) == expected


def test_path_that_starts_within_a_loop_has_all_its_turns(tmp_path):
    analysis = program(tmp_path, "@loop(a, 4); nop; @point(inside); 1: @turn(a); ldr x0, [x0]; cbnz x0, 1b; eret")
    assert analysis.worst([Path("p", (Leg(start=["inside"], to=["eret"]),))], {}).cost == 4 * 2 + 1


MIXED = f"""
cbz x0, 1f; {nops(20)}; eret
1: ldp x2, x3, [x1]; ldr x4, [x1, #16]; ldrb w5, [x2]; dsb sy; isb
.loc 2 9; str w0, [x6]; .loc 1 4; eret
"""


def test_each_count_has_its_own_worst_route(tmp_path):
    # Code: the vector's line, and two more. Data: 24 bytes that may cross a line, and one byte.
    assert program(tmp_path, MIXED).counts([WHOLE], {}) == Counts(23, 3, 3 + 2 + 1, 1, 2)


def test_prices_decide_which_route_is_the_worst(tmp_path):
    analysis = program(tmp_path, MIXED)
    worst = analysis.worst([WHOLE], {}, Counts(instructions=1, device_accesses=100))
    assert worst.cost == 9 + 100
    assert [(each.file, each.line, each.instructions) for each in analysis.lines(worst.route)][1:] == [
        ("program.c", 1, 1),
        ("program.c", 2, 5),
        ("drivers/mmio.h", 9, 1),
        ("program.c", 4, 1),
    ]


def test_surcharge_is_paid_at_each_pass(tmp_path):
    analysis = program(tmp_path, "mov x19, #3; 1: @point(firmware); smc #0; sub x19, x19, #1; cbnz x19, 1b; eret")
    assert analysis.worst([WHOLE], {}, surcharges={"firmware": 100}).cost == 2 + 3 * 103 + 1
