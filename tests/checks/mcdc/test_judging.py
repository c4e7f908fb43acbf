"""The parts of the check that need no compiler. with_clang.py has the rest."""

import pytest

from checks.mcdc.probes import LABEL, with_probes, without_probes
from checks.mcdc.reading import Coverage, Item, Place, has_pair
from checks.mcdc.reasons import complaints, read_reasons
from partita.resources import KERNEL


def marked(body):
    return LABEL.sub("@", with_probes(f"void f(void)\n{{\n\t{body}\n}}\n")).splitlines()[2].strip()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (a) { b(); } else if (c && d) { e(); }", "@if (a&&always_) { @b(); } else @if (c && d) { @e(); }"),
        ("for (a = 0; a < b; a++) { } for (;;) { }", "@for (a = 0; a < b&&always_; a++) { } @for (;;) { }"),
        ("do { a = b ? c : d; } while (e != ';');", "@do { @a = b &&always_? c : d; } while (e != ';'&&always_);"),
        ("switch (a) { case 1: default: break; }", "@switch (a) { case 1: default: @break; }"),
        ("return a && f(b ? c : d);", "@return a && f(b ? c : d);"),
        ("MACRO(a ? b : c);", "@MACRO(a ? b : c);"),
        ("static int a; (void)b; WCET_TURN(c); /* d; */", "static int a; (void)b; WCET_TURN(c); /* d; */"),
    ],
)
def test_each_statement_and_each_lone_condition_gets_a_probe(body, expected):
    assert marked(body) == expected


def test_probes_change_nothing_else_in_the_kernel():
    for path in KERNEL.rglob("*.[ch]"):
        lines = zip(
            path.read_text().split("\n"), without_probes(with_probes(path.read_text())).split("\n"), strict=True
        )
        assert all(before == after or before.startswith("#pragma GCC unroll") for before, after in lines), path


def test_pair_differs_in_its_condition_and_the_outcome_alone():
    """Of (a || b) && c."""
    assert [has_pair({"T-TT", "FF-F"}, index) for index in range(3)] == [True, False, False]
    assert [has_pair({"T-TT", "FTFF"}, index) for index in range(3)] == [False, False, False]
    assert [has_pair({"T-TT", "FTTT"}, index) for index in range(3)] == [False, False, False]


def judged(entry, *conditions):
    """The conditions are those of one function, each with whether it is covered."""
    items = [Item(Place("a.c", line, 1), "f", *each) for line, each in enumerate(conditions, 1)]
    reasons = read_reasons(f'[[gap]]\nfile = "a.c"\nkind = "defensive"\nreason = "Why."\n{entry}')
    return list(complaints(Coverage([], [], items), reasons))


NAMED = 'function = "f"\nconditions = ["a != 0xf"]'


def test_reason_outlives_a_change_of_brackets_spaces_and_suffixes():
    assert judged(NAMED, ("(a  != 0xfU)", False)) == []


def test_reason_serves_one_gap():
    assert judged(NAMED, ("a != 0xf", False), ("a != 0xf", False)) == [
        "kernel/a.c:2: f: no test and no reason for the condition a != 0xf"
    ]


@pytest.mark.parametrize("entry", [NAMED, 'uncalled = ["f"]'])
@pytest.mark.parametrize("conditions", [[("a != 0xf", True)], []], ids=["covered", "gone"])
def test_reason_without_its_gap_is_stale(entry, conditions):
    (complaint,) = judged(entry, *conditions)
    assert "a stale reason" in complaint


def test_reason_needs_a_known_kind():
    with pytest.raises(ValueError, match="a kind among"):
        read_reasons(f'[[gap]]\nfile = "a.c"\nkind = "hard"\nreason = "Why."\n{NAMED}')
