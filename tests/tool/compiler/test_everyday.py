"""What an integrator meets when editing a working system."""

from pathlib import Path

import pytest
from support.building import SELF_CONTAINED_EXAMPLES

from partita import pipeline
from partita.diagnostics import DescriptionError, Severity
from partita.rules.manual import all_explanations
from tool.compiler.descriptions import BOARD, edited, saved, summary
from tool.compiler.everyday import IN_BOARD, IN_FLIGHT, NAV_SLOT, PAYLOAD

EXPLANATIONS = all_explanations()
EXAMPLES = Path(__file__).parents[3] / "examples"
FLIGHT = (EXAMPLES / "flight" / "system.xml").read_text()


def findings(folder, text):
    try:
        return pipeline.examine(saved(folder, text))[1]
    except DescriptionError as refusal:
        return refusal.diagnostics


def assert_only(diagnostics, file, rule, line, mend):
    assert summary(diagnostics) == [(rule, line)]
    (found,) = diagnostics
    assert found.location.file.path.name == file
    assert mend in (found.mend or "")
    assert (found.severity is Severity.WARNING) == EXPLANATIONS[rule].startswith("A warning")


@pytest.mark.parametrize("mistake", IN_FLIGHT, ids=lambda mistake: mistake[0])
def test_slip_in_a_description_draws_one_diagnostic_with_its_mend(tmp_path, mistake):
    assert_only(findings(tmp_path, edited(FLIGHT, *mistake[3:])), "system.xml", *mistake[:3])


@pytest.mark.parametrize("mistake", IN_BOARD, ids=lambda mistake: mistake[0])
def test_slip_in_a_board_draws_one_diagnostic_with_its_mend(tmp_path, mistake):
    saved(tmp_path, edited(BOARD, *mistake[3:]), "mine.xml")
    assert_only(findings(tmp_path, edited(FLIGHT, "qemu-virt", "mine.xml")), "mine.xml", *mistake[:3])


@pytest.mark.parametrize("file", SELF_CONTAINED_EXAMPLES, ids=lambda file: file.parent.name)
def test_example_draws_no_warning(file):
    assert pipeline.examine(file)[1] == ()


@pytest.mark.parametrize(
    "edits",
    [
        ('Frame="20ms"', 'Frame="1s"'),
        ('Period="20ms"', 'Period="4ms"'),
        ("1MiB", "512MiB"),
        ('"qemu-virt"', '"qemu-virt" switchTime="2ms"'),
        ("control.c", "nav.c"),
        (NAV_SLOT, '<Slot partition="nav" duration="2ms"/>' * 2),
    ],
)
def test_ordinary_choice_draws_no_warning(tmp_path, edits):
    assert findings(tmp_path, edited(FLIGHT, *edits)) == ()


def test_memory_errors_come_in_the_same_run_as_the_others(tmp_path):
    text = edited(
        FLIGHT,
        *('"nav" memory="256KiB"', '"nav" memory="256KiB" address="0x50000000"'),
        *('"control" memory="256KiB"', '"control" memory="256KiB" address="0x50001000"'),
        *("1MiB", "2GiB", '"logger" memory="256KiB"', '"logger" memory="lots" address="0x50000000"'),
        *("depth", "dept", 'Slot partition="nav"', 'Slot partition="navv"', '"8ms"', '"8us"'),
    )
    assert summary(findings(tmp_path, text)) == [
        ("memory-overlap", 8),
        ("out-of-memory", 12),
        ("bad-quantity", 17),
        ("unknown-attribute", 29),
        ("unknown-partition", 41),
        ("slot-too-short", 43),
    ]


def test_warning_is_kept_beside_a_memory_error(tmp_path):
    text = edited(FLIGHT, PAYLOAD, 'memory="2GiB"', "<Grant", '<Grant right="halt-system"/><Grant')
    assert summary(findings(tmp_path, text)) == [("out-of-memory", 12), ("duplicate-grant", 19)]
