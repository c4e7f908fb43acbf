"""Finds every barrier in the kernel's text, and numbers those in a copy so that the explorer can weaken each."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass

COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
INSTRUCTION = re.compile(
    r"\b(?:d[ms]b[ \t]+\w+|ld(?:ar|apr|apur|axr|axp|xr|xp|lar)[bh]?|st(?:lr|lur|lxr|lxp|xr|xp|llr)[bh]?"
    r"|(?:casp?|swp|(?:ld|st)(?:add|clr|eor|set|[su]max|[su]min))a?l?[bh]?)\b",
    re.IGNORECASE,
)
CALL = re.compile(r"\b(LOAD_ACQUIRE|STORE_RELEASE|BARRIER|_Atomic|(?:__atomic|__sync|__c11_atomic|atomic)_\w+)\b")
# What these two stand for is weakened where they are used.
DEFINITION = re.compile(r"^#define (?:LOAD_ACQUIRE|STORE_RELEASE|BARRIER)\(.*?(?<!\\)$", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^(?:[A-Za-z_][\w *]*[ *])?([a-z_]\w*)\(", re.MULTILINE)
KINDS = {
    "LOAD_ACQUIRE": "load",
    "STORE_RELEASE": "store",
    "__atomic_compare_exchange_n": "swap",
    "__atomic_thread_fence": "fence",
}


@dataclass(frozen=True)
class Barrier:
    name: str
    """Its file, its function, what it does and to what, and a count from the second on. No line, so that it lasts."""
    file: str
    line: int
    is_access: bool
    call: tuple[int, int] | None
    """Where it begins and ends in the text, unless it is in assembly."""

    @property
    def number(self):
        return zlib.crc32(self.name.encode()) >> 1 or 1


def blanked(text, keep_strings):
    def blank(match):
        return match[0] if keep_strings and match[0][0] == '"' else re.sub(r"[^\n]", " ", match[0])

    return COMMENT_OR_STRING.sub(blank, text)


def end_of_call(code, start):
    depth = 0
    for bracket in re.finditer(r"[()]", code[start:]):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return start + bracket.end()
    return len(code)


def subject(arguments):
    """The last name in the first argument, apart from any index that is not a constant's name."""
    text = re.sub(r"\[([A-Z_]+)\]", r".\1", arguments)
    while (shorter := re.sub(r"\[[^][]*\]", "", text)) != text:
        text = shorter
    return "".join(re.findall(r"[A-Za-z_]\w*", text.split(",")[0])[-1:])


def find_in_c(text):
    """Each as its offset, its description, whether it is an access, and its call."""
    code = DEFINITION.sub(lambda match: " " * len(match[0]), blanked(text, keep_strings=False))
    calls = [(match, end_of_call(code, match.start())) for match in CALL.finditer(code)]
    for match, end in calls:
        if match[1] != "BARRIER":
            kind = KINDS.get(match[1], match[1])
            what = kind if kind == "fence" else f"{kind} {subject(code[match.end() : end])}"
            yield match.start(), what, kind != "fence", (match.start(), end)
    for found in INSTRUCTION.finditer(blanked(text, keep_strings=True)):
        if code[found.start()] == " ":  # It is in a string.
            around = [(match.start(), end) for match, end in calls if match.start() < found.start() < end]
            yield found.start(), " ".join(found[0].split()), False, next(iter(around), None)


def find_in_file(file, text):
    if file.endswith((".c", ".h")):
        found = sorted(find_in_c(text), key=lambda each: each[0])
        functions = list(FUNCTION.finditer(blanked(text, keep_strings=False)))
    else:
        instructions = INSTRUCTION.finditer(blanked(text, keep_strings=False))
        found = [(each.start(), " ".join(each[0].split()), False, None) for each in instructions]
        functions = []
    counts = Counter()
    for offset, what, is_access, call in found:
        name = " ".join([file, *[each[1] for each in functions if each.start() < offset][-1:], what])
        counts[name] += 1
        name += f" {counts[name]}" if counts[name] > 1 else ""
        yield Barrier(name, file, text.count("\n", 0, offset) + 1, is_access, call)


def sources(kernel):
    files = (path for path in sorted(kernel.rglob("*")) if path.suffix in (".c", ".h", ".S", ".inc"))
    return {path.relative_to(kernel).as_posix(): path.read_text() for path in files}


def find_barriers(kernel):
    barriers = [barrier for file, text in sources(kernel).items() for barrier in find_in_file(file, text)]
    assert len({barrier.number for barrier in barriers}) == len(barriers)
    return barriers


def numbered(file, text):
    """The same text on the same lines, with each barrier inside an AT_SITE."""
    calls = {barrier.call: barrier.number for barrier in find_in_file(file, text) if barrier.call}
    insertions = [(start, f"AT_SITE({number}, ") for (start, _), number in calls.items()]
    insertions += [(end, ")") for _, end in calls]
    for offset, insertion in sorted(insertions, reverse=True):
        text = text[:offset] + insertion + text[offset:]
    return text
