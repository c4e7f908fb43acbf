"""Runs each TEST(name, system) of cases/*.c in a process of its own, on systems/<system>.xml."""

from functools import cache

import pytest

from .building import HERE, cases_in, write_system
from .running import run_loaded

CASES = [
    pytest.param(name, system, id=f"{source.stem}-{name}")
    for source in sorted(HERE.glob("cases/*.c"))
    for name, system in cases_in(source)
]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    @cache
    def load(system):
        output = tmp_path_factory.mktemp(system) / "system.bin"
        write_system(HERE / "systems" / f"{system}.xml", output)
        return output

    return load


@pytest.mark.parametrize(("name", "system"), CASES)
def test_case(host_program, loaded, name, system):
    run_loaded(host_program, loaded(system), name)
