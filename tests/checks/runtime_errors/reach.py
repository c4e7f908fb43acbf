"""Finds the statements that no proof gets to. Each is dead code with a reason, or shows a proof to be vacuous."""

from collections import defaultdict
from functools import cache

from partita import resources


@cache
def _source(file):
    return (resources.KERNEL / file).read_text(encoding="utf-8").splitlines()


class Gaps:
    def __init__(self, kernels, reached, is_chosen):
        marked, self.reasons = defaultdict(set), set()
        for kernel in kernels:
            self.reasons |= set(kernel.program.notes["never runs"])
            for name, item in kernel.program.kernel_functions().items():
                if is_chosen(name, item.file) and kernel.code(name):
                    marked[item.file, name] |= {item.lines[row] for row in kernel.rows[name]}
        self.function_count, self.explained, self.unexplained, self.used = len(marked), [], [], set()
        for (file, name), lines in sorted(marked.items()):
            missed = [(line, (file, name, line) not in reached) for line in sorted(lines)]
            for index, (line, is_missed) in enumerate(missed):
                if is_missed and (index == 0 or not missed[index - 1][1]):
                    self.note(file, name, line, is_whole=index == 0)

    def note(self, file, name, line, is_whole):
        """Of the first of some statements in a row."""
        text = _source(file)[line - 1].strip()
        found = {each for each in self.reasons if each[0] == name and (each[1] in text if each[1] else is_whole)}
        self.used |= found
        if not found and is_whole and file.endswith("absent.h"):
            found = {(name, "", "It stands in for a subject that is left out, and is called only on behalf of that.")}
        if found:
            self.explained.append({"file": file, "function": name, "from": text, "reason": min(found)[2]})
        else:
            self.unexplained.append(f"{file}:{line}: no proof reaches {name if is_whole else f'`{text}` in {name}'}")

    def complaints(self, is_whole):
        stale = sorted(self.reasons - self.used) if is_whole else []
        return [*self.unexplained, *(f"NEVER_RUNS({name}, {text!r}) explains nothing" for name, text, _ in stale)]


def left_out(kernels):
    """The functions of the source that no configuration compiles."""
    compiled = {
        (item.file, line)
        for kernel in kernels
        for item in kernel.program.kernel_functions().values()
        for line in item.lines
    }
    files = sorted(str(path.relative_to(resources.KERNEL)) for path in resources.KERNEL.rglob("*.[ch]"))
    return [
        f"{file}:{number}: no configuration compiles this function"
        for file in files
        for number, line in enumerate(_source(file), 1)
        if line == "{" and (file, number) not in compiled
    ]


def stale_names(kernels):
    """What the proofs say of functions that the kernel does not have."""
    programs = [kernel.program for kernel in kernels]
    named = set()
    for program in programs:
        named |= {name.split("__")[1] for name in program.items if name.startswith(("contract__", "loop__"))}
        named |= {
            name.rpartition("__in__")[2] for name in program.items if name.startswith("model__") and "__in__" in name
        }
        named |= {note[0] for kind in ("unroll", "fault") for note in program.notes[kind]}
        named |= program.listed("inline") | program.listed("apart") | program.listed("past the end")
    known = {name for program in programs for name, item in program.items.items() if item.file}
    return [f"the kernel has no function {name}" for name in sorted(named - known)]
