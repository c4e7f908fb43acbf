"""The profile `minimal` starts, or says why not, as the larger kernels of the other tests do."""

import pytest
from support import bare, boot, build_system, program, system

LINKED = 0x4020_0000
RAN = ["[a] ran", "[b] ran", "[partita] halt: status 0"]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    xml = system(bare("a"), bare("b", file="a.elf"), slots={"a": 1000, "b": 1000})
    return build_system(tmp_path_factory.mktemp("smallest"), xml, guests={"a.elf": program(r'print("ran\n");')})


def loaded_at(image, address):
    return ("-device", f"loader,file={image.with_suffix('.img')},addr={address:#x},force-raw=on,cpu-num=0")


@pytest.mark.parametrize("address", [LINKED + 0x1000, LINKED - 0x1000])
def test_it_moves_itself(image, address):
    assert boot(image, load=loaded_at(image, address)).lines == RAN


@pytest.mark.parametrize("cpu", ["cortex-a35", "max,sme=off"])
def test_it_runs_on_other_processors_that_do_not_speculate(image, cpu):
    assert boot(image, cpu=cpu).lines == RAN


def test_it_says_that_it_lies_off_a_page_boundary(image):
    assert "not a multiple of 4KiB" in boot(image, load=loaded_at(image, 0x5000_0044)).lines[0]


MACHINES = {
    "was not started at EL2": {"machine": "virt,gic-version=3", "until": "status 1"},
    "lacks the GICv3": {"board": "qemu-virt-gicv2"},
    "lacks floating point": {"cpu": "cortex-a53,vfp=off,neon=off"},
    "speculates": {"cpu": "cortex-a57"},
    "frequency in Hz is 24000000": {"cpu": "cortex-a53,cntfrq=24000000"},
}


@pytest.mark.parametrize("words", MACHINES)
def test_it_says_what_is_wrong_with_the_machine(image, words):
    first, last = boot(image, seconds=10, **MACHINES[words]).lines
    assert first.startswith("[partita] cannot start: ")
    assert words in first
    assert last == "[partita] halt: status 1"
