"""The stack check, on small kernels that go through the real build, and on the real kernel."""

import re

import pytest

from partita import resources
from partita.build.kernel import KernelOptions, build_kernel
from partita.build.stack_depth import StackError, from_code
from partita.build.toolchain import find_toolchain
from partita.model.profile import Profile
from partita.read.board import read_board

BOARD = read_board(resources.BOARDS / "qemu-virt.xml")
PRELUDE = """
#define APART __attribute__((noipa))
#define FRAME(size) volatile char bytes[size]; bytes[0] = 0
__attribute__((externally_visible)) void entry(int n), other_entry(int n);
void routine(void);
"""


def chains(options):
    return build_kernel(find_toolchain(), BOARD, Profile.DEVELOPMENT, options).stack_report.read_text().splitlines()


@pytest.fixture
def build(tmp_path):
    def build_small_kernel(code, assembly="b entry", stack_size=1024):
        boot = f"#define KERNEL_STACK_SIZE {stack_size}\n.global routine\nroutine: ret\nreset: {assembly}\n"
        files = {
            "entry/boot.S": boot,
            "arch/kernel.ld": "",
            "boot/code.c": PRELUDE + code,
            "drivers/gicv3.c": "",
            "drivers/gic_devices.c": "",
            "drivers/uart.c": "",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return chains(KernelOptions(folder=tmp_path))

    return build_small_kernel


NESTED = """
APART static void large(void) { FRAME(512); (void)bytes[0]; }
APART static void small(void) { FRAME(64); (void)bytes[0]; }
void entry(int n) { FRAME(256); small(); large(); routine(); bytes[n] = 1; (void)bytes[0]; }
void other_entry(int n) { FRAME(16); bytes[n] = 1; (void)bytes[0]; }
"""


def test_the_depth_is_the_sum_along_the_deepest_calls_from_each_entry(build):
    assert build(NESTED, "bl other_entry; b entry") == [
        "784 bytes: entry (272) > large (512)",
        "16 bytes: other_entry (16)",
    ]


def test_a_stack_that_just_holds_the_calls_passes_and_a_smaller_one_fails(build):
    assert build(NESTED, stack_size=784)
    with pytest.raises(StackError, match=r"KERNEL_STACK_SIZE is 768, .* 784 bytes: entry \(272\) > large"):
        build(NESTED, stack_size=768)


@pytest.mark.parametrize(
    ("code", "assembly", "reason"),
    [
        ("APART void entry(int n) { if (n) entry(n - 1); routine(); }", "b entry", "recursion: entry > entry"),
        (
            "APART void entry(int n) { if (n) other_entry(n); } APART void other_entry(int n) { entry(n - 1); }",
            "b entry",
            "recursion: .*other_entry",
        ),
        ("void (*hook)(int); void entry(int n) { hook(n); routine(); }", "b entry", "entry makes an indirect call"),
        ("void entry(int n) { *(volatile char *)__builtin_alloca(n) = 0; }", "b entry", "entry has a dynamic frame"),
        ("void entry(int n) { other_entry(n); }", "b entry", "entry calls other_entry, whose frame is unknown"),
        (NESTED, "b elsewhere", "enters elsewhere, whose frame is unknown"),
        (NESTED, "sub sp, sp, #16; b entry", "assembly at reset has a frame"),
        (NESTED, "stp x29, x30, [sp, #-16]!; b entry", "assembly at reset has a frame"),
        (NESTED, "blr x0; b entry", "assembly at reset makes an indirect call"),
        (NESTED, "ret", "enters no C function"),
    ],
)
def test_a_stack_with_no_known_bound_fails_the_build(build, code, assembly, reason):
    with pytest.raises(StackError, match=reason):
        build(code, assembly)


def test_the_kernel_is_measured_from_every_entry_that_its_assembly_names():
    assembly = "".join(path.read_text() for path in resources.KERNEL.glob("*/*.S"))
    in_assembly = set(re.findall(r"^(?:function |routine )?([a-z_0-9]+):?$", assembly, re.MULTILINE))
    named = set(re.findall(r"\t(?:bl?\t|leave_for )([a-z]\w+)", assembly)) - in_assembly
    assert {line.split()[2] for line in chains(KernelOptions())} == named != set()


def graph_of(tmp_path, **functions):
    text = "".join(f'.section .text.{name}, "ax"\n{name}: {code}\n' for name, code in functions.items())
    (tmp_path / "code.s").write_text(text)
    toolchain = find_toolchain()
    toolchain.run("as", "code.s", "-o", "code.o", folder=tmp_path)
    return from_code(toolchain.run("objdump", "-dr", "code.o", folder=tmp_path))


def test_frames_and_calls_are_read_from_code_where_the_compiler_gives_no_graph(tmp_path):
    graph = graph_of(
        tmp_path,
        outer="stp x29, x30, [sp, #-32]!; sub sp, sp, #1, lsl #12; sub sp, sp, #48; bl inner; b other",
        inner="bl other; ret",
        again="bl again",
        blind="blr x0",
    )
    assert graph.frames == {"outer": 32 + 4096 + 48, "inner": 0, "again": 0, "blind": 0}
    assert graph.calls[:4] == [("outer", "inner"), ("outer", "other"), ("inner", "other"), ("again", "again")]
    assert graph.calls[4:] == [("blind", "__indirect_call")]


@pytest.mark.parametrize("code", ["sub sp, sp, x0", "mov sp, x1"])
def test_a_frame_of_unknown_size_is_refused_in_code_too(tmp_path, code):
    with pytest.raises(StackError, match="grows has a dynamic frame"):
        graph_of(tmp_path, grows=code)
