"""All of one kernel's C, preprocessed together with what the proofs say of it."""

import ast
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from checks.runtime_errors.syntax import FUNCTION, HarnessError, parse, summarise, text_of
from partita import resources
from partita.build.kernel import kernel_sources
from partita.layout.headers import kernel_headers

HERE = Path(__file__).resolve().parent
STRING = r'"(?:[^"\\\n]|\\.)*"'
_WITHOUT_MEANING = re.compile(
    r"__attribute__\(\((?!aligned|packed)[^()]*(?:\([^()]*\))?[^()]*\)\)|\b(?:inline|register|restrict|__extension__)\b(?=[^\"\n]*$)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Item:
    """A definition or a declaration at the top of a file."""

    text: str
    file: str
    """From the kernel's folder. It is empty outside the kernel."""
    lines: tuple[int, ...] = ()
    """For each line of the text, that of the file."""
    order: int = 0

    @property
    def summary(self):
        return summarise(self.text.partition("{")[0] + "{}" if self.is_function else self.text)

    @property
    def is_function(self):
        return self.text.endswith("}")

    @property
    def is_external(self):
        return not re.match(r"(_Noreturn\s+)?static\b", self.text)

    @property
    def body(self):
        return self.text[self.text.index("{") + 1 : -1]

    @property
    def names(self):
        tags = [f"struct {tag}" for tag in self.summary.structs if tag.isidentifier()]
        return [*(each.name for each in self.summary.declared), *tags, *self.summary.other_names]


def _preprocess(board, profile):
    kernel = resources.KERNEL
    sources = [kernel / each for each in kernel_sources(kernel, board, profile) if each.suffix == ".c"]
    sources += [HERE / "language.h", *sorted(HERE.glob("world/*.h")), *sorted(HERE.glob("subjects/*.h"))]
    with tempfile.TemporaryDirectory() as generated:
        for name, text in kernel_headers(board, profile).items():
            Path(generated, name).write_text(text, encoding="utf-8")
        includes = (kernel / "include", kernel, kernel / "arch/include", resources.ABI, generated)
        command = ["aarch64-linux-gnu-gcc", "-E", "-std=gnu11", "-ffreestanding", "-w", "-ftrack-macro-expansion=0"]
        command += ["-D__CPROVER__", "-D_Static_assert(...)=", *(f"-I{each}" for each in includes), "-"]
        command += [f"-DPROOF_UART_ADDRESS={board.uart.base}UL", f"-DPROOF_UART_SIZE={board.uart.length}"]
        whole = "".join(f'#include "{source}"\n' for source in sources)
        done = subprocess.run(command, input=whole, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise HarnessError(done.stderr)
    return done.stdout


def _items(preprocessed):
    kept, places, file, number, prefix = [], [], "", 0, f"{resources.KERNEL}/"
    for line in preprocessed.splitlines():
        if line.startswith("# "):
            _, start, name = line.split(" ", 2)
            number, name = int(start), name.split('"')[1]
            file = name.removeprefix(prefix) if name.startswith(prefix) else ""
            continue
        if line and not line.startswith("#pragma"):
            kept.append(line)
            places.append((file, number))
        number += 1
    text = re.sub(r'(\bregister [^;=\n]*?) __asm__\("\w+"\)', r"\1", "\n".join(kept))
    text = _WITHOUT_MEANING.sub("", text)
    text = re.sub(r"__builtin_offsetof ?\(struct ", "PROOF_OFFSET(PROOF_TAG_", text)
    text = re.sub(r"enum (__attribute__\(\(packed\)\)) (\{[^}]*\})", r"enum \2 \1", text)
    for order, node in enumerate(parse(text).named_children):
        first, last = node.start_point[0], node.end_point[0]
        if node.has_error and (places[first][0] or node.type == "function_definition"):
            raise HarnessError(f"cannot read {places[first]}: {text_of(node)[:400]}")
        if not node.has_error and node.type != "expression_statement":
            ending = ";" * node.type.endswith("_specifier")
            lines = tuple(number for _, number in places[first : last + 1])
            yield Item(text_of(node) + ending, places[first][0], lines, order)


def _is_definition(item):
    is_prototype = not item.is_function and any(each.type.layers[:1] == FUNCTION for each in item.summary.declared)
    return not is_prototype and not item.text.startswith("extern")


def _with_unique_names(items):
    """A name that several files define gets, in each C file that keeps it private, that file's name as well."""
    owners = defaultdict(list)
    for item in filter(_is_definition, items):
        for name in item.names:
            owners[name].append(item)
    renamed = defaultdict(list)
    for name, found in owners.items():
        if len({item.file for item in found}) > 1:
            for item in found:
                if item.file.endswith(".c") and not (item.is_external and item.summary.declared):
                    renamed[item.file].append(name)

    def rename(item):
        pattern = rf"{STRING}|(?<![.>\w])(?<!struct )({'|'.join(renamed[item.file])})\b"
        suffix = f"_in_{Path(item.file).stem}"
        return replace(item, text=re.sub(pattern, lambda found: found[0] + suffix * bool(found[1]), item.text))

    return [rename(item) if item.file in renamed else item for item in items]


class Program:
    def __init__(self, name, board, profile):
        self.name = name
        self.items = {}
        """By each name that it declares. A definition wins over a declaration."""
        self.declared = {}
        self.structs = {}
        self.never_return = set()
        self.notes = defaultdict(list)
        items = []
        for item in _items(_preprocess(board, profile)):
            if item.text.startswith("int proof_note"):
                kind, *words = map(ast.literal_eval, re.findall(STRING, item.text))
                self.notes[kind].append(tuple(words))
            else:
                items.append(item)
        for item in _with_unique_names(items):
            self.add(item)
        hooks = (name for name in self.items if name.startswith(("shared__", "register__")))
        self.rules = frozenset((*hooks, *self.notes["always"], *self.notes["in memory"], *self.notes["past the end"]))
        """All that decides how a function is rewritten, beside its text."""

    def add(self, item):
        self.structs |= item.summary.structs
        is_definition = _is_definition(item)
        for name in item.names:
            if item.is_function and name in self.items and self.items[name].is_function:
                raise HarnessError(f"{name} is defined twice")
            if is_definition or name not in self.items:
                self.items[name] = item
        for each in item.summary.declared:
            if is_definition or each.name not in self.declared:
                self.declared[each.name] = each
            if "_Noreturn" in item.text.partition("(")[0]:
                self.never_return.add(each.name)

    def function(self, name):
        item = self.items.get(name)
        return item if item and item.is_function else None

    def listed(self, kind):
        """The names in all notes of a kind that takes a list."""
        return {name for (text,) in self.notes[kind] for name in re.findall(r"\w+", text)}

    def kernel_functions(self):
        return {name: item for name, item in self.items.items() if item.file and item.is_function}
