"""What `partita diff` takes for the same, the indirect effects that it finds, and what it prints."""

import re

import pytest
from support import partita, write_files

from tool.diff.systems import EVERYONE, FILES, IN_PLANS, SYSTEM, adding, compared, edited, tool, touched

DERIVED = edited(FILES, (' switchTime="40us"', ""))
INCLUDE = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{}"/>'
PROGRAMS = FILES | {"nav.c": '#include "parts/a.h"\n', "parts/a.h": '#include "b.h"', "parts/b.h": "1", "cam.bin": "2"}
NEWCOMER = adding('<Partition name="new" memory="1MiB" address="0x57000000"/>')
NO_READER = edited(FILES, ('<Grant right="read-health-log"/>', ""))

RETYPED = {
    "units": [('"5ms"', '"5000us"'), ('"1MiB"', '"0x100000"'), ('"64B"', '"0.0625KiB"')],
    "defaults": [('name="log"', 'name="log" console="output" vcpus="1"'), ('"idle"/>', '"idle" weight="1"/>')],
    "stated-start": [('"cam" duration', '"cam" start="6ms" duration')],
    "same-tick": [('"12ms" duration="2ms"', '"11.999999ms" duration="2ms"')],
    "default-rule": [adding('<On event="memory-violation" action="halt"/>')],
    "declared-port": [
        ('<Code file="nav.c"/>', '<Code file="./nav.c"/><Port name="out" kind="sampling" direction="source"/>')
    ],
    "split-range": [
        ('0x70000000" size="1MiB"/>', '0x70080000" size="512KiB"/><Reserved address="0x70000000" size="512KiB"/>')
    ],
}


@pytest.mark.parametrize("way", RETYPED)
def test_retyped_description_is_the_same(tmp_path, way):
    assert compared(tmp_path, FILES, edited(FILES, *RETYPED[way]))["same"]


def test_reordered_and_split_description_is_the_same(tmp_path):
    nav = re.search(r'<Partition name="nav".*?</Partition>', SYSTEM, re.DOTALL)[0]
    split = edited(PROGRAMS, (nav, ""), adding(INCLUDE.format("parts/nav.xml")))
    assert compared(tmp_path, PROGRAMS, split | {"parts/nav.xml": nav.replace("nav.c", "../nav.c")})["same"]


@pytest.mark.parametrize(
    ("edit", "others"),
    [
        (('name="net"', 'name="net" watchdog="1s"'), {"time": "cam disk log nav net", "health": "net"}),
        (adding('<Trace bufferSize="4KiB"/>'), {"time": EVERYONE, "platform": EVERYONE}),
    ],
    ids=["watchdog", "trace"],
)
def test_longer_derived_switch_time_touches_every_partition_with_a_slot(tmp_path, edit, others):
    found = compared(tmp_path, DERIVED, edited(DERIVED, edit))
    assert touched(found) == others
    assert "switchTime" in [change["subject"] for change in found["partitions"][0]["changes"]]


def test_larger_ram_touches_the_partitions_that_it_moves(tmp_path):
    floating = FILES | {"system.xml": re.sub(r' address="0x5\w+"', "", SYSTEM)}
    grown = edited(floating, ('"log" memory="1MiB"', '"log" memory="1028KiB"'))
    assert touched(compared(tmp_path, floating, grown)) == {"memory": "log nav net"}


def test_new_reader_touches_all_on_its_channel(tmp_path):
    new = edited(FILES, ("</SamplingChannel>", '<Destination partition="net"/></SamplingChannel>'))
    assert touched(compared(tmp_path, FILES, new)) == {"ports": "cam nav net", "time": "nav"}


def test_new_neighbour_touches_its_core_alone(tmp_path):
    new = edited(NO_READER, NEWCOMER, ('priority="1"/>', 'priority="1"/><Run partition="new" priority="0"/>'))
    assert touched(compared(tmp_path, NO_READER, new)) == {"time": "disk net"}


@pytest.mark.parametrize(
    "power", ['<Grant right="halt-system"/>', '<On event="application-error" action="switch-plan" plan="safe"/>']
)
def test_newcomer_with_power_over_the_system_touches_everyone(tmp_path, power):
    partition = f'<Partition name="new" memory="1MiB" address="0x57000000">{power}</Partition>'
    new = edited(FILES, adding(partition, '<Core id="3" scheduler="dedicated"><Run partition="new"/></Core>'))
    assert touched(compared(tmp_path, FILES, new)) == {"rights": EVERYONE}


def test_another_plan_at_boot_touches_those_in_the_plans(tmp_path):
    cruise = re.search(r'<Plan name="cruise".*?</Plan>', SYSTEM, re.DOTALL)[0]
    assert touched(compared(tmp_path, FILES, edited(FILES, (cruise, ""), adding(cruise)))) == {"time": IN_PLANS}


@pytest.mark.parametrize(("file", "owner"), [("nav.c", "nav"), ("parts/b.h", "nav"), ("cam.bin", "cam")])
def test_changed_file_touches_its_partitions_program(tmp_path, file, owner):
    assert touched(compared(tmp_path, PROGRAMS, PROGRAMS | {file: PROGRAMS[file] + " "})) == {"program": owner}


def test_renamed_image_is_the_same_program(tmp_path):
    assert compared(tmp_path, PROGRAMS, edited(PROGRAMS, ("cam.bin", "v2.bin")) | {"v2.bin": "2"})["same"]


def test_program_that_one_side_lacks_is_not_called_untouched(tmp_path):
    found = compared(tmp_path, PROGRAMS, FILES | {"cam.bin": "2"})
    assert touched(found) == {"program": "nav"}
    assert [each["name"] for each in found["partitions"] if each["program_compared"]] == ["cam"]


def test_text_names_the_changes_the_touched_and_the_untouched_with_no_toolchain(tmp_path):
    new = edited(PROGRAMS, ('"4ms"', '"5ms"'), ('"flight"', '"ground"'))
    done = partita(
        "diff", write_files(tmp_path / "old", PROGRAMS), write_files(tmp_path / "new", new), env={"PATH": ""}
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines() == [
        "the system:",
        "  platform: the system's name: flight -> ground",
        'partition "cam" is touched in time:',
        '  time: plan "cruise": slot 0 of vCPU 0: 6ms to 10ms -> 6ms to 11ms',
        '  time: interrupt latency of vCPU 0: from any instant under plan "cruise": 16.33632ms -> 15.33632ms',
        "touched: cam",
        "untouched: disk, idle, log, nav, net",
        "programs not compared, as their files are not on disk: disk, idle, log, net",
    ]


def test_json_has_the_documented_form(tmp_path):
    found = compared(
        tmp_path, FILES, edited(FILES, ('name="cam"', 'name="cam" criticality="B"'), ('"disk"', '"flash"'))
    )
    assert (list(found), found["format"]) == (["format", "old", "new", "same", "system", "partitions"], 1)
    assert found["partitions"][0] == {
        "name": "cam",
        "status": "touched",
        "aspects": ["policy"],
        "program_compared": False,
        "changes": [{"aspect": "policy", "subject": "criticality", "old": None, "new": "B"}],
    }
    assert [each["status"] for each in found["partitions"][1:5]] == ["removed", "added", "touched", "untouched"]


def test_errors_of_both_descriptions_are_reported_and_nothing_is_compared(tmp_path, capsys):
    old = write_files(tmp_path / "old", edited(FILES, ('"5ms"', '"5"')))
    new = write_files(tmp_path / "new", edited(FILES, ('<Run partition="net"', '<Run partition="nett"')))
    assert tool("diff", old, new, "--json") == (1, "")
    assert {str(old), str(new)} == set(re.findall(r"^(\S+):\d+: error", capsys.readouterr().err, re.MULTILINE))


def test_missing_file_is_a_wrong_call(tmp_path):
    assert tool("diff", write_files(tmp_path, FILES), tmp_path / "none.xml") == (2, "")
