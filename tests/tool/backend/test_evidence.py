"""`partita evidence`."""

import hashlib
import json
import shutil
import subprocess

import pytest
from spdx_tools.spdx.parser.json.json_parser import parse_from_file
from spdx_tools.spdx.validation.document_validator import validate_full_spdx_document
from support import partita

from partita import resources

SYSTEM = """<System name="flight" board="qemu-virt" xmlns:xi="http://www.w3.org/2001/XInclude">
  <Partition name="nav_1" memory="256KiB"><Code file="nav.c"/></Partition>
  <Partition name="bought" memory="256KiB"><Image file="../odd\\name.bin"/></Partition>
  <xi:include href="../plan.xml"/>
</System>"""
PLAN = """<Plan name="cruise" majorFrame="10ms">
  <Slot partition="nav_1" duration="6ms"/><Slot partition="bought" duration="4ms"/>
</Plan>"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    files = {
        "flight/a\\b.xml": SYSTEM,
        "flight/nav.c": '#include "nav.h"\nint main(void) { return DONE; }',
        "flight/nav.h": "#define DONE 0",
        "plan.xml": PLAN,
        "odd\\name.bin": "\0\0\0\x14",
    }
    (folder / "flight").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def make(project, output):
    return partita("evidence", project / "flight" / "a\\b.xml", "-o", output)


@pytest.fixture(scope="module")
def evidence(project):
    done = make(project, project / "out")
    assert done.returncode == 0, done.stderr
    return project / "out"


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_the_sums_cover_every_file_and_notice_a_change(evidence, tmp_path):
    copy = shutil.copytree(evidence, tmp_path / "copy")

    def check():
        return subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=copy, capture_output=True, check=False)

    assert check().stdout.count(b": OK\n") == sum(each.is_file() for each in copy.rglob("*")) - 1
    (copy / "report.html").write_text("")
    assert check().returncode == 1


def test_every_link_of_the_index_leads_to_a_file(evidence):
    targets = [part.partition(")")[0] for part in (evidence / "README.md").read_text().split("](")[1:]]
    assert {"manual/requirements.md", "image/bounds.json"} <= set(targets)
    assert [target for target in targets if not (evidence / target).is_file()] == []
    assert {f"checks/{each.name}" for each in resources.EVIDENCE.glob("*.json")} <= set(targets)


def test_the_digests_are_those_of_the_image_that_build_makes(evidence, project, tmp_path):
    assert partita("build", project / "flight" / "a\\b.xml", "-o", tmp_path).returncode == 0
    verdict = json.loads((evidence / "verification.json").read_text())
    assert verdict["digests"][0]["sha256"] == sha256(tmp_path / "system.img") == sha256(evidence / "image/system.img")
    assert (verdict["verified"], verdict["profile"]) == (True, "minimal")
    assert verdict["digests"][1]["sha256"] in (evidence / "report.html").read_text()


def test_the_bounds_come_with_their_counts_and_source_lines(evidence):
    bounds = {each["name"]: each for each in json.loads((evidence / "image/bounds.json").read_text())["bounds"]}
    assert 0 < bounds["switch"]["counts"]["instructions"] <= 400
    assert any("dispatch/cyclic.c" in line for line in bounds["switch"]["lines"])


def test_the_copy_of_the_description_can_be_checked(evidence):
    assert partita("check", evidence / "description" / "flight" / "a\\b.xml").returncode == 0
    assert sha256(evidence / "built-in-board" / "qemu-virt.xml") == sha256(resources.BOARDS / "qemu-virt.xml")


def test_the_bill_is_valid_spdx_and_ties_each_file_to_its_partition(evidence, project):
    bill = parse_from_file(str(evidence / "sbom.spdx.json"))
    assert validate_full_spdx_document(bill) == []
    names = {each.spdx_id: each.name for each in (*bill.packages, *bill.files)}
    ties = {
        (names.get(each.spdx_element_id), each.relationship_type.name, names[each.related_spdx_element_id])
        for each in bill.relationships
    }
    assert {
        ("flight", "CONTAINS", "partita-kernel"),
        ("nav_1", "GENERATED_FROM", "./nav.h"),
        ("nav_1", "STATIC_LINK", "picolibc"),
        ("bought", "GENERATED_FROM", "./../odd\\name.bin"),
    } <= ties
    assert not [tie for tie in ties if tie[:2] == ("bought", "STATIC_LINK")]
    header = next(each for each in bill.files if each.name == "./nav.h")
    assert sha256(project / "flight" / "nav.h") in [each.value for each in header.checksums]


def test_the_tools_are_named_with_their_versions(evidence):
    tools = json.loads((evidence / "tools.json").read_text())["tools"]
    assert tools["compiler"] in subprocess.check_output(["aarch64-linux-gnu-gcc", "--version"], text=True)
    assert {"partita", "binutils", "picolibc", "lxml"} <= tools.keys()


def test_nothing_tells_where_it_was_made(evidence, project):
    places = [str(project).encode(), str(resources.KERNEL.parent).encode() + b"/"]
    files = [each for each in evidence.rglob("*") if each.is_file()]
    assert [each for each in files if any(place in each.read_bytes() for place in places)] == []


def test_a_folder_with_files_in_it_is_left_alone(project, tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = make(project, tmp_path)
    assert (done.returncode, [each.name for each in tmp_path.iterdir()]) == (2, ["notes"])
    assert "not empty" in done.stderr


def test_a_failed_build_leaves_nothing(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns("out"))
    (copy / "flight" / "nav.h").write_text("")
    assert make(copy, tmp_path / "out").returncode == 1
    assert [each.name for each in tmp_path.iterdir()] == ["copy"]


def test_records_of_another_kernel_are_no_evidence(project, tmp_path, monkeypatch):
    for tree in (resources.KERNEL, resources.ABI):
        shutil.copytree(tree, tmp_path / tree.name)
    with (tmp_path / "kernel" / "ports" / "queue.c").open("a") as source:
        source.write("int more;\n")
    monkeypatch.setattr(resources, "KERNEL", tmp_path / "kernel")
    done = make(project, tmp_path / "out")
    assert done.returncode == 2
    assert "has changed since the check" in done.stderr
