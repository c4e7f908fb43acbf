"""Every C sample compiles and links without a warning. Those that a page gives whole also run."""

import pytest
from support import ROOT, grant, partition, system

from docs.pages import NOT_FOR_LIBPART, SAMPLES, shown, shows
from partita.build.libpart import compile_source, link_partition
from partita.build.toolchain import find_toolchain

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("part", "setjmp", "stdio"))
STRICT = ("-Wextra", "-Wno-unused-parameter", "-Werror")
AROUND_MARKS = f"""#include "{ROOT}/kernel/include/wcet.h"
uint32_t woken;
static uint32_t lowest_member(uint32_t set) {{ return __builtin_ctz(set); }}
static void smp_kick_if(uint32_t core, bool wanted) {{}}"""


def in_main(block, before=""):
    """Its #include lines go to the top, and the rest into main."""
    lines = block.splitlines(keepends=True)
    includes = "".join(line for line in lines if line.startswith("#include"))
    body = "".join(line for line in lines if not line.startswith("#include"))
    return f"{includes}{before}\nint main(void) {{\n{body}}}"


def before_main(block, body):
    return f"{HEADERS}{block}int main(void) {{ {body} }}"


COMPLETIONS = {
    "apex.md#module-schedules": lambda block: "#include <apex.h>\n" + before_main(block, ""),
    "devices.md#devices": lambda block: f"{HEADERS}#define RTC_CLEAR 0x1c\n{block}",
    "dma.md#bus-addresses": lambda block: (
        HEADERS + in_main(block, "enum { EDU_DESTINATION }; struct part_resource edu;")
    ),
    "partitions.md#faults-and-restarts": lambda block: before_main(block, "return ++pictures_taken;"),
    "partitions.md#handling-a-fault": lambda block: before_main(block, "part_on_fault(handle, NULL);"),
    "partitions.md#interrupts-and-the-timer": lambda block: HEADERS + block,
    "porting.md#5-measure-instructiontime": lambda block: HEADERS + in_main(block),
    "shared-io.md#writing-a-client": lambda block: in_main(block, "char record[512];"),
    "timing-analysis.md#marks": lambda block: HEADERS + in_main(block, AROUND_MARKS),
}
"""A sample that is not here must be a whole program."""


def completed(place):
    return COMPLETIONS.get(place, str)(shown("c", place))


@pytest.mark.parametrize("place", sorted((SAMPLES["c"] | COMPLETIONS).keys() - NOT_FOR_LIBPART))
def test_program_links(desk, place):
    desk.write({"a.c": completed(place)})
    compile_source(find_toolchain(), desk.folder / "a.c", desk.folder / "a.o", *STRICT)
    link_partition(find_toolchain(), [desk.folder / "a.o"], desk.folder / "a.elf")
    assert (desk.folder / "a.elf").is_file()


@shows("c", "linux.md#ports")
def test_linux_program_compiles(desk):
    desk.write({"a.c": in_main(shown("c", "linux.md#ports"), "int size, reading;")})
    folders = f"-I'{ROOT}/partitions/linux/library' -I'{ROOT}/abi'"
    assert desk.run(f"cc -fsyntax-only -Wall {folders} a.c") == ""


def test_first_programs_do_what_their_pages_say(run):
    sensor = """#include <part.h>
        int main(void) {
            float metres = 12.5f;
            part_sampling_write(part_port_open("altitude"), &metres, sizeof(metres));
            while (part_now_ns() < 50000000) part_wait_next_slot();
            part_halt_system(0);
        }"""
    ends = '<Source partition="sensor"/><Destination partition="plain" refreshPeriod="15ms"/>'
    places = {
        "plain": "partitions.md#writing-a-partition",
        "apex": "apex.md#apex",
        "counter": "porting.md#5-measure-instructiontime",
    }
    xml = system(
        partition("sensor", grant("halt-system")),
        *map(partition, ("plain", "apex")),
        partition("counter", grant("read-health-log")),
        f'<SamplingChannel name="altitude" maxMessageSize="4B">{ends}</SamplingChannel>',
        slots=dict.fromkeys(["sensor", *places], 2500),
    )
    done = run(xml, {"sensor.c": sensor} | {f"{name}.c": completed(place) for name, place in places.items()})
    assert done.of("plain") == ["12.5 m"] * 2
    assert done.of("apex") == ["every 20 ms"] * 2
    assert done.of("counter") == [f"{index}: 0" for index in range(4)]
    assert (done.health(), done.status) == ([], 0)
