"""Small programs in place of a kernel. Each begins at vector 8, and its statements may be separated by semicolons."""

import re

from partita.build.toolchain import find_toolchain
from partita.wcet.analysis import analyse
from partita.wcet.annotation import SECTION, annotate
from partita.wcet.paths import Leg, Path

WHOLE = Path("whole", (Leg(start=["vector:8"], to=["eret"]),))
_MARK = re.compile(r"@(\w+)(?:\(([^)]*)\))?")
_TOOLCHAIN = find_toolchain()


def _records(text):
    """`@loop(name, parameter, 3)` is a mark. A parameter or a number may be left out."""
    count = iter(range(len(text)))

    def record(found):
        words = [word.strip() for word in (found[2] or "").split(",") if word]
        number = words.pop() if words and words[-1].isdigit() else 0
        name, parameter = ("-", words[0]) if found[1] == "only_if" else (*words, "-", "-")[:2]
        label = f".Lmark{next(count)}"
        text = f'.asciz "{found[1]} {name} {parameter}"'
        return f"{label}: .pushsection {SECTION}; .8byte {label}, {number}; {text}; .popsection"

    return _MARK.sub(record, text)


def program(folder, body, functions=None, rodata="", handler="eret"):
    """`body` has the lines from 1 on of program.c, and each function those from the next hundred."""

    def numbered(text, first):
        return "".join(f".loc 1 {first + index}\n{line}\n" for index, line in enumerate(text.strip().splitlines()))

    parts = ['.file 1 "program.c"\n.file 2 "drivers/mmio.h"\n.text\n.type vectors, %function\nvectors:\n']
    parts += [f".org {0x80 * number}\n@exempt(unused); nop\n" for number in range(7)]
    parts += [f".org 0x380\n{handler}\n.org 0x400\nb start\n"]
    parts += [f".org {0x80 * number}\n@exempt(unused); nop\n" for number in range(9, 16)]
    parts += [".org 0x800\nstart:\n", numbered(body, 1)]
    for index, (name, text) in enumerate((functions or {}).items(), 1):
        parts += [f".type {name}, %function\n{name}:\n", numbered(text, 100 * index)]
    (folder / "program.s").write_text(annotate(_records("".join(parts) + f".section .rodata\n{rodata}\n")))
    _TOOLCHAIN.run("as", "program.s", "-o", "program.o", folder=folder)
    _TOOLCHAIN.run("ld", "-Ttext=0x10000", "-e0", "program.o", "-o", "program.elf", folder=folder)
    return analyse(folder / "program.elf")


def longest(folder, *arguments, parameters=None, **options):
    """Without the vector's branch."""
    worst = program(folder, *arguments, **options).worst([WHOLE], parameters or {})
    assert worst.cost == sum(each.instructions for each in worst.route)
    return worst.cost - 1


def nops(count):
    return "; ".join(["nop"] * count)
