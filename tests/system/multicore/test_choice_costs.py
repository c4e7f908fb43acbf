"""The scheduler's paths against the bounds that the admission test counts with."""

import pytest
from support import bare, build_system, grant, plan, system

from partita.layout.costs import CHOICE_INSTRUCTIONS, INSTRUCTIONS_FOR_EACH_PLAN, INSTRUCTIONS_FOR_EACH_RUN
from partita.pipeline import read_and_check
from partita.resolve.cores import choice_instructions
from system.kernel.tracing import trace_stretches
from system.multicore.systems import core, roles
from system.multicore.waking import CODE, RUN


def longest_choice(image, **options):
    """With the way into the kernel before it, and the way out after it."""
    _, stretches = trace_stretches(image, **options)
    return max(
        stretch.total() + stretches[index + 1].total() * ("machine_enter" in stretches[index + 1]) + 60
        for index, stretch in enumerate(stretches[:-1])
        if "scheduler_choose" in stretch
    )


@pytest.mark.parametrize("count", [2, 32])
@pytest.mark.parametrize("scheduler", RUN)
def test_no_choice_is_longer_than_the_compiler_assumes(tmp_path, scheduler, count):
    runs = {f"p{rank}": RUN[scheduler](rank) for rank in range(1, count + 1)}
    xml = system(*(bare(name, file="a.elf") for name in runs), core(scheduler, runs))
    longest = longest_choice(build_system(tmp_path, xml, guests=roles(a=CODE)))
    print(f"longest={longest}")
    assert longest <= CHOICE_INSTRUCTIONS + INSTRUCTIONS_FOR_EACH_RUN * count


def test_a_choice_that_catches_up_with_many_plans_is_allowed_for(tmp_path):
    plans = (plan(f"p{n}", {"b": 1000}, entry={"a": "warm-restart"} if n else None) for n in range(32))
    partitions = (
        bare("a", file="a.elf", watchdog="1s"),
        bare("b", grant("switch-plan", plans="p1"), grant("halt-system"), file="b.elf"),
    )
    xml = system(*partitions, *plans, core("dedicated", {"a": {}}, 1))
    guests = roles(
        a="listen(27); sleep_until(now() + 4 * MS);",
        b='listen(27); switch_plan("p1"); sleep_until(now() + 3 * MS); halt_system(0);',
    )
    longest = longest_choice(build_system(tmp_path, xml, guests=guests), cores=2, seconds=20)
    described = read_and_check(tmp_path / "system.xml")[0]
    print(f"longest={longest}")
    assert 31 * INSTRUCTIONS_FOR_EACH_PLAN < longest <= choice_instructions(described, described.cores[0])
