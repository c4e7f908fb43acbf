"""Tests of the measurement itself, on a sample. They need Clang 19, so only `make coverage-source` runs them."""

import subprocess

import pytest

from checks.mcdc import measuring
from checks.mcdc.reading import Measurements
from checks.mcdc.reasons import complaints
from partita.resources import KERNEL

HEADER = """static inline int both(int a, int b)
{
	return UNLIKELY(a && b);
}
"""
SAMPLE = """#include "sample.h"
int leave(int wanted);
int decide(int a, int b, int c)
{
	return (a || b) && (SWITCH || c);
}
int after_leaving(int wanted, int a)
{
	leave(wanted);
	if (a) {
		return both(a, wanted);
	}
	return 0;
}
"""
OTHER = """#include "sample.h"
int other(int a, int b)
{
	return both(a, b);
}
"""
MAIN = """#include <setjmp.h>
static jmp_buf back;
int decide(int, int, int), after_leaving(int, int), other(int, int);
int leave(int wanted) { if (wanted) longjmp(back, 1); return 0; }
#define RUN(call) if (setjmp(back) == 0) call;
int main(void) { CALLS }
"""
TESTS = {
    "decide(0, 0, 1)": {"a", "b"},
    "decide(1, 0, 1)": {"a", "c"},
    "decide(0, 1, 1)": {"b"},
    "decide(1, 0, 0)": {"c"},
    "after_leaving(0, 0)": {"a", "return 0"},
    "after_leaving(0, 1)": {"a", "b", "return both(a, wanted)"},
    "other(0, 1)": {"a"},
    "other(1, 1)": {"a", "b"},
}
"""What is missed without each. Each of `both`'s tests is needed, though they reach it from different files."""


def missed(folder, *programs, sample=SAMPLE):
    """Each program is the value of its constant, and its calls."""
    source, marked = folder / "source", folder / "marked"
    source.mkdir()
    for name, text in {"sample.h": HEADER, "sample.c": sample, "other.c": OTHER}.items():
        (source / name).write_text(text)
    measuring.mark_kernel(marked, source)
    measurements = Measurements(marked)
    for number, (constant, calls) in enumerate(programs):
        program = folder / str(number) / "program"
        program.parent.mkdir()
        main = program.with_suffix(".c")
        main.write_text(MAIN.replace("CALLS", " ".join(f"RUN({call})" for call in calls)))
        flags = (*measuring.PROBED, *measuring.MEASURED, f"-I{KERNEL / 'include'}", f"-DSWITCH={constant}")
        measuring.make_unless_current(program, [[measuring.CLANG, *flags, main, *marked.glob("*.c"), "-o", program]])
        subprocess.run([program], cwd=program.parent, check=True)
        measurements.add(program)
    lines = complaints(measurements.coverage(), [])
    return {line.replace(" condition ", " statement ").split(" statement ")[1] for line in lines}


def test_whole_set_leaves_no_gap(tmp_path):
    assert missed(tmp_path, (0, TESTS)) == set()


@pytest.mark.parametrize("removed", TESTS)
def test_removal_of_any_test_is_found_and_a_call_that_does_not_return_hides_none(tmp_path, removed):
    calls = [*(each for each in TESTS if each != removed), "after_leaving(1, 0)"]
    assert missed(tmp_path, (0, calls)) == TESTS[removed]


def test_programs_are_joined_but_no_pair_spans_two_values_of_a_constant(tmp_path):
    first = ["decide(1, 0, 0)", "after_leaving(0, 0)", "other(0, 1)"]
    assert missed(tmp_path, (0, first), (1, [each for each in TESTS if each not in first])) == {"c"}


def test_decision_that_clang_cannot_measure_is_refused(tmp_path):
    with pytest.raises(measuring.FailedError, match="unsupported MC/DC"):
        missed(tmp_path, (0, TESTS), sample=SAMPLE.replace("(SWITCH || c)", "!(b || c)"))
