"""The rule that makes a shipped figure of what the analysis finds."""

import pytest

from checks.bounds.sizing import Finding, size, with_room
from partita.layout.costs import Bound, Counts

BASE, EACH, ENTRY = Bound.CHOICE, Bound.EACH_RUN, Bound.ENTRY


def sized(shipped, *findings):
    figures, _ = size([Finding(terms, Counts(count)) for terms, count in findings], shipped)
    return [each.instructions for each in figures.values()]


@pytest.mark.parametrize(("need", "figure"), [(0, 0), (1, 2), (20, 21), (95, 100), (96, 110), (1143, 1300)])
def test_room_is_a_twentieth_rounded_up_to_two_digits(need, figure):
    assert with_room(need) == figure


@pytest.mark.parametrize(("found", "figure"), [(100, 560), (560, 560), (561, 590)])
def test_a_figure_stays_for_as_long_as_it_holds(found, figure):
    assert sized({BASE: Counts(560)}, ({BASE: 1}, 90), ({BASE: 1}, found)) == [figure]


def test_each_count_is_sized_alone():
    figures, _ = size([Finding({BASE: 1}, Counts(500, 200, 40))], {BASE: Counts(560, 100, 50)})
    assert figures[BASE] == Counts(560, 210, 50)


def test_a_term_covers_what_the_others_leave():
    assert sized({EACH: Counts(), BASE: Counts()}, ({BASE: 1}, 400), ({BASE: 1, EACH: 10}, 620)) == [21, 420]


def test_terms_that_are_sized_from_each_other_cover_both_cases():
    base, each = sized({BASE: Counts(), EACH: Counts()}, ({EACH: 1, BASE: 1}, 900), ({BASE: 1, EACH: 32}, 4000))
    assert 900 <= base + each < 1000
    assert 4000 <= base + 32 * each < 5300


def test_the_way_into_a_slot_is_exact():
    assert sized({ENTRY: Counts(12)}, ({ENTRY: 1}, 10)) == [10]


def test_a_bound_with_no_case_is_refused():
    with pytest.raises(AssertionError, match="no case sizes EACH_RUN"):
        sized({BASE: Counts(), EACH: Counts()}, ({BASE: 1}, 1))
