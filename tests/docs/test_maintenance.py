"""The samples for those who change the kernel."""

import re

from checks.mcdc.reasons import read_reasons
from checks.runtime_errors.configurations import CONFIGURATIONS
from checks.runtime_errors.program import Program
from support import ROOT

from docs.desk import Desk
from docs.pages import shown, shows
from partita.wcet.catalogue import BOUNDS


@shows("sh", "timing-analysis.md#looking-at-a-path")
def test_every_path_is_listed_and_the_switch_is_shown_by_line(desk):
    every, switch = map(desk.run, shown("sh", "timing-analysis.md#looking-at-a-path").splitlines())
    assert re.findall(r"(?m)^(\S+): ", every) == [each.name for each in BOUNDS]
    assert re.match(r"switch: .*\n +\d+ ", switch)
    assert re.search(r"\w\.c:\d+", switch)


@shows("toml", "coverage.md#closing-a-gap")
def test_gap_is_one_of_those_recorded():
    (gap,) = read_reasons(shown("toml", "coverage.md#closing-a-gap"))
    assert gap in read_reasons((ROOT / "tests/checks/mcdc/gaps.toml").read_text())


@shows("sh", "proofs.md#after-a-change-to-the-kernel")
def test_command_for_some_proofs_names_what_exists():
    """It cannot run here, as only `make prove` fetches CBMC."""
    command, _, arguments = shown("sh", "proofs.md#after-a-change-to-the-kernel").partition(" --")
    option, configuration, flag, folder, function = f"--{arguments}".split()
    usage = Desk(ROOT).run(f"{command.replace('.venv/bin/', '')} --help")
    assert {option, flag} <= set(usage.split())
    functions = Program(configuration, *CONFIGURATIONS[configuration]).kernel_functions()
    assert function in functions
    assert any(each.file.startswith(f"{folder}/") for each in functions.values())
