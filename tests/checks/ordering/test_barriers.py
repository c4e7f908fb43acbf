"""No barrier can slip past the search for them, or past the list of reasons."""

import pytest

from checks.ordering.barriers import Barrier, find_in_file, numbered
from checks.ordering.running import Order
from checks.ordering.verdicts import problems
from checks.ordering.weakening import Need

SOURCE = """\
#define LOAD_ACQUIRE(place) \\
	__atomic_load_n(place, __ATOMIC_SEQ_CST)
/* STORE_RELEASE(&x, 1) and "dsb sy" in a comment */
static bool first(struct a *a)
{
	STORE_RELEASE(&a->each[REQUEST_STOP], LOAD_ACQUIRE(&a->b[a->c[1]].size));
	BARRIER("isb");
	BARRIER("isb; dsb ishst");
	return LOAD_ACQUIRE(&size) != 0;
}

_Noreturn void
second(void)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
	__asm__ volatile("ldaxr x0, [x1]; casal x0, x1, [x2]" : : : "memory");
	panic("in any case");
}
"""


def test_each_form_of_barrier_is_found_in_c():
    assert [(each.line, each.name) for each in find_in_file("a.c", SOURCE)] == [
        (6, "a.c first store REQUEST_STOP"),
        (6, "a.c first load size"),
        (8, "a.c first dsb ishst"),
        (9, "a.c first load size 2"),
        (15, "a.c second fence"),
        (16, "a.c second __atomic_fetch_add count"),
        (17, "a.c second ldaxr"),
        (17, "a.c second casal"),
    ]


def test_barriers_are_found_in_assembly():
    text = "\tdmb\tsy /* dsb sy */\n\tSTLRB w0, [x1]\n\tldr x0, [x1]\n\tdmb sy\n"
    assert [each.name for each in find_in_file("a.S", text)] == ["a.S dmb sy", "a.S STLRB", "a.S dmb sy 2"]


def test_numbering_keeps_the_text_and_its_lines():
    outer, inner, *_ = find_in_file("a.c", SOURCE)
    lines = numbered("a.c", SOURCE).splitlines()
    assert len(lines) == len(SOURCE.splitlines())
    assert lines[5] == (
        f"\tAT_SITE({outer.number}, STORE_RELEASE(&a->each[REQUEST_STOP], "
        f"AT_SITE({inner.number}, LOAD_ACQUIRE(&a->b[a->c[1]].size))));"
    )


NEEDED = Need(Order.ONE_WAY, "queue", "race")
SPARE = Need(Order.RELAXED, "queue", "race")
DOUBTED = Need(Order.ONE_WAY, "queue", "load-buffering")
BY_NAME = {"reason": "why", "barriers": ["a.c f load x"]}


@pytest.mark.parametrize(
    ("need", "listed", "problem"),
    [
        (NEEDED, [], None),
        (SPARE, [BY_NAME], None),
        (None, [{"reason": "why", "files": {"a.c": 1}}], None),
        (SPARE, [], "no scenario misses"),
        (DOUBTED, [], "no scenario misses"),
        (None, [], "no scenario misses"),
        (SPARE, [{"reason": "why", "files": {"a.c": 0}}], "no scenario misses"),
        (None, [{"reason": "why", "files": {"a.c": 0}}], "has 1 barriers that no scenario runs, and not 0"),
        (NEEDED, [BY_NAME], "take it out"),
        (NEEDED, [{"reason": "why", "barriers": ["gone"]}], 'there is no barrier "gone"'),
    ],
)
def test_a_barrier_is_either_needed_or_listed(need, listed, problem):
    found = list(problems({Barrier("a.c f load x", "a.c", 1, True, None): need}, listed))
    assert [problem in each for each in found] == ([True] if problem else [])
