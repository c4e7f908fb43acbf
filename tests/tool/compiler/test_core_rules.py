"""Each mistake about cores, vCPUs and schedulers draws exactly one diagnostic."""

import re

import pytest

from partita.diagnostics import DescriptionError
from partita.model import limits
from partita.pipeline import examine
from tool.compiler.descriptions import BOARD, CORES, edited, saved, summary

# fmt: off
SECOND_SLOT = '<Slot partition="nav" vcpu="1" core="1" duration="4ms"/>'
MISTAKES = [
    ("unknown-partition", 18, 'no partition is named "nett"', 'Run partition="net"', 'Run partition="nett"'),
    ("unknown-vcpu", 15, '"nav" has no vCPU 3: it has vCPUs 0 to 2', 'vcpu="2"', 'vcpu="3"'),
    ("unknown-vcpu", 8, '"nav" has no vCPU 5', 'vcpu="1"', 'vcpu="5"'),
    ("unknown-vcpu", 12, '"nav" has no vCPU 1: it has only vCPU 0', ' vcpus="3"', ""),
    ("out-of-range", 2, 'vcpus="9"', 'vcpus="3"', 'vcpus="9"'),
    ("out-of-range", 15, 'vcpu="8"', 'vcpu="2"', 'vcpu="8"'),
    ("out-of-range", 14, 'id="8"', 'id="2"', 'id="8"'),
    ("unknown-core", 26, "has no core 7: it has cores 0 to 6", "qemu-virt", "seven.xml", 'id="5"', 'id="7"'),
    ("unknown-core", 12, "has no core 7", "qemu-virt", "seven.xml", 'core="1"', 'core="7"'),
    ("duplicate-core", 17, "core 2 is already declared", 'id="3"', 'id="2"'),
    ("duplicate-core", 14, 'a plan gives "nav" a slot on it', 'id="2"', 'id="0"'),
    ("vcpu-placed-twice", 12, 'vCPU 0 of "nav" has a slot on core 1, and another on core 0', 'vcpu="1" core', "core"),
    ("vcpu-placed-twice", 15, 'vCPU 1 of "nav" already has a slot on core 1', 'vcpu="2"', 'vcpu="1"'),
    ("vcpu-placed-twice", 23, 'vCPU 0 of "net" already has a <Run> on core 3', '"net" vcpu="1"', '"net"'),
    ("never-scheduled", 2, 'vCPU 1 of "nav" has no slot and no <Run>', SECOND_SLOT, ""),
    ("never-scheduled", 2, 'vCPU 0 of "nav" has no slot', "<Plan", "<!--Plan", "</Plan>", "-->"),
    ("missing-element", 14, "<Core> has no <Run>", '<Run partition="nav" vcpu="2"/>', ""),
    ("bad-value", 17, 'scheduler="prio"', '"priority"', '"prio"'),
    ("run-attributes", 15, "dedicated scheduler takes no weight", 'vcpu="2"', 'vcpu="2" weight="1"'),
    ("run-attributes", 27, "fair scheduler takes no priority", 'weight="3"', 'priority="0"'),
    ("run-attributes", 20, "priority scheduler needs a priority", ' priority="0"', ""),
    ("run-attributes", 18, "a budget needs a period", ' period="2ms"', ""),
    ("run-attributes", 18, "a period needs a budget", ' budget="1ms"', ""),
    ("run-attributes", 23, "deadline scheduler needs a budget", ' budget="3ms"', ""),
    ("run-attributes", 17, "no <Run> of core 3 suits the fair scheduler", '"priority"', '"fair"'),
    ("bad-quantity", 18, 'budget="1" has no unit', 'budget="1ms"', 'budget="1"'),
    ("dedicated-core-shared", 28, "core 5 is dedicated, but has 2 vCPUs", '"fair"', '"dedicated"', ' weight="3"', ""),
    ("duplicate-priority", 19, 'vCPU 0 of "net" already has priority 9', 'priority="5"', 'priority="9"'),
    ("bad-budget", 18, "budget of 1s is longer than its period of 2ms", 'budget="1ms"', 'budget="1s"'),
    ("bad-budget", 18, "the budget is 1us, but it takes", 'budget="1ms"', 'budget="1us"'),
    ("bad-budget", 24, "cannot be kept exactly", '"7ms"', '"7.000000000000001ms"'),
    ("budget-below-unbounded", 20, '"log" has no budget and is more urgent than vCPU 0 of "disk"',
     'priority="0"', 'priority="7"'),
    ("not-admitted", 19, 'vCPU 0 of "disk" could miss its budget by', "1.7ms", "2ms"),
    ("not-admitted", 18, 'vCPU 0 of "net" could miss', 'priority="5"', 'priority="10"'),
    ("not-admitted", 22, "core 4 is loaded to 102.", 'budget="2ms"', 'budget="2.8ms"'),
    ("first-vcpu-frozen", 13, '"nav" has time but its vCPU 0 has none',
     "</Plan>", f'</Plan><Plan name="safe" majorFrame="9ms">{SECOND_SLOT}</Plan>',
     "<Reserved", '<On event="deadline-miss" action="halt" plan="safe"/><Reserved'),
    ("stale-samples", 8, 'runs "nav" 5ms after "nav"', 'core="1"', 'core="1" start="6ms"'),
    ("slow-cold-restart", 30, "periods", 'colors="0-3 8" memory="1MiB"', 'memory="256MiB"',
     'budget="1ms"', 'budget="50us"', "<Reserved", '<On event="deadline-miss" action="cold-restart"/><Reserved'),
    ("reserved-outside-memory", 30, "is in no memory bank", "0x70000000", "0x90000000"),
    ("memory-overlap", 4, "overlaps a reserved range", "0x70000000", "0x48000000"),
]

NO_PLAN = """\
<System name="s" board="qemu-virt">
  <Partition name="a" memory="1MiB" watchdog="5ms"></Partition>
  <Partition name="b" memory="1MiB"/>
  <SamplingChannel name="c" maxMessageSize="8B">
    <Source partition="a"/><Destination partition="b" port="in" refreshPeriod="1us"/>
  </SamplingChannel>
  <Core id="0" scheduler="fair"><Run partition="a"/><Run partition="b"/></Core>
</System>
"""
WITH_NO_PLAN = [
    ("standby-has-time", 5, "<Destination", '<Source partition="b"/><Destination'),
    ("unknown-plan", 2, "</Partition>", '<Grant right="switch-plan" plans="safe"/></Partition>'),
    ("unknown-plan", 2, "</Partition>", '<On event="deadline-miss" action="halt" plan="safe"/></Partition>'),
    ("never-scheduled", 3, '<Run partition="b"/>', ""),
    ("switch-time-unused", 1, "board=", 'switchTime="1us" board='),
]
# fmt: on


def findings(folder, text):
    try:
        return examine(saved(folder, text))[1]
    except DescriptionError as refusal:
        return refusal.diagnostics


@pytest.mark.parametrize("text", [CORES, NO_PLAN, edited(CORES, 'vcpus="3"', 'vcpus="3" watchdog="1ms"')])
def test_sound_system_draws_nothing(tmp_path, text):
    assert not findings(tmp_path, text)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[0])
def test_mistake_is_reported_once(tmp_path, mistake):
    rule, line, words, *edits = mistake
    saved(tmp_path, edited(BOARD, '<Core affinity="7"/>', ""), "seven.xml")
    found = findings(tmp_path, edited(CORES, *edits))
    assert summary(found) == [(rule, line)]
    assert words in found[0].message


@pytest.mark.parametrize("mistake", WITH_NO_PLAN, ids=lambda mistake: mistake[0])
def test_mistake_in_a_system_with_no_plan_is_reported_once(tmp_path, mistake):
    rule, line, *edits = mistake
    assert summary(findings(tmp_path, edited(NO_PLAN, *edits))) == [(rule, line)]


@pytest.mark.parametrize(("old", "new", "largest"), [("1.7ms", "2ms", "1ms"), ('t="2ms"', 't="2.8ms"', "3ms")])
def test_offered_budget_is_the_largest_that_is_admitted(tmp_path, old, new, largest):
    text = edited(CORES, old, new)
    offered = re.search(r'of "net" budget="(.*?)"', findings(tmp_path, text)[0].mend)[1]
    microseconds = round(float(offered[:-2]) * {"ms": 1000, "us": 1}[offered[-2:]])
    for more, rules in ((0, []), (1, ["not-admitted"])):
        mended = edited(text, f'budget="{largest}"', f'budget="{microseconds + more}us"')
        assert [each.rule for each in findings(tmp_path, mended)] == rules


@pytest.mark.parametrize("surplus", [0, 1])
def test_runs_are_refused_only_past_the_limit(tmp_path, surplus):
    names = [f"p{number}" for number in range(limits.RUNS + surplus)]
    partitions = "".join(f'<Partition name="{name}" memory="1MiB"/>' for name in names)
    runs = "".join(f'<Run partition="{name}"/>' for name in names)
    text = f'<System name="a" board="qemu-virt">{partitions}<Core id="0" scheduler="fair">{runs}</Core></System>'
    assert summary(findings(tmp_path, text)) == [("too-many", 1)] * surplus
