"""The refusals and differences that the pages show are what the tool says."""

import json

import pytest
from support import partition, system
from tool.verify.specimen import build_specimen, with_bits_flipped
from tool.verify.tampering import Tampering

from docs.descriptions import needs, one, queue
from docs.desk import assert_as_shown, holds
from docs.pages import shown, shows


def flight(old="", new=""):
    return shown("xml", "description.md#the-description").replace(old, new)


@shows("text", "commands.md#commands")
def test_too_little_ram(desk):
    nav = '  <Partition name="nav" memory="16KiB">\n<Code file="nav.c"/></Partition>'
    desk.write({**one(nav), "nav.c": "int main(void) {}"})
    assert_as_shown(desk.run("partita build system.xml -o out", status=1), "commands.md#commands")


@shows("json", "commands.md#check")
def test_json(desk):
    desk.write({"system.xml": flight('duration="10ms"', 'start="4ms" duration="10ms"')})
    assert json.loads(desk.run("partita check system.xml --json", status=1)) == json.loads(
        shown("json", "commands.md#check")
    )


@shows("text", "commands.md#diff")
def test_diff(desk):
    desk.write({"old.xml": flight(), "new.xml": flight('duration="10ms"', 'duration="11ms"')})
    assert_as_shown(desk.run("partita diff old.xml new.xml", status=1), "commands.md#diff")


@shows("text", "description.md#diagnostics")
def test_misspelt_name(desk):
    desk.write({"flight.xml": flight('<Slot partition="nav"', '<Slot partition="navv"')})
    assert_as_shown(desk.run("partita check flight.xml", status=1), "description.md#diagnostics")


@shows("text", "profiles.md#pinning")
def test_profile_that_is_too_small(desk):
    bell = '  <Doorbell name="ready" from="nav" to="log"/>\n</System>'
    desk.write({"flight.xml": shown("xml", "profiles.md#pinning").replace("</System>", bell)})
    assert_as_shown(desk.run("partita check flight.xml", status=1), "profiles.md#pinning")


@shows("text", "verifier.md#the-verifier")
def test_image_with_a_right_that_its_description_lacks(desk):
    described = flight('<Image file="payload.elf"/>', '<Code file="nav.c"/>')
    granted = described.replace("<On ", '<Grant right="halt-system"/><On ')
    desk.write({"flight.xml": described, "granted.xml": granted, "nav.c": "int main(void) {}"})
    printed = desk.run("partita build granted.xml -o out\npartita verify flight.xml out/system.elf", status=1)
    assert_as_shown(printed, "verifier.md#the-verifier")


@shows("text", "verifier.md#the-proofs-assumptions")
def test_image_that_breaks_an_assumption_of_the_proofs(desk):
    tampering = Tampering(build_specimen(desk.folder))
    flips = tampering.setting({"header.partitions[0].ports[2].stride": 63})
    (desk.folder / "changed.img").write_bytes(with_bits_flipped(tampering.image, flips))
    printed = desk.run("mv system.xml flight.xml\npartita verify flight.xml changed.img", status=1)
    assert_as_shown(printed, "verifier.md#the-proofs-assumptions")


@shows("text", "needs.md#needs")
def test_missed_budget(desk):
    desk.write(needs(shown("xml", "needs.md#needs"), sense="1.9392ms"))
    assert_as_shown(desk.run("partita check system.xml", status=1), "needs.md#needs")


@shows("text", "planning.md#when-there-is-no-plan")
def test_impossible_plan(desk):
    budgets = {"nav": 6, "cam": 5}
    wanted = [f'<Need partition="{name}" period="10ms" budget="{ms}ms" core="0"/>' for name, ms in budgets.items()]
    xml = system(*map(partition, budgets), '<Plan name="cruise">', *wanted, "</Plan>", switchTime="20us")
    desk.write({"system.xml": xml})
    assert_as_shown(desk.run("partita plan system.xml -o new.xml", status=1), "planning.md#when-there-is-no-plan")


@shows("text", "flow-policy.md#reading-a-violation")
def test_forbidden_flow(desk):
    other = partition("other", '\n  <Grant right="halt-system"/>\n')
    policy = '<FlowPolicy>\n  <Forbid from="high" to="low" exceptVia="guard"/>\n</FlowPolicy>'
    desk.write(one(other, queue("notes", "high", "other"), policy, names="high guard low"))
    assert_as_shown(desk.run("partita check system.xml", status=1), "flow-policy.md#reading-a-violation")


@shows("text", "importing.md#the-list")
def test_list_of_an_import(desk):
    config = """<ARINC_653_Module ModuleName="m">
        <Partition PartitionIdentifier="1" PartitionName="nav" EntryPoint="main"/>
        <Partition PartitionIdentifier="1" PartitionName="cam" EntryPoint="main"/>
        <Partition_Memory PartitionName="nav"><Memory_Requirements Type="DATA" SizeBytes="80000"/></Partition_Memory>
        <Module_Schedule MajorFrameSeconds="0.02">
          <Partition_Schedule PartitionName="nav">
            <Window_Schedule WindowStartSeconds="0" WindowDurationSeconds="0.01"/>
          </Partition_Schedule>
          <Partition_Schedule PartitionName="cam">
            <Window_Schedule WindowStartSeconds="0.01" WindowDurationSeconds="0.01"/>
          </Partition_Schedule>
        </Module_Schedule>
        </ARINC_653_Module>"""
    desk.write({"config.xml": config})
    assert_as_shown(desk.run("partita import config.xml -o system.xml"), "importing.md#the-list")


@pytest.mark.parametrize(
    ("printed", "same"),
    [
        ("before\nfault pc=0x40000200 address=0x0\nin main\n", True),
        ("fault pc=0x4000011c address=0x8\nin main\n", False),
        ("fault pc=0x4000011c address=0x0\nbetween\nin main\n", False),
        ("no fault pc=0x4000011c address=0x0\nin main\n", False),
    ],
)
def test_comparison_forgives_only_what_moves_with_libpart(printed, same):
    assert holds(printed, "fault pc=0x4000011c address=0x0\nin main\n") == same
