"""A board's prices and a description's margin reach every time that comes of the kernel's paths."""

import re
from dataclasses import replace

import pytest

from partita.verifying import INSTALLATION
from partita_verify.verification import Verifier
from tool.verify.specimen import XML, build_specimen, built_in_board, said

TIME = 'instructionTime="16ns"'
PRICES = 'memoryAccessTime="3ns" cacheLineTime="21ns" deviceAccessTime="50ns" barrierTime="7ns"'
BOUNDS = dict.fromkeys(INSTALLATION.bounds, (100, 10, 20, 3, 2))
SPECIAL = "SWITCH STEP PIECE CHOICE GICV3_MASKING ENTRY TRACED_ENTRY"


def board(prices):
    return built_in_board("qemu-virt").replace(TIME, f"{TIME} {prices}")


def system(margin):
    return XML.replace('board="qemu-virt"', f'board="board.xml" pathMargin="{margin}"')


@pytest.mark.parametrize(
    ("prices", "margin", "step", "lengths"),
    [
        ("", "0%", None, [100, 100, 100, 100, 100, 100, 100]),
        ('memoryAccessTime="3ns"', "0%", None, [102, 116, 102, 104, 103, 100, 100]),
        ('cacheLineTime="21ns"', "0%", None, [127, 316, 127, 149, 141, 100, 100]),
        ('deviceAccessTime="50ns"', "0%", None, [110, 180, 110, 118, 115, 100, 100]),
        ('barrierTime="7ns"', "0%", None, [101, 108, 101, 102, 102, 100, 100]),
        ("", "12.5%", None, [113, 204, 113, 124, 120, 100, 100]),
        (PRICES, "10%", None, [153, 524, 153, 196, 180, 100, 100]),
        ("", "1%", (10_000, 0, 0, 0, 0), [101, 10_115, 115, 113, 109, 100, 100]),
    ],
)
def test_lengths_are_those_worked_out_by_hand(tmp_path, prices, margin, step, lengths):
    (tmp_path / "board.xml").write_text(board(prices))
    installation = replace(INSTALLATION, bounds=BOUNDS | ({"STEP_INSTRUCTIONS": step} if step else {}))
    found = Verifier(tmp_path / "system.xml", installation, system(margin)).path_lengths
    assert [found[f"{name}_INSTRUCTIONS"] for name in SPECIAL.split()] == lengths


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    return build_specimen(tmp_path_factory.mktemp("priced"), system("7%"), board(PRICES))


def test_compiler_and_verifier_agree_on_a_priced_system(priced):
    assert priced.against(priced.xml) == []


def test_another_margin_moves_every_derived_time_but_the_way_into_a_slot(priced):
    moved = set(re.findall(r"(\w+) is \d+ in the image", said(priced.changed("7%", "40%"))))
    assert sorted(moved) == [
        "budget_ticks",
        "factor",
        "masking_ticks",
        "offset_ns",
        "step_ticks",
        "switch_ticks",
        "throttle_ticks",
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"21ns"', '"0ns"', "its cacheLineTime is zero"),
        (TIME, "", "it states memoryAccessTime, and no instructionTime"),
    ],
)
def test_price_that_means_nothing_is_refused(priced, old, new, words):
    assert words in said(priced.on_board(old, new))
