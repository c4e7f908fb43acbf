"""Whole systems, against values worked by hand. On qemu-virt a tick is 16 ns, and a step 1,200 ticks."""

import re
from itertools import permutations

from partita import resources
from partita.analysis import recovery
from partita.analysis.concurrency import companions
from partita.analysis.latency import latencies
from partita.analysis.supply import regimes_of
from tool.report.systems import crowd, description, resolved

MILLISECOND = 62_500
STEP = 1200
SWITCH = 1250
ATTRIBUTES = {"switchTime": "20us"}
FAILOVER = description(
    """
    <Partition name="primary" memory="4MiB">
      <On event="stack-overflow" action="switch-plan" plan="degraded"/>
    </Partition>
    <QueuingChannel name="readings" maxMessageSize="8B" depth="8">
      <Source partition="primary"/><Source partition="standby"/><Destination partition="display"/>
    </QueuingChannel>
    <Plan name="nominal" majorFrame="10ms">
      <Slot partition="display" duration="2ms"/><Slot partition="primary" start="4ms" duration="5ms"/>
    </Plan>
    <Plan name="degraded" majorFrame="20ms">
      <Slot partition="standby" duration="5ms"/><Slot partition="display" duration="5ms"/>
    </Plan>""",
    "display standby",
    **ATTRIBUTES,
)


def test_longest_wait_spans_the_end_of_the_frame(tmp_path):
    nominal, degraded = regimes_of(resolved(tmp_path, FAILOVER))
    assert nominal.supplies["display", 0].longest_wait == 8 * MILLISECOND + SWITCH
    assert degraded.supplies["display", 0].longest_wait == 15 * MILLISECOND + SWITCH


def test_latency_is_given_for_the_end_that_each_plan_runs(tmp_path):
    system = resolved(tmp_path, FAILOVER)
    found = [each for regime in regimes_of(system) for each in latencies(system.description, regime)]
    assert [(each.plan, each.source.partition, each.ticks) for each in found] == [
        ("nominal", "primary", 6 * MILLISECOND),
        ("degraded", "standby", 5 * MILLISECOND),
    ]


def test_cold_restart_counts_the_steps_that_fit_in_slots(tmp_path):
    system = resolved(tmp_path, FAILOVER)
    nominal, degraded = regimes_of(system)
    primary = system.partitions[1].description
    restart = recovery.cold_restart(primary, nominal)
    # A slot holds 259 steps. Clearing takes 256 + 22 of them, and copying 1,366 + 22.
    first_step = STEP + 5 * MILLISECOND + SWITCH
    assert restart.clearing_ticks == first_step + 10 * MILLISECOND + 19 * STEP
    assert restart.ticks == first_step + 50 * MILLISECOND + 93 * STEP
    assert restart.frames == 6
    assert recovery.cold_restart(primary, degraded) is None


def test_fault_too_late_in_its_slot_changes_plan_a_frame_later(tmp_path):
    system = resolved(tmp_path, FAILOVER)
    nominal, degraded = regimes_of(system)
    (change,) = recovery.plan_changes(system.partitions[1], nominal, system.board)
    assert (change.events, change.target) == (("stack-overflow",), "degraded")
    assert change.ticks == 32 * STEP + 11 * MILLISECOND
    assert not list(recovery.plan_changes(system.partitions[1], degraded, system.board))


def test_frame_with_a_fraction_of_a_tick_counts_at_its_longer(tmp_path):
    body = '<Plan name="p" majorFrame="1000008ns"><Slot partition="a" duration="0.4ms"/></Plan>'
    (regime,) = regimes_of(resolved(tmp_path, description(body, "a", **ATTRIBUTES)))
    assert regime.supplies["a", 0].longest_wait == 37_501 + SWITCH


def test_slots_that_only_touch_are_apart_and_a_scheduled_core_meets_all(tmp_path):
    body = """
    <Plan name="p" majorFrame="3ms">
      <Slot partition="a" duration="1ms"/><Slot partition="b" duration="1ms"/>
      <Slot partition="c" core="1" start="1ms" duration="2ms"/>
    </Plan>
    <Core id="2" scheduler="fair"><Run partition="d"/><Run partition="e"/></Core>"""
    system = resolved(tmp_path, description(body, "a b c d e"))
    together = {name: "".join(sorted(others)) for name, others in companions(system, *regimes_of(system)).items()}
    assert together == {"a": "de", "b": "cde", "c": "bde", "d": "abc", "e": "abc"}


def test_cyclic_companions_are_those_of_a_comparison_of_every_two_slots(tmp_path):
    system = resolved(tmp_path, crowd())
    pairs = permutations(system.description.plans[0].slots, 2)
    expected = {
        (one.partition, other.partition) for one, other in pairs if one.start < other.end and other.start < one.end
    }
    cyclic = system.description.plans[0].partitions
    found = companions(system, regimes_of(system)[0])
    assert {(one, other) for one in cyclic for other in found[one] & cyclic} == expected


def define(file, name):
    return int(re.search(rf"#define {name} \(?(\d+)", (resources.KERNEL / file).read_text())[1])


def test_step_counts_follow_the_kernel():
    message = define("../abi/partita/abi.h", "PART_ERROR_MESSAGE_MAX")
    writing = 4 + -(-message // define("health/report.c", "CHARACTERS_IN_A_STEP"))
    lines = define("lib/line.h", "LINE_TEXT_MAX") + 48, message + 256
    feeding = sum(-(-length // define("console/buffer.h", "CONSOLE_BYTES_SENT_IN_A_STEP")) + 1 for length in lines)
    assert 3 + writing + feeding <= recovery.STEPS_TO_A_HEALTH_ACTION
