"""What the page says of devices, shared memory and doorbells."""

import pytest
from support import EXAMPLES, write_system

from tool.report.pages import digest, page_of, rows, text
from tool.report.systems import description

BODY = """<Partition name="camera" memory="1MiB"><Device name="rtc" at="0x10000000"/></Partition>
<Partition name="vision" memory="4MiB" load="late"><Image file="Image" initrd="root.cpio" cmdline="a&lt;b"/></Partition>
<SharedMemory name="frames" size="8KiB" address="0x50000000" cache="none" file="first.bin" keep="true">
  <Map partition="camera" access="read-write"/><Map partition="vision" access="read" at="0x30000000"/>
</SharedMemory>
<Doorbell name="ready" from="camera" to="other" minInterval="1ms"/>
<Plan name="p" majorFrame="10ms">
  <Slot partition="camera" duration="2ms"/><Slot partition="vision" duration="6ms"/>
  <Slot partition="other" duration="2ms"/>
</Plan>"""
RISKY = BODY.replace(
    'at="0x10000000"/>', '/><Device name="virtio" unprotectedDma="accept-that-it-can-reach-all-memory"/>'
)


@pytest.fixture
def page(tmp_path):
    for name in ("root.cpio", "first.bin"):
        (tmp_path / name).write_text(name)
    return page_of(write_system(tmp_path, description(BODY, "other")), tmp_path)


def test_maps_show_devices_and_shared_memory_with_their_access(page):
    found = rows(page, "memory")
    assert ["0x09010000", "0x09010fff", "4KiB", "Device rtc of camera"] in found
    assert ["0x50000000", "0x50001fff", "8KiB", "Shared memory frames"] in found
    assert ["camera", "0x10000000", "0x10000fff", "4KiB", "rtc", "read, write (device)", "0x09010000"] in found
    assert ["vision", "0x30000000", "0x30001fff", "8KiB", "frames", "read (shared, uncached)", "0x50000000"] in found


def test_contract_shows_what_concerns_its_partition_and_no_more(page):
    device = ["rtc", "arm,pl031 arm,primecell", "34 level", "none"]
    area = ["frames", "camera", "vision", "uncached, starts as first.bin, kept across reset-system"]
    bell = ["ready", "camera", "other", "64", "1ms"]
    for name, expected in {"camera": [device, area, bell], "vision": [area], "other": [bell]}.items():
        assert [row for row in rows(page, f"contract-{name}") if row in (device, area, bell)] == expected
    assert "It is loaded late" in text(page.get_element_by_id("contract-vision"))
    assert "Command line: a<b" in text(page.get_element_by_id("contract-vision"))
    assert "It is loaded late" not in text(page.get_element_by_id("contract-camera"))


def test_shared_memory_carries_data_and_a_doorbell_does_not(page):
    assert page.xpath('//path[@class="arrow data"]/title/text()') == ["camera to vision"]
    assert page.xpath('//path[@class="arrow other"]/title/text()') == ["camera to other"]


def test_digests_cover_an_initrd_and_first_contents(page, tmp_path):
    assert rows(page, "inputs")[-2:] == [
        ["Initrd of vision", "root.cpio", digest(tmp_path / "root.cpio")],
        ["First contents of frames", "first.bin", digest(tmp_path / "first.bin")],
    ]


def test_device_adds_a_row_for_its_owner_and_nothing_to_the_switch(page, tmp_path):
    bare = description(BODY.replace('<Device name="rtc" at="0x10000000"/>', ""), "other")
    without, found = rows(page_of(write_system(tmp_path, bare), tmp_path), "switch-time"), rows(page, "switch-time")
    ((what, time),) = (row for row in found if row not in without)
    assert ("to mask its devices' interrupts" in what, time) == (True, "640ns")


def test_accepted_dma_risk_heads_the_page_and_every_contract(page, tmp_path):
    assert not page.find_class("danger")
    risky = page_of(write_system(tmp_path, description(RISKY, "other")), tmp_path)
    notices = risky.find_class("danger")
    assert [each.getparent().tag for each in notices] == ["header", "article", "article", "article"]
    assert "device virtio of camera can read and write all memory" in text(notices[0])
    assert [row[-1] for row in rows(risky, "resources")[1:3]] == ["none", "unprotected"]
    assert "They see rtc at 0x09010000." in text(risky.get_element_by_id("contract-camera"))


def test_accepted_system_control_heads_the_page_and_every_contract(tmp_path):
    flash = '<Device name="flash" systemControl="accept-that-it-can-disturb-every-partition"/>'
    body = BODY.replace('<Device name="rtc" at="0x10000000"/>', flash)
    notices = page_of(write_system(tmp_path, description(body, "other")), tmp_path).find_class("danger")
    assert [each.getparent().tag for each in notices] == ["header", "article", "article", "article"]
    assert "device flash of camera controls the firmware." in text(notices[0])


def test_dma_behind_an_smmu_is_no_risk_and_a_restart_waits_for_it_to_drain(tmp_path):
    body = """<Partition name="a" memory="64KiB"><Device name="edu"/><On event="dma-violation" action="warm-restart"/>
    </Partition><Plan name="p" majorFrame="10ms"><Slot partition="a" duration="5ms"/>
    <Slot partition="b" duration="5ms"/></Plan>"""
    page = page_of(write_system(tmp_path, description(body, "b", board="qemu-virt-smmu")), tmp_path)
    assert not page.find_class("danger")
    assert rows(page, "resources")[1][-1] == "confined by the SMMU"
    assert ["a", "none", "dma-violation", "warm-restart"] in rows(page, "health")
    assert "Its devices see its RAM at 0x40000000." in text(page.get_element_by_id("contract-a"))
    owner, other = (float(row[4].removesuffix("ms")) for row in rows(page, "recovery")[1:])
    assert 101 + 5 < owner - other < 101 + 6  # edu's drainTime, which may end just as the owner's slot does


def test_io_servers_clients_are_listed_and_each_contract_has_only_its_own(tmp_path):
    page = page_of(EXAMPLES / "shared-io/system.xml", tmp_path)

    def clients(section):
        return [[row[0], *row[2:]] for row in rows(page, section) if row[3:4] and row[3].startswith("02:")]

    recorder = ["recorder", "4MiB at 0x00100000", "02:00:00:00:00:02", "no", "1MiB", "500"]
    sensor = ["sensor", "none", "02:00:00:00:00:01", "no", "64KiB", "200"]
    assert clients("resources") == clients("contract-io") == [recorder, sensor]
    assert clients("contract-sensor") == [sensor]


def test_digests_cover_memory_areas_and_overlays(tmp_path):
    (tmp_path / "tables.bin").write_bytes(b"tables")
    (tmp_path / "settings.dtso").write_text("/dts-v1/; /plugin/;")
    area = '<MemoryArea name="tables" at="0x200000" size="64KiB" file="tables.bin"/>'
    plan = '<Plan name="main" majorFrame="10ms"><Slot partition="app" duration="10ms"/></Plan>'
    xml = description(f'<Partition name="app" memory="1MiB">{area}<Overlay file="settings.dtso"/></Partition>{plan}')
    assert rows(page_of(write_system(tmp_path, xml), tmp_path), "inputs")[-2:] == [
        ["First contents of tables of app", "tables.bin", digest(tmp_path / "tables.bin")],
        ["Overlay of app", "settings.dtso", digest(tmp_path / "settings.dtso")],
    ]
